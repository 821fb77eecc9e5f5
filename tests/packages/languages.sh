#!/usr/bin/env bash
# Builds the C and Fortran examples against an installed prefix, with CMake and with pkg-config, and
# compares them with the command for every method.
#   tests/packages/languages.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1")
tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/packages/common.sh
source "$tests/packages/common.sh"

cmake --install "$build" --prefix "$work/elsewhere" >/dev/null
mv elsewhere prefix
PATH=$work/prefix/bin:$PATH
examples=prefix/share/doc/shardgp/examples
for language in c fortran; do
  cmake -S $examples/$language -B $language -DCMAKE_PREFIX_PATH="$work/prefix" \
    -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON >/dev/null
  cmake --build $language >/dev/null
done
PKG_CONFIG_PATH=$(echo "$work"/prefix/lib*/pkgconfig)
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs shardgp)
flags+=(-Wall -Wextra -Werror "-Wl,-rpath,$(pkg-config --variable=libdir shardgp)")
fortran=(gfortran -std=f2008 -fcheck=all "-ffpe-trap=invalid,zero,overflow" "$(pkg-config --variable=fortran_source shardgp)")
cc -std=c99 -Wpedantic $examples/c/predict.c -o plain-c "${flags[@]}"
"${fortran[@]}" $examples/fortran/predict.f90 -o plain-fortran "${flags[@]}"
"${fortran[@]}" "$tests/programs/fortran_module.f90" -o module "${flags[@]}"
ldd plain-c plain-fortran >libraries.txt
! grep libmpi libraries.txt || fail "the programs link MPI"

# agree FILE FILE: each has the same count of numbers, one to a line, and they agree to nine digits.
agree() {
  [[ -s $1 ]] && paste "$1" "$2" | awk 'NF != 2 || ($1 - $2) ^ 2 > 1e-18 * $1 ^ 2 + 1e-24 { exit 1 }'
}

shardgp generate friedman --rows 80 --out rows.csv >/dev/null
printf 'x1,x2,x3\n0.2,0.5,0.7\n' >point.csv
methods=$(shardgp train --method none --data rows.csv --out run 2>&1 | sed 's/.*one of auto, //; s/, not.*//; s/,//g') || true
[[ $methods == *neighbours* ]] || fail "the methods are not listed"
for method in $methods "sgpr --outputs correlated" "svgp --likelihood gamma"; do
  read -ra options <<<"$method"
  shardgp train --data rows.csv --features x1:x3 --target x4,y --out run --overwrite --inducing 8 \
    --restarts 1 --steps 3 --method "${options[@]}" >/dev/null 2>&1
  shardgp predict --model run --data point.csv --gradient --out p.csv >/dev/null
  awk -F, 'NR == 1 { split($0, names); next }
    { for (k = 1; k <= NF; k++) if (names[k] ~ /^(x4|y)_(mean|variance|mean_gradient_.*)$/) print $k }' p.csv >expected.txt
  for program in c/predict fortran/predict ./plain-c ./plain-fortran; do
    $program run 0.2 0.5 0.7 | awk '{ for (k = 2; k <= NF; k++) print $k }' >found.txt
    agree expected.txt found.txt || fail "$program differs from the command for $method"
  done
done
! fortran/predict run 0.2 2>said.txt || fail "too few inputs were accepted"
grep -q "the model has 3 inputs" said.txt || fail "Fortran's message is $(<said.txt)"

printf 'a,metal,y\n1,steel,no\n2,brass,no\n3,steel,yes\n4,brass,yes\n5,steel,yes\n' >labels.csv
shardgp train --data labels.csv --out classes --likelihood bernoulli --categorical metal --steps 20 >/dev/null 2>&1
shardgp predict --model classes --data labels.csv --out p.csv >/dev/null
tail -n 1 p.csv | cut -d, -f3 >expected.txt
./module >found.txt
agree expected.txt found.txt || fail "Fortran's probabilities differ from the command's"
