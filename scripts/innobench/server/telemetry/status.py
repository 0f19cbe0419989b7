"""The server's own counters, under the same names on every engine."""

import contextlib
import math
import re

import pymysql
from pymysql.constants import ER

from innobench.load.sql import Connection, query, show

# Parsing all 500 rows of SHOW GLOBAL STATUS each second would cost more than the rest of the telemetry together.
NAMES = (
    "aborted_clients",
    "aborted_connects",
    "bytes_received",
    "bytes_sent",
    "com_commit",
    "com_rollback",
    "created_tmp_disk_tables",
    "innodb_buffer_pool_pages_data",
    "innodb_buffer_pool_pages_dirty",
    "innodb_buffer_pool_pages_flushed",
    "innodb_buffer_pool_pages_free",
    "innodb_buffer_pool_pages_total",
    "innodb_buffer_pool_read_requests",
    "innodb_buffer_pool_reads",
    "innodb_buffer_pool_wait_free",
    "innodb_checkpoint_age",
    "innodb_data_fsyncs",
    "innodb_data_read",
    "innodb_data_reads",
    "innodb_data_writes",
    "innodb_data_written",
    "innodb_dblwr_pages_written",
    "innodb_deadlocks",
    "innodb_history_list_length",
    "innodb_log_waits",
    "innodb_log_writes",
    "innodb_os_log_written",
    "innodb_pages_read",
    "innodb_pages_written",
    "innodb_redo_log_checkpoint_lsn",
    "innodb_redo_log_current_lsn",
    "innodb_row_lock_time",
    "innodb_row_lock_waits",
    "opened_tables",
    "questions",
    "threads_connected",
    "threads_running",
)
_STATUS = f"STATUS WHERE Variable_name IN {NAMES!r}"
_HISTORY = "SELECT `count` FROM information_schema.innodb_metrics WHERE name = 'trx_rseg_history_len'"


def sample(connection: Connection, *, guest: bool = False) -> dict[str, float]:
    """The counters of `NAMES` that this engine has. A `guest` login reads none that needs the PROCESS privilege."""
    values = {}
    for name, text in show(connection, _STATUS).items():
        with contextlib.suppress(ValueError):
            if math.isfinite(number := float(text)):
                values[name] = number
    checkpoint = values.pop("innodb_redo_log_checkpoint_lsn", None)
    current = values.pop("innodb_redo_log_current_lsn", None)
    if checkpoint is not None and current is not None:
        values.setdefault("innodb_checkpoint_age", max(current - checkpoint, 0))
    if "innodb_history_list_length" not in values and not guest:
        for count in _history_lengths(connection):
            values["innodb_history_list_length"] = float(count)
    return values


def _history_lengths(connection: Connection) -> list[str]:
    try:
        return [count for (count,) in query(connection, _HISTORY)]
    except pymysql.OperationalError as error:
        if error.args[0] != ER.UNKNOWN_TABLE:
            raise
    [(*_, monitor)] = query(connection, "SHOW ENGINE INNODB STATUS")  # MySQL 5.5 has it nowhere else
    return re.findall(r"^History list length (\d+)$", monitor, re.MULTILINE)
