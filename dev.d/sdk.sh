# shellcheck shell=bash disable=SC2154 # ./dev sets $root
# What a studio does: builds its own game against the installed package, and plays from C and C#.

readonly SDK_PACKAGES=(busybox-static curl jq mono-mcs mono-runtime patch)
readonly SDK_TUTORIAL=$root/docs/tutorial.md
readonly SDK_SHIPS_SHA256=185f6c4a260ff806b5ffd9a8185a6b0ef5e22d6acea06571f8f1a4d5bc651a2e

# sdk_start_matchmaker PROGRAM: with a world so small that everyone is in range of everyone.
sdk_start_matchmaker() {
  "$1" keygen >"$work/root.key"
  printf '[world]\nsize_m = [20, 20]\n' >"$work/small.toml"
  start matchmaker "$1" matchmaker --key-file "$work/root.key" --config "$work/small.toml" \
    --grpc 127.0.0.1:0 --metrics 127.0.0.1:0 --web 127.0.0.1:0
}

# sdk_start_zone PROGRAM NAME [HOST]
sdk_start_zone() {
  start "$2" "$1" zone --key-file "$work/root.key" --matchmaker "$(logged matchmaker grpc)" \
    --udp "${3:-127.0.0.1}:0" --metrics 127.0.0.1:0
  eventually "$2 is ready" get -o /dev/null "http://$(logged "$2" metrics)/readyz"
}

# sdk_has NAME LINE: that server's metrics have this line.
sdk_has() { grep -qxF "$2" < <(get "http://$(logged "$1" metrics)/metrics"); }

# sdk_token PLAYER
sdk_token() {
  eventually "$1 gets a seat" get -o "$work/join.json" -d "{\"player\": \"$1\"}" \
    "http://$(logged matchmaker web)/v1/join"
  sed 's/.*"connect_token":"\([^"]*\)".*/\1/' "$work/join.json"
}

# sdk_figure REPORT KEY: a number at the top level of a report.
sdk_figure() { sed -n "s/^  \"$2\": \([0-9.e+-]*\),\?$/\1/p" "$1"; }

# sdk_expect REPORT KEY COMPARISON, like `> 3`.
sdk_expect() {
  local value
  value=$(sdk_figure "$1" "$2")
  [[ -n $value ]] || fail "the report has no $2"
  awk "BEGIN { exit !($value $3) }" || fail "expected $2 $3, and it is $value"
}

# sdk_compile_csharp SOURCE: the binding, and $work/program.exe, which uses it.
sdk_compile_csharp() {
  local flags=(-nologo -noconfig -langversion:7 -warn:4 -warnaserror -optimize)
  mcs "${flags[@]}" -target:library -doc:"$work/Reckon.xml" -nowarn:1591 -out:"$work/Reckon.dll" \
    clients/csharp/Runtime/*.cs
  mcs "${flags[@]}" -r:System.dll -r:System.Core.dll -r:"$work/Reckon.dll" -out:"$work/program.exe" "$1"
}

# What has been released is all still there, and nothing has become public by accident.
sdk_promises() (
  begin_work
  local promises=tests/promises
  nm -D --defined-only --format=just-symbols build/release/lib/arena/libreckon_client.so |
    $promises/compare.sh $promises/c_symbols.txt
  $promises/c_declarations.sh clients/c/include/reckon/client.h | $promises/compare.sh $promises/c_declarations.txt
  sdk_compile_csharp $promises/CSharpMembers.cs
  mono "$work/program.exe" | $promises/compare.sh $promises/csharp.txt
  c++ -std=c++20 -fsyntax-only -Wall -Wextra -Wpedantic -Werror -Ilibs/game/include $promises/game.cpp || {
    echo "sdk: released games would no longer compile. Mend the headers, and leave $promises/game.cpp as it is." >&2
    exit 1
  }
  c++ -std=c++20 -fsyntax-only -Wall -Wextra -Wpedantic -Werror -Ilibs/{game,testing}/include $promises/test_world.cpp || {
    echo "sdk: released tests would no longer compile. Mend the header, and leave $promises/test_world.cpp as it is." >&2
    exit 1
  }
  $promises/unused_game_names.sh
)

# sdk_needs FILE PATTERN: it loads a library whose name matches.
sdk_needs() { grep -qE "NEEDED.*($2)" < <(readelf --dynamic "$1"); }

# Unity links a plug-in into an iOS app, where each call that the binding names must be found.
sdk_ios() {
  local archive=build/release/lib/arena/libreckon_client.a
  nm --defined-only --extern-only --format=just-symbols $archive | grep '^reckon_' |
    tests/promises/compare.sh tests/promises/c_symbols.txt
  mcs -nologo -target:library -define:UNITY_IOS -out:"$work/ios.dll" clients/csharp/Runtime/*.cs
  grep -q __Internal "$work/ios.dll" || fail "on iOS, the binding does not look in the app"
  ! grep -q reckon_client "$work/ios.dll" || fail "on iOS, the binding looks for a shared library"
}

sdk_clients() (
  begin_work
  local program=$root/build/release/bin/reckon library=$root/build/release/lib/arena
  ! ldd "$library/libreckon_client.so" | grep -E 'grpc|protobuf|libuv' ||
    fail "the client links the server's libraries"
  ! sdk_needs "$library/libreckon_client.so" sodium || fail "the client needs a libsodium beside it"
  ! sdk_needs build/release/bin/duel_static 'sodium|reckon' || fail "the static client needs other libraries"
  sdk_needs "$program" sodium || fail "the server does not use the system's libsodium"
  sdk_ios
  (($(wc -l <clients/c/examples/duel.c) < 60)) || fail "the C example is no longer under 60 lines"

  sdk_start_matchmaker "$program"
  sdk_start_zone "$program" first
  sdk_compile_csharp clients/csharp/Tests~/ClientTests.cs
  "$program" check-determinism --save "$work/arena.trace" >"$work/arena.hash"
  cp build/release/tests/rambler/yard.glb "$work"
  "$program" check-determinism --levels "$work" --config <(echo 'world.level = "yard"') --save "$work/yard.trace" >/dev/null
  sdk_token ada >"$work/ada.token"
  sdk_token bøb >"$work/bob.token"
  start csharp env LD_LIBRARY_PATH="$library" mono "$work/program.exe" "$work"
  eventually "the C# test asks for its server to be stopped" test -f "$work/stop"
  sdk_start_zone "$program" second
  stop first
  finish csharp
  cat "$work/csharp.log"

  start target "$program" swarm --matchmaker "$(logged matchmaker grpc)" --bots 1 --behaviour idle --duration 5m
  sdk_token cat | timeout 60 build/release/bin/duel || fail "the C example failed"
  sdk_token dan | timeout 60 build/release/bin/duel_static || fail "the C example failed with the static client"
)

# The swarm prints a line each second. Those that count are the ones since it began to measure.
sdk_swarm_lines() { grep -c '10 of 10 playing .* packets/s' "$work/swarm.log" || true; }
sdk_swarm_reports() { (($(sdk_swarm_lines) >= $1)); }

# Puts the package in $work/prefix.
sdk_install() {
  cmake --install build/release --prefix "$work/installed" >/dev/null
  # A package must not depend on where it was installed, or on the tree that it came from.
  mv "$work/installed" "$work/prefix"
  ! grep -rlF "$root" "$work/prefix" --include='*.cmake' || fail "the package names the source tree"
  ! find "$work/prefix" -type l | grep . || fail "the package has symbolic links, which may lead out of it"
}

# sdk_refuses COMPLAINT ARGUMENT...: `reckon new` says so, and changes nothing in this folder.
sdk_refuses() {
  local before said
  before=$(find . -printf '%p %s\n')
  ! said=$(reckon new "${@:2}" 2>&1) || fail "reckon new ${*:2} was not refused"
  [[ $said == *"$1"* ]] || fail "reckon new ${*:2} says '$said', and not '$1'"
  [[ $(find . -printf '%p %s\n') == "$before" ]] || fail "reckon new ${*:2} changed some files"
}

sdk_new_refusals() (
  mkdir -p "$work/refusals/used" && cd "$work/refusals" || exit
  echo mine >used/.notes
  ln -s nowhere dangling
  local name
  for name in '' ab Gems 2fast my_game 'my game' ../gems gems- gëms "$(printf 'a%.0s' {1..33})"; do
    sdk_refuses 'use 3 to 32 of a-z' "$name"
  done
  for name in test lib reckon; do sdk_refuses 'uses that name' $name; done
  sdk_refuses 'used is not empty' used
  sdk_refuses '. is not empty' gems .
  sdk_refuses 'is not a folder' gems used/.notes
  sdk_refuses 'cannot make used/.notes' gems used/.notes/gems
  sdk_refuses 'cannot make dangling' gems dangling
  # As if the disk filled up after the first few files.
  ulimit -f 4
  sdk_refuses 'cannot write' gems deep/down
)

# sdk_from_readme START [ARGUMENT...]: runs the one command in README.md that starts so.
sdk_from_readme() {
  local words
  read -ra words < <(grep "^$1" README.md) || fail "the project's README has no command '$1'"
  ${sdk_runner:-command} "${words[@]}" "${@:2}"
}

sdk_new_game_plays() {
  local web metrics file
  sdk_runner='start up' sdk_from_readme 'build/sky-fall up' --port 0
  eventually "up links to the page" grep -q '^play ' "$work/up.log"
  web=$(sed -n 's/^play  *//p' "$work/up.log")
  get "$web" | cmp - page/index.html || fail "up does not serve the page"
  for file in page/main.js web/sky-fall.wasm; do
    get "$web${file#*/}" | cmp - "build/$file" || fail "up does not serve $file"
  done
  get -d '{"player": "ada"}' "${web}v1/join" | jq -e '.connect_token and .ws_url' >/dev/null || fail "ada cannot join"
  mapfile -t metrics < <(grep -o 'http://[^ ]*/metrics' "$work/up.log")
  eventually "a bot finds a gem" sdk_counts gifts "${metrics[@]}"
  stop up
}

# sdk_counts NAME URL...: the rules have counted that on one of these servers.
sdk_counts() { grep -q "^reckon_game_counter_total{name=\"$1\"} [1-9]" < <(get "${@:2}"); }

sdk_new_game_deploys() {
  local library
  DOCKER=true sdk_from_readme deploy/image.sh
  cmp build/sky-fall build/image/usr/bin/reckon || fail "the image lacks the game"
  for library in $(ldd build/sky-fall | grep -o '/[^ ]*') /bin/sh; do
    [[ -f build/image$library ]] || fail "the image lacks $library"
  done
  cmp {"$root",build/reckon}/deploy/Dockerfile || fail "the package lacks the Dockerfile"
  diff -r {"$root",build/reckon}/helm/reckon || fail "the package lacks some of the chart"
  diff -r {"$root",build/reckon}/clients/csharp/Runtime || fail "the package lacks some of the C# client"

  # shellcheck source=/dev/null
  source "$root/dev.d/deploy.sh"
  have_deploy_tools || return 0
  install_deploy_tools
  sdk_from_readme 'helm template' --set monitoring.dashboards.enabled=true,monitoring.rules.enabled=true >"$work/all.yaml"
  local expected
  for expected in 'image: "sky-fall:1"' 'fleet.json' 'alert: Reckon'; do
    grep -qF "$expected" "$work/all.yaml" || fail "the chart gives no $expected"
  done
  sed -n 's/^  reckon.toml: //p' "$work/all.yaml" | jq --raw-output . >"$work/chart.toml"
  diff <(build/sky-fall check-config settings.toml) <(build/sky-fall check-config "$work/chart.toml") ||
    fail "the project's settings and its chart values differ"
}

# sdk_tutorial_blocks LANGUAGE FROM TO: what is in the tutorial's blocks of that language, between two headings.
sdk_tutorial_blocks() {
  sed -n "/^## $2/,/^## $3/p" "$SDK_TUTORIAL" | sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" | grep '' ||
    fail "the tutorial has no $1 block between '$2' and '$3'"
}

# Each block of code starts with a comment that names a file. The rest is in that file, apart from its indentation.
sdk_tutorial_quotes() {
  local line file quote count=0
  while read -r line; do
    [[ $line =~ ^'```'(cpp|ts|cmake|proto|toml|yaml)$ ]] || continue
    read -r _ file
    quote=$'\n'
    while read -r line && [[ $line != '```' ]]; do quote+=$line$'\n'; done
    [[ -f $file ]] || fail "the tutorial quotes '$file', which the project lacks"
    [[ $'\n'$(sed 's/^ *//' "$file")$'\n' == *"$quote"* ]] || fail "the tutorial quotes what is not in $file:$quote"
    count=$((count + 1))
  done < <(sed '/^## Without installing/q' "$SDK_TUTORIAL")
  ((count)) || fail "the tutorial quotes nothing"
}

# In the project, once its README's commands have run.
sdk_tutorial() {
  sdk_tutorial_quotes
  local commands command words
  commands=$(sdk_tutorial_blocks sh 'Start a project' 'Add a rule')
  ! grep -vxF -f README.md -e 'reckon new sky-fall' -e 'cd sky-fall' <<<"$commands" ||
    fail "the tutorial has that command, and the project's README does not"

  sdk_tutorial_blocks diff 'Add a rule' 'Without installing' | patch -p1 --force --fuzz=0 >"$work/patch.log" ||
    fail "the tutorial's change does not apply"
  commands=$(sdk_tutorial_blocks sh 'Add a rule' 'Without installing')
  # shellcheck disable=SC2162 # a backslash continues the line
  while read -u 3 command; do
    # There is no container engine, registry or cluster here.
    case $command in
      'docker push '* | 'helm test '*) continue ;;
      'helm upgrade --install '*)
        command -v helm >/dev/null || continue
        command=${command/upgrade --install/template}
        ;;
    esac
    read -ra words <<<"$command"
    DOCKER=true "${words[@]}" >>"$work/tutorial.log" 2>&1 || fail "the tutorial's '$command' failed"
  done 3<<<"$commands"
  grep -q 'Crown\..* Passed' "$work/tutorial.log" || fail "the tutorial's test did not run"
  ! command -v helm >/dev/null || grep -qF 'image: "REGISTRY/sky-fall:1"' "$work/tutorial.log" ||
    fail "the tutorial does not install the image that it made"
  echo "the tutorial quotes the new game truly, and its change passes its test."
}

# `reckon new`, the commands of the README that it writes, and then the tutorial. The game is built without optimisation,
# to save time.
sdk_new_game() (
  begin_work
  sdk_install
  PATH=$work/prefix/bin:$PATH
  sdk_new_refusals
  cd "$work" && reckon new sky-fall >/dev/null && cd sky-fall || exit
  ! grep -r mygame . || fail "the project still has the template's name"

  export CMAKE_GENERATOR=Ninja CMAKE_BUILD_TYPE=None CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$work
  export CXXFLAGS='-Wall -Wextra -Werror' LDFLAGS=-fuse-ld=mold
  sdk_from_readme 'cmake -B' >"$work/build.log" 2>&1 || fail "the new game does not configure"
  sdk_from_readme 'cmake --build' >>"$work/build.log" 2>&1 || fail "the new game does not build"
  sdk_from_readme ctest --no-tests=error >"$work/tests.log" || fail "the tests of the new game's rules failed"
  sdk_from_readme 'build/sky-fall check-determinism' --ticks 500 >/dev/null
  sdk_from_readme 'build/sky-fall lab' >"$work/lab.log" 2>&1 || fail "the new game fails in the lab"
  ! grep -qE '^  new ' < <(build/sky-fall --help) || fail "a game's own program offers to start another"
  local client
  for client in build/lib/sky-fall/libreckon_client.{so,a}; do
    grep -q sky-fall "$client" || fail "the new game has no $client"
    # Its symbols, the libraries that it needs and any descriptors would all have the word.
    ! grep -qi protobuf "$client" || fail "$client has Protocol Buffers in it"
  done
  ! sdk_needs build/lib/sky-fall/libreckon_client.so sodium || fail "the new game's client needs a libsodium beside it"
  sdk_new_game_plays
  sdk_new_game_deploys
  echo "a new game builds, passes its tests, plays and deploys as it stands."
  sdk_tutorial
)

# Ships was written for 1.0.0, and must compile and play unchanged. If it does not, mend Reckon.
sdk_released_game() (
  begin_work
  [[ $(cat games/ships/{CMakeLists.txt,server.cpp,ships.cpp,ships.h} | sha256sum) == "$SDK_SHIPS_SHA256 "* ]] ||
    fail "games/ships is no longer as it was in 1.0.0"
  sdk_install
  cp -r games/ships "$work/source"
  cmake -S "$work/source" -B "$work/build" -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror' -DRECKON_STATIC_SODIUM=OFF >"$work/build.log" 2>&1 ||
    fail "ships, a game for 1.0.0, no longer configures"
  cmake --build "$work/build" >>"$work/build.log" || fail "ships, a game for 1.0.0, no longer builds"
  local ships=$work/build/ships
  sdk_needs "$work/build/lib/ships/libreckon_client.so" sodium || fail "ships has no client that loads libsodium"
  [[ -f $work/build/web/ships.wasm ]] || fail "ships has no WebAssembly client"

  "$ships" check-determinism
  local lab=("$ships" lab --bots 50 --duration 60s --link 'rtt=100ms,loss=2%' --report "$work/lab.json")
  # Ships that nobody shoots at are predicted without error, and send less than half of the baseline's 20 packets.
  "${lab[@]}" --behaviour wander >"$work/lab.log" 2>&1
  sdk_expect "$work/lab.json" connected '== 50'
  sdk_expect "$work/lab.json" corrections_per_min '< 0.5'
  sdk_expect "$work/lab.json" up_packets_per_s '< 10'
  "${lab[@]}" --behaviour wander --set 'world.grid=[2, 2]' >"$work/lab.log" 2>&1
  sdk_expect "$work/lab.json" zone_changes '> 20'
  sdk_expect "$work/lab.json" disconnects '== 0'
  # Pirates fire, and a sinking is a correction of many metres.
  "${lab[@]}" --behaviour pirate --record "$work/lab.rec" >"$work/lab.log" 2>&1
  sdk_expect "$work/lab.json" commands_per_s '> 0.3'
  sdk_expect "$work/lab.json" largest_correction_m '> 10'
  "$ships" replay "$work/lab.rec"

  sdk_start_matchmaker "$ships"
  # The C client's socket gets its turn at IPv6 here, on a machine that has it.
  local host=127.0.0.1
  ! grep -qs '^0*1 .* lo$' /proc/net/if_inet6 || host='[::1]'
  sdk_start_zone "$ships" first "$host"
  ! sdk_token ada | timeout 60 build/release/bin/duel 2>"$work/duel.log" || fail "ships let the arena's client in"
  grep -q 'This server runs another game: ships' "$work/duel.log" || fail "the arena's client is not told why"

  start swarm "$ships" swarm --matchmaker "$(logged matchmaker grpc)" --bots 10 --behaviour pirate \
    --duration 5m --report "$work/swarm.json"
  eventually "the pirates are in" sdk_swarm_reports 1
  sdk_start_zone "$ships" second "$host"
  stop first
  eventually "the zone has moved" sdk_has second 'reckon_migrations_total{outcome="received"} 1'
  eventually "the pirates have moved with it" sdk_has second 'reckon_players 10'
  eventually "they play on" sdk_swarm_reports $(($(sdk_swarm_lines) + 2))
  stop swarm
  sdk_expect "$work/swarm.json" connected '== 10'
  sdk_expect "$work/swarm.json" disconnects '== 0'
  sdk_expect "$work/swarm.json" moves '>= 10'
  echo "ships, a game for 1.0.0, builds and plays unchanged, and loses no player in a move."
)

sdk_test() {
  install "${SDK_PACKAGES[@]}"
  build release reckon_installed duel duel_static rambler_server
  sdk_promises
  sdk_clients
  sdk_released_game
  sdk_new_game
  echo "sdk: passed"
}

# Ships is not in the tree's own build, and the compiler is the linter for C#: see sdk_compile_csharp.
sdk_lint() {
  install_lint_tools
  run_part web install
  sources 'template/page/*.'{ts,json,html} | xargs clients/web/node_modules/.bin/prettier --check --log-level warn
  sources '*.c' | xargs clang-format-19 --dry-run --Werror
  sources 'games/ships/*.cpp' | xargs -P "$(nproc)" -I {} clang-tidy-22 --config-file=.clang-tidy --quiet {} -- \
    -std=c++20 -Ilibs/game/include 2> >(grep -v 'warnings\? generated' >&2)
}
