#!/bin/bash
# Trains with one rank per core, started by srun.
#   sbatch jobs/srun.sbatch --data train.csv --out run [more options of shardgp train]
#SBATCH --job-name=shardgp
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120

# A new run gets a batch that suits the cores, unless the arguments or a config file give a size.
config=$(printf '%s\n' "$@" | sed -n 's/^--config=//p; /^--config$/{n;p}')
printf '%s\n' "$@" | grep -qsiE '^\s*(--)?batch[-_]size' - "$config" || set -- "$@" --batch-size scaled

# Two minutes before the time limit, srun signals every rank to stop. Submit the job again to continue.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" "${SHARDGP:-shardgp}" train --resume "$@"
