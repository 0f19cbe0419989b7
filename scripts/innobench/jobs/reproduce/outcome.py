"""What a reproduction found, and its text."""

from innobench.analysis import differences
from innobench.jobs.reproduce.identity import Identity
from innobench.jobs.reproduce.ratios import Replication, as_lines
from innobench.model.manifest import Manifest
from innobench.util.record import Record
from innobench.util.text import columns, first_lines, printable

_SHOWN = 6


class HostDifference(Record):
    fact: str
    original: str
    rerun: str


def _choices(manifest: Manifest) -> dict[str, str | None]:
    isolation = differences.joined(contender.isolation for contender in manifest.contenders)
    return {
        "isolation": isolation,
        "virtual machine": differences.joined(entry.vm.in_words for entry in manifest.contenders if entry.vm),
        "server_cpus": manifest.suite.server_cpus,
        "client_cpus": manifest.suite.client_cpus,
    }


def host_differences(original: Manifest, rerun: Manifest) -> list[HostDifference]:
    """They are the first place to look if a ratio did not hold."""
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


class Reproduction(Record):
    """`lost` names the cells that were valid in the original and are not in the rerun."""

    identities: list[Identity]
    ran: bool = False
    margin: float = 0.05
    ratios: list[Replication] = []
    hosts: list[HostDifference] = []
    lost: list[str] = []

    @property
    def failed(self) -> bool:
        unconfirmed = not all(identity.confirmed for identity in self.identities)
        return unconfirmed or bool(self.lost) or any(ratio.outcome == "differs" for ratio in self.ratios)


def _identity_lines(identity: Identity) -> list[str]:
    state = "identical" if identity.confirmed else "DIFFERENT" if identity.differences else "not compared"
    heading = f"{identity.subject:12}{state} ({identity.compared} {identity.unit})"
    return [heading, *(f"  {line}" for line in first_lines(identity.differences, _SHOWN))]


def as_text(outcome: Reproduction) -> str:
    lines = [line for identity in outcome.identities for line in _identity_lines(identity)]
    if outcome.ran:
        lines += [
            "",
            *as_lines(outcome.ratios, outcome.margin),
            *(f"not reproduced: {cell}" for cell in outcome.lost),
            "",
        ]
        if outcome.hosts:
            rows = [[entry.fact, entry.original, entry.rerun] for entry in outcome.hosts]
            lines += ["The hosts differ:", *columns([["", "original", "rerun"], *rows])]
        else:
            lines.append("The hosts do not differ in any recorded fact.")
    return "\n".join(map(printable, lines))
