#!/bin/bash
# Trains with several threads per rank, which needs less communication and fewer copies of the model.
#   sbatch jobs/threads.sbatch --data train.csv --out run [more options of shardgp train]
#SBATCH --job-name=shardgp
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=2
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120

# A new run gets a batch that suits the cores, unless the arguments or a config file give a size.
config=$(printf '%s\n' "$@" | sed -n 's/^--config=//p; /^--config$/{n;p}')
printf '%s\n' "$@" | grep -qsiE '^\s*(--)?batch[-_]size' - "$config" || set -- "$@" --batch-size scaled

# srun does not inherit --cpus-per-task from sbatch.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  "${SHARDGP:-shardgp}" train --resume --threads "$SLURM_CPUS_PER_TASK" "$@"
