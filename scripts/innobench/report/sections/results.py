"""Throughput and latency at every point."""

from collections.abc import Iterator

from innobench.analysis.metrics import DEFAULT_METRICS, METRICS
from innobench.report import drawing, words
from innobench.report.document import Block, Charts, Fold, Heading, Live, Row, Section, Table, Text
from innobench.report.points import Experiment
from innobench.report.study import Study

PLACE = 10


def build(study: Study) -> Section:
    static = [block for experiment in study.experiments if experiment.curves for block in _static(experiment)]
    return Section("results", "Throughput and latency", [Live("explorer", static)] if study.points else [])


def _static(experiment: Experiment) -> Iterator[Block]:
    tiers = experiment.curves
    metrics = [metric for metric in METRICS if any(point.value(metric) for point in experiment.points)]
    yield Heading(experiment.title)
    for metric in DEFAULT_METRICS:
        if metric in metrics:
            yield Charts([drawing.against_threads(pool, curves, metric) for pool, curves in tiers.items()])
    yield Text(experiment.basis, "note")
    for metric in metrics:
        tables = []
        for pool, curves in tiers.items():
            levels = drawing.thread_levels(curves)
            rows = []
            for contender, curve in curves.items():
                cells = (drawing.with_interval(point, metric) for point in drawing.at_levels(curve, levels))
                rows.append(Row([contender.label, *cells]))
            columns = ["Threads", *map(str, levels)]
            tables.append(Table(words.pool(pool), columns, rows, range(1, len(columns))))
        yield Fold(f"{METRICS[metric].title}: the numbers", tables)
