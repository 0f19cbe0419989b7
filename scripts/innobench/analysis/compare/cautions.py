"""What must stand beside a verdict, since the figures behind it may not mean what they seem to."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from innobench.analysis import backlog, differences
from innobench.analysis.compare.imported import unlike_conditions
from innobench.analysis.compare.model import CAUTION_NAMES, Caution, CautionKind, ErrorRise
from innobench.analysis.compare.places import where
from innobench.analysis.compare.tradeoffs import sweep_departures
from innobench.analysis.points import ContenderResults
from innobench.model.cell import Point
from innobench.model.contender import Contender
from innobench.stats.risk import LEAST_RESTART_NOISE
from innobench.util.grouping import grouped
from innobench.util.text import count, listing
from innobench.util.units import format_size

_MOST_NAMED = 4
# Debian, conda-forge, nixpkgs and `source` build every family with one toolchain. These origins do not.
_EACH_MAKERS_OWN = ("vendor", "added")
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


def _are_unlike(first: Contender, second: Contender) -> bool:
    if not (first.can.rebuild and second.can.rebuild):
        return False
    build, other = map(differences.build_of, (first, second))
    by_two_makers = first.engine.family != second.engine.family and build.startswith(_EACH_MAKERS_OWN)
    return build != other or by_two_makers


def built_differently(first: Contender, second: Contender) -> str:
    """A sentence if two builds differ in more than their source code. That alone can be worth 10%."""
    return _origins([(first.label, first), (second.label, second)]) if _are_unlike(first, second) else ""


def _origins(labelled: Iterable[tuple[str, Contender]]) -> str:
    """The compiler and the allocator are named only where the origin does not show the difference."""
    builds = grouped(labelled, lambda entry: differences.build_of(entry[1]))
    origins = [build.partition(" (")[0] for build in builds]
    if len(builds) == 1:
        [entries] = builds.values()
        said = f"{listing(label for label, _ in entries)} were built by different makers"
    else:
        parts: list[str] = []
        for origin, (build, entries) in zip(origins, builds.items(), strict=True):
            labels = list(dict.fromkeys(label for label, _ in entries))
            verb = "" if parts else " comes" if len(labels) == 1 else " come"
            parts.append(f"{listing(labels, _MOST_NAMED)}{verb} from {build if origins.count(origin) > 1 else origin}")
        said = f"{', '.join(parts[:-1])} and {parts[-1]}"
    return f"{said}, so this also compares ways of building."


def on_builds(pairs: Iterable[dict[str, ContenderResults]]) -> Iterator[str]:
    """One sentence for all the pairs. Each has its two sides by their labels."""
    unlike = (sides for sides in pairs if _are_unlike(*(side.contender for side in sides.values())))
    if labelled := [(label, side.contender) for sides in unlike for label, side in reversed(sides.items())]:
        can_run = all(contender.engine.origin != "import" for _, contender in labelled)
        advice = " --builds source compiles them alike." if can_run else ""
        yield f"{CAUTION_NAMES['different-builds']}. {_origins(labelled)}{advice}"


def of_pair(sides: dict[str, ContenderResults], points: Sequence[Point], rises: Sequence[ErrorRise]) -> list[Caution]:
    """`sides` has the two by their labels, and `rises` are those between them."""
    seen = {label: seen_on(side, points) for label, side in sides.items()}
    for rise in rises:
        if rise.point in points:
            seen[rise.contender_label].add("more-errors")
    if _are_unlike(*(side.contender for side in sides.values())):
        seen = {label: {*kinds, "different-builds"} for label, kinds in seen.items()}
    found = (Caution(kind=kind, contenders=[label for label in seen if kind in seen[label]]) for kind in CAUTION_NAMES)
    return [caution for caution in found if caution.contenders]


def _on_own_pools(sides: Sequence[ContenderResults]) -> Iterator[str]:
    """That of a server which already runs is in its own caution."""
    sizes = dict.fromkeys(
        f"{side.contender.label} has {format_size(pool)}"
        for side in sides
        if (pool := side.contender.pool_bytes) and any(point.buffer_pool_bytes != pool for point in side.points)
    )
    if sizes:
        pools = {(point, side.contender.pool_at(point.buffer_pool_bytes)) for side in sides for point in side.points}
        unequal = len(pools) > len({point for point, _ in pools})
        meaning = " So this also compares amounts of memory." if unequal else ""
        yield f"{CAUTION_NAMES['own-pool']} than the tier's: {listing(sizes, _MOST_NAMED)}.{meaning}"


def explanations(sides: Sequence[ContenderResults]) -> Iterator[str]:
    """For each sign: on whom, where and how often it was seen, an example, and what it means."""
    yield from dict.fromkeys(side.contender.caution for side in sides if side.contender.caution)
    if emulated := listing((side.contender.label for side in sides if side.contender.emulated), _MOST_NAMED):
        yield f"{emulated} ran under emulation, so no timing here is a measurement."
    yield from _on_own_pools(sides)
    yield from unlike_conditions(sides)
    cells = [(side, cell) for side in sides for result in side.points.values() for cell in result.valid]
    everywhere = {point for side in sides for point in side.points}
    for kind, meaning in _MEANINGS.items():
        if found := [(side, cell) for side, cell in cells if kind in backlog.signs(side.campaign, cell)]:
            side, cell = found[0]
            whose = listing((side.contender.label for side, _ in found), _MOST_NAMED)
            place = where({cell.point for _, cell in found}, everywhere)
            often = f"in {len(found):,} of {count(len(cells), 'run')}"
            seen = "in every run" if len(found) == len(cells) else f"on {whose} {place}, {often}"
            replays = (spec := side.campaign.manifest.suite.workload(cell.workload)) and spec.queries
            advice = _NO_WRITE_WARM_UP if replays and kind == "first-redo-pass" else meaning
            yield f"{CAUTION_NAMES[kind]} {seen}. One example: {backlog.signs(side.campaign, cell)[kind]} {advice}"


def on_swept_values(sides: Sequence[ContenderResults]) -> Iterator[str]:
    """The label of such a contender has a value that was not measured."""
    for side in sides:
        if departed := sweep_departures(side):
            yield f"{side.contender.label} did not run as its name says, since {departed}."


def on_restarts(sides: Sequence[ContenderResults]) -> list[str]:
    return [] if all(side.contender.can.restart for side in sides) else [_NO_RESTARTS]
