"""The host checks by name, in the order that `doctor` prints them."""

from collections.abc import Callable

from innobench.server.host.checks import cpu, limits, memory, storage
from innobench.server.host.checks.result import Result
from innobench.server.host.machine import Machine

CHECKS: dict[str, Callable[[Machine], Result]] = {
    "governor": cpu.governor,
    "turbo": cpu.turbo,
    "cpu quota": cpu.quota,
    "load": cpu.load_average,
    "transparent huge pages": memory.huge_pages,
    "swap": memory.swap,
    "numa": memory.numa,
    "open files": limits.open_files,
    "threads": limits.threads,
    **{sysctl.name: sysctl.check for sysctl in limits.SYSCTLS},
    "io_uring": limits.io_uring,
    "file system": storage.file_system,
    "free space": storage.free_space,
    "direct i/o": storage.direct_io,
    "fsync": storage.fsync,
    "iops": storage.iops,
}
