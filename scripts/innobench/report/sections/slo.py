"""The highest rate that holds a latency target, and the trials that found it."""

import math
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import replace

from innobench.analysis.compare.model import PointJudgement
from innobench.analysis.slo.model import SloRate, range_notes, title
from innobench.analysis.slo.rates import rate_at
from innobench.analysis.slo.searches import searches_of, target_of
from innobench.model.latency_target import LatencyTarget
from innobench.report import drawing, words
from innobench.report.document import (
    Block,
    Chart,
    Charts,
    Claim,
    Dot,
    Fold,
    Group,
    Heading,
    Line,
    Section,
    Table,
    Text,
    introduced,
    row_of,
)
from innobench.report.findings import finding, in_scope, with_parts
from innobench.report.points import Experiment, ReportContender, ReportPoint, side_by_side
from innobench.report.scope import by_tier, within
from innobench.report.study import Study
from innobench.util.grouping import grouped
from innobench.util.text import listing

PLACE = 5

_METHOD = (
    "Transactions arrive at a set rate, and latency includes their time in the queue. A rate holds if the server keeps "
    "up and the percentile is within the target. Each dot is the median of the trials at about that rate."
)
_ONE_REPEAT = "The range of a single repeat is no confidence interval."
# In logarithms, the rates that share a dot.
_DOT_WIDTH = 0.1
_TARGET_COLOUR = "#566072"

Rates = Mapping[ReportPoint, SloRate]


def build(study: Study) -> Section:
    blocks: list[Block] = []
    claims, every = [], list[SloRate]()
    for experiment in study.experiments:
        if not (target := target_of(experiment.source.campaign)):
            continue
        answers: dict[int, list[Rates]] = {}
        for points in side_by_side(experiment.points):
            rates = {point: rate for point in points if (rate := rate_at(point))}
            heading = Heading(f"{experiment.title}: {points[0].place}")
            parts = [heading, *_blocks(study, experiment, rates, target)]
            blocks.append(Group(parts, within(experiment, points[0].pool)))
            every += rates.values()
            answers.setdefault(points[0].pool, []).append(rates)
        for pools, tiers in by_tier(answers):
            held = [rates for pool in pools for rates in answers[pool]]
            if any(point.valid for rates in held for point in rates):
                best = max(reversed(held), key=_highest)
                for base, scope in study.baselines(experiment.source):
                    found = _claims(experiment, best, target, base, places=len(held))
                    claims += in_scope(found, within(experiment) & tiers & scope)
    method = " ".join([_METHOD, *range_notes(every)])
    return Section("slo", "Highest rate within the latency target", introduced(method, blocks), claims)


def _highest(rates: Rates) -> tuple[float, int]:
    return max((found.rate or 0, found.repeats) for found in rates.values())


def _judgement(experiment: Experiment, rate: SloRate, baseline: str) -> PointJudgement | None:
    return experiment.source.judgement(rate.contender, baseline, rate.point, "slo_rate")


def _table(experiment: Experiment, rates: Rates, target: LatencyTarget, base: ReportContender) -> Table:
    rows = []
    for point, rate in rates.items():
        judged = _judgement(experiment, rate, experiment.ids[base])
        figures = [rate.rate_text, rate.range_text or words.GAP, drawing.shown(point), drawing.shown_ratio(judged)]
        verdict = "baseline" if point.contender is base else words.GAP
        rows.append(row_of(point.contender, *figures, judged.verdict if judged else verdict))
    columns = ["Contender", "Rate, TPS", "Range", "TPS with no limit", "Against the baseline", "Verdict"]
    return Table(title(str(target)), columns, rows, range(1, 5))


def _blocks(study: Study, experiment: Experiment, rates: Rates, target: LatencyTarget) -> Iterator[Block]:
    if lines := [Line(point.contender.label, point.contender, dots) for point in rates if (dots := _dots(point))]:
        yield Charts([_chart(lines, target)], list(rates))
    for base, scope in study.baselines(experiment.source):
        yield Group([_table(experiment, rates, target, base)], scope)
    for point, rate in rates.items():
        if rate.note:
            note = Text(f"{point.contender.label}: {rate.note}", "note" if rate.rate else "warning")
            yield Group([note], within(contender=point.contender))
    if lines:
        yield Fold("Every trial", [_trials(rates, target)])


def _dots(point: ReportPoint) -> list[Dot]:
    trials = sorted(
        (trial.rate, trial.latency_ms) for search in searches_of(point) for trial in search.trials if trial.latency_ms
    )
    near = grouped(trials, lambda trial: round(math.log(trial[0]) / _DOT_WIDTH))
    return [
        Dot(statistics.median(rate for rate, _ in alike), statistics.median(latency for _, latency in alike))
        for alike in near.values()
    ]


def _chart(lines: list[Line], target: LatencyTarget) -> Chart:
    """Its axis is logarithmic, since latency just above the answer can be a thousand times the target."""
    end = max(float(dot.x) for line in lines for dot in line.dots)
    style = replace(lines[0].style, index=-1, label="Target", colour=_TARGET_COLOUR, dash="dot")
    limit = Line(style.label, style, [Dot(0, target.ms), Dot(end, target.ms)])
    name = f"{target.percentile} latency"
    return Chart(name, "Offered TPS", f"{name}, ms", [*lines, limit], scale="logarithmic")


def _trials(rates: Rates, target: LatencyTarget) -> Table:
    rows = []
    for point in rates:
        for search in searches_of(point):
            for trial in search.trials:
                result = trial.result + (", against the other trials" if trial in search.outvoted else "")
                figures = [f"{trial.rate:,}", words.number(trial.tps), words.number(trial.latency_ms)]
                rows.append(row_of(point.contender, str(search.cell.repeat), *figures, result))
    columns = ["Contender", "Repeat", "Offered TPS", "Achieved TPS", f"{target.percentile}, ms", "Result"]
    return Table("", columns, rows, range(1, 5))


def _claims(
    experiment: Experiment, rates: Rates, target: LatencyTarget, base: ReportContender, *, places: int
) -> list[Claim]:
    found = [
        f"{rate.rate_text} TPS on {point.contender.label} ({rate.range_text})"
        for point, rate in rates.items()
        if rate.rate
    ]
    place = next(iter(rates)).place + (f", the best of {places} points" if places > 1 and found else "")
    opening = f"{title(str(target))} ({place}):"
    sentences, parts = [f"{opening} {listing(found) or 'none was found'}."], {}
    for point, rate in rates.items():
        label = point.contender.label
        part = [f"{rate.rate_text} TPS ({rate.range_text})." if rate.rate else "none was found."]
        if (judged := _judgement(experiment, rate, experiment.ids[base])) and judged.low is not None:
            verdict = f"is {judged.verdict}: {drawing.shown_ratio(judged)}."
            sentences.append(f"Against {judged.baseline_label}, {label} {verdict}")
            part.append(f"Against {judged.baseline_label}, it {verdict}")
        if rate.status != "found":
            sentences.append(f"{label}: {rate.note}")
            part.append(rate.note)
        parts[point.contender] = " ".join(part)
    if any(rate.rate and rate.repeats == 1 for rate in rates.values()):
        sentences.append(_ONE_REPEAT)
        opening = f"{_ONE_REPEAT} {opening}"
    return with_parts(finding(experiment.title, "Latency target", " ".join(sentences), list(rates)), opening, parts)
