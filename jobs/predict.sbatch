#!/bin/bash
# Predicts for a large table. The rows are divided among the ranks, and the output keeps their order.
#   sbatch jobs/predict.sbatch --model run --data new.h5 --out predictions.h5
#SBATCH --job-name=shardgp-predict
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --time=00:30:00

srun --mpi="${SLURM_MPI_TYPE:-pmix}" "${SHARDGP:-shardgp}" predict "$@"
