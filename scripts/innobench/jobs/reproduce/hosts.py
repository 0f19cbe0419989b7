"""How the hosts of two campaigns differ, which is where a ratio that did not hold is first to be explained."""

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
        *differences.values("hardware", *({"name": differences.joined(one.hosts)} for one in both)),
        *differences.hosts(original.hosts.values(), rerun.hosts.values()),
        *differences.speeds("round_trip_ms", *([link.round_trip_ms for link in one.links] for one in both)),
        *differences.values("method", *map(_choices, both)),
    ]
    return [
        HostDifference(fact=one.subject, original=str(one.before or "unknown"), rerun=str(one.after or "unknown"))
        for one in found
        if one.subject != "mount_point"
    ]
