"""The table that closes a campaign, and what to run next if it has decided no point."""

import itertools
import math
import statistics
from collections.abc import Iterator

from innobench.analysis.compare import cautions, text
from innobench.analysis.compare.model import (
    Comparison,
    PointJudgement,
    TextTable,
    deciding_metric,
    describe,
    tier_heading,
)
from innobench.analysis.compare.text import figure, load_text, ratio_text
from innobench.analysis.compare.verdicts import compare
from innobench.analysis.method import method_of, quieter_method
from innobench.analysis.metrics import DEFAULT_METRICS, goal_of
from innobench.analysis.points import ContenderResults, PointResult, order, results_of
from innobench.model.cell import Point
from innobench.results.reader import Campaign
from innobench.util.grouping import grouped
from innobench.util.text import count, first_lines, paragraph, wrap
from innobench.util.units import format_duration

_FIRST_REPEATS = 5


def closing_table(campaign: Campaign, comparison: Comparison | None = None) -> str:
    """Mean TPS and p95 of every contender at every point, with the verdicts of `compare`."""
    comparison, sides = comparison or compare(campaign), results_of(campaign)
    results = {(judged.contender, judged.point, judged.metric): judged for judged in comparison.points}
    baselines = {judged.baseline for judged in comparison.points}
    failing = {(rise.contender, rise.point) for rise in comparison.errors}
    parts = [wrap(_next_step(campaign, comparison))]
    keys = grouped(campaign.keys, lambda key: key.point)
    points = sorted(keys, key=order)
    for heading, tier in itertools.groupby(points, lambda point: method_of(*keys[point]).mark(tier_heading(point))):
        rows = [["threads", "contender", "TPS", "ratio [interval]", "verdict", "p95 ms", "verdict"]]
        warnings = []
        for point in tier:
            present = [(name, side) for name, side in sides.items() if point in side.points]
            for place, (name, side) in enumerate(present):
                judgements = [results.get((name, point, metric)) for metric in DEFAULT_METRICS]
                cells = _closing_cells(side.points[point], *judgements, is_baseline=name in baselines)
                rows.append(["" if place else load_text(point), side.contender.label, *cells])
                kinds = cautions.seen_on(side, [point])
                of_pair = {caution.kind for judged in filter(None, judgements) for caution in judged.cautions}
                kinds |= of_pair & {"different-builds"}
                kinds |= {"more-errors"} if (name, point) in failing else set()
                warnings.append(cautions.names(kinds))
        align = "><><<><"
        if len(sides) == 1:
            rows, align = [[row[place] for place in (0, 1, 2, 5)] for row in rows], "><>>"
        parts.append(text.aligned(TextTable(heading, rows, align, warnings), 1))
    parts += _new_orders(sides, points)
    goals = [headline for headline in comparison.headlines if headline.metric not in DEFAULT_METRICS]
    parts += map(text.aligned, [*comparison.goal_tables, *(text.verdict_table(comparison, goal) for goal in goals)])
    if len(sides) > 1:
        notes = [*_fewer_repeats(comparison, sides), *text.footnotes(comparison)]
    else:
        notes = [*comparison.goal_notes, *_alone(*sides.values())]
    # A sweep has many contenders, and its own answer must not drown among their verdicts.
    told = {ranking.metric for ranking in comparison.sweep} or set(comparison.metrics)
    headlines = [headline.sentence for headline in comparison.headlines if headline.metric in told]
    parts += map(paragraph, (notes, headlines, text.error_sentences(comparison), text.sweep_sentences(comparison)))
    return "\n\n".join(filter(None, parts))


def _new_orders(sides: dict[str, ContenderResults], points: list[Point]) -> Iterator[str]:
    for heading, tier in itertools.groupby(points, tier_heading):
        rows = [
            [load_text(point), side.contender.label, figure(rate.value)]
            for point in tier
            for side in sides.values()
            if point in side.points and (rate := side.points[point].means.get("new_orders_per_min"))
        ]
        if rows:
            header = ["threads", "contender", "new orders per minute"]
            yield text.aligned(TextTable(f"{heading}, derived from TPC-C", [header, *rows], "><>"), 1)


def _closing_cells(
    result: PointResult, tps: PointJudgement | None, p95: PointJudgement | None, *, is_baseline: bool
) -> list[str]:
    if not result.valid:
        return [next(iter(result.lost)), "", "", "", ""]
    at_least = "≥" if result.is_clipped("p95_ms") else ""
    return [
        figure(result.means["tps"].value),
        "baseline" if is_baseline else ratio_text(tps) if tps else "",
        tps.verdict if tps else "",
        at_least + figure(result.means["p95_ms"].value) if "p95_ms" in result.means else "",
        p95.verdict if p95 else "",
    ]


def _alone(side: ContenderResults) -> list[str]:
    """The notes for one contender, which has no comparison to bring them."""
    failed = [
        f"Failed at {describe(point)}: {cause}." for point, result in side.points.items() for cause in result.causes
    ]
    return [*first_lines(failed, text.MOST_GAPS), *cautions.explanations([side])]


def _fewer_repeats(comparison: Comparison, sides: dict[str, ContenderResults]) -> Iterator[str]:
    """Where a cell is lost, its partner counts in a mean but not in the ratio."""
    for judged in comparison.points:
        valid = (len(sides[name].points[judged.point].valid) for name in (judged.contender, judged.baseline))
        if judged.metric == "tps" and judged.paired and max(valid) > judged.repeats:
            yield (
                f"The ratio of {judged.contender_label} at {describe(judged.point)} uses only the "
                f"{count(judged.repeats, 'repeat')} that both have: {figure(judged.value)} against "
                f"{figure(judged.baseline_value)} TPS."
            )


def _next_step(campaign: Campaign, comparison: Comparison) -> str:
    """A paragraph, or nothing if some point has a verdict."""
    results = [result for result in comparison.points if result.metric == deciding_metric(result.point)]
    if not results or any(result.verdict != "inconclusive" for result in results):
        return ""
    return f"Every point is inconclusive. {_remedy(campaign, results)}"


def _again(option: str) -> str:
    return f"Next, run the same command with {option} and a new --out."


def _remedy(campaign: Campaign, results: list[PointJudgement]) -> str:
    planned = max(key.repeat for key in campaign.keys)
    if all(result.low is None for result in results):
        if planned == 1:
            return f"{_again(f'--repeats {_FIRST_REPEATS}')} A single run gets no verdict."
        return f"Too many cells were lost. Next, run the same command with --retry-failed --out {campaign.root}"
    needed = statistics.median_low(result.repeats_needed or math.inf for result in results if result.low is not None)
    more = f"{needed} repeats{_time(campaign, needed / planned)} should settle about half of the points"
    # The search for a goal needs the host alone.
    if not goal_of(campaign) and (quieter := quieter_method(campaign)):
        option, reason = quieter
        otherwise = f" Without it, {more}." if math.isfinite(needed) else ""
        return f"{_again(option)} {reason}{otherwise}"
    if math.isfinite(needed):
        return f"{_again(f'--repeats {needed}')} {more}. Or give the time that you have, such as --budget 1h."
    return "More repeats will not settle them at this noise. Next, run `innobench doctor`, and quieten the host."


def _time(campaign: Campaign, times: float) -> str:
    """How long `times` as many repeats would take. A long wait between cells is a pause of the campaign."""
    spans = sorted((cell.began, cell.ended) for cell in campaign.cells if cell.began and cell.ended)
    seconds, reached = 0.0, spans[0][0] if spans else 0.0
    for began, ended in spans:
        seconds += max(ended - (reached if began - reached < 3600 else began), 0)
        reached = max(reached, ended)
    return f" (about {format_duration(seconds * times)})" if seconds and math.isfinite(times) else ""
