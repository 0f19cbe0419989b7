"""Flushing and purge"""

from innobench.settings.kinds import number
from innobench.settings.known.buffer_pool import INSTANCES
from innobench.settings.model import AUTO, PROBE, Observation, Target, Value
from innobench.settings.unit import Since, Variable


class UndoTruncation(Variable):
    """The switch does nothing unless there are two undo tablespaces, which MySQL 8 always has."""

    def read(self, seen: Observation, target: Target) -> Value | None:
        return seen.variables.get("innodb_undo_tablespaces") not in ("0", "1") and super().read(seen, target)


class PurgeThreads(Variable):
    def nearest(self, value: Value, target: Target) -> Value:
        return value if target.has_reached((5, 6, 5), (10,)) else 1


def _half_of(iops: int) -> int:
    return max(100, round(iops / 200) * 100)


IO_CAPACITY = Variable(
    options=("innodb_io_capacity",),
    summary="Pages a second for background flushing. `probe` is half of the disk's measured writes a second.",
    kind=number(100, 10_000_000),
    probe=_half_of,
)

SETTINGS = [
    IO_CAPACITY,
    Variable(
        options=("innodb_io_capacity_max",),
        summary="Pages a second when flushing falls behind. `auto` is twice `io_capacity`.",
        kind=number(100, 20_000_000),
        since=Since(mysql=(5, 6, 6), mariadb=(10,), before="none"),
        auto=lambda target: 2 * IO_CAPACITY.count(target, 10_000),
        applies=lambda target: (
            (IO_CAPACITY.stated(target), target.contender.settings.get("io_capacity_max")) != (PROBE, AUTO)
        ),
        follows=("io_capacity",),
        probe=lambda iops: 2 * _half_of(iops),
    ),
    Variable(
        options=("innodb_page_cleaners",),
        summary="Threads that flush. `auto` is one for each pool instance. MariaDB has one.",
        kind=number(1, 64),
        since=Since(mysql=(5, 7, 4), mariadb=(10, 2, 2), before=1),
        fixed=lambda target: 1 if target.mariadb(10, 5) else None,
        auto=lambda target: INSTANCES.count(target, 1),
        follows=("buffer_pool_instances",),
        advice='MySQL runs at most one for each pool instance. Set page_cleaners = "auto".',
    ),
    Variable(
        options=("innodb_max_dirty_pages_pct",),
        summary="The percentage of dirty pages at which InnoDB flushes as fast as it may.",
        kind=number(0, 99),
    ),
    Variable(
        options=("innodb_max_dirty_pages_pct_lwm",),
        summary="The percentage of dirty pages at which flushing starts early. 0 turns that off.",
        kind=number(0, 99),
        since=Since(mysql=(5, 6, 6), mariadb=(10,), before=0),
    ),
    Variable(
        options=("innodb_lru_scan_depth",),
        summary="Free pages that the cleaner tries to keep in each pool instance.",
        kind=number(100, 1_000_000),
        since=Since(mysql=(5, 6, 3), mariadb=(10,), before="none"),
    ),
    Variable(
        options=("innodb_flush_neighbors",),
        summary="Flush a page alone (0), with contiguous dirty pages (1), or with its extent (2).",
        kind=number(0, 2, is_switch=True),
        since=Since(mysql=(5, 6, 3), mariadb=(10,), before=2),
    ),
    PurgeThreads(
        options=("innodb_purge_threads",),
        summary="Threads that remove old row versions.",
        kind=number(1, 32),
    ),
    Variable(
        options=("innodb_purge_batch_size",),
        summary="Undo pages in one batch of purge. MySQL's default is 300, and MariaDB's has been 300, 1000 and 127.",
        kind=number(1, 5000),
        later=True,
    ),
    UndoTruncation(
        name="undo_truncation",
        options=("innodb_undo_log_truncate",),
        summary="Shrink undo tablespaces that have grown. MySQL 8 does so by default.",
        since=Since(mysql=(5, 7, 5), mariadb=(10, 2, 2), before=False),
        later=True,
        advice="It needs innodb_undo_tablespaces = 2 or more under my_cnf. Or set undo_truncation = false.",
    ),
]
