#!/usr/bin/env bash
# Usage: one_node_slurm.sh STATE_FOLDER COMMAND...
# Runs the command on a one-node Slurm with two fake GPUs. The cluster lives in its own network,
# mount and process namespaces, so it sees only loopback and its daemons end with the command.
set -euo pipefail
if [ "$$" != 1 ]; then
  exec unshare --net --mount --pid --fork --mount-proc --kill-child bash "$0" "$@"
fi
state=$1
shift
host=$(hostname -s)

ip link set lo up
ip address add 127.0.0.2/8 dev lo # address look-up fails with 127.0.0.1 alone
for folder in /etc/slurm /run; do mount -t tmpfs -o mode=755 tmpfs "$folder"; done
mkdir -p /run/munge "$state"/{state,spool}
mknod /run/gpu0 c 1 3
mknod /run/gpu1 c 1 5

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
ReturnToService=2
MinJobAge=3600
GresTypes=gpu
StateSaveLocation=$state/state
SlurmdSpoolDir=$state/spool
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 RealMemory=32000 Gres=gpu:fake:2
PartitionName=cpu Nodes=ALL Default=YES State=UP
PartitionName=gpu Nodes=ALL State=UP
CONF
echo "Name=gpu Type=fake File=/run/gpu[0-1]" >/etc/slurm/gres.conf

(umask 077 && head -c 1024 /dev/urandom >/run/munge/key)
munged --force --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
slurmd
for _ in $(seq 60); do
  [ "$(sinfo --noheader --partition cpu --format %t 2>/dev/null)" = idle ] && break
  sleep 1
done
"$@"
