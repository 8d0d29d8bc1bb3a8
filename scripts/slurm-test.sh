#!/bin/bash
# Runs the Slurm tests on a one-node cluster that exists only while they run.
#
#   scripts/slurm-test.sh              the tests in tests/slurm.rs
#   scripts/slurm-test.sh COMMAND...   any other command
#
# It needs root. On Debian it installs what is missing. The daemons live in a network namespace and
# a scratch directory of their own, so they neither see nor disturb a Slurm that the machine has.
set -euo pipefail

install_missing() {
    local pair missing=()
    for pair in slurmctld:slurmctld slurmd:slurmd sbatch:slurm-client munged:munge ip:iproute2 \
        cryptominisat5:cryptominisat minisat:minisat picosat:picosat; do
        command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    if ((${#missing[@]})); then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
    fi
}

print_config() {
    # A small array limit, so that the tests can exceed it. More processors than the machine may
    # have, so that tests do not wait for one another.
    cat <<CONFIGURATION
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=1
JobAcctGatherParams=OverMemoryKill
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmdParameters=config_overrides
MaxArraySize=4
NodeName=localhost CPUs=4 RealMemory=65536
PartitionName=test Nodes=ALL Default=YES
PartitionName=brief Nodes=ALL MaxTime=1
CONFIGURATION
}

start_daemon() {
    "$@" >>"$scratch/daemons.log" 2>&1 &
    daemons=("$!" "${daemons[@]}")
}

wait_until() {
    for _ in {1..300}; do
        "$@" 2>/dev/null && return
        sleep 0.2
    done
    echo "$0: timed out waiting for: $*" >&2
    cat "$scratch/daemons.log" >&2
    return 1
}

node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

stop_cluster() {
    set +e
    if [[ -n ${is_up:-} ]]; then
        scancel --partition=test && wait_until queue_is_empty
    fi
    for daemon in "${daemons[@]}"; do
        kill "$daemon" && wait "$daemon"
    done
    rm -rf "$scratch"
}

run_in_cluster() {
    ip link set lo up
    # Without a second address, the resolver takes the namespace to have no IPv4.
    ip address add 127.0.0.2/8 dev lo
    scratch=$(mktemp -d)
    daemons=()
    trap stop_cluster EXIT
    chmod 755 "$scratch"
    mkdir "$scratch/state" "$scratch/spool"
    (umask 077 && head -c 128 /dev/urandom >"$scratch/munge.key")
    export SLURM_CONF=$scratch/slurm.conf
    print_config >"$SLURM_CONF"

    start_daemon munged --foreground --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" \
        --pid-file="$scratch/munged.pid" --seed-file="$scratch/munge.seed"
    wait_until test -S "$scratch/munge.socket"
    start_daemon slurmctld -D
    start_daemon slurmd -D -N localhost
    wait_until node_is_idle
    is_up=yes
    "$@"
}

PATH=$PATH:/usr/sbin:/sbin
if [[ ${1:-} == --in-namespace ]]; then
    run_in_cluster "${@:2}"
    exit
fi
if ((EUID != 0)); then
    echo "$0: run this as root" >&2
    exit 2
fi
script=$(realpath "$0")
install_missing
if (($# == 0)); then
    cd "$(dirname "$script")/.."
    # Built first, since the namespace has no network.
    cargo test --workspace --test product --no-run
    export TOUGHNUT_TEST_SOLVERS=cryptominisat,minisat,picosat
    set -- cargo test --offline --workspace --test product -- --include-ignored slurm::
fi
exec unshare --net "$script" --in-namespace "$@"
