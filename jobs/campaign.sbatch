#!/bin/bash
# Loops over suggest, simulate and train. Submit it again to go on after a stop, or with more ROUNDS.
#   sbatch jobs/campaign.sbatch DIR SIMULATOR BOUNDS [--minimize TARGET] [--subject-to LIMIT]...
# "SIMULATOR IN OUT" must copy the rows of the table IN to OUT, with the targets as further columns.
# It may use srun. Set TARGETS=a,b if there are several, and put other options of train in DIR/train.ini.
#SBATCH --job-name=shardgp
#SBATCH --ntasks=2
#SBATCH --time=04:00:00
set -euo pipefail

folder=$1 simulator=$2 bounds=$3 goal=("${@:4}")
shardgp() { srun --mpi="${SLURM_MPI_TYPE:-pmix}" "${SHARDGP:-shardgp}" "$@"; }
mkdir -p "$folder"
touch "$folder/train.ini"

tables=() from=(--count "${FIRST_RUNS:-20}")
for ((round = 0; round <= ${ROUNDS:-5}; round++)); do
  inputs=$folder/inputs$round.csv runs=$folder/runs$round.csv model=$folder/model$round
  [[ -e $inputs ]] || shardgp suggest "${from[@]}" --bounds "$bounds" --seed $round --out "$inputs"
  if [[ ! -e $runs ]]; then
    "$simulator" "$inputs" "$folder/unfinished.csv"
    mv "$folder/unfinished.csv" "$runs"
  fi
  tables+=("$runs")
  shardgp train --resume --config "$folder/train.ini" --data "${tables[@]}" \
    ${TARGETS:+--target "$TARGETS"} --out "$model"
  from=(--model "$model" --count "${RUNS_PER_ROUND:-4}" "${goal[@]}")
done
((${#goal[@]} == 0)) || shardgp optimize --model "$model" --bounds "$bounds" "${goal[@]}"
