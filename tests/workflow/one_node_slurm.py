"""A real one-node SLURM from Debian's packages, shut in a network namespace that has only a loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "mungekey", "ip", "unshare", "nsenter")

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={home}/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
MinJobAge=3600
SlurmdParameters=config_overrides
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
SlurmctldLogFile={home}/slurmctld.log
SlurmdLogFile={home}/slurmd.log
NodeName={host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000
PartitionName=main Nodes=ALL Default=YES State=UP
"""

# The daemons listen on every address, and jobs lose SLURM_CONF: hence the two namespaces.
START = """
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mount --bind "$0/etc" /etc/slurm
mungekey --create --keyfile "$0/munge.key"
munged --foreground --force --key-file "$0/munge.key" --socket "$0/munge.socket" \
    --pid-file "$0/munged.pid" --seed-file "$0/munge.seed" &
while [ ! -S "$0/munge.socket" ]; do sleep 0.1; done
slurmctld -D &
slurmd -D &
touch "$0/started"
wait
"""


@contextmanager
def one_node_slurm(workdir):
    """Yields the words to put before a command so that it sees the cluster."""
    if os.geteuid() != 0 or not all(map(shutil.which, PROGRAMS)):
        pytest.skip("needs root and Debian's slurmctld, slurmd, slurm-client, munge and iproute2")
    with tempfile.TemporaryDirectory() as name:  # short, since it holds a socket
        home = Path(name)
        for folder in ("etc", "state", "spool"):
            (home / folder).mkdir()
        (home / "etc/slurm.conf").write_text(CONFIG.format(host=socket.gethostname().split(".")[0], home=home))
        with (home / "daemons.log").open("w") as log:
            cluster = subprocess.Popen(["unshare", "--net", "--mount", "sh", "-c", START, name], stdout=log, stderr=log)
        inside = ["nsenter", f"--target={cluster.pid}", "--net", "--mount", f"--wd={workdir}"]
        try:
            _wait_until_idle(home, inside)
            yield inside
        finally:
            for process in psutil.Process(cluster.pid).children(recursive=True):
                process.kill()
            cluster.kill()
            cluster.wait()


def _wait_until_idle(home, inside):
    for _ in range(120):
        time.sleep(0.5)
        if (home / "started").exists():
            state = subprocess.run([*inside, "sinfo", "--noheader", "--format=%T"], capture_output=True, text=True)
            if state.stdout.strip() == "idle":
                return
    pytest.fail(f"SLURM did not start:\n{(home / 'daemons.log').read_text()}")
