#!/usr/bin/env bash
# Runs a real Slurm of two nodes, each with two stand-in GPUs, until it is killed. It must be the first process of
# new network, host name and process namespaces: its ports then meet nobody's, and all its jobs end with it.
#
# usage: cluster.sh FOLDER; clients need SLURM_CONF=FOLDER/slurm.conf, and may start once FOLDER/ready exists.
#
# FOLDER/site.conf holds further lines for slurm.conf. If they name slurmdbd, it runs too, and with it a second
# cluster, `annex`.
set -euo pipefail
cd "$1"
export PATH=$PATH:/usr/sbin
home=$PWD
user=$(id -un)

await() { until "$@" &>/dev/null; do sleep 0.1; done; }
has_accounting() { grep -q slurmdbd "$home/site.conf"; }
is_idle() { [[ $(sinfo --noheader --partition=main --format='%D %T') == '2 idle' ]]; }

start_accounting() {
  local options=(--no-defaults "--datadir=$home/database" --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0)
  [[ $user != root ]] || options+=(--user=root)
  mariadb-install-db "${options[@]}"
  mariadbd "${options[@]}" --socket="$home/database.socket" --bind-address=127.0.0.1 --skip-grant-tables &
  await test -S database.socket
  (umask 077 && cat >slurmdbd.conf) <<END
AuthInfo=socket=$home/munge.socket
DbdHost=localhost
SlurmUser=$user
PidFile=$home/accounting.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
END
  SLURM_CONF=$home/slurm.conf slurmdbd -D &
  await bash -c ': </dev/tcp/127.0.0.1/6819'
}

# start_cluster NAME FOLDER FIRST_PORT
start_cluster() {
  mkdir -p "$2/state"
  cd "$2"
  export SLURM_CONF=$PWD/slurm.conf
  ln -s /dev/null gpu0
  ln -s /dev/zero gpu1
  echo "Name=gpu File=$PWD/gpu[0-1]" >gres.conf
  cat - "$home/site.conf" >slurm.conf <<END
ClusterName=$1
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$3
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
StateSaveLocation=$PWD/state
SlurmctldPidFile=$PWD/controller.pid
SlurmdPidFile=$PWD/%n.pid
SlurmdSpoolDir=$PWD/%n

# A requeued job waits for its credential to expire.
AuthInfo=socket=$home/munge.socket,cred_expire=5
AccountingStoragePass=$home/munge.socket
SchedulerParameters=batch_sched_delay=0,sched_interval=1
KillWait=3

SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=DEFAULT CPUs=8 RealMemory=16000 Gres=gpu:2
NodeName=left NodeHostname=localhost NodeAddr=127.0.0.1 Port=$(($3 + 1))
NodeName=right NodeHostname=localhost NodeAddr=127.0.0.1 Port=$(($3 + 2))
PartitionName=main Nodes=left,right Default=YES
PartitionName=other Nodes=right
END
  if has_accounting; then
    sacctmgr --immediate add cluster "$1"
    [[ $user == root ]] || sacctmgr --immediate add user "$user" account=root cluster="$1"
  fi
  slurmctld -D &
  for node in left right; do
    mkdir "$node"
    slurmd -D -N "$node" &
  done
  await is_idle
}

# slurmd listens on what the host name resolves to, and the resolver ignores a machine with only 127.0.0.1.
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo

mungekey --create --keyfile=munge.key
munged --force --origin=127.0.0.1 --socket="$home/munge.socket" --key-file="$home/munge.key" \
  --pid-file="$home/munge.pid" --log-file="$home/munge.log" --seed-file="$home/munge.seed"
if has_accounting; then
  start_accounting
  start_cluster annex "$home/annex" 18000
fi
start_cluster warpsweep "$home" 17000
touch ready
wait
