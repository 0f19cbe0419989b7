"""The phases in which a fresh server is warmed up."""

from typing import NamedTuple

from innobench.load.workloads import Workload
from innobench.suite.schema import Warmup


class Phase(NamedTuple):
    name: str
    workload: Workload
    seconds: int
    threads: int


def warm_up_phases(warmup: Warmup, measured: Workload) -> list[Phase]:
    """A suite may count on its write phase to fill the pool. A read-only workload then reads for that time."""
    read_seconds = warmup.read or (0 if measured.writes else warmup.write)
    phases = (("read", read_seconds, warmup.read_threads), ("write", warmup.write, warmup.write_threads))
    return [
        Phase(name, workload, seconds, threads)
        for name, seconds, threads in phases
        if seconds and (workload := measured.warmup(name == "write"))
    ]
