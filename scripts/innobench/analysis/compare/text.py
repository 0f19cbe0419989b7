"""A comparison as text for a terminal or Markdown for a pull request, and the table that closes a campaign."""

import itertools
import re
from collections.abc import Iterator

from innobench.analysis.compare.gate import Gate
from innobench.analysis.compare.model import METRIC_NAMES, Comparison, Judgement, PointJudgement, describe, ratio_figure
from innobench.analysis.compare.verdicts import compare
from innobench.analysis.points import ContenderResults, PointResult, order, results_of
from innobench.results.model import Point
from innobench.results.reader import Campaign
from innobench.text import columns, count, printable, wrap
from innobench.units import format_size

MOST_GAPS = 12

Row = list[str]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 999.95 else f"{value:.1f}" if value >= 9.995 else f"{value:.2f}"


def ratio_text(result: Judgement) -> str:
    if result.low is None or result.high is None:
        return ratio_figure(result.ratio)
    return f"{ratio_figure(result.ratio)} [{ratio_figure(result.low)}, {ratio_figure(result.high)}]"


def _verdict_text(result: Judgement) -> str:
    return result.verdict + (f" (needs {result.repeats_needed})" if result.repeats_needed else "")


def _heading(point: Point) -> str:
    return f"{point.workload} ({point.scenario}), pool {format_size(point.buffer_pool_bytes)}"


def _load(point: Point) -> str:
    return str(point.threads) if point.rate is None else f"{point.threads} at {point.rate}/s"


def _sections(comparison: Comparison) -> Iterator[tuple[str, list[Row]]]:
    """A titled table for each contender and metric."""
    for headline in comparison.headlines:
        rows = [["workload, pool", "threads", "baseline", "value", "ratio [interval]", "n", "verdict"]]
        results = [
            each for each in comparison.points if (each.contender, each.metric) == (headline.contender, headline.metric)
        ]
        scenarios = {(each.point.workload, each.point.scenario) for each in results}
        ambiguous = len(scenarios) > len({workload for workload, _ in scenarios})
        for each in results:
            point = each.point
            workload = f"{point.workload} {point.scenario}" if ambiguous else point.workload
            place = f"{workload}, {format_size(point.buffer_pool_bytes)}"
            figures = [figure(each.baseline_value), figure(each.value), ratio_text(each), str(each.repeats)]
            rows.append([place, _load(point), *figures, _verdict_text(each)])
        unit = "TPS" if headline.metric == "tps" else "ms, lower is better"
        pair = f"{headline.contender_label} against {headline.baseline_label}"
        yield f"{pair}: {METRIC_NAMES[headline.metric]} ({unit})", rows


def _footnotes(comparison: Comparison) -> list[str]:
    notes = [f"Left out: {gap.sentence}." for gap in comparison.gaps[:MOST_GAPS]]
    if len(comparison.gaps) > MOST_GAPS:
        notes.append(f"{len(comparison.gaps) - MOST_GAPS} more were left out; `compare --format json` lists all.")
    if any(result.low is not None for result in comparison.points):
        looks = " and at every look of --adaptive" if comparison.adaptive else ""
        noise = "" if comparison.noise is None else f" Restarts moved throughput by {comparison.noise:.1%}."
        notes.append(
            f"The intervals hold together at {comparison.confidence:.0%}, over all points{looks}. "
            f"Equivalent means within {comparison.margin * 100:g}%.{noise}"
        )
    if any(result.low is None for result in comparison.points):
        notes.append("A single run says nothing about noise, so it gets no verdict. Use --repeats 3 or more.")
    return notes + comparison.notes


def _needs_note(comparison: Comparison) -> list[str]:
    needed = any(result.repeats_needed for result in comparison.points)
    return ["n counts repeats, and 'needs' is the total that should settle a verdict."] if needed else []


def as_text(comparison: Comparison, gate: Gate | None = None) -> str:
    parts = ["\n".join([wrap(title), *columns(rows, "<>>><><", 0)]) for title, rows in _sections(comparison)]
    parts.append("\n".join(map(wrap, _needs_note(comparison) + _footnotes(comparison))))
    parts.append("\n".join(wrap(headline.sentence) for headline in comparison.headlines))
    if gate:
        parts.append("\n".join([f"Gate {gate.outcome}.", *(wrap(reason, "  ") for reason in gate.reasons)]))
    return "\n\n".join(filter(None, parts))


def _escape(text: str) -> str:
    """Keep a stranger's label from becoming markup, a link or a mention."""
    return re.sub(r"[\\`*|<>&@#~\[]|(?<![^\W_])_|_(?![^\W_])", lambda match: f"&#{ord(match[0])};", printable(text))


def as_markdown(comparison: Comparison, gate: Gate | None = None) -> str:
    """Conclusions first, and the points folded away, as a pull request wants them."""
    lines = [f"### innobench: gate {gate.outcome}" if gate else "### innobench: comparison", ""]
    if gate:
        lines += [*(f"- {_escape(reason)}" for reason in gate.reasons), ""]
    lines += ["| contender | baseline | metric | ratio [interval] | points | verdict |", "|---|---|---|---|--:|---|"]
    for each in comparison.headlines:
        names = map(_escape, (each.contender_label, each.baseline_label))
        verdict = f"**{each.verdict}**" if each.verdict in ("faster", "slower") else _verdict_text(each)
        lines.append(_markdown_row([*names, METRIC_NAMES[each.metric], ratio_text(each), str(each.points), verdict]))
    for title, (header, *rows) in _sections(comparison):
        lines += ["", f"<details><summary>{_escape(title)}</summary>", "", _markdown_row(header)]
        lines += ["|---|--:|--:|--:|---|--:|---|", *(_markdown_row([_escape(row[0]), *row[1:]]) for row in rows)]
        lines += ["", "</details>"]
    return "\n".join([*lines, "", *(f"- {_escape(note)}" for note in _needs_note(comparison) + _footnotes(comparison))])


def _markdown_row(cells: Row) -> str:
    return f"| {' | '.join(cells)} |"


def closing_table(campaign: Campaign) -> str:
    """Mean TPS and p95 of every contender at every point, with the verdicts of `compare`."""
    comparison, sides = compare(campaign), results_of(campaign)
    results = {(each.contender, each.point, each.metric): each for each in comparison.points}
    baselines = {each.baseline for each in comparison.points}
    parts = []
    points = sorted({point for side in sides.values() for point in side.points}, key=order)
    for heading, tier in itertools.groupby(points, _heading):
        rows = [["threads", "contender", "TPS", "ratio [interval]", "verdict", "p95 ms", "verdict"]]
        for point in tier:
            present = [(name, side) for name, side in sides.items() if point in side.points]
            for place, (name, side) in enumerate(present):
                own = [results.get((name, point, metric)) for metric in METRIC_NAMES]
                cells = _closing_cells(side.points[point], *own, is_baseline=name in baselines)
                rows.append(["" if place else _load(point), side.contender.label, *cells])
        align = "><><<><"
        if len(sides) == 1:
            rows, align = [[row[place] for place in (0, 1, 2, 5)] for row in rows], "><>>"
        parts.append("\n".join([wrap(heading), *columns(rows, align, 1)]))
    parts.append("\n".join(map(wrap, [*_fewer_repeats(comparison, sides), *_footnotes(comparison)])))
    parts.append("\n".join(wrap(headline.sentence) for headline in comparison.headlines))
    return "\n\n".join(filter(None, parts))


def _closing_cells(
    own: PointResult, tps: PointJudgement | None, p95: PointJudgement | None, *, is_baseline: bool
) -> Row:
    if not own.valid:
        return [next(iter(own.lost)), "", "", "", ""]
    return [
        figure(own.means["tps"].value),
        "baseline" if is_baseline else ratio_text(tps) if tps else "",
        tps.verdict if tps else "",
        figure(own.means["p95_ms"].value) if "p95_ms" in own.means else "",
        p95.verdict if p95 else "",
    ]


def _fewer_repeats(comparison: Comparison, sides: dict[str, ContenderResults]) -> Iterator[str]:
    """Where a cell is lost, its partner counts in a mean but not in the ratio."""
    for each in comparison.points:
        valid = (len(sides[name].points[each.point].valid) for name in (each.contender, each.baseline))
        if each.metric == "tps" and each.paired and max(valid) > each.repeats:
            yield (
                f"The ratio of {each.contender_label} at {describe(each.point)} uses only the "
                f"{count(each.repeats, 'repeat')} that both have: {figure(each.value)} against "
                f"{figure(each.baseline_value)} TPS."
            )
