"""How the hosts of two campaigns differ, which is where a ratio that did not hold is first to be explained."""

from collections import defaultdict
from collections.abc import Iterator

from innobench.engine import Record
from innobench.results.model import Manifest

# Free memory, free space and the like differ between any two moments, and are left out.
_FACTS = (
    "kernel",
    "os",
    "virtual",
    "mitigations",
    "governor",
    "turbo",
    "cpu_quota",
    "transparent_huge_pages",
    "numa_balancing",
    "io_uring",
    "io_scheduler",
    "direct_io",
    "write_barriers",
)
_MEASURED = ("fsync_ms", "iops", "read_iops", "round_trip_ms")
# Two probes of one disk can be this far apart.
_PROBE_NOISE = 1.5


class HostDifference(Record):
    fact: str
    original: str
    rerun: str


def _facts(manifest: Manifest) -> Iterator[tuple[str, object]]:
    for host in manifest.hosts.values():
        yield "name", host.name
        yield from host.hardware.items()
        yield from ((name, host.facts.get(name)) for name in (*_FACTS, *_MEASURED))
    yield from (("round_trip_ms", link.round_trip_ms) for link in manifest.links)
    yield from (("isolation", contender.isolation) for contender in manifest.contenders)
    yield from ((name, manifest.suite.get(name)) for name in ("server_cpus", "client_cpus"))


def _values(manifest: Manifest) -> dict[str, set[str]]:
    values = defaultdict(set)
    for name, value in _facts(manifest):
        if value is not None:
            values[name].add(str(value))
    return values


def _alike(name: str, before: set[str], now: set[str]) -> bool:
    if name not in _MEASURED or not before or not now:
        return before == now
    try:
        figures = [float(value) for value in before | now]
    except ValueError:
        return False
    return max(figures) <= _PROBE_NOISE * min(figures)


def differences(original: Manifest, rerun: Manifest) -> list[HostDifference]:
    before, now = _values(original), _values(rerun)
    return [
        HostDifference(
            fact=name,
            original=", ".join(sorted(before[name])) or "unknown",
            rerun=", ".join(sorted(now[name])) or "unknown",
        )
        for name in {**before, **now}
        if not _alike(name, before[name], now[name])
    ]
