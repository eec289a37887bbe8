#!/usr/bin/env bash
# Runs a real Slurm of two nodes, each with two stand-in GPUs, until it is killed. It must be the first process of
# new network, host name and process namespaces: its ports then meet nobody's, and all its jobs end with it.
#
# usage: cluster.sh FOLDER; clients need SLURM_CONF=FOLDER/slurm.conf, and may start once FOLDER/ready exists.
set -euo pipefail
cd "$1"
export SLURM_CONF=$PWD/slurm.conf PATH=$PATH:/usr/sbin

# slurmd listens on what the host name resolves to, and the resolver ignores a machine with only 127.0.0.1.
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo

mkdir state
for gpu in 0 1; do ln -s "/dev/$([[ $gpu == 0 ]] && echo null || echo zero)" "gpu$gpu"; done
echo "Name=gpu File=$PWD/gpu[0-1]" >gres.conf
cat >slurm.conf <<EOF
ClusterName=warpsweep
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
StateSaveLocation=$PWD/state
SlurmctldPidFile=$PWD/controller.pid
SlurmdPidFile=$PWD/%n.pid
SlurmdSpoolDir=$PWD/%n

# A requeued job waits for its credential to expire.
AuthInfo=socket=$PWD/munge.socket,cred_expire=5
SchedulerParameters=batch_sched_delay=0,sched_interval=1
KillWait=3


SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=DEFAULT CPUs=8 RealMemory=16000 Gres=gpu:2
NodeName=left NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001
NodeName=right NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002
PartitionName=main Nodes=left,right Default=YES
PartitionName=other Nodes=right
EOF

mungekey --create --keyfile=munge.key
munged --force --origin=127.0.0.1 --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" \
  --pid-file="$PWD/munge.pid" --log-file="$PWD/munge.log" --seed-file="$PWD/munge.seed"
slurmctld -D &
for node in left right; do
  mkdir "$node"
  slurmd -D -N "$node" &
done
until [[ $(sinfo --noheader --partition=main --format='%D %T' 2>/dev/null) == '2 idle' ]]; do sleep 0.1; done
touch ready
wait
