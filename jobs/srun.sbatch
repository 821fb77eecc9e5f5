#!/bin/bash
# One rank a core, started by srun.
#   sbatch jobs/srun.sbatch --data train.csv --out run [more options of shardgp train]
#SBATCH --job-name=shardgp
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120

# Two minutes before the limit srun signals every rank; submit the same line again to go on.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" "${SHARDGP:-shardgp}" train --resume "$@"
