"""What weakens a finding, in a few words that stand beside it."""

from collections.abc import Iterator, Sequence

from innobench.analysis.audit import Difference
from innobench.report import words
from innobench.report.readings import Reading, grouped
from innobench.report.source import Source

_NAMED = 3
_BUSY_HOST = {"foreign-load", "steal", "swapping"}
# Where only a few differences can be named, these come first, as the ones most likely to move a result.
_WEIGHTIEST = ("dataset", "buffer_pool_size", "redo_capacity", "binlog", "tls", "performance_schema", "collation")


def caveats(readings: Sequence[Reading]) -> list[str]:
    """For a finding that rests on `readings`."""
    found = list(_of_runs(readings))
    by_source = grouped(readings, lambda reading: reading.experiment.source)
    for source, own in by_source.items():
        found += _inequalities(source, {reading.experiment.ids[reading.entrant] for reading in own})
    if len(by_source) > 1:
        found += _between_campaigns(readings)
    return list(dict.fromkeys(found))


def _of_runs(readings: Sequence[Reading]) -> Iterator[str]:
    if any(reading.experiment.source.manifest.demonstration for reading in readings):
        yield "demonstration size"
    if single := sum(len(reading.valid) == 1 for reading in readings):
        yield "single runs" if all(len(r.valid) < 2 for r in readings) else words.count(single, "single-run point")
    if absent := sum(not reading.valid for reading in readings):
        yield f"{words.count(absent, 'point')} without a result"
    cells = [(reading.experiment.source, cell) for reading in readings for cell in reading.valid]
    if len({cell.host for _, cell in cells if cell.host}) > 1:
        yield "different hosts"
    if unsteady := sum(source.steadiness(cell) in ("drifting", "stalling") for source, cell in cells):
        yield f"{unsteady:,} of {len(cells):,} runs unsteady"
    if busy := sum(not _BUSY_HOST.isdisjoint(source.diagnosis(cell).flag_kinds) for source, cell in cells):
        yield f"{busy:,} of {len(cells):,} runs on a busy host"
    if bound := sum(source.diagnosis(cell).bottleneck == "client CPU" for source, cell in cells):
        yield f"{bound:,} of {len(cells):,} runs limited by the client"


def subjects(differences: Sequence[Difference], most: int) -> str:
    names = [difference.subject for difference in differences]
    return words.listing([*(name for name in _WEIGHTIEST if name in names), *names], most)


def separates(difference: Difference, ids: set[str]) -> bool:
    """An option that was not taken lists only the contenders that it befell."""
    if difference.kind == "option":
        return bool(ids & difference.values.keys())
    return len({difference.values[name] for name in ids if name in difference.values}) > 1


def _inequalities(source: Source, ids: set[str]) -> Iterator[str]:
    if len(ids) < 2:
        return
    apart = [difference for difference in source.audit.differences if separates(difference, ids)]
    settings = [difference for difference in apart if difference.kind in ("setting", "dataset", "isolation")]
    for reason, own in grouped(settings, lambda one: "unintended" if one.tolerated else one.reason).items():
        opening = {"unintended": "unequal", "ability": "cannot be made equal", "asked": "differs by design"}[reason]
        yield f"{opening}: {subjects(own, _NAMED)}"
    if ignored := sum(difference.kind == "option" for difference in apart):
        yield f"{words.count(ignored, 'option')} not taken as written"
    if any(difference.kind == "build" for difference in apart):
        yield "different builds"
    if ids - source.witnessed:
        yield "settings not checked"


def _between_campaigns(readings: Sequence[Reading]) -> Iterator[str]:
    yield "separate campaigns"
    manifests = [source.manifest for source in grouped(readings, lambda reading: reading.experiment.source)]
    for key in ("dataset", "duration", "distribution"):
        if len({repr(manifest.suite[key]) for manifest in manifests if key in manifest.suite}) > 1:
            yield f"the suites differ in {key}"
    for entrant, own in grouped(readings, lambda reading: reading.entrant).items():
        experiments = {reading.experiment for reading in own}
        first, *others = (each.source.campaign.contenders[each.ids[entrant]] for each in experiments)
        for other in others:
            if (first.settings, first.my_cnf, first.my_cnf_text) != (other.settings, other.my_cnf, other.my_cnf_text):
                yield "settings differ between the campaigns"
