"""What a comparison of other people's runs must say, since nobody saw to it that they were made alike."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from innobench.analysis.compare.places import where
from innobench.analysis.points import ContenderResults, order
from innobench.model.cell import Point
from innobench.model.manifest import Conditions
from innobench.util.grouping import grouped
from innobench.util.text import count, listing
from innobench.util.units import exact_size

_MOST_NAMED = 4
# Runs of one planned length end a little apart.
_UNLIKE_LENGTH, _LEAST_SECONDS = 1.2, 2
Runs = dict[ContenderResults, list[Conditions]]
# What each side had, or nothing if they were alike.
Values = dict[ContenderResults, str]


def on_pairing(ours: ContenderResults, theirs: ContenderResults) -> Iterator[str]:
    """As in `judge`, runs are paired if every point has two pairs, or one where a side has a single run."""
    if ours.campaign.manifest.origin != "import":
        return
    points = sorted(ours.points.keys() & theirs.points, key=order)
    runs = [[{cell.repeat: cell for cell in side.points[point].valid} for side in (ours, theirs)] for point in points]
    both = f"{ours.contender.label} and {theirs.contender.label}"
    if any(len(new.keys() & old) < min(len(new), len(old), 2) for new, old in runs):
        yield f"The names of the logs do not pair the runs of {both}, so all are used, as two separate sets."
    elif unused := [(new | old)[repeat] for new, old in runs if new and old for repeat in sorted(new.keys() ^ old)]:
        logs = listing((cell.source or cell.id for cell in unused), _MOST_NAMED)
        yield f"The ratios of {both} leave out {count(len(unused), 'run')} with no partner of the same name: {logs}."


def _lengths(runs: Runs) -> Values:
    known = {side: [run.seconds for run in own if run.seconds] for side, own in runs.items()}
    usual = {side: statistics.median_high(seconds) for side, seconds in known.items() if seconds}
    unlike = usual and max(usual.values()) > _UNLIKE_LENGTH * min(usual.values()) + _LEAST_SECONDS
    return {side: f"{seconds:,} s" for side, seconds in usual.items()} if unlike else {}


def _telling(known: dict[ContenderResults, list[tuple[str, ...]]]) -> Values:
    """The parts that some runs have and others lack."""
    every = [set(parts) for own in known.values() for parts in own]
    telling = {part for parts in every for part in parts if not all(part in other for other in every)}
    if not telling:
        return {}
    return {side: " ".join(sorted(telling & set().union(*own))) or "the default" for side, own in known.items() if own}


def _pools(runs: Runs) -> Values:
    return _telling({side: [(exact_size(r.pool_bytes),) for r in own if r.pool_bytes] for side, own in runs.items()})


def _options(runs: Runs) -> Values:
    known = {side: [run.options for run in own if run.options is not None] for side, own in runs.items()}
    return _telling({side: [tuple(f"--{part}" for part in parts) for parts in own] for side, own in known.items()})


def _modes(runs: Runs) -> Values:
    return _telling({side: [run.modes for run in own if run.modes] for side, own in runs.items()})


_SUBJECTS: dict[str, Callable[[Runs], Values]] = {
    "The command lines of sysbench differ": _options,
    "The headers of the logs differ": _modes,
    "The servers' buffer pools differ": _pools,
    "The runs differ in length": _lengths,
}


def unlike_conditions(sides: Sequence[ContenderResults]) -> Iterator[str]:
    """One sentence for each kind of difference, with the values of the first point that has it."""
    at_point: dict[Point, Runs] = defaultdict(dict)
    for side in sides:
        known = side.campaign.manifest.conditions
        for point, result in side.points.items():
            if own := [known[cell.id] for cell in result.valid if cell.id in known]:
                at_point[point][side] = own
    shared = sorted((point for point, runs in at_point.items() if len(runs) > 1), key=order)
    for subject, differing in _SUBJECTS.items():
        if found := {point: values for point in shared if (values := differing(at_point[point]))}:
            first, *others = found.values()
            place = f" {where(found, shared, brief=True)}" if len(found) < len(shared) else ""
            example = ", for example" if any(values != first for values in others) else ""
            said = "; ".join(
                f"{value} for {listing((side.contender.label for side in alike), _MOST_NAMED)}"
                for value, alike in grouped(first, first.__getitem__).items()
            )
            yield f"{subject}{place}{example}: {said}. That alone may change the result."
