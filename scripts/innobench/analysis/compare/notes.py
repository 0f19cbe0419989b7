"""What a comparison's intervals do not cover."""

from collections.abc import Iterator, Sequence

from innobench.analysis.points import Side
from innobench.results.model import Manifest


def caveats(pairs: Sequence[tuple[Side, Side]]) -> list[str]:
    return list(dict.fromkeys(note for ours, theirs in pairs for note in _caveats(ours, theirs)))


def _caveats(ours: Side, theirs: Side) -> Iterator[str]:
    new, old = ours.campaign.manifest, theirs.campaign.manifest
    if new.demonstration or old.demonstration:
        yield "This is a demonstration: its runs are too short and too small to rank engines."
    yield from (*ours.campaign.problems, *theirs.campaign.problems)
    one, other = ours.contender, theirs.contender
    if one.engine.family == other.engine.family and one.engine.origin != other.engine.origin:
        yield (
            f"{one.label} comes from {one.engine.origin} and {other.label} from {other.engine.origin}, "
            "so this also compares two ways of building."
        )
    if ours.campaign is theirs.campaign:
        return
    yield "The campaigns ran apart, so whatever changed on the host between them counts as a difference."
    if _hardware(new) != _hardware(old):
        yield f"The campaigns ran on different hardware: {', '.join(old.hosts)} before, {', '.join(new.hosts)} after."
    for key in ("duration", "warmup", "server_cpus", "client_cpus"):
        if key in new.suite and key in old.suite and new.suite[key] != old.suite[key]:
            yield f"The suites differ in {key}."
    if one.isolation != other.isolation:
        yield f"{one.label} ran with isolation {one.isolation or 'unknown'}, before {other.isolation or 'unknown'}."
    before, after = other.settings | other.my_cnf, one.settings | one.my_cnf
    if changed := sorted(name for name in before | after if before.get(name) != after.get(name)):
        yield f"{one.label} has other settings than its baseline: {', '.join(changed)}."


def _hardware(manifest: Manifest) -> set[object]:
    return {(host.cpus, frozenset(host.hardware.items())) for host in manifest.hosts.values()}
