"""Each type of transaction, in workloads that report by type."""

from innobench.analysis.points import by_type
from innobench.report import words
from innobench.report.document import Block, Fold, Group, Row, Section, Table, introduced, row_of
from innobench.report.points import ReportPoint
from innobench.report.scope import within
from innobench.report.study import Study
from innobench.util.grouping import grouped

PLACE = 42

_COLUMNS = {"tps": "TPS", "avg_ms": "Mean, ms", "p50_ms": "p50, ms", "p95_ms": "p95, ms", "p99_ms": "p99, ms"}
_METHOD = "Means over the valid repeats. Retries are deadlocks and conflicts, for every 100 finished transactions."


def build(study: Study) -> Section:
    blocks: list[Block] = []
    for experiment in study.experiments:
        ordered = sorted(experiment.points, key=lambda point: (-point.pool, -point.threads, point.rate or 0))
        first = True
        for place, points in grouped(ordered, lambda point: point.place).items():
            rows = sorted((row for point in points for row in _rows(point)), key=lambda row: row.cells[1])
            if rows:
                table = Table("", ["Contender", "Type", *_COLUMNS.values(), "Retries"], rows, range(2, 8))
                fold = Fold(f"{experiment.title}: {place}", [table], first)
                blocks.append(Group([fold], within(experiment, points[0].pool)))
                first = False
    return Section("transactions", "Transaction types", introduced(_METHOD, blocks))


def _rows(point: ReportPoint) -> list[Row]:
    return [
        row_of(point.contender, name, *(words.number(means.get(column)) for column in (*_COLUMNS, "retries")))
        for name, means in by_type(point).items()
    ]
