"""New orders per minute, in the workload that is derived from TPC-C."""

from innobench.load.workloads.tpcc import DISCLAIMER
from innobench.report import drawing
from innobench.report.document import Block, Charts, Group, Heading, Row, Section, Table, Text
from innobench.report.scope import within
from innobench.report.study import Study

PLACE = 41

_METRIC = "new_orders_per_min"


def build(study: Study) -> Section:
    blocks: list[Block] = []
    for experiment in study.experiments:
        points = [point for point in experiment.points if _METRIC in point.means]
        if not points:
            continue
        rows = [
            Row([one.contender.label, one.place, drawing.with_interval(one, _METRIC)], one.contender, one.pool)
            for one in sorted(points, key=lambda one: (one.pool, one.rate or 0, one.threads))
        ]
        charts = [drawing.against_threads(pool, own, _METRIC) for pool, own in experiment.curves.items()]
        table = Table("", ["Contender", "Point", "New orders per minute (95% interval)"], rows, (2,))
        blocks.append(
            Group([Heading(experiment.title), *([Charts(charts)] if charts else []), table], within(experiment))
        )
    intro = [Text(f"{DISCLAIMER} The 1% of orders that are rolled back count too.", "note")] if blocks else []
    return Section("new-orders", "New orders", [*intro, *blocks])
