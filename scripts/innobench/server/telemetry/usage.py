"""What single processes use. The kernel sums over threads, so 4096 of them cost no more Python than one."""

import os
import resource
import time

from innobench.server.telemetry.kernel import PAGE, PROC, Counters, field, read


def cpu_seconds(pid: int) -> float | None:
    """To the nanosecond, where /proc counts in hundredths of a second. None once the process is gone."""
    try:
        return time.clock_gettime((~pid << 3) | 2)  # the clock id that clock_getcpuclockid(3) computes
    except OSError:
        return None


def rss_bytes(pid: int) -> int | None:
    pages = read(PROC / f"{pid}/statm").split()
    return int(pages[1]) * PAGE if pages else None


def cpu_count(pid: int) -> int | None:
    try:
        return len(os.sched_getaffinity(pid))
    except OSError:
        return None


def _known(**values: float | None) -> Counters:
    return {name: value for name, value in values.items() if value is not None}


def _reaped_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def server(pid: int) -> Counters:
    io = read(PROC / f"{pid}/io")
    return _known(
        server_cpu_s=cpu_seconds(pid),
        server_read_bytes=field(io, b"read_bytes"),
        server_write_bytes=field(io, b"write_bytes"),
        server_rss_bytes=rss_bytes(pid),
        server_cpus=cpu_count(pid),
    )


def harness(collectors: list[int]) -> Counters:
    """This process and its collectors together."""
    pids = [os.getpid(), *collectors]
    return {
        "harness_cpu_s": sum(cpu_seconds(pid) or 0 for pid in pids),
        "harness_rss_bytes": sum(rss_bytes(pid) or 0 for pid in pids),
    }


class ClientUsage:
    """sysbench, a child of this process, which ends before the last sample is taken."""

    def __init__(self, pid: int) -> None:
        self._pid: int | None = pid
        self._reaped_before = _reaped_seconds()
        self._last: Counters = {}

    def forget_other_children(self) -> None:
        """Call it while sysbench lives, if another child may have ended."""
        self._reaped_before = _reaped_seconds()

    def sample(self) -> Counters:
        if self._pid is None:
            return self._last
        if (seconds := cpu_seconds(self._pid)) is None:
            # Waiting for a child adds all of its time to this process's account, its last second too.
            seconds = max(self._last.get("client_cpu_s", 0), _reaped_seconds() - self._reaped_before)
            self._pid = None
        cpus = cpu_count(self._pid) if self._pid else None
        self._last = self._last | _known(client_cpu_s=seconds, client_cpus=cpus)
        return self._last
