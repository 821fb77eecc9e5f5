#!/usr/bin/env bash
# Runs the commands of docs/tutorial.md and docs/outputs.md, and checks their conclusions.
#   tests/tutorial.sh PROGRAM
set -euo pipefail
tests=$(realpath "$(dirname "$0")")
PATH=$(dirname "$(realpath "$1")"):$PATH
# shellcheck source=tests/packages/common.sh
source "$tests/packages/common.sh"

awk '/^```/ { inside = $0 == "```sh"; next } inside' "$tests"/../docs/{tutorial,outputs}.md >commands.sh
bash -eu commands.sh >said.txt
for conclusion in "The error bars hold" "Recommended: " "Wrote 5 rows of draws" "0.12, its upper bound" \
  "The probability of breaking the limit" "Added 50 rows" "200 targets together"; do
  grep -q "$conclusion" said.txt || fail "the tutorial never says: $conclusion"
done
grep -A 2 "Sobol indices" said.txt | grep -q borehole_radius || fail "the radius is not first"
