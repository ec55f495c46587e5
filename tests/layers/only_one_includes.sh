#!/usr/bin/env bash
# only_one_includes.sh COMPILER HEADER ALLOWED.flags FORBIDDEN.flags
set -euo pipefail
readonly compiler=$1 header=$2 allowed=$3 forbidden=$4

compile() { LC_ALL=C "$compiler" "@$1" -fsyntax-only -w -x c++ - <<<"#include \"$header\"" 2>&1; }

compile "$allowed"
if errors=$(compile "$forbidden"); then
  echo "$(basename "$forbidden" .flags) can include $header"
  exit 1
fi
# Any other error would mean that the header was found.
grep -F -e "$header: No such file" -e "'$header' file not found" <<<"$errors" || {
  echo "$errors"
  exit 1
}
