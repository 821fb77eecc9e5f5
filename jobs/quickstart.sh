#!/usr/bin/env bash
# Installs what is missing, builds, trains through mpirun and prints held-out metrics.
#   jobs/quickstart.sh                         on generated data
#   jobs/quickstart.sh TABLE [OPTION...]       on your table; a tenth of the rows is held out
# Options go to `shardgp train`. Everything is written to ./quickstart/.
set -euo pipefail
jobs=$(dirname "$0")

# In a source checkout, build the program. An installed copy of this script uses the installed program.
if [[ -z ${SHARDGP:-} && -e $jobs/../cmake/build.sh ]]; then
  # shellcheck source=cmake/build.sh
  source "$jobs/../cmake/build.sh"
  # shellcheck disable=SC2119
  install_build_packages
  build build -DSHARDGP_TESTS=OFF
  SHARDGP=$root/build/shardgp
  export MPIRUN=${MPIRUN:-$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$root/build/CMakeCache.txt")}
fi
shardgp=${SHARDGP:-shardgp}
mkdir -p quickstart

if (($# == 0)); then
  "$shardgp" generate borehole --rows 50000 --out quickstart/table.csv
  set -- quickstart/table.csv --inducing 128
fi

"$jobs/local-mpirun.sh" "$(($(nproc) < 4 ? 2 : 4))" \
  "$shardgp" train --data "$1" --out quickstart/run --overwrite --holdout 0.1 --patience 0 "${@:2}" </dev/null

# Read the table with the same options as in training.
mapfile -t reading < <(sed -nE 's/^(target-data|delimiter|decimal|header|datasets) = /--\1=/p
  s/^drop-missing = true/--drop-missing/p' quickstart/run/config.ini)
printf '\nOn the held-out rows:\n'
"$shardgp" evaluate --model quickstart/run --data "$1" --held-out --report quickstart/report.html "${reading[@]}"
