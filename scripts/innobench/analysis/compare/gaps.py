"""What a comparison leaves out, and why."""

from innobench.analysis import failures, operations
from innobench.analysis.compare.model import Gap
from innobench.analysis.compare.pairs import Pair
from innobench.analysis.compare.remarks import skip_reason
from innobench.analysis.metrics import METRICS
from innobench.analysis.points import (
    ContenderResults,
    PointResult,
    unmeasured,
    unsound,
)
from innobench.model.cell import Point
from innobench.util.text import count


def gap_at(pair: Pair, point: Point, unlike: str | None) -> Gap | None:
    """`unlike` is the obstacle to comparing the two there."""
    if not (reason := unlike or _losses(*pair, point) or _uncounted(pair, point)):
        return None
    gap = Gap(contender=pair[0].contender.label, point=point, reason=reason, unlike=bool(unlike))
    if any(side.contender.emulated for side in pair):
        return gap.changed(emulated=True)
    ours, theirs = (side.points.get(point) for side in pair)
    if not (ours and theirs):
        return gap
    if unlike:
        return gap.changed(other_rows=unlike == operations.other_rows(ours, theirs))
    # A failure beside a skipped operation is still a failure.
    if any(side.lost and not side.skipped for side in (ours, theirs)):
        return gap
    if ours.skipped and theirs.skipped:
        return gap.changed(skipped="both", reason=f"both skip it, since {skip_reason(ours)}")
    if theirs.skipped:
        return gap.changed(skipped="baseline", reason=f"the baseline skips it, since {skip_reason(theirs)}")
    return gap.changed(skipped="contender", reason=f"it is skipped, since {skip_reason(ours)}") if ours.skipped else gap


def _uncounted(pair: Pair, point: Point) -> str:
    """An imported log may have no count of errors. That matters unless the contender is known to have none."""
    ours, theirs = (side.points[point].failures.get("errors") for side in pair)
    if ours and (theirs or not failures.share_of(ours)):
        return ""
    return f"errors are not compared, since {'the logs of the baseline' if ours else 'its logs'} do not count them"


def usable_points(pair: Pair, alike: list[Point], metric: str, *, asked: bool) -> tuple[list[Point], list[Gap]]:
    """The points at which a metric can be judged, and what is left out."""

    def gap(point: Point | None, reason: str) -> Gap:
        return Gap(contender=pair[0].contender.label, point=point, reason=reason, unlike=False, metric=metric)

    # At a fixed rate the throughput is the offered load, which would only dilute the headline.
    points = [point for point in alike if METRICS[metric].applies_at(point)]
    if asked and alike and not points:
        return [], [gap(None, f"{METRICS[metric].name} gets no verdict at a fixed rate, since it is the offered load")]
    results = {point: [side.points[point] for side in pair] for point in points}
    refused = {point: reason for point in points if (reason := unsound(results[point], metric))}
    gaps = [gap(*refusal) for refusal in refused.items()]
    absent = {point: reason for point in points if asked and (reason := unmeasured(results[point], metric))}
    absent = {point: reason for point, reason in absent.items() if not (METRICS[metric].drill and point in refused)}
    if len(absent) == len(points) and len(reasons := set(absent.values())) == 1:
        gaps.append(gap(None, *reasons))
    else:
        gaps += [gap(*lack) for lack in absent.items()]
    # Lost cells leave their point in, so that they make no other interval narrower.
    measured = any(side.points[point].values[metric] for side in pair for point in points)
    return [point for point in points if measured and point not in refused], gaps


def losses(result: PointResult, whose: str = "") -> str:
    """The cells of one side that are not valid."""
    parts = []
    for status, cells in result.lost.items():
        why = f" ({'; '.join(result.causes[:3])})" if status in ("failed", "skipped") and result.causes else ""
        parts.append(count(cells, f"{status} cell") + whose + why)
    return ", ".join(parts)


def _losses(ours: ContenderResults, theirs: ContenderResults, point: Point) -> str:
    return ", ".join(filter(None, [losses(ours.points[point]), losses(theirs.points[point], " of the baseline")]))
