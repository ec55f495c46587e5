# shellcheck shell=sh
# Only this step sees the root key file. The pod's server gets what its role needs.
set -eu
(umask 077 && reckon keygen --role "$ROLE" --key-file /etc/reckon/keys/root.key >/run/reckon/role.key)
