#!/usr/bin/env bash
# Runs every cell of the table "What each method supports" in docs/models.md. A "yes" must succeed,
# and a "no" must be refused with one message.
#   tests/supported.sh PROGRAM
set -euo pipefail
tests=$(realpath "$(dirname "$0")")
shardgp=$(realpath "$1")
# shellcheck source=tests/packages/common.sh
source "$tests/packages/common.sh"

awk 'BEGIN { print "a,b,w,sd,z,y"
  for (i = 0; i < 40; i++)
    print i / 10 "," exp(i * 11 % 40 / 8) "," 1 + i % 3 "," 0.1 + i % 2 / 9 "," cos(i / 6) "," int(4 + 3 * sin(i / 6)) }' >table.csv
printf 'input,distribution,a,b\na,normal,2,0.3\nb,fixed,3,\n' >inputs.csv
declare -A arguments=(
  [predict]="--model run --data table.csv --out out.csv"
  [sample]="--model run --data table.csv --out out.csv --draws 2"
  [sensitivity]="--model run --points 256"
  [cross-validate]="--config run/config.ini"
  [update]="--model run --data table.csv --out more --overwrite"
  [suggest]="--model run --out out.csv --count 1"
  [optimize]="--model run --minimize y"
  [propagate]="--model run --inputs inputs.csv --limit y<=5 --points 1024 --draws 40")

# verdict ARGUMENT...: prints yes or no.
verdict() {
  local code=0
  "$shardgp" "$@" >/dev/null 2>said.txt </dev/null || code=$?
  if ((code == 0)); then
    echo yes
  elif [[ $code == 6[45] && $(grep -c 'error:' said.txt) == 1 ]]; then
    echo no
  else
    echo "exit code $code"
  fi
}

sed -n '/^## What each method supports/,/^## Is m/s/^| \(.*\) |$/\1/p' "$tests/../docs/models.md" |
  sed 's/`//g; s/ *| */|/g; 2d' >cells.txt
IFS='|' read -ra methods <cells.txt
(($(wc -l <cells.txt) > 10)) || fail "docs/models.md has no table of what each method supports"
wrong=0
for ((k = 2; k < ${#methods[@]}; k++)); do
  method=${methods[k]%%,*} trained_with=nothing
  size=(--inducing 4)
  [[ $method != exact && $method != neighbours ]] || size=()
  while IFS='|' read -ra cells; do
    read -ra options <<<"${cells[0]}"
    read -ra command <<<"${cells[1]}"
    [[ ${cells[0]} == *--target* ]] || options+=(--target y)
    if [[ ${cells[0]} != "$trained_with" ]]; then
      trained_with=${cells[0]}
      trained=$(verdict train --data table.csv --features a,b --method "$method" "${size[@]}" \
        --steps 2 --restarts 1 --out run --overwrite "${options[@]}")
    fi
    found=$trained
    if [[ $found == yes && ${#command[@]} -gt 0 ]]; then
      read -ra more <<<"${arguments[${command[0]}]}"
      found=$(verdict "${command[@]}" "${more[@]}")
    fi
    if [[ $found != "${cells[k]}" ]]; then
      echo "$method, ${cells[0]}, ${cells[1]}: the docs say ${cells[k]}, but it is $found. $(grep error: said.txt)"
      wrong=1
    fi
  done < <(tail -n +2 cells.txt)
done
exit $wrong
