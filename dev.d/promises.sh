# shellcheck shell=bash disable=SC2154
# What has been promised: the .proto files, the metrics, the chart's values, and samples of each format.
# `./dev part promises freeze` adds to tests/promises whatever is new, and refuses if anything is gone.

readonly PROMISED_PROTOS=tests/promises/protos.binpb

promises_image() { buf build proto --exclude-source-info --output "$1"; }

promises_keep_protos() {
  buf breaking proto --exclude-imports --against "$PROMISED_PROTOS" >&2 && return
  echo "promises: that breaks callers, stores or older servers. Add a new field or call, and keep the old one." >&2
  return 1
}

# PROGRAM NAME TYPE LABELS, from programs that have only just started.
promises_metrics() (
  local reckon=$root/build/release/bin/reckon program
  begin_work
  cd "$work" || exit
  run() { start "$1" "$reckon" "$@" --key-file root.key --metrics 127.0.0.1:0; }
  "$reckon" keygen >root.key
  echo '[queues.duel]' >reckon.toml
  run matchmaker --grpc 127.0.0.1:0 --config reckon.toml
  run zone --matchmaker "$(logged matchmaker grpc)" --udp 127.0.0.1:0
  run worker --matchmaker "$(logged matchmaker grpc)"
  for program in matchmaker zone worker; do
    get "$(logged "$program" metrics)/metrics" | awk -v program="$program" '
      $2 == "TYPE" { family = $3 " " $4 }
      !/^#/ {
        labels = index($0, "{") ? substr($0, index($0, "{")) : ""
        gsub(/,?le="[^"]*"|="[^"]*"| [^ ]*$/, "", labels)
        print program, family (length(labels) > 2 ? " " labels : "")
      }'
  done
)

# A line for each type or choice that a value accepts, so that accepting more only adds lines.
promises_chart_values() {
  jq --raw-output '.definitions as $definitions |
    def lines($path):
      (if has("$ref") then $definitions[."$ref" | ltrimstr("#/definitions/")] + del(."$ref") else . end) |
      (select($path != "") | $path + " " + (((.type // []) | arrays[], strings), "=" + (.enum[]? | tostring))),
      (.properties // {} | to_entries[] | .key as $key | .value | lines($path + "." + $key)),
      (.items // empty | lines($path + "[]"));
    lines("") | ltrimstr(".")' helm/reckon/values.schema.json
}

promises_lint() {
  install_lint_tools
  promises_keep_protos
  promises_image - | cmp --silent - "$PROMISED_PROTOS" || {
    echo "promises: the .proto files have something new. If it is for good, run ./dev part promises freeze" >&2
    return 1
  }
  echo "promises: the .proto files are as promised"
}

promises_test() {
  install jq curl
  [[ -x build/release/bin/reckon ]] || build release reckon
  promises_metrics | tests/promises/compare.sh tests/promises/metrics.txt
  promises_chart_values | tests/promises/compare.sh tests/promises/chart_values.txt
  echo "promises: the metrics and the chart's values are as promised"
}

# One set of samples for each version. Those of a version that has been released are never made again.
promises_freeze() {
  local list version
  install_lint_tools
  install jq "${TEST_PACKAGES[@]}"
  build release reckon
  [[ ! -f $PROMISED_PROTOS ]] || promises_keep_protos
  promises_image "$PROMISED_PROTOS"
  for list in metrics chart_values; do
    "promises_$list" | LC_ALL=C sort --unique --output "tests/promises/$list.txt" - "tests/promises/$list.txt"
  done
  promises_test
  version=$(build/release/bin/reckon --version | grep -Eom 1 '[0-9]+(\.[0-9]+){2}')
  local samples=$root/tests/promises/samples/$version
  [[ ! -d $samples ]] || return 0
  build release reckon_tests
  # This one goes first, since it makes the folder.
  RECKON_FREEZE=$samples build/release/bin/reckon_tests --gtest_filter='Fresh/*'
  RECKON_FREEZE=$samples build/release/bin/reckon_tests --gtest_filter='StoreSamples.ANewOne*'
}
