# shellcheck shell=bash disable=SC2154
# Checks that each install a release, and remove it again.

run_helm_test() {
  helm test reckon --timeout 2m >/dev/null || fail "helm test"
  kubectl logs reckon-test >"$output/helm-test.log"
}

# refused KEY HELM_FLAG...: the upgrade fails, and names the key.
refused() {
  local complaint
  ! complaint=$(upgrade_release "${@:2}" 2>&1) || fail "a wrong $1 was accepted"
  [[ $complaint == *"$1"* ]] || fail "the refusal does not name $1: $complaint"
}

check_install() {
  local start=$SECONDS before
  install_release
  record install "ready in $((SECONDS - start)) s with default values, under the restricted security level"
  run_helm_test
  record install "helm test passed"

  [[ $(kubectl exec reckon-zone-0 -- cat /run/reckon/role.key | awk '!/^#/ { print $1 }' | xargs) == "token fleet" ]] ||
    fail "a zone server does not hold just the keys that it needs"

  before=$(pod_ids matchmaker,zone)
  refused world.tick_rate_hz --set config.world.tick_rate_hz=500
  refused keys.existingSecret --set keys.existingSecret=absent
  [[ $(pod_ids matchmaker,zone) == "$before" ]] || fail "a refused upgrade replaced pods"
  record install "a wrong setting and a missing Secret were refused by name"
  uninstall_release
}

check_own() {
  "$reckon" keygen | kubectl create secret generic own-keys --from-file=mine=/dev/stdin >/dev/null
  kubectl create secret generic own-redis --from-literal="password=$RANDOM p@ss/$RANDOM" >/dev/null
  helm template other "$chart" "${values[@]}" --set redis.existingSecret=own-redis --show-only templates/redis.yaml \
    >"$private/redis.yaml"
  kubectl apply --filename "$private/redis.yaml" >/dev/null

  install_release --set keys.existingSecret=own-keys,keys.secretKey=mine,test.duration=2s \
    --set redis.external.host=other-reckon-redis,redis.external.username=default,redis.existingSecret=own-redis \
    --set matchmaker.replicas=1,zone.autoscaling.enabled=true,zone.autoscaling.minReplicas=2
  await "the autoscaler's least number of servers" has_pods zone 2
  run_helm_test
  has_pods redis 0 || fail "the built-in Redis runs beside the external one"
  [[ $(in_matchmaker reckon keygen --role admin | grep ^admin) == $(secret own-keys mine | grep ^admin) ]] ||
    fail "the matchmaker does not use the existing key"

  # As the autoscaler would. Its own floor is 2, so only Helm could undo this at once.
  kubectl scale statefulset reckon-zone --replicas 3 >/dev/null
  upgrade_release
  [[ $(kubectl get statefulset reckon-zone --output 'jsonpath={.spec.replicas}') == 3 ]] ||
    fail "an upgrade overrode the autoscaler"
  record own "bots played with an existing key Secret and an external Redis; an upgrade kept the autoscaler's count"
  kubectl delete --filename "$private/redis.yaml" --wait=false >/dev/null
  uninstall_release
}
