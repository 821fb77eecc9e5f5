#!/bin/bash
# Requeues itself until training is done, across time limits, pre-emption and dead nodes.
#   sbatch jobs/requeue.sbatch --data train.csv --out run [more options of shardgp train]
#SBATCH --job-name=shardgp
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# A shell runs its trap only between commands, so srun goes into the background.
trap 'kill -USR1 $step' USR1
trap 'exit 143' TERM # cancelled, or pre-empted: SLURM decides what happens next
srun --mpi=pmix "${SHARDGP:-shardgp}" train --resume "$@" &
step=$!
while wait $step; code=$?; kill -0 $step 2>/dev/null; do :; done

# 75 is a stop with a checkpoint, and 137 a rank that was killed. Bad input is not tried again.
if ((code == 75 || code == 137)) && ((${SLURM_RESTART_COUNT:-0} < ${MAX_RESTARTS:-100})); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit $code
