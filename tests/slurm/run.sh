#!/usr/bin/env bash
# Runs every script in jobs/ on a private two-node SLURM cluster. It needs root, and takes about
# three minutes, most of them waiting for a time limit.
#   tests/slurm/run.sh [PROGRAM]
set -euo pipefail
# shellcheck source=cmake/build.sh
source "$(dirname "$0")/../../cmake/build.sh"
# shellcheck source=tests/slurm/cluster.sh
source "$root/tests/slurm/cluster.sh"
PATH=$PATH:/usr/sbin:/sbin

if (($$ != 1)); then
  install_packages slurm-wlm munge iproute2 procps
  exec unshare --net --mount --pid --fork --kill-child --mount-proc "$0" "$@"
fi

SHARDGP=$(realpath "${1:-$root/build/shardgp}")
export SHARDGP OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none
work=$(mktemp -d /tmp/shardgp-slurm-XXXXXX)
trap '(($? == 0)) || tail -n 20 "$work"/slurm-*.out; rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"
start_cluster "$work/cluster"

passed=0
check() { # WHAT COMMAND...
  "${@:2}" || { echo "FAILED: $1" && exit 1; }
  echo "ok: $1"
  passed=$((passed + 1))
}
submit() { sbatch --parsable "$@"; }
finish() { sbatch --quiet --wait "$@"; }
has() { grep -qs -- "$2" "$1"; }
job_has() { scontrol show job "$1" | grep -q -- "$2"; }
summary_is() { has "$1/summary.json" "\"status\": \"$2\"" && has "$1/summary.json" "\"ranks\": $3,"; }
# SLURM may warn a job before its first step, and the next launch then has no step to resume from.
trains_again() { awk '/Stopped at step/ { stopped = 1 } stopped && /rows\/s/ { found = 1 } END { exit !found }' "$1"; }
steps_done() { "$SHARDGP" inspect "$1/checkpoint.h5" | awk '$1 == "steps" { print $2 }'; }

"$SHARDGP" generate borehole --rows 5003 --out train.csv >/dev/null
model=(--data train.csv --method svgp --batch-size 400)
short=("${model[@]}" --inducing 32 --steps 100)
jobs=$root/jobs

finish "$jobs/srun.sbatch" "${short[@]}" --out srun
check "srun.sbatch trains on four ranks" summary_is srun finished 4
finish "$jobs/mpirun.sbatch" "${short[@]}" --out mpirun
check "mpirun.sbatch gives the same model" cmp srun/model.h5 mpirun/model.h5
finish "$jobs/threads.sbatch" "${short[@]}" --out threads
check "threads.sbatch trains on two ranks of two threads" has threads/summary.json '"threads": 2,'
finish "$jobs/array.sbatch" array "${model[@]}" --steps 5
check "array.sbatch trains six models" test "$(find array -name model.h5 | wc -l)" = 6
"$SHARDGP" generate borehole --rows 20011 --out large.h5 >/dev/null
wide=(--data large.h5 --likelihood student-t --inducing 300 --restarts 1 --steps 1)
finish --ntasks-per-node=1 "$jobs/srun.sbatch" "${wide[@]}" --threads 4 --out scaled
check "a script scales the batch of a new run" has scaled/config.ini "batch-size = 4800"
echo "batch-size = 50" >size.ini
finish "$jobs/srun.sbatch" "${wide[@]}" --config size.ini --out sized
check "unless a config file gives a size" has sized/config.ini "batch-size = 50"
SHARDGP_CUDA_MODULE=${SHARDGP%/*}/tests/libshardgp_host_backend.so \
  finish --nodes=2 --ntasks-per-node=1 --cpus-per-task=2 --output=gpu.out "$jobs/gpu.sbatch" "${short[@]}" --out gpu
check "gpu.sbatch trains on a GPU of each node" has gpu.out "2 ranks on 2 GPUs"
check "and finishes" summary_is gpu finished 2
finish "$jobs/predict.sbatch" --model srun --data train.csv --out predictions.csv
check "predict.sbatch writes every row" test "$(wc -l <predictions.csv)" = 5004
printf 'input,lower,upper\nx,0,1\n' >bounds.csv
cat >simulate <<'SCRIPT'
#!/bin/sh
awk 'NR == 1 { print $0 ",y"; next } { print $0 "," ($1 - 0.3) ^ 2 }' "$1" >"$2"
SCRIPT
chmod +x simulate
ROUNDS=2 finish --output=campaign.out "$jobs/campaign.sbatch" campaign ./simulate bounds.csv --minimize y
check "campaign.sbatch finds a simulator's minimum" has campaign.out "'x' *0\.\(299\|30\?0\?\)"
finish --nodes=1 --ntasks=2 --output=quick.out --wrap "$jobs/quickstart.sh train.csv --inducing 16 --steps 20"
check "quickstart.sh prints held-out metrics" has quick.out coverage95
finish --ntasks=2 --output=alone.out --wrap "$SHARDGP train ${short[*]} --out alone"
check "a forgotten launcher gets a warning" has alone.out "only one rank"

for script in srun mpirun; do
  job=$(submit "$jobs/$script.sbatch" "${model[@]}" --inducing 32 --steps 1e9 --out "warned-$script")
  within 60 test -e "warned-$script/checkpoint.h5"
  [[ $script == srun ]] && to=() || to=(--batch)
  scancel --signal=USR1 "${to[@]}" "$job"
  check "$script.sbatch stops with 75 at SLURM's warning" within 30 job_has "$job" ExitCode=75:0
done

# The job has no end at first, so that it meets its time limit on a machine of any speed. It is
# given one before its last launch, far enough off that the schedule so far is the same.
long=("${model[@]}" --inducing 256 --checkpoint-every 20 --config steps.ini)
echo "steps = 1e9" >steps.ini
job=$(submit --time=1 --signal=B:USR1@40 "$jobs/requeue.sbatch" "${long[@]}" --out requeued)
check "requeue.sbatch stops at its time limit" within 120 has "slurm-$job.out" "Stopped at step"
scontrol update JobId="$job" TimeLimit=20
within 120 trains_again "slurm-$job.out"
kill -KILL "$(pgrep --newest --exact shardgp)" # this namespace holds only this script's processes
within 60 job_has "$job" Restarts=2
echo "steps = $((2 * $(steps_done requeued) + 100))" >steps.ini
check "and after a rank is killed, it still finishes" within 600 job_has "$job" JobState=COMPLETED
has "slurm-$job.out" "Resuming from step"
finish "$jobs/srun.sbatch" "${long[@]}" --out whole
check "with the same model as an uninterrupted run" cmp whole/model.h5 requeued/model.h5

echo "slurm: $passed passed, 0 failed"
