"""Whether a value of a sweep is best beyond the noise, and which ones are worse."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from innobench.analysis import failures
from innobench.analysis.compare.judge import Design, Judged, judge
from innobench.analysis.compare.model import Ranking, ValueJudgement, deciding_metric
from innobench.analysis.compare.tradeoffs import given_up, sweep_departures
from innobench.analysis.metrics import METRICS, goal_of
from innobench.analysis.points import ContenderResults, order, tiers_of, unsound
from innobench.model.cell import Point
from innobench.model.contender import Swept
from innobench.stats.variance import Scatter
from innobench.util.grouping import grouped
from innobench.util.text import count

Sides = dict[Swept, ContenderResults]


def rankings(everyone: Iterable[ContenderResults], design: Design) -> list[Ranking]:
    swept = {side.contender.sweep: side for side in everyone if side.contender.sweep}
    found: list[Ranking] = []
    for places in grouped(swept, lambda place: place.subject).values():
        sides = {place: swept[place] for place in places}
        points = sorted(set.intersection(*(set(side.points) for side in sides.values())), key=order)
        goal, costs = goal_of(swept[places[0]].campaign), given_up(sides)
        combinations = {place.value: place.values for place in places if place.crossed}
        for tier in grouped(points, lambda point: (order(point)[:3], deciding_metric(point))).values():
            metric = goal or deciding_metric(tier[0])
            ranked = _of_tier(sides, tier, metric, design)
            found += [ranking.changed(gives_up=costs, combinations=combinations) for ranking in ranked]
    return found


def _doubt(sides: Sides, place: Swept, points: Sequence[Point]) -> str:
    """Why this value's figures make no winner: the runs that were lost may be its bad ones, and errors are cheap."""
    if departed := sweep_departures(sides[place]):
        return departed
    results = [sides[place].points[point] for point in points]
    if lost := sum(result.lost.total() - result.lost["missing"] for result in results):
        return f"it has no result in {lost:,} of {count(sum(len(result.keys) for result in results), 'run')}"
    for (other, side), result in itertools.product(sides.items(), results):
        for rise in failures.rises(result.failures, side.points[result.point].failures, len(sides) * len(points)):
            return f"it has {rise.than(other.value)}"
    return ""


def _of_tier(sides: Sides, points: Sequence[Point], metric: str, design: Design) -> Iterator[Ranking]:
    places, repeats = list(sides), sorted(set().union(*(side.repeats for side in sides.values())))
    values = np.stack([side.table(points, metric, repeats) for side in sides.values()])
    refused = [[bool(unsound([side.points[point]], metric)) for point in points] for side in sides.values()]
    values[np.array(refused)] = np.nan
    scores = Scatter.of(np.log(values) * METRICS[metric].sign).means
    known = np.isfinite(scores)
    measured = np.flatnonzero(known.any(axis=1)).tolist()
    # Any value could have come out best by luck, so the risk is shared among all pairs.
    design = replace(design, contenders=math.comb(len(measured), 2) + 1, metrics=1, advise=False)

    @cache
    def against(best: int) -> dict[int, Judged]:
        others = [side for side in measured if side != best]
        tiers = tiers_of(points, sides[places[best]].campaign)
        found = judge(values[[best, *others]], tiers, metric, design, blocks=True) if others else []
        return dict(zip(others, found, strict=True))

    def ranking(rows: list[int], *, whole_tier: bool) -> Ranking:
        best = int(np.nanargmax(scores[:, rows].mean(axis=1)))
        judged = {
            side: rival.headline if len(rows) > 1 else rival.points[rows[0]] for side, rival in against(best).items()
        }
        others = [ValueJudgement(**dict(result), value=places[side].value) for side, result in judged.items() if result]
        doubt = _doubt(sides, places[best], points if whole_tier else [points[rows[0]]])
        shown = others and not doubt and all(other.verdict == "slower" for other in others)
        return Ranking(
            sweep=places[best].name,
            subject=places[best].subject,
            metric=metric,
            points=[points[row] for row in rows],
            whole_tier=whole_tier,
            best=places[best].value if shown else None,
            reference=places[best].value,
            others=others,
            doubt=doubt,
            missing=[place.value for side, place in enumerate(places) if side != best and not judged.get(side)],
        )

    if measured and len(shared := np.flatnonzero(known[measured].all(axis=0)).tolist()) > 1:
        yield ranking(shared, whole_tier=True)
    yield from (ranking([row], whole_tier=False) for row in np.flatnonzero(known.any(axis=0)).tolist())


def worth_saying(found: Sequence[Ranking]) -> Iterator[Ranking]:
    """Those of whole tiers, and of each point that its tier's does not cover or that has another answer."""
    tiers = {(ranking.subject, point): ranking for ranking in found if ranking.whole_tier for point in ranking.points}
    for ranking in found:
        tier = tiers.get((ranking.subject, ranking.points[0]))
        if (
            ranking.whole_tier
            or tier is None
            or ranking.best not in (None, tier.best)
            or tier.reference in [other.value for other in ranking.worse]
        ):
            yield ranking
