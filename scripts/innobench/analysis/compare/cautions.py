"""What must stand beside a verdict, since the figures behind it may not mean what they seem to."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from innobench.analysis import backlog, differences
from innobench.analysis.compare.model import CAUTION_NAMES, Caution, CautionKind, ErrorRise, describe
from innobench.analysis.points import ContenderResults
from innobench.model.cell import Point
from innobench.model.contender import Contender
from innobench.stats.risk import LEAST_RESTART_NOISE
from innobench.util.text import count

_MEANINGS: dict[backlog.Sign, str] = {
    "history-grew": "That throughput cannot be kept up, since the work of purge was put off.",
    "unsettled": "Work that earlier load left may have slowed these. A longer warmup.settle lets it finish.",
    "first-redo-pass": "A longer warmup.write or a smaller redo_capacity moves that pass into the warm-up.",
}
_NO_WRITE_WARM_UP = "A replay has no write warm-up, so only a longer log gets past that pass."
_NO_RESTARTS = (
    "Repeats without a restart do not show how much a restart changes. So intervals with such a server add the noise "
    f"of the pinned contenders' restarts, and at least {LEAST_RESTART_NOISE:.0%}. More repeats do not shrink that part."
)


def seen_on(side: ContenderResults, points: Iterable[Point]) -> set[CautionKind]:
    cells = [cell for point in points for cell in side.points[point].valid]
    seen: set[CautionKind] = {sign for cell in cells for sign in backlog.signs(side.campaign, cell)}
    if not side.contender.can.restart:
        seen.add("connected")
    if any(side.contender.pool_at(cell.buffer_pool_bytes) != cell.buffer_pool_bytes for cell in cells):
        seen.add("own-pool")
    return seen


def names(kinds: Collection[CautionKind]) -> list[str]:
    return [name for kind, name in CAUTION_NAMES.items() if kind in kinds]


def built_differently(first: Contender, second: Contender) -> str:
    """A sentence if two builds of one family differ in more than their version. That alone can be worth 10%."""
    builds = [differences.build_of(contender) for contender in (first, second) if contender.can.rebuild]
    if first.engine.family != second.engine.family or len(set(builds)) < 2:
        return ""
    origins = f"{first.label} comes from {builds[0]} and {second.label} from {builds[1]}"
    return f"{origins}, so this also compares two ways of building."


def of_pair(sides: dict[str, ContenderResults], points: Sequence[Point], rises: Sequence[ErrorRise]) -> list[Caution]:
    """`sides` has the two by their labels, and `rises` are those between them."""
    seen = {label: seen_on(side, points) for label, side in sides.items()}
    for rise in rises:
        if rise.point in points:
            seen[rise.contender_label].add("more-errors")
    if built_differently(*(side.contender for side in sides.values())):
        seen = {label: {*kinds, "different-builds"} for label, kinds in seen.items()}
    found = (Caution(kind=kind, contenders=[label for label in seen if kind in seen[label]]) for kind in CAUTION_NAMES)
    return [caution for caution in found if caution.contenders]


def explanations(sides: Sequence[ContenderResults]) -> Iterator[str]:
    """For each sign: how often it was seen, an example, and what it means."""
    yield from dict.fromkeys(side.contender.caution for side in sides if side.contender.caution)
    if not all(side.contender.can.restart for side in sides):
        yield _NO_RESTARTS
    cells = [(side, cell) for side in sides for result in side.points.values() for cell in result.valid]
    for kind, meaning in _MEANINGS.items():
        if found := [(side, cell) for side, cell in cells if kind in backlog.signs(side.campaign, cell)]:
            side, cell = found[0]
            example = f"{side.contender.label} at {describe(cell.point)}"
            often = f"{CAUTION_NAMES[kind].capitalize()}: in {len(found):,} of {count(len(cells), 'run')}"
            replays = (spec := side.campaign.manifest.suite.workload(cell.workload)) and spec.queries
            advice = _NO_WRITE_WARM_UP if replays and kind == "first-redo-pass" else meaning
            yield f"{often}, such as {example}. {backlog.signs(side.campaign, cell)[kind]} {advice}"
