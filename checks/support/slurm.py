"""A private Slurm cluster of two nodes on loopback, with its own munge key and socket."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

NODES = ("node1", "node2")
PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch", "squeue", "scancel", "sinfo")
SEARCH_PATH = os.environ.get("PATH", "") + ":/usr/bin:/bin:/usr/sbin:/sbin"

# Both nodes are one machine, so a prolog gives each its own host lock.
_CONFIG = """\
ClusterName=innobench
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
TaskProlog={folder}/prolog
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MessageTimeout=60
ReturnToService=2
NodeName=node1 NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[1]} CPUs=2
NodeName=node2 NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[2]} CPUs=2
PartitionName=bench Nodes=ALL Default=YES State=UP
"""


def lacking():
    return [program for program in PROGRAMS if not shutil.which(program, path=SEARCH_PATH)]


def wait_for(condition, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return outcome


@dataclass
class Cluster:
    env: dict

    def call(self, *command):
        return subprocess.run(command, env=os.environ | self.env, capture_output=True, text=True, check=True).stdout

    def drain(self):
        wait_for(lambda: not self.call("squeue", "--noheader"), "the queue to empty")


def _free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def _daemon(cluster, log, *command):
    with log.open("wb") as stream:
        process = subprocess.Popen(command, env=os.environ | cluster.env, stdout=stream, stderr=stream)
    try:
        yield
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextmanager
def slurm_cluster(folder):
    """Slurm listens on the address of the host's name, so the daemons get a UTS namespace named localhost."""
    folder.mkdir(mode=0o755)
    cluster = Cluster({"SLURM_CONF": str(folder / "slurm.conf"), "PATH": SEARCH_PATH})
    (folder / "slurm.conf").write_text(_CONFIG.format(folder=folder, host="localhost", ports=_free_ports(3)))
    (folder / "prolog").write_text(f'#!/bin/sh\necho "export INNOBENCH_HOST_LOCK={folder}/$SLURMD_NODENAME.lock"\n')
    (folder / "prolog").chmod(0o755)
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
    munge = [f"--{option}={folder}/munge.{suffix}" for option, suffix in files.items()]
    renamed = ["unshare", "--uts", "sh", "-c", 'echo localhost >/proc/sys/kernel/hostname && exec "$@"', "-"]
    with ExitStack() as stack:
        stack.enter_context(_daemon(cluster, folder / "munged.log", "munged", "--foreground", *munge))
        wait_for((folder / "munge.socket").exists, "munged", 30)
        stack.enter_context(_daemon(cluster, folder / "slurmctld.log", *renamed, "slurmctld", "-D"))
        for node in NODES:
            stack.enter_context(_daemon(cluster, folder / f"{node}.log", *renamed, "slurmd", "-D", "-N", node))
        wait_for(lambda: cluster.call("sinfo", "-hN", "-o%t").split() == ["idle"] * len(NODES), "the nodes", 60)
        try:
            yield cluster
        finally:
            cluster.call("scancel", "--partition=bench")
            cluster.drain()
