#!/usr/bin/env bash
# compare.sh LIST: fails unless standard input has the same lines as that list of what has been promised.
set -euo pipefail
export LC_ALL=C

list=$1
promised=$(grep -v '^#' "$list" | sort -u)
found=$(sort -u)
gone=$(comm -23 <(echo "$promised") - <<<"$found")
new=$(comm -13 <(echo "$promised") - <<<"$found")

if [[ -n $gone ]]; then
  printf '%s\n' "$list promises these, and they are gone or changed. Programs rely on them, so put them back:" "$gone" >&2
fi
if [[ -n $new ]]; then
  printf '%s\n' "These are new. If they are meant to be public for good, add them to $list:" "$new" >&2
fi
[[ -z $gone$new ]]
