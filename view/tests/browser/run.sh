#!/bin/sh
# Tests the report and the explorer in headless Chromium. Needs Node.js 26, and chromium on the PATH or in $CHROMIUM.
# Usage: [MODEL=/path/to/model] view/tests/browser/run.sh [BODYSHOP]
set -eu
BODYSHOP=$(realpath "${1:-target/release/bodyshop}")
CHROMIUM=${CHROMIUM:-$(command -v chromium)}
export BODYSHOP CHROMIUM
cd "$(dirname "$0")"
npm ci --silent --no-audit --no-fund
exec node --test --test-reporter=spec pages.test.mjs
