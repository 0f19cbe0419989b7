"""What closes a campaign: the figures of every contender at every point, and then the answer."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from innobench.analysis.compare import answer, overview, single, text
from innobench.analysis.compare.model import Comparison, PointJudgement, deciding_metric, describe, tier_heading
from innobench.analysis.compare.places import point_names, pools_of, where
from innobench.analysis.compare.text import figure, load_text, ratio_text
from innobench.analysis.method import method_of
from innobench.analysis.metrics import DEFAULT_METRICS
from innobench.analysis.operations import usual_plan
from innobench.analysis.points import ContenderResults, PointResult, order, results_of
from innobench.model.cell import Point
from innobench.results.reader import Campaign
from innobench.util.grouping import grouped
from innobench.util.terminal import Block, Line, Table, paragraph
from innobench.util.text import count, first_lines
from innobench.util.units import format_size

# A workload with more rows gets a table for each pool, so that a header stays in sight.
_MOST_ROWS = 30
Sides = dict[str, ContenderResults]


class Closing(NamedTuple):
    figures: list[Block]
    answer: list[list[Line]]


def closing(campaign: Campaign, comparison: Comparison, advice: str = "") -> Closing:
    """Mean TPS and p95, with the verdicts of `compare`. `advice` says what to do next."""
    sides = results_of(campaign)
    first, *others = sides.values()
    if overview.has_operations(campaign) and not others:
        return Closing([_operations(first)], single.conclusion(first, comparison, advice))
    points = sorted({key.point for key in campaign.keys}, key=order)
    tables = [_table(comparison, sides, part) for part in _parts(points, len(sides))]
    tables += [*_new_orders(sides, points), *text.goal_tables(comparison)]
    goals = [headline for headline in comparison.headlines if headline.metric not in DEFAULT_METRICS]
    tables += [text.verdict_table(comparison, goal) for goal in goals]
    tables = text.goal_tables(comparison) if comparison.drills else tables
    notes = [*first_lines(list(_fewer_repeats(comparison, sides)), answer.MOST_GAPS), *text.footnotes(comparison)]
    ending = text.conclusion(comparison, advice) if others else single.conclusion(first, comparison, advice)
    return Closing([*tables, paragraph(notes)], ending)


def _operations(side: ContenderResults) -> Table:
    """One table for all the operations of a single contender."""
    names, rows = point_names(side.points), [["operation", "TPS", "p95 ms", "rows examined"]]
    for point, result in side.points.items():
        tps, _, _, p95, _ = _closing_cells(result, None, None, is_baseline=False)
        rows.append([names[point], tps, p95, f"{plan.rows_examined:,}" if (plan := usual_plan(result)) else ""])
    return Table(side.contender.label, rows, "<>>>")


def _parts(points: list[Point], contenders: int) -> Iterator[list[Point]]:
    for workload in grouped(points, lambda point: (point.scenario, point.workload, deciding_metric(point))).values():
        yield from grouped(workload, tier_heading).values() if len(workload) * contenders > _MOST_ROWS else [workload]


def _title(sides: Sides, points: list[Point], *, one_pool: bool) -> str:
    """It says how the points were measured, and which of them if not all alike."""
    title = tier_heading(points[0]) if one_pool else f"{points[0].workload} ({points[0].scenario})"
    keys = {
        point: [key for side in sides.values() if point in side.points for key in side.points[point].keys]
        for point in points
    }
    for method, alike in grouped(points, lambda point: method_of(*keys[point])).items():
        title = method.mark(title)
        if method.word and len(alike) < len(points):
            others = {point.buffer_pool_bytes for point in points if point not in alike}
            whole_pools = all(point.buffer_pool_bytes not in others for point in alike)
            title += f" at {pools_of(alike)}" if whole_pools else f" {where(alike, points)}"
    return title + (", emulated and no measurement" if any(side.contender.emulated for side in sides.values()) else "")


def _table(comparison: Comparison, sides: Sides, points: list[Point]) -> Table:
    results = {(judged.contender, judged.point, judged.metric): judged for judged in comparison.points}
    baselines = {judged.baseline for judged in comparison.points}
    rows = [["pool", "threads", "contender", "TPS", "ratio [interval]", "verdict", "p95 ms", "verdict"]]
    pools = grouped(points, lambda point: point.buffer_pool_bytes)
    for pool, tier in pools.items():
        size = format_size(pool)
        for point in tier:
            load = load_text(point)
            for name, side in ((name, side) for name, side in sides.items() if point in side.points):
                judgements = [results.get((name, point, metric)) for metric in DEFAULT_METRICS]
                cells = _closing_cells(side.points[point], *judgements, is_baseline=name in baselines)
                rows.append([size, load, side.contender.label, *cells])
                size = load = ""
    shown = list(range(len(rows[0])))
    if len(sides) == 1:
        shown = [0, 1, 2, 3, 6]
    elif points[0].rate:
        # Throughput is the offered load here, so the ratio is that of the latency, and stands after it.
        shown = [0, 1, 2, 3, 6, 4, 7]
    shown = shown[1:] if len(pools) == 1 else shown
    label = shown.index(2)
    return Table(
        _title(sides, points, one_pool=len(pools) == 1),
        [[row[column] for column in shown] for row in rows],
        "".join(">><><<><"[column] for column in shown),
        keys=label + 1,
        elastic=label,
    )


def _new_orders(sides: Sides, points: list[Point]) -> Iterator[Table]:
    for heading, tier in itertools.groupby(points, tier_heading):
        rows = [
            [load_text(point), side.contender.label, figure(rate.value)]
            for point in tier
            for side in sides.values()
            if point in side.points and (rate := side.points[point].means.get("new_orders_per_min"))
        ]
        if rows:
            header = ["threads", "contender", "new orders per minute"]
            yield Table(f"{heading}, derived from TPC-C", [header, *rows], "><>", keys=2, elastic=1)


def _closing_cells(
    result: PointResult, tps: PointJudgement | None, p95: PointJudgement | None, *, is_baseline: bool
) -> list[str]:
    if not result.valid:
        return [next(iter(result.lost)), "", "", "", ""]
    deciding = p95 if result.point.rate else tps
    at_least = "≥" if result.is_clipped("p95_ms") else ""
    return [
        figure(result.means["tps"].value),
        "baseline" if is_baseline else ratio_text(deciding) if deciding else "",
        tps.verdict if tps else "",
        at_least + figure(result.means["p95_ms"].value) if "p95_ms" in result.means else "",
        p95.verdict if p95 else "",
    ]


def _fewer_repeats(comparison: Comparison, sides: Sides) -> Iterator[str]:
    """Where a cell is lost, its partner counts in a mean but not in the ratio."""
    for judged in comparison.points:
        valid = (len(sides[name].points[judged.point].valid) for name in (judged.contender, judged.baseline))
        if judged.metric == "tps" and judged.paired and max(valid) > judged.repeats:
            yield (
                f"The ratio of {judged.contender_label} at {describe(judged.point)} uses only the "
                f"{count(judged.repeats, 'repeat')} that both have: {figure(judged.value)} against "
                f"{figure(judged.baseline_value)} TPS."
            )
