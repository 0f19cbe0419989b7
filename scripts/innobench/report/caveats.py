"""What weakens a finding, in a few words that stand beside it."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from innobench.analysis import differences
from innobench.analysis.audit.model import Inequality
from innobench.analysis.audit.order import subjects
from innobench.analysis.compare.model import CAUTION_NAMES, ErrorRise, caution_text
from innobench.analysis.method import method_caveats, method_of
from innobench.report.document import Caveat
from innobench.report.points import ReportPoint
from innobench.report.source import Source
from innobench.util.grouping import grouped
from innobench.util.text import count
from innobench.util.units import format_size

_NAMED = 3
_BUSY_HOST = {"foreign-load", "steal", "swapping"}
EMULATED = "emulation, and no measurement"
_OPENINGS = {
    "unintended": "unequal",
    "connected": "not made equal",
    "ability": "cannot be made equal",
    "asked": "differs by design",
}


def caveats(points: Sequence[ReportPoint]) -> list[str]:
    """For a finding that rests on `points`, with the gravest first."""
    by_source = grouped(points, lambda point: point.source)
    found: list[str] = [
        Caveat(f"{CAUTION_NAMES['more-errors']} on {point.contender.label}", contender=point.contender)
        for source, members in by_source.items()
        for rise in error_rises(source, members)
        for point in members
        if (point.entry.id, point.point) == (rise.contender, rise.point)
    ]
    found += _of_design(points)
    for source, members in by_source.items():
        found += [*_given_up(source, members), *_hidden_waits(source, members)]
    for source, members in by_source.items():
        found += _inequalities(source, {point.entry.id for point in members}, {point.pool for point in members})
    if len(by_source) > 1:
        found += _between_campaigns(points)
    return list(dict.fromkeys([*found, *_of_runs(points)]))


def main_caveat(points: Sequence[ReportPoint]) -> str:
    """For an image, which travels without the rest of the report."""
    found = caveats(points)
    return f"Bear in mind: {'; '.join(found[:2])}." if found else "This holds for the tested hardware and workload."


def error_rises(source: Source, points: Sequence[ReportPoint]) -> list[ErrorRise]:
    """Where one of these has more errors than the campaign's baseline, or is a baseline that has more."""
    places = {(point.entry.id, point.point) for point in points}
    rises = source.main_comparison.errors if points else []
    return [rise for rise in rises if (rise.contender, rise.point) in places]


def _given_up(source: Source, points: Sequence[ReportPoint]) -> Iterator[str]:
    """Any finding may show a value of a sweep ahead, so each names what the values give up."""
    rankings = {ranking.subject: ranking for ranking in source.sweep}
    found = [
        (place, cost.partition(":")[0])
        for place in dict.fromkeys(point.entry.sweep for point in points if point.entry.sweep)
        if place.subject in rankings
        for cost in rankings[place.subject].gives_up.get(place.value, [])
    ]
    for cost, alike in grouped(found, lambda pair: pair[1]).items():
        yield f"{rankings[alike[0][0].subject].cause(cost, [place.value for place, _ in alike])} gives up {cost}"


def _hidden_waits(source: Source, points: Sequence[ReportPoint]) -> Iterator[str]:
    places = {(point.entry.id, point.point) for point in points}
    for result in source.corrected:
        if {(result.contender, result.point), (result.baseline, result.point)} <= places:
            large = [caution for caution in result.cautions if caution.kind == "hidden-stalls"]
            yield caution_text(large) or "a ratio corrected for waits that turns hid"


def _of_design(points: Sequence[ReportPoint]) -> Iterator[str]:
    if any(point.entry.emulated for point in points):
        yield EMULATED
    if any(point.campaign.alteration for point in points):
        yield "files changed after they were measured"
    if any(point.source.manifest.demonstration for point in points):
        yield "demonstration size"
    if single := sum(len(point.repeats) == 1 for point in points):
        some = Caveat(count(single, "single-run point"), "some points with a single run")
        yield "single runs" if all(len(point.repeats) < 2 for point in points) else some


def _of_runs(points: Sequence[ReportPoint]) -> Iterator[str]:
    if absent := sum(not point.valid and set(point.lost) != {"skipped"} for point in points):
        yield Caveat(f"{count(absent, 'point')} without a result", "points without a result")
    effect = "so a mean and a ratio may rest on different repeats"
    rivals = grouped((point for point in points if point.valid), lambda point: (point.source, point.point)).values()
    if lost := sum(point.lost.total() for point in points if point.valid):
        yield Caveat(f"{count(lost, 'repeat')} lost, {effect}", f"lost repeats, {effect}")
    elif any(len({point.repeats for point in alike}) > 1 for alike in rivals):
        yield f"unequal repeats, {effect}"
    cells = [(point.source, cell) for point in points for cell in point.valid]
    yield from method_caveats({method_of(cell) for _, cell in cells})
    owners = [(point.entry, cell) for point in points for cell in point.valid]
    for point in (point for point in points if point.valid):
        entry, who = point.entry, point.contender
        if not entry.can.restart:
            yield Caveat(f"{CAUTION_NAMES['connected']}: {entry.label}", contender=who)
        if (pool := entry.pool_at(point.pool)) != point.pool:
            yield Caveat(f"{entry.label} has its own pool of {format_size(pool)}, not the tier's", contender=who)
    if len({cell.host for entry, cell in owners if cell.host and entry.can.watch}) > 1:
        yield "different hosts"
    for kind, name in (*CAUTION_NAMES.items(), ("clipped", "latency that is only a lower bound")):
        if runs := sum(kind in source.diagnosis(cell).flag_kinds for source, cell in cells):
            yield Caveat(f"{name} in {runs:,} of {count(len(cells), 'run')}", name)
    if unsteady := sum(source.steadiness(cell) in ("drifting", "stalling") for source, cell in cells):
        yield Caveat(f"{unsteady:,} of {len(cells):,} runs unsteady", "unsteady runs")
    if busy := sum(not _BUSY_HOST.isdisjoint(source.diagnosis(cell).flag_kinds) for source, cell in cells):
        yield Caveat(f"{busy:,} of {len(cells):,} runs on a busy host", "runs on a busy host")
    if bound := sum(source.diagnosis(cell).bottleneck == "client CPU" for source, cell in cells):
        yield Caveat(f"{bound:,} of {len(cells):,} runs limited by the client", "runs limited by the client")


def separates(difference: Inequality, ids: set[str], pools: Collection[int] = ()) -> bool:
    """At any of these tiers. An option that was not taken lists only the contenders on which that happened."""
    tiers = difference.tiers
    tables = [tiers[pool] for pool in pools if pool in tiers] if tiers and pools else [difference.values]
    if difference.kind == "option":
        return any(ids & values.keys() for values in tables)
    return any(len({values[name] for name in ids if name in values}) > 1 for values in tables)


def _inequalities(source: Source, ids: set[str], pools: set[int]) -> Iterator[str]:
    if len(ids) < 2:
        return
    apart = [difference for difference in source.audit.differences if separates(difference, ids, pools)]
    settings = [difference for difference in apart if difference.kind in ("setting", "dataset", "isolation")]
    reasons = grouped(settings, lambda setting: "unintended" if setting.tolerated else setting.reason)
    for reason, unequal in reasons.items():
        text = f"{_OPENINGS[reason]}: {subjects(unequal, _NAMED)}"
        yield Caveat(text, text)
    if ignored := sum(difference.kind == "option" for difference in apart):
        yield Caveat(f"{count(ignored, 'option')} not taken as written", "options not taken as written")
    if any(difference.kind == "build" for difference in apart):
        yield "different builds"
    if ids - source.checkable:
        yield "settings not checked"


def _between_campaigns(points: Sequence[ReportPoint]) -> Iterator[str]:
    yield "separate campaigns"
    for first, other in combinations(grouped(points, lambda point: point.experiment), 2):
        suites = first.source.manifest.suite, other.source.manifest.suite
        for found in differences.workload(*suites, first.workload, other.workload) + differences.methods(*suites):
            if found.subject in ("dataset", "duration", "distribution"):
                yield f"the suites differ in {found.subject}"
        for contender in {point.contender for point in points} & first.ids.keys() & other.ids.keys():
            twins = (side.source.campaign.contenders[side.ids[contender]] for side in (first, other))
            if any(found.kind == "settings" for found in differences.contenders(*twins)):
                yield "settings differ between the campaigns"
