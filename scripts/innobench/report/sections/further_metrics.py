"""A chart and a table for each measured metric that no other section draws."""

from collections.abc import Iterator

from innobench.analysis.metrics import METRICS, Metric
from innobench.analysis.points import order
from innobench.report import drawing
from innobench.report.document import Block, Charts, Group, Heading, Section, Table, row_of
from innobench.report.scope import within
from innobench.report.study import Study

PLACE = 15


def build(study: Study) -> Section:
    charted = (metric for metric in METRICS.values() if metric.in_report == "chart")
    blocks = [block for metric in charted for block in of_metric(study, metric, f": {metric.name}")]
    return Section("further-metrics", "Further figures", blocks)


def of_metric(study: Study, metric: Metric, subtitle: str = "") -> Iterator[Block]:
    for experiment in study.experiments:
        rows = [
            row_of(point.contender, point.place, drawing.with_interval(point, metric.key), pool=point.pool)
            for point in sorted(experiment.points, key=lambda point: order(point.point))
            if metric.key in point.means
        ]
        if rows:
            charts = [drawing.against_threads(pool, curves, metric.key) for pool, curves in experiment.curves.items()]
            table = Table("", ["Contender", "Point", f"{metric.title} (95% interval)"], rows, (2,))
            parts: list[Block] = [Heading(experiment.title + subtitle), *([Charts(charts)] if charts else []), table]
            yield Group(parts, within(experiment))
