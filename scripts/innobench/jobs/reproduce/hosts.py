"""How the hosts of two campaigns differ. It is the first place to look if a ratio did not hold."""

from innobench.analysis import differences
from innobench.model.manifest import Manifest
from innobench.util.record import Record


class HostDifference(Record):
    fact: str
    original: str
    rerun: str


def _choices(manifest: Manifest) -> dict[str, str | None]:
    isolation = differences.joined(contender.isolation for contender in manifest.contenders)
    return {
        "isolation": isolation,
        "server_cpus": manifest.suite.server_cpus,
        "client_cpus": manifest.suite.client_cpus,
    }


def compare(original: Manifest, rerun: Manifest) -> list[HostDifference]:
    both = original, rerun
    found = [
        *differences.values("hardware", *({"name": differences.joined(side.hosts)} for side in both)),
        *differences.hosts(original.hosts.values(), rerun.hosts.values()),
        *differences.speeds("round_trip_ms", *([link.round_trip_ms for link in side.links] for side in both)),
        *differences.values("method", *map(_choices, both)),
    ]
    return [
        HostDifference(fact=entry.subject, original=str(entry.before or "unknown"), rerun=str(entry.after or "unknown"))
        for entry in found
        if entry.subject != "mount_point"
    ]
