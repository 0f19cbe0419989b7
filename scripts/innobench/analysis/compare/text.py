"""A comparison as text for a terminal, Markdown for a pull request, or JSON."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from innobench.analysis.compare.gate import Gate
from innobench.analysis.compare.model import (
    METRIC_NAMES,
    Comparison,
    Judgement,
    Metric,
    caution_text,
    describe,
    ratio_figure,
    rise_sentences,
)
from innobench.analysis.compare.ranking import worth_saying
from innobench.analysis.slo import table as slo
from innobench.model.cell import Point
from innobench.util.text import columns, count, printable, wrap
from innobench.util.units import format_size

MOST_GAPS = 12

Row = list[str]

_UNITS = {"tps": "TPS", "slo_rate": "TPS", "server_instructions_per_tx": "lower is better"}


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 999.95 else f"{value:.1f}" if value >= 9.995 else f"{value:.2f}"


def _value_text(value: float, metric: Metric) -> str:
    """A simple transaction takes some hundredths of a millisecond of CPU."""
    return f"{value:.4f}" if metric == "server_cpu_ms_per_tx" and value < 1 else figure(value)


def ratio_text(result: Judgement) -> str:
    if result.low is None or result.high is None:
        return ratio_figure(result.ratio)
    return f"{ratio_figure(result.ratio)} [{ratio_figure(result.low)}, {ratio_figure(result.high)}]"


def _verdict_text(result: Judgement) -> str:
    return result.verdict + (f" (needs {result.repeats_needed})" if result.repeats_needed else "")


def tier_heading(point: Point) -> str:
    return f"{point.workload} ({point.scenario}), pool {format_size(point.buffer_pool_bytes)}"


def load_text(point: Point) -> str:
    return str(point.threads) if point.rate is None else f"{point.threads} at {point.rate}/s"


def table(title: str, rows: list[Row], warnings: Sequence[list[str]], align: str, elastic: int) -> str:
    """`warnings` has the cautions of each row below the header. One that every row has is given once, at the end."""
    shared = [one for one in warnings[0] if all(one in own for own in warnings)] if len(warnings) > 1 else []
    own = ["; ".join(one for one in row if one not in shared) for row in warnings]
    lines = columns(rows, align, elastic, ["", *(text and f"caution: {text}" for text in own)])
    return "\n".join(
        [wrap(title), *lines, *([wrap(f"caution, in every row: {'; '.join(shared)}", "  ")] if shared else [])]
    )


def _sections(comparison: Comparison, only: Metric | None = None) -> Iterator[tuple[str, list[Row], list[list[str]]]]:
    """A titled table for each contender and metric, with the cautions of each row."""
    for headline in (each for each in comparison.headlines if only in (None, each.metric)):
        rows = [["workload, pool", "threads", "baseline", "value", "ratio [interval]", "n", "verdict"]]
        results = list(filter(headline.covers, comparison.points))
        scenarios = {(each.point.workload, each.point.scenario) for each in results}
        ambiguous = len(scenarios) > len({workload for workload, _ in scenarios})
        for each in results:
            point = each.point
            workload = f"{point.workload} {point.scenario}" if ambiguous else point.workload
            place = f"{workload}, {format_size(point.buffer_pool_bytes)}"
            figures = [
                *(_value_text(value, each.metric) for value in (each.baseline_value, each.value)),
                ratio_text(each),
                str(each.repeats),
            ]
            rows.append([place, load_text(point), *figures, _verdict_text(each)])
        warnings = [[caution_text([one]) for one in each.cautions] for each in results]
        unit = _UNITS.get(headline.metric, "ms, lower is better") + ("; interleaved" if headline.interleaved else "")
        pair = f"{headline.contender_label} against {headline.baseline_label}"
        yield f"{pair}: {METRIC_NAMES[headline.metric]} ({unit})", rows, warnings


def verdict_tables(comparison: Comparison, only: Metric | None = None) -> list[str]:
    return [table(*section, "<>>><><", 0) for section in _sections(comparison, only)]


def slo_tables(comparison: Comparison) -> list[str]:
    return [table(title, rows, [], slo.ALIGN, 0) for title, rows in slo.tables(comparison)]


def sweep_sentences(comparison: Comparison) -> list[str]:
    sentences = []
    for one in worth_saying(comparison.sweep):
        first, extent = one.points[0], count(len(one.points), "point")
        where = f"{tier_heading(first)}, over {extent}" if one.whole_tier else describe(first)
        sentences.append(f"{one.subject} at {where}: {one.outcome}")
    # A value that lost is still set against the baseline above, and may be called faster there.
    said = list(worth_saying(comparison.sweep))
    told = {(ranking.subject, value) for ranking in said for value in (ranking.reference, *ranking.tied)}
    for ranking in said:
        untold = [value for value in ranking.gives_up if (ranking.subject, value) not in told]
        sentences += [cost for cost in ranking.costs(untold) if not any(cost in sentence for sentence in sentences)]
    return sentences


def error_sentences(comparison: Comparison, gate: Gate | None = None) -> list[str]:
    """Those that the gate does not give as its reasons."""
    return [sentence for sentence in rise_sentences(comparison.errors) if not (gate and sentence in gate.reasons)]


def footnotes(comparison: Comparison) -> list[str]:
    notes = slo.notes(comparison) + [f"Left out: {gap.sentence}." for gap in comparison.gaps[:MOST_GAPS]]
    if len(comparison.gaps) > MOST_GAPS:
        notes.append(f"{len(comparison.gaps) - MOST_GAPS} more were left out; `compare --format json` lists all.")
    if any(result.low is not None for result in comparison.points):
        looks = " and at every look of --adaptive" if comparison.adaptive else ""
        noise = "" if comparison.noise is None else f" Restarts moved throughput by {comparison.noise:.1%}."
        if comparison.noise_in_turns is not None:
            noise += f" With turns, {comparison.noise_in_turns:.1%} was left."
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
    parts = [*verdict_tables(comparison), *slo_tables(comparison)]
    parts.append("\n".join(map(wrap, _needs_note(comparison) + footnotes(comparison))))
    parts.append("\n".join(wrap(headline.sentence) for headline in comparison.headlines))
    parts.append("\n".join(map(wrap, error_sentences(comparison, gate))))
    parts.append("\n".join(map(wrap, sweep_sentences(comparison))))
    if gate:
        parts.append("\n".join([f"Gate {gate.outcome}.", *(wrap(reason, "  ") for reason in gate.reasons)]))
    return "\n\n".join(filter(None, parts))


def as_document(comparison: Comparison, gate: Gate | None = None) -> dict[str, Any]:
    return comparison.model_dump() | {"gate": gate.model_dump() if gate else None}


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
        verdict += _markdown_caution([caution_text([one]) for one in each.cautions])
        points = f"{each.points} interleaved" if each.interleaved else str(each.points)
        lines.append(_markdown_row([*names, METRIC_NAMES[each.metric], ratio_text(each), points, verdict]))
    if sentences := error_sentences(comparison, gate) + sweep_sentences(comparison):
        lines += ["", *(f"- {_escape(sentence)}" for sentence in sentences)]
    for title, (header, *rows) in slo.tables(comparison):
        lines += ["", title, "", _markdown_row(header), "|---|--:|---|--:|--:|--:|"]
        lines += [_markdown_row(list(map(_escape, row))) for row in rows]
    for title, (header, *rows), warnings in _sections(comparison):
        lines += ["", f"<details><summary>{_escape(title)}</summary>", "", _markdown_row(header)]
        lines.append("|---|--:|--:|--:|---|--:|---|")
        for (place, *figures, verdict), own in zip(rows, warnings, strict=True):
            lines.append(_markdown_row([_escape(place), *figures, verdict + _markdown_caution(own)]))
        lines += ["", "</details>"]
    return "\n".join([*lines, "", *(f"- {_escape(note)}" for note in _needs_note(comparison) + footnotes(comparison))])


def _markdown_caution(warnings: list[str]) -> str:
    return f" (caution: {_escape('; '.join(warnings))})" if warnings else ""


def _markdown_row(cells: Row) -> str:
    return f"| {' | '.join(cells)} |"
