"""A row of releases, seen in two ways: each against the one before it, and each against the first.

Both rest on the same cells and are read together, so each gets half of the risk of a false verdict.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from innobench.analysis.compare.causes import differences
from innobench.analysis.compare.model import Comparison, deciding_metric
from innobench.analysis.compare.pairs import Pair, find_contender
from innobench.analysis.compare.verdicts import compare_pairs, design_of
from innobench.analysis.drills.table import with_drills
from innobench.analysis.points import ContenderResults, results_of
from innobench.model.cell import Point
from innobench.results.reader import Campaign
from innobench.util.grouping import grouped
from innobench.util.text import listing

_MOST_NAMED = 4
Places = dict[Pair, set[Point]]


def steps(campaign: Campaign, margin: float | None = None, metrics: Sequence[str] = ()) -> Comparison:
    """Each contender against the one before it. Where that one has no result, against the last one that has."""
    sides = results_of(campaign, metrics)
    row = list(sides.values())
    places: Places = {}
    for number, ours in enumerate(row[1:], 1):
        places |= _places(ours, row[number - 1 :: -1])
    comparison = _judge(campaign, places, margin, metrics)
    found = differences(comparison, sides, sides, asked=bool(metrics))
    return with_drills(comparison.changed(steps=found, notes=[*comparison.notes, *_stepped_over(places, row)]), row)


def against_first(campaign: Campaign) -> Comparison:
    """Each contender against the baseline. Where that has no result, against the first contender that has one."""
    sides = results_of(campaign)
    places: Places = {}
    base = sides[find_contender(campaign, campaign.manifest.baseline).id]
    others = [side for side in sides.values() if side is not base]
    for number, ours in enumerate(others):
        places |= _places(ours, [base, *others[:number]])
    return _judge(campaign, places, None, ())


def _places(ours: ContenderResults, choices: Sequence[ContenderResults]) -> Places:
    """Each point goes to the first of the `choices` that has a result there, or else to the very first."""
    usual = choices[0]
    places: Places = {(ours, usual): set()}
    for point in {*ours.points, *usual.points}:
        measured = (side for side in choices if point in side.points and side.points[point].valid)
        places.setdefault((ours, next(measured, usual)), set()).add(point)
    return {(ours, side): points for side in choices if (points := places.get((ours, side)))}


def _judge(campaign: Campaign, places: Places, margin: float | None, metrics: Sequence[str]) -> Comparison:
    design = replace(design_of([campaign.manifest], len(campaign.contenders), margin), views=2)
    deciding = sorted({deciding_metric(key.point) for key in campaign.keys}, reverse=True)
    comparison = compare_pairs(places, design, [], metrics, deciding)
    # The risk allows for one average for each contender.
    averages = grouped(comparison.headlines, lambda whole: (whole.contender, whole.metric, whole.method))
    return comparison.changed(headlines=[max(alike, key=lambda whole: whole.points) for alike in averages.values()])


def _stepped_over(places: Mapping[Pair, set[Point]], row: Sequence[ContenderResults]) -> Iterator[str]:
    for (ours, theirs), points in places.items():
        between = [side.contender.label for side in row[row.index(theirs) + 1 : row.index(ours)]]
        names = sorted({point.workload for point in points if point in ours.points and ours.points[point].valid})
        if between and names:
            yield (
                f"{ours.contender.label} is set against {theirs.contender.label} in {listing(names, _MOST_NAMED)}, "
                f"since there is no result for {listing(between, _MOST_NAMED)}. A step there may have come earlier."
            )
