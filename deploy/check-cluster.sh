#!/usr/bin/env bash
# Proves the chart on whatever cluster kubectl points at, in a namespace of its own.
set -euo pipefail
shopt -s inherit_errexit

usage() {
  cat <<'EOF'
Usage: deploy/check-cluster.sh --image REPOSITORY:TAG [FLAGS] [CHECK...]

  --image IMAGE             the Reckon image, which the cluster must be able to pull
  --broken-image IMAGE      one that never becomes ready (default: a tag that does not exist)
  --prometheus-image IMAGE  (default: docker.io/prom/prometheus:v3.5.0)
  --values FILE             more values for every release, like imagePullSecrets or zone.basePort
  --play-values FILE        more for the release that bots play on from here, like zone.advertise
  --reckon PROGRAM          runs those bots (default: build/release/bin/reckon)
  --bots N                  (default: 200)
  --output FOLDER           for reports, and logs if a check fails (default: build/cluster/results)

Checks; without any, all but the last:
  install     default values, `helm test`, and a wrong setting
  own         your own key Secret and Redis, and the autoscaler
  upgrade     bots play while every Reckon pod is replaced,
  redis       while Redis restarts,
  scale       while 3 zone servers become 2 and 3 again, and more bots join,
  kill        while a zone server's pod is deleted by force,
  crash       while a zone server is sent SIGKILL,
  rollback    and through an image that never becomes ready, and its rollback
  loadtest    a load test on workers in the cluster
  monitoring  Prometheus scrapes every pod, and every panel has data; it needs upgrade and loadtest
  rotate      bots play while the keys are rotated

It needs helm, kubectl, jq, curl and grpcurl, and this machine must reach the nodes' UDP ports.
EOF
}

here=$(dirname "$(readlink -f "$0")")
readonly here chart=$here/../helm/reckon
readonly ALL_CHECKS=(install own upgrade redis scale kill crash rollback loadtest monitoring rotate)

image='' broken_image='' prometheus_image=docker.io/prom/prometheus:v3.5.0 bots=200
reckon=$here/../build/release/bin/reckon output=$here/../build/cluster/results
values=() play_values=() checks=()

refuse() { echo "check-cluster: $*; see --help" >&2 && exit 2; }

while (($#)); do
  [[ $1 != --* || $1 == --help || $# -gt 1 ]] || refuse "$1 needs a value"
  case $1 in
    --help | -h) usage && exit ;;
    --image) image=$2 ;;
    --broken-image) broken_image=$2 ;;
    --prometheus-image) prometheus_image=$2 ;;
    --values) values+=(--values "$2") ;;
    --play-values) play_values+=(--values "$2") ;;
    --reckon) reckon=$2 ;;
    --bots) bots=$2 ;;
    --output) output=$2 ;;
    *) [[ " ${ALL_CHECKS[*]} " == *" $1 "* ]] || refuse "$1 is neither a flag nor a check" ;;
  esac
  if [[ $1 == --* ]]; then shift; else checks+=("$1"); fi
  shift
done
((${#checks[@]})) || checks=("${ALL_CHECKS[@]:0:${#ALL_CHECKS[@]}-1}")
broken_image=${broken_image:-${image%:*}:no-such-tag}
[[ ${image##*/} == *:* && ${broken_image##*/} == *:* ]] || refuse "--image and --broken-image take REPOSITORY:TAG"
[[ $bots =~ ^[1-9][0-9]*$ ]] || refuse "--bots takes a number"
for tool in helm kubectl jq curl grpcurl "$reckon"; do
  command -v "$tool" >/dev/null || refuse "$tool is missing"
done

# shellcheck source=deploy/cluster-check/cluster.sh
source "$here/cluster-check/cluster.sh"
# shellcheck source=deploy/cluster-check/installing.sh
source "$here/cluster-check/installing.sh"
# shellcheck source=deploy/cluster-check/playing.sh
source "$here/cluster-check/playing.sh"
# shellcheck source=deploy/cluster-check/monitoring.sh
source "$here/cluster-check/monitoring.sh"

wants() { [[ " ${checks[*]} " == *" $1 "* ]]; }
if wants monitoring && ! { wants upgrade && wants loadtest; }; then refuse "monitoring needs upgrade and loadtest"; fi

open_namespace
fleet_is_up=false
for check in "${ALL_CHECKS[@]}"; do
  wants "$check" || continue
  if [[ $check != install && $check != own ]] && ! $fleet_is_up; then
    say "installing the fleet to play on"
    install_fleet
    if wants monitoring; then start_prometheus; fi
    fleet_is_up=true
  fi
  say "$check"
  "check_$check"
done
say "all passed"
cat "$output/summary.txt"
