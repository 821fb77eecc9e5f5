#!/bin/bash
# Trains on GPU nodes, with one rank for each GPU. Set --ntasks-per-node to the GPUs of a node.
#   sbatch jobs/gpu.sbatch --data train.csv --out run [more options of shardgp train]
#SBATCH --job-name=shardgp
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=4
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120

# A new run gets a batch that suits the GPUs, unless the arguments or a config file give a size.
config=$(printf '%s\n' "$@" | sed -n 's/^--config=//p; /^--config$/{n;p}')
printf '%s\n' "$@" | grep -qsiE '^\s*(--)?batch[-_]size' - "$config" || set -- "$@" --batch-size scaled

# The threads prepare the rows and evaluate the likelihood. srun does not inherit --cpus-per-task.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  "${SHARDGP:-shardgp}" train --resume --device cuda --threads "$SLURM_CPUS_PER_TASK" "$@"
