# shellcheck shell=bash
# A throwaway two-node SLURM cluster. Source this file as the first process of new network, mount
# and process namespaces: the cluster then sees only loopback, and ends when that shell does.

within() { # SECONDS COMMAND...: retries the command until it succeeds
  local deadline=$((SECONDS + $1))
  until "${@:2}" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "timed out waiting for: ${*:2}" >&2 && return 1; }
    sleep 0.2
  done
}

both_nodes_idle() { [[ $(sinfo -h -o '%t %D') == "idle 2" ]]; }

start_cluster() { # FOLDER, whose path is short enough for a Unix socket
  local home=$1 node
  mkdir -p "$home"/{state,spool/n1,spool/n2,tmp/n1,tmp/n2}
  export SLURM_CONF=$home/slurm.conf
  cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$home/munge.socket,cred_expire=5
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool/%n
TmpFS=$home/tmp/%n
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/%n.pid
SlurmdLogFile=$home/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
KillWait=10
GresTypes=gpu
NodeName=n1 NodeAddr=127.0.0.1 Port=17001 CPUs=2 Gres=gpu:2
NodeName=n2 NodeAddr=127.0.0.1 Port=17002 CPUs=2 Gres=gpu:2
PartitionName=all Nodes=ALL Default=YES State=UP
CONF
  echo "Name=gpu File=/dev/zero,/dev/full" >"$home/gres.conf" # SLURM needs device files that exist

  ip link set lo up
  ip address add 127.0.0.2/8 dev lo # or getaddrinfo takes IPv4 to be unconfigured
  printf '127.0.0.1 localhost n1 n2 %s\n' "$(hostname)" >"$home/hosts"
  mount --bind "$home/hosts" /etc/hosts
  mount -t tmpfs none /dev/shm # so that killed ranks leave nothing there

  mungekey --create --keyfile="$home/munge.key"
  munged --foreground --force --key-file="$home/munge.key" --socket="$home/munge.socket" \
    --pid-file="$home/munge.pid" --seed-file="$home/munge.seed" >"$home/munge.log" 2>&1 &
  within 10 munge --no-input --socket="$home/munge.socket"
  slurmctld -D >"$home/slurmctld.log" 2>&1 &
  for node in n1 n2; do # mpirun tells local ranks from remote ones by the host name
    unshare --uts sh -c "hostname $node && exec slurmd -D -N $node" >/dev/null 2>&1 &
  done
  within 30 both_nodes_idle
}
