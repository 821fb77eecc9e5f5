#!/usr/bin/env bash
# Opens reports in headless Chromium, and keeps a screenshot of each.
#   tests/browser/run.sh PROGRAM SCREENSHOT_FOLDER
set -euo pipefail
# shellcheck source=cmake/build.sh
source "$(dirname "$0")/../../cmake/build.sh"
install_packages chromium fonts-dejavu-core
python_environment
"$root/build-python/bin/pip" install --quiet playwright

SHARDGP=$(realpath "$1") SCREENSHOTS=$(realpath "$2") "$root/tests/loopback.sh" \
  "$root/build-python/bin/python" -m pytest -q -p no:cacheprovider "$root/tests/browser"
