# shellcheck shell=bash
# What the checks of installed copies share. Sourcing it moves to an empty, temporary folder.

two_ranks=("$(realpath -m "$(dirname "${BASH_SOURCE[0]}")/../../jobs/local-mpirun.sh")" 2)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
export OMPI_MCA_mpi_yield_when_idle=1

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# prints_mean TRUTH COMMAND...: an example's first line is "mean X", with X near the truth.
prints_mean() {
  "${@:2}" >said.txt </dev/null
  awk -v truth="$1" 'NR == 1 { near = ($2 - truth) ^ 2 < 1e-4 } END { exit !near }' said.txt ||
    fail "${*:2} printed $(<said.txt), and the truth is $1"
}

# trains_and_predicts PROGRAM
trains_and_predicts() {
  "$1" generate borehole --rows 300 --out rows.csv >/dev/null
  "${two_ranks[@]}" "$1" train --data rows.csv --out run --overwrite --inducing 20 --steps 20 \
    >/dev/null </dev/null
  grep -q '"ranks": 2' run/summary.json || fail "$1 did not train on two ranks"
  "$1" predict --model run --data rows.csv --out predictions.csv >/dev/null
  (($(wc -l <predictions.csv) == 301)) || fail "$1 did not predict every row"
}
