#!/usr/bin/env bash
# Fails if the game headers have a public name that game.cpp does not use, and so does not guard.
set -euo pipefail
cd "$(dirname "$0")"

# Private members, template parameters, and what the headers mark as internal.
internal='_$|^reckon::(detail|Result|ZoneId)\b|::(step_state|state_allows|act_on_state|launch_from_state|steer_state)$'
internal+='|^reckon::(SettingsReader::read|StateFields::add_vector|(State|Input)Fields::Field(List)?|GameOf::[A-Z]\w+)\b'
internal+='|^reckon::(Recipients::(Sort|k[A-Z]\w+)|ZoneAccess::parsed_part)\b'

unused=$(clang++-19 -std=c++20 -fsyntax-only -Xclang -ast-list -I../../libs/game/include game.cpp |
  grep -E '^reckon(::\w+)+$' | grep -vE "$internal" | sort -u |
  awk -F:: 'NR == FNR { used[$0]; next } !($NF in used)' <(sed 's,//.*,,' game.cpp | grep -oE '\w+') -)

[[ -z $unused ]] || {
  printf '%s\n' "These names are new. Use them in tests/promises/game.cpp, or move them to reckon::detail:" "$unused" >&2
  exit 1
}
