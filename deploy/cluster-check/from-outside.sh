#!/usr/bin/env bash
# from-outside.sh COMMAND...: for the throwaway cluster only. Runs the command on a host of its own, which has no route
# to any pod, and gives the node a second, public address that only an annotation tells of.
set -euo pipefail

node=$(kubectl get nodes --output 'jsonpath={.items[0].status.addresses[?(@.type=="InternalIP")].address}')
public=192.0.2.1

ip netns add outside
ip link add uplink type veth peer name eth0 netns outside
ip address add $public/24 dev uplink
ip link set uplink up
ip -netns outside -batch - <<EOF
address add 192.0.2.2/24 dev eth0
link set lo up
link set eth0 up
route add $node via $public
EOF
kubectl annotate nodes --all example.com/public-address=$public

exec ip netns exec outside "$@"
