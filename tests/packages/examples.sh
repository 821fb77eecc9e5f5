#!/usr/bin/env bash
# Runs the C++ examples, which are built.
#   tests/packages/examples.sh SURROGATE RANKS
set -euo pipefail
# shellcheck source=tests/packages/common.sh
source "$(dirname "$0")/common.sh"

prints_mean 0.7475 "$1"
export ASAN_OPTIONS=detect_leaks=0 # Open MPI does not free its memory at exit
prints_mean 0.9975 "${two_ranks[@]}" "$2"
