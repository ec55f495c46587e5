#!/usr/bin/env bash
# Prints what the C header declares, a line each. A member's line has its place, so the lines fix each struct's layout.
set -euo pipefail

grep -v '^#include' "$1" | cc -E -P - | tr -s ' \n' ' ' | sed -E 's/__attribute__\(\([^ ]*\)\) //g; s/; ?/;\n/g' | awk '
  sub(/^enum \{ /, "") { sub(/ \};/, ""); gsub(/, /, "\n") }
  /^typedef struct .* \{/ { struct = $3; place = 0; sub(/.*\{ /, "") }
  /^\}/ { struct = ""; next }
  struct { $0 = sprintf("%s, member %02d: %s", struct, ++place, $0) }
  { print }'
