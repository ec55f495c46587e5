# shellcheck shell=bash disable=SC2154 # run_part sets $part
# For the parts that start real programs.

# Makes $work, outside the tree. When the step ends, it goes, and so does every program that the step started.
begin_work() {
  work=$(mktemp -d)
  declare -gA pids=()
  trap 'exec 2>/dev/null; kill -KILL "${pids[@]}" || true; wait; rm -rf "$work"' EXIT
}

fail() {
  echo "$part: $*" >&2
  tail -n 20 "$work"/*.log >&2 2>/dev/null || true
  exit 1
}

# eventually WHAT COMMAND...: waits for long enough that a busy machine does not matter.
eventually() {
  local deadline=$((SECONDS + 60))
  until "${@:2}" >/dev/null; do
    ((SECONDS < deadline)) || fail "expected that $1"
    sleep 0.1
  done
}

# start NAME COMMAND...: its output goes to $work/NAME.log.
start() {
  : >"$work/$1.log"
  "${@:2}" >>"$work/$1.log" 2>&1 &
  pids[$1]=$!
}

finish() {
  wait "${pids[$1]}" || fail "$1 failed"
  unset "pids[$1]"
}

stop() {
  kill -TERM "${pids[$1]}"
  finish "$1"
}

# logged NAME FIELD: the address that a server says it is listening on.
logged() {
  eventually "$1 logs its $2 address" grep -q "\"$2\":\"" "$work/$1.log"
  sed -n "s/.*\"$2\":\"\([^\"]*\)\".*/\1/p" "$work/$1.log" | head -n 1
}

get() { curl --silent --fail --noproxy '*' --max-time 10 "$@"; }
