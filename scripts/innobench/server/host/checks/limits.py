"""Kernel and process limits, judged against the largest shipped suites: 4096 threads and 200,000 open tables."""

import re
from dataclasses import dataclass

from innobench.server.host.checks.result import NOT_SHOWN, Result
from innobench.server.host.machine import Machine

_UNLIMITED = 2**63 - 1
_ENOUGH_FILES, _ENOUGH_THREADS = 524_288, 16_384


def _hard_limit(machine: Machine, title: str) -> int | None:
    match = re.search(rf"^Max {title}\s+\S+\s+(\S+)", machine.text("proc/self/limits") or "", re.MULTILINE)
    if match is None:
        return None
    return int(match[1]) if match[1].isdecimal() else _UNLIMITED


def open_files(machine: Machine) -> Result:
    if (limit := _hard_limit(machine, "open files")) is None:
        return NOT_SHOWN
    return Result(f"hard limit {limit:,}", {"open_files_hard": limit}).warn_if(
        limit < _ENOUGH_FILES,
        "servers shrink a large table cache to fit it",
        f"sudo prlimit --pid $$ --nofile={_ENOUGH_FILES}:{_ENOUGH_FILES}",
    )


def threads(machine: Machine) -> Result:
    if (limit := _hard_limit(machine, "processes")) is None:
        return NOT_SHOWN
    if limit == _UNLIMITED:
        return Result("no limit", {"threads_hard": None})
    return Result(f"hard limit {limit:,}", {"threads_hard": limit}).warn_if(
        limit < _ENOUGH_THREADS,
        "each connection takes a thread in the server and one in sysbench",
        f"sudo prlimit --pid $$ --nproc={_ENOUGH_THREADS}:{_ENOUGH_THREADS}",
    )


@dataclass(frozen=True)
class Sysctl:
    """A kernel parameter that must reach a minimum."""

    name: str
    fact: str
    enough: int
    why: str

    def check(self, machine: Machine) -> Result:
        if (value := machine.sysctl(self.name)) is None:
            return NOT_SHOWN
        return Result(f"{value:,}", {self.fact: value}).warn_if(
            value < self.enough, self.why, f"sudo sysctl -w {self.name}={self.enough}"
        )


SYSCTLS = (
    Sysctl("fs.file-max", "file_max", 1_048_576, "the whole system can run out of open files"),
    Sysctl("fs.aio-max-nr", "aio_max_nr", 1_048_576, "a server with many I/O threads can lose native AIO"),
    Sysctl("net.core.somaxconn", "somaxconn", 4096, "it caps back_log, so many threads may not connect in time"),
    Sysctl("net.ipv4.tcp_max_syn_backlog", "tcp_max_syn_backlog", 4096, "a burst of connections has to retry"),
)


def io_uring(machine: Machine) -> Result:
    if (disabled := machine.sysctl("kernel.io_uring_disabled")) is None:
        return Result("this kernel has no switch for it")
    return Result("restricted" if disabled else "allowed", {"io_uring": not disabled}).warn_if(
        bool(disabled), "MariaDB falls back to another I/O back end", "sudo sysctl -w kernel.io_uring_disabled=0"
    )
