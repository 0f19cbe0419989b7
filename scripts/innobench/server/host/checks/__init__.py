"""The table of host checks, in the order that `doctor` prints them."""

from innobench.server.host.checks import cpu, limits, memory, storage
from innobench.server.host.checks.check import Check

CHECKS: tuple[Check, ...] = (
    cpu.Governor(),
    cpu.Turbo(),
    cpu.Quota(),
    cpu.LoadAverage(),
    memory.HugePages(),
    memory.Swap(),
    memory.Numa(),
    limits.OpenFiles(),
    limits.Threads(),
    *limits.SYSCTLS,
    limits.IoUring(),
    storage.FileSystem(),
    storage.FreeSpace(),
    storage.DirectIoSupport(),
    storage.Fsync(),
    storage.Iops(),
)
