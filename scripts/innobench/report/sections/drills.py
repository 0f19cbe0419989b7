"""Crashes, replicas and schema changes: their figures, and how each went over time."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from innobench.analysis.drills import series, table
from innobench.analysis.drills.model import DrillResult
from innobench.analysis.drills.outcomes import result_of
from innobench.analysis.metrics import METRICS, goal_of
from innobench.model.cell import Cell
from innobench.report import drawing, words
from innobench.report.document import (
    Block,
    Bullets,
    Chart,
    Charts,
    Claim,
    Dot,
    Group,
    Heading,
    Item,
    Line,
    Section,
    Table,
    Text,
    row_of,
)
from innobench.report.findings import finding, with_parts
from innobench.report.points import Experiment, ReportContender, ReportPoint, side_by_side
from innobench.report.scope import within
from innobench.report.study import Study
from innobench.util.text import capitalised
from innobench.util.units import MIB

PLACE = 4

_MOST_DOTS = 150
_LEADS = {"recovery": "Crash", "replica": "Replica", "alter": "Schema change"}
_PICTURES = "Each line is one run: the one with the middle result of its contender."


@dataclass(frozen=True)
class _Picture:
    """One series of a cell. Its time counts from a `moment`, or else from the start of the load."""

    title: str
    metric: str
    y_title: str
    x_title: str
    moment: str = ""
    unit: float = 1


_CRASH, _CHANGE = "Seconds since the crash", "Seconds since the change began"
_OF_DRILL = {
    "recovery": (
        _Picture("Throughput", "tps", "TPS", _CRASH, "killed"),
        _Picture("Checkpoint age", "checkpoint_age_bytes", "MiB", "Seconds of load", unit=MIB),
    ),
    "replica": (
        _Picture("Lag", "lag_s", "Seconds behind", "Seconds of load"),
        _Picture("Applying the prepared log", "apply_tps", "TPS", "Seconds of applying", "applying"),
    ),
    "alter": (
        _Picture("Throughput", "tps", "TPS", _CHANGE, "began"),
        _Picture("Extra disk", "extra_disk_bytes", "MiB", _CHANGE, "began", MIB),
    ),
}

Results = Mapping[ReportPoint, DrillResult]


def build(study: Study) -> Section:
    blocks: list[Block] = []
    claims: list[Claim] = []
    for source in study.sources:
        if (drill := source.manifest.suite.drill) not in _OF_DRILL:
            continue
        blocks += [
            Text(f"{table.method(source.campaign)} {_PICTURES}", "note"),
            *(Text(line) for line in table.changes_of(source.campaign)),
        ]
        blocks += (Text(capitalised(doubt), "warning") for doubt in table.cautions(list(source.results.values())))
        for experiment in study.experiments_of(source):
            for points in side_by_side(experiment.points):
                if results := {at: found for at in points if (found := result_of(at.contender.label, at))}:
                    parts = [
                        Heading(f"{experiment.title}: {points[0].place}"),
                        *_blocks(study, experiment, drill, results),
                    ]
                    blocks.append(Group(parts, within(experiment, points[0].pool)))
                    claims += _claims(experiment, _LEADS[drill], results)
    drills = dict.fromkeys(table.TITLES.get(source.manifest.suite.drill or "") for source in study.sources)
    return Section("drills", "; ".join(filter(None, drills)), blocks, claims)


def _blocks(study: Study, experiment: Experiment, drill: str, results: Results) -> Iterator[Block]:
    points = list(results)
    yield Bullets(
        [Item(f"{at.contender.label}: {results[at].outcome}", within(contender=at.contender)) for at in points]
    )
    yield Charts([_over_time(picture, points) for picture in _OF_DRILL[drill]], points)
    if drill == "recovery" and len(points) > 1:
        yield Charts([_against_throughput(points)], points)
    metrics = [
        metric for metric in table.COLUMNS[drill] if any(metric in result.figures for result in results.values())
    ]
    for base, scope in study.baselines(experiment.source):
        yield Group([_table(results, metrics, base)], scope)


def _table(results: Results, metrics: Sequence[str], base: ReportContender) -> Table:
    rows, baseline = [], next((at for at in results if at.contender is base), None)
    for metric in metrics:
        for at, result in results.items():
            judged = at.judged_against(baseline, metric) if baseline and at is not baseline else None
            figure = drawing.with_interval(at, metric) if metric in result.figures else words.GAP
            verdict = judged.verdict if judged else "baseline" if at is baseline else words.GAP
            rows.append(row_of(at.contender, METRICS[metric].title, figure, drawing.shown_ratio(judged), verdict))
    return Table("", ["Contender", "Figure", "Mean (95% interval)", "Against the baseline", "Verdict"], rows, (2, 3))


def _middle_run(point: ReportPoint) -> Cell:
    values = point.values[goal_of(point.campaign) or "tps"]
    middle = statistics.median_low(values.values()) if values else None
    return next(cell for cell in point.valid if values.get(cell.repeat) == middle)


def _dots(picture: _Picture, point: ReportPoint) -> list[Dot]:
    cell = _middle_run(point)
    moments = series.moments(point.campaign, cell)
    origin, end = moments.get(picture.moment, 0), max(moments.values(), default=0)
    # Of the steady load before a crash or a change, only enough to show its level.
    since = origin - max(end - origin, 3) / 2 if picture.moment else 0
    samples = series.series(point.campaign, cell, max((end - since) / _MOST_DOTS, 0.15)).get(picture.metric, [])
    samples = [sample for sample in samples if sample[0] >= since]
    if "killed" in moments and picture.metric == "tps":
        up = (sample for sample in samples if not origin < sample[0] <= moments["committed"])
        samples = sorted([*up, (origin + 0.001, 0), (moments["committed"], 0)])
    step = len(samples) // _MOST_DOTS + 1
    peaks = (max(samples[at : at + step], key=lambda sample: sample[1]) for at in range(0, len(samples), step))
    return [Dot(round(second - origin, 2), round(value / picture.unit, 4)) for second, value in peaks]


def _over_time(picture: _Picture, points: Sequence[ReportPoint]) -> Chart:
    lines = [Line(point.contender.label, point.contender, _dots(picture, point)) for point in points]
    return Chart(picture.title, picture.x_title, picture.y_title, lines, dense=True)


def _against_throughput(points: Sequence[ReportPoint]) -> Chart:
    """What a larger redo log, or any other choice, buys and costs."""
    dots = (drawing.dot(round(at.means["recovery_s"].value, 3), at.tps, at) for at in points)
    lines = [Line(at.contender.label, at.contender, [dot]) for at, dot in zip(points, dots, strict=True)]
    return Chart("Throughput against recovery time", METRICS["recovery_s"].title, METRICS["tps"].title, lines)


def _claims(experiment: Experiment, lead: str, results: Results) -> list[Claim]:
    points = list(results)
    opening, parts = f"{capitalised(points[0].place)}.", {at.contender: results[at].outcome for at in points}
    text = " ".join([opening, *(f"{contender.label}: {outcome}" for contender, outcome in parts.items())])
    broken = [
        finding(experiment.title, "Lost commits", f"{at.contender.label} {result.finding}.", [at])
        for at, result in results.items()
        if result.finding
    ]
    whole = finding(experiment.title, lead, text, points)
    return [
        *broken,
        *with_parts(
            replace(whole, lines=[Item(opening), *(Item(f"{who.label}: {said}") for who, said in parts.items())]),
            opening,
            parts,
        ),
    ]
