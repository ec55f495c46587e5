# shellcheck shell=bash disable=SC2154
# The Grafana dashboards. `./dev part dashboards generate` rewrites their JSON.

dashboards_install() {
  command -v npm >/dev/null || install npm
  cd "$root/dashboards" || return
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --silent --no-audit --no-fund
}

dashboards_generate() {
  dashboards_install
  npm run --silent generate
}

dashboards_format() {
  dashboards_install
  npm run --silent format >/dev/null
}

dashboards_lint() {
  dashboards_install
  npm run --silent lint
}

dashboards_test() {
  dashboards_install
  npx tsc
  rm -rf dist/json && mkdir dist/json
  node dist/generate.js dist/json
  diff --recursive json/ dist/json || {
    echo "dashboards: the JSON is out of date; run ./dev part dashboards generate" >&2
    return 1
  }
  echo "dashboards: the JSON is current"
}
