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

# A new run gets a batch that suits the cores, unless the arguments or a config file give a size.
config=$(printf '%s\n' "$@" | sed -n 's/^--config=//p; /^--config$/{n;p}')
printf '%s\n' "$@" | grep -qsiE '^\s*(--)?batch[-_]size' - "$config" || set -- "$@" --batch-size scaled

# Find the run's folder, from --out or else from the config file.
out=$(printf '%s\n' "$@" | sed -n 's/^--out=//p; /^--out$/{n;p}')
[[ -n $out ]] || out=$(sed -nE "s/^\s*(--)?out\s*[=:]\s*//I; T; s/^\"(.*)\".*|^'(.*)'.*|\s+[#;].*|\s+$/\1\2/; p" \
  "$config" 2>/dev/null)
checkpoint() { cat "$out/checkpoint.h5" "$out/.pending/checkpoint.h5" 2>/dev/null | cksum; }
before=$(checkpoint)

# A shell runs its trap only between commands, so srun must run in the background.
trap 'kill -USR1 $step' USR1
trap 'exit 143' TERM # cancelled, or pre-empted: SLURM decides what happens next
srun --mpi="${SLURM_MPI_TYPE:-pmix}" "${SHARDGP:-shardgp}" train --resume "$@" &
step=$!
while wait $step; code=$?; kill -0 $step 2>/dev/null; do :; done

# Count the consecutive launches that wrote no new checkpoint.
counter=slurm-$SLURM_JOB_ID.stalled
stalled=0
[[ $(checkpoint) != "$before" ]] || stalled=$(($(cat "$counter" 2>/dev/null) + 1))
rm -f "$counter"

# Success and shardgp's own errors, such as bad input, end the job. Any other code is worth another
# launch: when a rank is killed, srun may report the code with which MPI aborted one of the others.
case $code in 0 | 64 | 65 | 66 | 70 | 74) exit $code ;; esac
if ((stalled >= ${MAX_STALLED:-3})); then
  echo "Not requeueing: $stalled launches in a row wrote no new checkpoint. Unless an error" \
    "above names another cause, the job may need more memory or a longer time limit." >&2
elif ((${SLURM_RESTART_COUNT:-0} < ${MAX_RESTARTS:-100})); then
  echo $stalled >"$counter"
  scontrol requeue "$SLURM_JOB_ID"
fi
exit $code
