#!/usr/bin/env bash
# Installs what is missing, builds, trains through mpirun and prints held-out metrics.
#   jobs/quickstart.sh                         on generated data
#   jobs/quickstart.sh TABLE [OPTION...]       on your table; every tenth row is held out
# Options go to `shardgp train`. Everything is written to ./quickstart/.
set -euo pipefail
# shellcheck source=cmake/build.sh
source "$(dirname "$0")/../cmake/build.sh"

if [[ -z ${SHARDGP:-} ]]; then
  # shellcheck disable=SC2119
  install_build_packages
  build build -DSHARDGP_TESTS=OFF
fi
shardgp=${SHARDGP:-$root/build/shardgp}
mkdir -p quickstart

if (($# == 0)); then
  "$shardgp" generate borehole --rows 50000 --out quickstart/all.csv
  set -- --inducing 128
else
  "$shardgp" convert --data "$1" --out quickstart/all.csv
  shift
fi
# A row goes on for as long as one of its quotation marks is open.
awk '{ file = row % 10 ? "quickstart/train.csv" : "quickstart/test.csv"; print > file }
     row == 0 { print > "quickstart/train.csv" }
     { quotes += gsub(/"/, ""); if (quotes % 2 == 0) row++ }' quickstart/all.csv
rm quickstart/all.csv

# On this machine alone, and as root too, which is what a container gives.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
mpirun -np "$(($(nproc) < 4 ? 2 : 4))" --oversubscribe --bind-to none -q \
  --mca btl self,vader --mca oob_tcp_if_include lo \
  "$shardgp" train --data quickstart/train.csv --out quickstart/run --overwrite "$@" </dev/null

printf '\nOn the held-out rows:\n'
"$shardgp" evaluate --model quickstart/run --data quickstart/test.csv
