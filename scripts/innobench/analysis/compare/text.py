"""A comparison as text for a terminal, Markdown for a pull request, or JSON."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from innobench.analysis.compare.gate import Gate
from innobench.analysis.compare.model import (
    Comparison,
    Headline,
    Judgement,
    PairJudgement,
    TextTable,
    caution_text,
    describe,
    ratio_figure,
    rise_sentences,
    tier_heading,
)
from innobench.analysis.compare.ranking import worth_saying
from innobench.analysis.metrics import METRICS
from innobench.model.cell import Point
from innobench.util.text import columns, count, paragraph, printable, wrap
from innobench.util.units import format_size

MOST_GAPS = 12


def figure(value: float, decimals: int = 2) -> str:
    """`decimals` are for a value below 1."""
    if value < 1:
        return f"{value:.{decimals}f}"
    return f"{value:,.0f}" if value >= 999.95 else f"{value:.1f}" if value >= 9.995 else f"{value:.2f}"


def ratio_text(result: Judgement) -> str:
    if result.low is None or result.high is None:
        return ratio_figure(result.ratio)
    return f"{ratio_figure(result.ratio)} [{ratio_figure(result.low)}, {ratio_figure(result.high)}]"


def _verdict_text(result: Judgement) -> str:
    return result.verdict + (f" (needs {result.repeats_needed})" if result.repeats_needed else "")


def load_text(point: Point) -> str:
    return str(point.threads) if point.rate is None else f"{point.threads} at {point.rate}/s"


def aligned(table: TextTable, elastic: int = 0) -> str:
    """A caution that every row has is given once, at the end."""
    cautions = table.cautions
    shared = [text for text in cautions[0] if all(text in row for row in cautions)] if len(cautions) > 1 else []
    rest = ["; ".join(text for text in row if text not in shared) for row in cautions]
    lines = columns(table.rows, table.align, elastic, ["", *(text and f"caution: {text}" for text in rest)])
    ending = [wrap(f"caution, in every row: {'; '.join(shared)}", "  ")] if shared else []
    return "\n".join([wrap(table.title), *lines, *ending])


def verdict_table(comparison: Comparison, headline: Headline) -> TextTable:
    """The points behind one headline."""
    metric, results = METRICS[headline.metric], list(filter(headline.covers, comparison.points))
    rows = [["workload, pool", "threads", "baseline", "value", "ratio [interval]", "n", "verdict"]]
    scenarios = {(result.point.workload, result.point.scenario) for result in results}
    ambiguous = len(scenarios) > len({workload for workload, _ in scenarios})
    for result in results:
        point = result.point
        workload = f"{point.workload} {point.scenario}" if ambiguous else point.workload
        place = [f"{workload}, {format_size(point.buffer_pool_bytes)}", load_text(point)]
        figures = [figure(value, metric.decimals) for value in (result.baseline_value, result.value)]
        rows.append([*place, *figures, ratio_text(result), str(result.repeats), _verdict_text(result)])
    hints = ["" if metric.unit in metric.name.split() else metric.unit, "lower is better" if metric.sign < 0 else ""]
    hint = headline.method.mark(", ".join(filter(None, hints)) or "higher is better", "; ")
    title = f"{headline.contender_label} against {headline.baseline_label}: {metric.name} ({hint})"
    return TextTable(title, rows, "<>>><><", list(map(_cautions, results)))


def _cautions(result: PairJudgement) -> list[str]:
    return [caution_text([caution]) for caution in result.cautions]


def sweep_sentences(comparison: Comparison) -> list[str]:
    sentences, said = [], list(worth_saying(comparison.sweep))
    for ranking in said:
        first, extent = ranking.points[0], count(len(ranking.points), "point")
        where = f"{tier_heading(first)}, over {extent}" if ranking.whole_tier else describe(first)
        sentences.append(f"{ranking.subject} at {where}: {ranking.outcome}")
    # A value that lost is still set against the baseline above, and may be called faster there.
    told = {(ranking.subject, value) for ranking in said for value in (ranking.reference, *ranking.tied)}
    for ranking in said:
        untold = [value for value in ranking.gives_up if (ranking.subject, value) not in told]
        sentences += [cost for cost in ranking.costs(untold) if not any(cost in sentence for sentence in sentences)]
    return sentences


def error_sentences(comparison: Comparison, gate: Gate | None = None) -> list[str]:
    """Those that the gate does not give as its reasons."""
    return [sentence for sentence in rise_sentences(comparison.errors) if not (gate and sentence in gate.reasons)]


def footnotes(comparison: Comparison) -> list[str]:
    notes = comparison.goal_notes + [f"Left out: {gap.sentence}." for gap in comparison.gaps[:MOST_GAPS]]
    if len(comparison.gaps) > MOST_GAPS:
        notes.append(f"{len(comparison.gaps) - MOST_GAPS} more were left out; `compare --format json` lists all.")
    if any(result.low is not None for result in comparison.points):
        looks = " and at every look of --adaptive" if comparison.adaptive else ""
        notes.append(
            f"The intervals hold together at {comparison.confidence:.0%}, over all points{looks}. "
            f"Equivalent means within {comparison.margin * 100:g}%.{comparison.noise_text}"
        )
    if any(result.low is None for result in comparison.points):
        notes.append("A single run says nothing about noise, so it gets no verdict. Use --repeats 3 or more.")
    return notes + comparison.notes


def _notes(comparison: Comparison) -> list[str]:
    needed = any(result.repeats_needed for result in comparison.points)
    legend = ["n counts repeats, and 'needs' is the total that should settle a verdict."] if needed else []
    return legend + footnotes(comparison)


def as_text(comparison: Comparison, gate: Gate | None = None) -> str:
    tables = [*(verdict_table(comparison, headline) for headline in comparison.headlines), *comparison.goal_tables]
    headlines = [headline.sentence for headline in comparison.headlines]
    sentences = _notes(comparison), headlines, error_sentences(comparison, gate), sweep_sentences(comparison)
    parts = [*map(aligned, tables), *map(paragraph, sentences)]
    if gate:
        parts.append(f"Gate {gate.outcome}.\n{paragraph(gate.reasons, '  ')}")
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
    summary = [["contender", "baseline", "metric", "ratio [interval]", "points", "verdict"]]
    for headline in comparison.headlines:
        names = map(_escape, (headline.contender_label, headline.baseline_label))
        verdict = f"**{headline.verdict}**" if headline.verdict in ("faster", "slower") else _verdict_text(headline)
        verdict += _markdown_caution(_cautions(headline))
        points = headline.method.mark(str(headline.points), " ")
        summary.append([*names, METRICS[headline.metric].name, ratio_text(headline), points, verdict])
    lines += _markdown_table(summary, "<<<<><")
    if sentences := error_sentences(comparison, gate) + sweep_sentences(comparison):
        lines += ["", *(f"- {_escape(sentence)}" for sentence in sentences)]
    for title, (header, *rows), align, _ in comparison.goal_tables:
        lines += ["", title, "", *_markdown_table([header, *(map(_escape, row) for row in rows)], align)]
    for headline in comparison.headlines:
        title, (header, *rows), align, cautions = verdict_table(comparison, headline)
        for row, warnings in zip(rows, cautions, strict=True):
            row[0], row[-1] = _escape(row[0]), row[-1] + _markdown_caution(warnings)
        table = _markdown_table([header, *rows], align)
        lines += ["", f"<details><summary>{_escape(title)}</summary>", "", *table, "", "</details>"]
    return "\n".join([*lines, "", *(f"- {_escape(note)}" for note in _notes(comparison))])


def _markdown_caution(warnings: list[str]) -> str:
    return f" (caution: {_escape('; '.join(warnings))})" if warnings else ""


def _markdown_table(rows: Sequence[Iterable[str]], align: str) -> list[str]:
    header, *body = (f"| {' | '.join(cells)} |" for cells in rows)
    return [header, "|" + "".join("--:|" if side == ">" else "---|" for side in align), *body]
