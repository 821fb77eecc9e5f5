#!/usr/bin/env bash
# Installs what is missing, builds, trains through mpirun and prints held-out metrics.
#   jobs/quickstart.sh                         on generated data
#   jobs/quickstart.sh TABLE [OPTION...]       on your table; a tenth of the rows is held out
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
  "$shardgp" generate borehole --rows 50000 --out quickstart/table.csv
  set -- quickstart/table.csv --inducing 128
fi

# On this machine alone, and as root too, which is what a container gives.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
mpirun -np "$(($(nproc) < 4 ? 2 : 4))" --oversubscribe --bind-to none -q \
  --mca btl self,vader --mca oob_tcp_if_include lo \
  "$shardgp" train --data "$1" --out quickstart/run --overwrite --holdout 0.1 --patience 0 "${@:2}" </dev/null

# The table is read again as it was for training.
mapfile -t reading < <(sed -nE 's/^(target-data|delimiter|decimal|header|datasets) = /--\1=/p
  s/^drop-missing = true/--drop-missing/p' quickstart/run/config.ini)
printf '\nOn the held-out rows:\n'
"$shardgp" evaluate --model quickstart/run --data "$1" --held-out --report quickstart/report.html "${reading[@]}"
