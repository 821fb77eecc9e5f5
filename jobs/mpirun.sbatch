#!/bin/bash
# One rank a core, started by mpirun.
#   sbatch jobs/mpirun.sbatch --data train.csv --out run [more options of shardgp train]
#SBATCH --job-name=shardgp
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120

# B: sends the warning to this script, and exec makes that mpirun, which passes it on. Without
# both, it does not reach the ranks. Without -np, Open MPI 5.0.5 takes --resume for its own option.
ranks=${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * SLURM_NTASKS_PER_NODE))}
exec mpirun -np "$ranks" "${SHARDGP:-shardgp}" train --resume "$@"
