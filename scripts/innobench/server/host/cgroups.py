"""Memory and CPU time, as far as this process's control groups allow them."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from innobench.server.host.machine import Machine

# The limit, the usage, and the lines of memory.stat that count reclaimable page cache.
_V2 = ("memory.max", "memory.current", ("inactive_file", "active_file"))
_V1 = ("memory.limit_in_bytes", "memory.usage_in_bytes", ("total_inactive_file", "total_active_file"))


def _groups(machine: Machine, controller: str) -> Iterator[str]:
    """The folders of this process's group and of its ancestors, since each one's limit applies."""
    for line in (machine.text("proc/self/cgroup") or "").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = PurePosixPath(path)
            yield from (f"sys/fs/cgroup/{controllers}{folder}" for folder in (group, *group.parents))


def _limits(machine: Machine) -> Iterator[tuple[int, int]]:
    """Each memory limit, with how much of it cannot be reclaimed."""
    for folder in _groups(machine, "memory"):
        for limit_file, usage_file, cache_names in (_V2, _V1):
            if (limit := machine.number(f"{folder}/{limit_file}")) is not None:
                rows = (line.split() for line in (machine.text(f"{folder}/memory.stat") or "").splitlines())
                cache = sum(int(row[1]) for row in rows if row[0] in cache_names)
                yield limit, max(0, (machine.number(f"{folder}/{usage_file}") or 0) - cache)


def total_memory(machine: Machine) -> int | None:
    total = machine.meminfo("MemTotal")
    return None if total is None else min([total, *(limit for limit, _ in _limits(machine))])


def available_memory(machine: Machine) -> int | None:
    free = machine.meminfo("MemAvailable")
    return None if free is None else max(0, min([free, *(limit - used for limit, used in _limits(machine))]))


def cpu_quota(machine: Machine) -> float | None:
    """How many CPUs' worth of time the strictest group grants, if any sets a limit."""
    quotas = []
    for folder in _groups(machine, "cpu"):
        in_v1 = f"{machine.text(f'{folder}/cpu.cfs_quota_us')} {machine.text(f'{folder}/cpu.cfs_period_us')}"
        quota, _, period = (machine.text(f"{folder}/cpu.max") or in_v1).partition(" ")
        if quota.isdecimal() and period.isdecimal():
            quotas.append(int(quota) / int(period))
    return min(quotas, default=None)
