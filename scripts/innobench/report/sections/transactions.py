"""Each type of transaction, in workloads that report by type."""

import statistics

from innobench.analysis import raw
from innobench.grouping import grouped
from innobench.report import words
from innobench.report.document import Block, Fold, Group, Row, Section, Table, Text
from innobench.report.points import ReportPoint
from innobench.report.study import Study

PLACE = 42

_COLUMNS = {"tps": "TPS", "avg_ms": "Mean, ms", "p50_ms": "p50, ms", "p95_ms": "p95, ms", "p99_ms": "p99, ms"}
_METHOD = "Means over the valid repeats. Retries are deadlocks and conflicts, for every 100 finished transactions."


def build(study: Study) -> Section:
    blocks: list[Block] = []
    for experiment in study.experiments:
        ordered = sorted(experiment.points, key=lambda one: (-one.pool, -one.threads, one.rate or 0))
        first = True
        for place, points in grouped(ordered, lambda point: point.place).items():
            rows = sorted((row for point in points for row in _rows(point)), key=lambda row: row.cells[1])
            if rows:
                table = Table("", ["Contender", "Type", *_COLUMNS.values(), "Retries"], rows, range(2, 8))
                blocks.append(Group([Fold(f"{experiment.title}: {place}", [table], first)], experiment, points[0].pool))
                first = False
    intro = [Text(_METHOD, "note")] if blocks else []
    return Section("transactions", "Transaction types", [*intro, *blocks], filtered=True)


def _rows(point: ReportPoint) -> list[Row]:
    runs = [raw.run(point.experiment.source.campaign, cell).types for cell in point.valid]
    rows = []
    for name in sorted({name for types in runs for name in types}):
        own = [types[name] for types in runs if name in types]
        # A rare type may not occur in a short run. Its throughput there is zero, and its latency unknown.
        means = [sum(figures.get("tps", 0) for figures in own) / len(runs)]
        known = ([figures[column] for figures in own if column in figures] for column in list(_COLUMNS)[1:])
        latencies = [statistics.fmean(values) if values else None for values in known]
        count, retries = (sum(figures.get(column, 0) for figures in own) for column in ("count", "retries"))
        cells = map(words.number, [*means, *latencies, 100 * retries / count if count else None])
        rows.append(Row([point.contender.label, name, *cells], point.contender))
    return rows
