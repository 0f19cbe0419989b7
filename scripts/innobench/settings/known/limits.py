"""Limits on connections, statements and open tables"""

import re
from dataclasses import replace

from innobench.settings.kinds import number
from innobench.settings.model import AUTO, Target
from innobench.settings.options import FILE, Option
from innobench.settings.unit import Since, Variable

_SPARE_CONNECTIONS = 64
_OWN_CONNECTIONS = 16
_SYSTEM_TABLES = 400


def _table_handles(target: Target) -> int:
    """A handle for each thread and table. Past 7000 that is waste, as a thread holds few at a time."""
    threads, tables = target.demand.threads, target.demand.tables
    return min(threads * tables, max(7000, threads + 64 * tables)) + _SYSTEM_TABLES


def _statements(target: Target) -> int:
    """Room for a second set, since the last run's connections may still be closing, within MySQL 5.7's maximum."""
    needed = target.demand.threads * target.demand.statements_per_thread
    return max(16_382, needed, min(2 * needed, 1_048_576))


def with_room(option: Option, target: Target) -> Option:
    """A limit in a my.cnf, raised if the matrix would run into it. Telemetry and the harness log in too."""
    threads = target.demand.threads
    needed = {
        "max_connections": threads + _OWN_CONNECTIONS,
        "max_user_connections": 2 * threads,
        "max_prepared_stmt_count": 2 * threads * target.demand.statements_per_thread,
    }.get(option.variable, 0)
    unlimited = option.variable == "max_user_connections" and option.is_off
    too_low = re.fullmatch(r"-1|\d{1,9}", option.asked) and int(option.asked) < needed
    if option.source != FILE or unlimited or not needed or not too_low:
        return option
    raised = {"max_connections": threads + _SPARE_CONNECTIONS, "max_prepared_stmt_count": _statements(target)}
    return replace(option, value=str(raised.get(option.variable, needed)))


CONNECTIONS = Variable(
    options=("max_connections",),
    summary="`auto` is the highest number of threads plus 64, and at least 151.",
    kind=number(10, 100_000),
    auto=lambda target: max(151, target.demand.threads + _SPARE_CONNECTIONS),
    implied=AUTO,
)
STATEMENTS = Variable(
    name="max_prepared_statements",
    options=("max_prepared_stmt_count",),
    summary="`auto` is twice the number of statements that all threads prepare, and at least 16382.",
    kind=number(0, 2**32 - 1),
    auto=_statements,
    implied=AUTO,
    advice="MySQL 5.7 allows 1048576 prepared statements, and 8.0 allows 4194304. Use fewer threads or tables.",
)
TABLE_CACHE = Variable(
    options=("table_open_cache",),
    summary="`auto` is threads × tables, plus 400. Above 7000 it grows more slowly.",
    kind=number(1, 1_048_576),
    auto=_table_handles,
    implied=AUTO,
    advice="The server shrinks it to fit its open-file limit. Raise `ulimit -Hn`, or lower table_open_cache.",
)
TABLE_CACHE_INSTANCES = Variable(
    options=("table_open_cache_instances",),
    summary="The number of parts of the table cache. MariaDB reserves open files for a whole cache in each part.",
    kind=number(1, 64),
    since=Since(mysql=(5, 6, 6), mariadb=(10, 2, 2), before=1),
    advice="MariaDB drops instances to fit its open-file limit. Raise `ulimit -Hn`, or ask for fewer.",
)

SETTINGS = [
    CONNECTIONS,
    Variable(
        options=("back_log",),
        summary="Connections that may wait to be accepted. `auto` is `max_connections`.",
        kind=number(1, 65_535),
        auto=lambda target: min(65_535, CONNECTIONS.count(target, 151)),
        implied=AUTO,
        follows=("max_connections",),
    ),
    Variable(
        options=("connect_timeout",),
        summary="Seconds that a login may take. `auto` is 60, since thousands of threads may log in at once.",
        kind=number(2, 3600),
        auto=lambda _: 60,
        implied=AUTO,
    ),
    STATEMENTS,
    TABLE_CACHE,
    TABLE_CACHE_INSTANCES,
    Variable(
        options=("table_definition_cache",),
        summary="`auto` is the number of tables plus 400, and at least 2000.",
        kind=number(400, 524_288),
        auto=lambda target: max(2000, target.demand.tables + _SYSTEM_TABLES),
        implied=AUTO,
    ),
]
