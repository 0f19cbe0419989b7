"""Binary log"""

from collections.abc import Callable
from dataclasses import dataclass

from innobench.settings.kinds import choice, number
from innobench.settings.model import Observation, Target, Value
from innobench.settings.unit import Lines, Setting, Since, Variable, is_on


class Binlog(Setting):
    def can(self, value: Value, target: Target) -> bool:
        return value != "innodb" or target.mariadb(12, 3)

    def write(self, value: Value, target: Target) -> Lines:
        if value == "off":
            return {"skip_log_bin": None}
        if value == "file":
            return {"log_bin": "binlog", "server_id": 1}
        return {"log_bin": None, "binlog_storage_engine": "innodb", "server_id": 1}

    def read(self, seen: Observation, target: Target) -> Value | None:
        if not (logging := is_on(seen, "log_bin")):
            return None if logging is None else "off"
        return "innodb" if seen.variables.get("binlog_storage_engine", "").lower() == "innodb" else "file"


BINLOG = Binlog(
    name="binlog",
    options=("log_bin", "binlog_storage_engine"),
    summary="Where the binary log is kept. `innodb` needs MariaDB 12.3.",
    kind=choice("innodb", "file", "off", ranked=True, on="file", off="off"),
)


@dataclass(frozen=True, kw_only=True)
class Detail(Variable):
    """A setting that means nothing while the binary log is off."""

    applies: Callable[[Target], bool] = lambda target: BINLOG.wanted(target) != "off"

    def effective(self, seen: Observation, target: Target) -> Value | None:
        return super().effective(seen, target) if is_on(seen, "log_bin") else None


class Sync(Detail):
    def read(self, seen: Observation, target: Target) -> Value | None:
        return super().read(seen, target) if BINLOG.read(seen, target) == "file" else None


class Gtid(Detail):
    def write(self, value: Value, target: Target) -> Lines:
        needed = ["log_slave_updates"] if value and not target.mysql(5, 7, 5) else []
        return dict.fromkeys([*self.options, *needed], value)


class Pair(Detail):
    """A switch with MySQL's name first in `options`, and MariaDB's second."""

    def write(self, value: Value, target: Target) -> Lines:
        return {self.options[1 if target.mariadb() else 0]: value}


BINLOG_SYNC = Sync(
    name="binlog_sync",
    options=("sync_binlog",),
    summary="The binary log's file is synced after this many commit groups. 0 leaves it to the kernel.",
    kind=number(0, 1_000_000, is_switch=True),
    applies=lambda target: BINLOG.wanted(target) not in ("off", "innodb"),
)

SETTINGS = [
    BINLOG,
    BINLOG_SYNC,
    Detail(
        options=("binlog_format",),
        summary="Whether rows or statements are logged.",
        kind=choice("row", "mixed", "statement"),
    ),
    Detail(
        options=("binlog_row_image",),
        summary="Which columns of a changed row are logged.",
        kind=choice("full", "noblob", "minimal"),
        since=Since(mysql=(5, 6, 2), mariadb=(10, 1, 6), before="full"),
    ),
    Pair(
        name="binlog_statement_text",
        options=("binlog_rows_query_log_events", "binlog_annotate_row_events"),
        summary="Log each statement's text beside its rows. MariaDB does so by default, and MySQL does not.",
        since=Since(mysql=(5, 6, 2), before=False),
        later=True,
    ),
    Pair(
        name="binlog_compression",
        options=("binlog_transaction_compression", "log_bin_compress"),
        summary="Compress the binary log. MySQL (from 8.0.20) compresses each transaction, and MariaDB each event.",
        since=Since(mariadb=(10, 2, 3), before=False),
        fixed=lambda target: None if target.mariadb() or target.mysql(8, 0, 20) else False,
        later=True,
    ),
    Gtid(
        name="gtid",
        options=("gtid_mode", "enforce_gtid_consistency"),
        summary="Global transaction identifiers. MariaDB's binary log always has them.",
        since=Since(mysql=(5, 6, 9), mariadb=(10, 0, 2), before=False),
        fixed=lambda target: True if target.mariadb() else None,
    ),
]
