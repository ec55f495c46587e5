# shellcheck shell=bash
# The browser client: its linters, and its tests in Node and in Chromium.

# Playwright and ESLint are held at the last versions that run on Debian 12's Node.js 18.
web_install() {
  command -v npm >/dev/null || install npm
  [[ clients/web/node_modules/.package-lock.json -nt clients/web/package-lock.json ]] ||
    npm --prefix clients/web ci --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error
}

web_format() {
  web_install
  npm --prefix clients/web run --silent format
}

web_lint() {
  web_install
  npm --prefix clients/web run --silent lint
  # No native target compiles these.
  clang-tidy-22 --quiet clients/web/{wasm,test}/*.cpp -- --target=wasm32-wasi -std=c++20 -fno-exceptions -Wall -Wextra \
    -Wno-missing-field-initializers -Ilibs -Ilibs/game/include -Iclients/c -Igames 2> >(grep -v 'warnings\? generated' >&2)
}

web_install_browser() {
  [[ -n ${CHROMIUM:-} ]] || command -v chromium >/dev/null || install chromium fonts-dejavu-core
}

web_bench() {
  web_install_browser
  web_install
  build release reckon
  npm --prefix clients/web run --silent pretest
  cd clients/web && node --test --test-reporter spec .test/test/frame.bench.js
}

web_test() {
  web_install_browser
  install openssl
  web_install
  build release reckon arena_next_wasm bazaar bazaar_wasm rambler rambler_wasm
  npm --prefix clients/web test --silent
  (cd clients/web && node .test/test/declarations.js) | tests/promises/compare.sh tests/promises/typescript.txt
}
