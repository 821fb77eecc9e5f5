#!/usr/bin/env bash
# Writes the fixtures of a new format version, with what they predict. Those of a version that was
# released never change: every later release must open them.
#   tests/formats/make.sh PROGRAM
set -euo pipefail
shardgp=$(realpath "$1")
folder=$(realpath "$(dirname "$0")")/$("$shardgp" --version | sed -n 's/file format: //p')
mkdir "$folder"
cd "$(mktemp -d)" # a checkpoint records the path of its data

awk 'BEGIN { print "x,site,day,y,count,class,w,far"
  for (i = 0; i < 40; i++)
    printf "%.2f,%s,2024-03-%02d,%.3f,%d,%s,%d,%.4g\n", i / 10, i % 3 ? "north" : "south", 1 + i * 7 % 31,
      3 + sin(i / 4) + sin(i * i) / 9, i / 8 + i % 2, i < 13 ? "ash" : i < 27 ? "elm" : "oak", 1 + i % 4,
      exp(i * 11 % 40 / 4) }' |
  awk '{ for (k = 1; k <= 17; k++) $0 = $0 "," (NR == 1 ? "c" k : sin(NR / 9 + k / 5)); print }' >table.csv
head -n 6 table.csv >new.csv
awk 'BEGIN { print "level"
  for (i = 0; i < 120; i++) print (i > 50 && i < 58 ? "NA" : sin(i / 2) + sin(i * i) / 9) }' >series.csv
awk 'BEGIN { print "x,wild"
  for (i = 0; i < 200; i++) printf "%.2f,%.5f\n", i / 50, sin(i * i) * exp(-i / 40) }' >wild.csv

# keep NAME: the model and the checkpoint of ./run.
keep() {
  mv run/model.h5 "$1.model.h5"
  mv run/checkpoint.h5 "$1.checkpoint.h5"
  rm -r run
}
while read -r name options; do
  [[ $options == *--features* ]] || options+=" --features x,site,day"
  [[ $options == *--data* ]] || options+=" --data table.csv"
  # shellcheck disable=SC2086
  "$shardgp" train --inducing 4 --steps 6 --out run $options
  "$shardgp" predict --model run --data new.csv --out "$name.expected.csv"
  keep "$name"
done <<'TEXT'
svgp --method svgp --batch-size 10 --target y,count --holdout 0.2
sgpr --method sgpr --bound tight --target y --transform log --kernel rbf*periodic+linear
fitc --method fitc --target y --mean linear --kernel rq+matern32+white
dtc --method dtc --target y --mean zero --kernel matern12+polynomial+constant
pep --method pep --target y --kernel spectral-mixture(components=2)
exact --method exact --target y --kernel rbf+cosine
counts --likelihood negative-binomial --target count --optimizer adam
classes --likelihood softmax --target class
deep --method deep --layers 3 --width 2 --target y
predictive --method deep --objective predictive --width 2 --target y
columns --likelihood poisson --target count --offset y --weights w --impute --missing 0.2
neighbours --method neighbours --target y,count --features x,w,site --sphere x,w
scaled --method neighbours --target wild --features x --data wild.csv
transformed --method sgpr --target y --features x,far --input-transform asinh
mixed --outputs correlated --target y,count --missing count=2
basis --outputs correlated --target c1:c17 --latents 2
TEXT
"$shardgp" series fit --data series.csv --block 16 --components 3 --steps 6 --out run
"$shardgp" series impute --model run --data series.csv --refit false --out series.expected.csv
keep series
mv ./* "$folder"
