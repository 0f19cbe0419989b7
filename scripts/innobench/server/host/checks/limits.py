"""Kernel and process limits, judged against the largest shipped suites: 4096 threads and 200,000 open tables."""

import re
from dataclasses import dataclass

from innobench.server.host.checks.check import Advice, Check, State
from innobench.server.host.machine import Machine

_UNLIMITED = 2**63 - 1


def _hard_limit(machine: Machine, title: str) -> int | None:
    match = re.search(rf"^Max {title}\s+\S+\s+(\S+)", machine.text("proc/self/limits") or "", re.MULTILINE)
    if match is None:
        return None
    return int(match[1]) if match[1].isdecimal() else _UNLIMITED


class OpenFiles(Check):
    name = "open files"
    ENOUGH = 524_288

    def read(self, machine: Machine) -> State | None:
        limit = _hard_limit(machine, "open files")
        return None if limit is None else {"open_files_hard": limit}

    def describe(self, state: State) -> str:
        return f"hard limit {state['open_files_hard']:,}"

    def advise(self, state: State) -> Advice | None:
        if state["open_files_hard"] >= self.ENOUGH:
            return None
        why = "servers shrink a large table cache to fit it"
        return Advice(why, f"sudo prlimit --pid $$ --nofile={self.ENOUGH}:{self.ENOUGH}")


class Threads(Check):
    name = "threads"
    ENOUGH = 16_384

    def read(self, machine: Machine) -> State | None:
        limit = _hard_limit(machine, "processes")
        return None if limit is None else {"threads_hard": None if limit == _UNLIMITED else limit}

    def describe(self, state: State) -> str:
        return "no limit" if state["threads_hard"] is None else f"hard limit {state['threads_hard']:,}"

    def advise(self, state: State) -> Advice | None:
        if state["threads_hard"] is None or state["threads_hard"] >= self.ENOUGH:
            return None
        why = "each connection takes a thread in the server and one in sysbench"
        return Advice(why, f"sudo prlimit --pid $$ --nproc={self.ENOUGH}:{self.ENOUGH}")


@dataclass
class Sysctl(Check):
    """A kernel parameter that must reach a minimum."""

    name: str
    fact: str
    enough: int
    why: str

    def read(self, machine: Machine) -> State | None:
        value = machine.number(f"proc/sys/{self.name.replace('.', '/')}")
        return None if value is None else {self.fact: value}

    def describe(self, state: State) -> str:
        return f"{state[self.fact]:,}"

    def advise(self, state: State) -> Advice | None:
        return Advice(self.why, f"sudo sysctl -w {self.name}={self.enough}") if state[self.fact] < self.enough else None


SYSCTLS = (
    Sysctl("fs.file-max", "file_max", 1_048_576, "the whole system can run out of open files"),
    Sysctl("fs.aio-max-nr", "aio_max_nr", 1_048_576, "a server with many I/O threads can lose native AIO"),
    Sysctl("net.core.somaxconn", "somaxconn", 4096, "it caps back_log, so many threads may not connect in time"),
    Sysctl("net.ipv4.tcp_max_syn_backlog", "tcp_max_syn_backlog", 4096, "a burst of connections has to retry"),
)


class IoUring(Check):
    name = "io_uring"
    unknown = "this kernel has no switch for it"

    def read(self, machine: Machine) -> State | None:
        value = machine.number("proc/sys/kernel/io_uring_disabled")
        return None if value is None else {"io_uring": value == 0}

    def describe(self, state: State) -> str:
        return "allowed" if state["io_uring"] else "restricted"

    def advise(self, state: State) -> Advice | None:
        why = "MariaDB falls back to another I/O back end"
        return None if state["io_uring"] else Advice(why, "sudo sysctl -w kernel.io_uring_disabled=0")
