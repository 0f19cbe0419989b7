"""What a transaction consists of, which tells scripts and their options apart where no name does."""

from typing import NamedTuple

from innobench.results.sysbench import Run

READ_ONLY = ("oltp_read_only", "oltp_point_select", "select_random_points", "select_random_ranges")
# Reads and all statements in one transaction of sysbench's bundled scripts. Others are too alike to tell apart.
_BUNDLED = {(14, 20): "oltp_read_write", (14, 16): "oltp_read_only", (0, 6): "oltp_write_only"}
# A mix such as TPC-C draws its transactions at random, so its shape varies, and more so in a short run.
_LEAST_RATIO, _RATIO_OF_ONE_TRANSACTION = 1.1, 5


class Shape(NamedTuple):
    """Means per transaction. `retried` is the share of retries, each of which may repeat all of the statements."""

    reads: float
    statements: float
    retried: float
    transactions: int

    def is_like(self, other: "Shape") -> bool:
        chance = _RATIO_OF_ONE_TRANSACTION / min(self.transactions, other.transactions) ** 0.5
        most = _LEAST_RATIO + chance + max(self.retried, other.retried)
        pairs = ((self.reads, other.reads), (self.statements, other.statements))
        return all(max(pair) <= most * min(pair) + 0.1 for pair in pairs)


def shape_of(run: Run) -> Shape | None:
    summary = run.summary
    if not summary or not summary.tps or summary.qps is None or summary.reads is None or not summary.transactions:
        return None
    total = summary.transactions
    return Shape(summary.reads / total, summary.qps / summary.tps, (summary.errors or 0) / total, total)


def bundled_script(run: Run) -> str | None:
    if not (shape := shape_of(run)):
        return None
    most = 1.01 + shape.retried
    for (reads, statements), workload in _BUNDLED.items():
        if (
            reads * 0.99 <= shape.reads <= reads * most
            and statements * 0.99 <= shape.statements <= statements * most
            and run.writes == (workload not in READ_ONLY)
        ):
            return workload
    return None
