# shellcheck shell=sh
# Works out where players reach this zone server: a host that leads to its node, and its own node port.
set -eu
ordinal=${POD_NAME##*-}

from_node() {
  account=/run/service-account
  curl --silent --show-error --fail --max-time 10 --retry 3 --cacert $account/ca.crt \
    --header "Authorization: Bearer $(cat $account/token)" \
    "https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT/api/v1/nodes/$NODE_NAME" >/run/reckon/node.json
  jq --raw-output "first($1) // empty" /run/reckon/node.json
}

case $ADVERTISE_FROM in
  hostIP) host=$HOST_IP ;;
  externalIP) host=$(from_node '.status.addresses[] | select(.type == "ExternalIP").address | select(contains("."))') ;;
  annotation) host=$(from_node '.metadata.annotations[env.ADVERTISE_ANNOTATION]') ;;
  host) host=$(echo "$ADVERTISE_HOST" | sed "s/{node}/$NODE_NAME/g; s/{ordinal}/$ordinal/g") ;;
esac
case $host in
  "" | *[!-.a-zA-Z0-9]*)
    echo "zone.advertise.from is $ADVERTISE_FROM, which gives no IPv4 address or name on the node $NODE_NAME" >&2
    exit 2
    ;;
esac

echo "$host:$((BASE_PORT + ordinal))" | tee /run/reckon/advertise
port=$((WEBSOCKET_BASE_PORT + ordinal))
echo "$WEBSOCKET_URL" |
  sed "s/{host}/$host/g; s/{port}/$port/g; s/{node}/$NODE_NAME/g; s/{ordinal}/$ordinal/g" >/run/reckon/advertise-ws
