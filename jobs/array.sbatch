#!/bin/bash
# Trains one model for each combination of inducing-point count and seed, in DIR/m64-seed0 and so on.
#   sbatch jobs/array.sbatch DIR --data train.csv [more options of shardgp train]
#SBATCH --job-name=shardgp
#SBATCH --array=0-5
#SBATCH --ntasks=2
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120

# A new run gets a batch that suits the cores, unless the arguments or a config file give a size.
config=$(printf '%s\n' "$@" | sed -n 's/^--config=//p; /^--config$/{n;p}')
printf '%s\n' "$@" | grep -qsiE '^\s*(--)?batch[-_]size' - "$config" || set -- "$@" --batch-size scaled

sizes=(64 128 256)
m=${sizes[SLURM_ARRAY_TASK_ID % ${#sizes[@]}]}
seed=$((SLURM_ARRAY_TASK_ID / ${#sizes[@]}))
srun --mpi="${SLURM_MPI_TYPE:-pmix}" "${SHARDGP:-shardgp}" train --resume \
  --out "$1/m$m-seed$seed" --inducing "$m" --seed $seed "${@:2}"
