#!/bin/bash
# Trains with one rank per core, started by mpirun.
#   sbatch jobs/mpirun.sbatch --data train.csv --out run [more options of shardgp train]
#SBATCH --job-name=shardgp
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120

# A new run gets a batch that suits the cores, unless the arguments or a config file give a size.
config=$(printf '%s\n' "$@" | sed -n 's/^--config=//p; /^--config$/{n;p}')
printf '%s\n' "$@" | grep -qsiE '^\s*(--)?batch[-_]size' - "$config" || set -- "$@" --batch-size scaled

# The B: in --signal sends SLURM's time-limit warning to this script. exec replaces the script with
# mpirun, which forwards the signal. Both are needed for the signal to reach the ranks.
# Keep -np: without it, Open MPI 5.0.5 mistakes --resume for one of its own options.
ranks=${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * SLURM_NTASKS_PER_NODE))}
exec mpirun -np "$ranks" "${SHARDGP:-shardgp}" train --resume "$@"
