"""What keeps two results from being compared, and what a comparison's intervals do not cover."""

from collections.abc import Iterator

from innobench.analysis import differences
from innobench.analysis.compare.imported import on_pairing
from innobench.analysis.drills.figures import not_made
from innobench.analysis.method import Method, mismatch
from innobench.analysis.operations import other_rows, rows_unchecked
from innobench.analysis.points import ContenderResults
from innobench.model.cell import Point
from innobench.model.manifest import LEFT_OUT, Manifest
from innobench.model.vm import NO_KVM, NO_MEASUREMENT
from innobench.util.text import listing


def shared_methods(ours: ContenderResults, theirs: ContenderResults) -> list[Method]:
    both = ours.points.keys() & theirs.points
    return sorted({method for point in both if (method := ours.points[point].method) == theirs.points[point].method})


def on_absent(*manifests: Manifest) -> Iterator[str]:
    if engines := [engine for manifest in manifests for engine in manifest.unbuilt]:
        yield f"This says nothing about {listing(engines)}, which failed to build."
    for manifest in manifests:
        yield from (note for note in manifest.notes if f"{LEFT_OUT}{NO_KVM}" in note)


def caveats(ours: ContenderResults, theirs: ContenderResults) -> Iterator[str]:
    new, old = ours.campaign.manifest, theirs.campaign.manifest
    if new.demonstration or old.demonstration:
        yield "This is a demonstration: its runs are too short and too small to rank engines."
    yield from (*ours.campaign.warnings, *theirs.campaign.warnings)
    yield from on_absent(new, old)
    contender, other = ours.contender, theirs.contender
    both = ours.points.keys() & theirs.points
    if names := sorted({point.workload for point in both if rows_unchecked(ours.points[point], theirs.points[point])}):
        why = "Only the number of rows had to agree" if ours.campaign is theirs.campaign else "They ran apart"
        yield f"{contender.label} is not shown to give the same rows as {other.label} in {listing(names, 4)}. {why}."
    if ours.campaign is theirs.campaign:
        if any(_other_rows(ours, theirs, point) for point in both):
            yield f"{contender.label} and {other.label} do not hold the same rows in every table."
        yield from on_pairing(ours, theirs)
        return
    yield "The campaigns ran apart, so whatever changed on the host between them counts as a difference."
    yield from (method.note_apart for method in shared_methods(ours, theirs) if method.note_apart)
    if any(found.kind == "hardware" for found in differences.hosts(old.hosts.values(), new.hosts.values())):
        yield f"The campaigns ran on different hardware: {', '.join(old.hosts)} before, {', '.join(new.hosts)} after."
    for found in differences.methods(old.suite, new.suite):
        yield f"The suites differ in {found.subject.partition('.')[0]}."
    if not (contender.can.configure and other.can.configure):
        yield "The settings of a server that already runs are not compared between campaigns; `audit` reads each one's."
        return
    setup = differences.contenders(other, contender)
    for found in (found for found in setup if found.kind == "isolation"):
        now, before = ("unknown" if value is None else value for value in (found.after, found.before))
        yield f"{contender.label} ran with {found.subject} {now}, before {before}."
    if changed := sorted(found.subject for found in setup if found.kind == "settings"):
        yield f"{contender.label} has other settings than its baseline: {', '.join(changed)}."


def obstacle(ours: ContenderResults, theirs: ContenderResults, point: Point) -> str | None:
    """Why the two sides' results at this point must not be set against each other, if they must not."""
    if ours.contender.emulated or theirs.contender.emulated:
        return NO_MEASUREMENT if ours.contender.emulated else f"the baseline {NO_MEASUREMENT.removeprefix('it ')}"
    if point not in theirs.points:
        return "the baseline has no such point"
    if point not in ours.points:
        return "only the baseline has this point"
    if reason := mismatch(ours.points[point].method, theirs.points[point].method):
        return reason
    new, old = ours.campaign.manifest, theirs.campaign.manifest
    if found := differences.workload(old.suite, new.suite, point.workload):
        return f"the suites differ in their {found[0].subject}"
    if refusing := [side.contender.label for side in (ours, theirs) if not_made(side.points[point])]:
        return f"the change was not made on {listing(refusing)}"
    # Another seed draws other rows of the same kind, which is replication and not a different experiment.
    # So does another run of a script's own prepare.
    dumps = {spec.prepared for manifest in (new, old) if (spec := manifest.suite.workload(point.workload))}
    redrawn = (new.seed != old.seed or len(dumps) > 1) and new.suite.dataset and old.suite.dataset
    accepted = ours.campaign is theirs.campaign and new.suite.dataset and new.suite.dataset.skip_refused
    differ = _other_rows(ours, theirs, point) and not (redrawn or accepted)
    return (
        "the datasets have different fingerprints"
        if differ
        else other_rows(ours.points[point], theirs.points[point]) or None
    )


def _other_rows(ours: ContenderResults, theirs: ContenderResults, point: Point) -> bool:
    prints = ours.points[point].fingerprints, theirs.points[point].fingerprints
    return all(prints) and prints[0] != prints[1]
