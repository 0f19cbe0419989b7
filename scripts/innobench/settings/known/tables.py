"""Tables and transactions"""

import re

from innobench.settings.kinds import Kind, choice
from innobench.settings.model import Observation, Target, Value
from innobench.settings.unit import Lines, Since, Variable
from innobench.util.units import KIB, exact_size, parse_size


def _name(value: object) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{2,63}", name := str(value).strip().lower(), re.ASCII):
        raise ValueError(f"{value!r} is not a name such as utf8mb4 or utf8mb4_general_ci")
    return re.sub(r"^utf8(?=_|$)", "utf8mb3", name)


def _spelled_for(value: Value, target: Target) -> str:
    """Older engines know utf8mb3 only as utf8, and the newest only as utf8mb3."""
    return str(value) if target.mysql(8, 0, 30) or target.mariadb(10, 6) else str(value).replace("utf8mb3", "utf8")


def _page_size(value: object) -> str:
    if (count := parse_size(value)) not in [KIB << power for power in range(2, 7)]:
        raise ValueError(f"{value!r} is not one of 4K, 8K, 16K, 32K and 64K")
    return exact_size(count)


class Collation(Variable):
    """Tables keep what they were loaded with, so they are asked first."""

    def can(self, value: Value, target: Target) -> bool:
        if "_0900_" in str(value):
            return target.mysql(8) or target.backported((11, 4, 5), (11, 7, 2))
        return "uca1400" not in str(value) or target.mariadb(10, 10)

    def write(self, value: Value, target: Target) -> Lines:
        name = _spelled_for(value, target)
        return {"character_set_server": name.partition("_")[0], "collation_server": name}

    def read(self, seen: Observation, target: Target) -> Value | None:
        return self.normal(seen.tables.get("collation") or seen.variables.get("collation_server"))


class CharacterSet(Variable):
    def write(self, value: Value, target: Target) -> Lines:
        return {"character_set_server": _spelled_for(value, target)}

    def read(self, seen: Observation, target: Target) -> Value | None:
        of_tables = ",".join(sorted({name.partition("_")[0] for name in seen.tables.get("collation", "").split(",")}))
        return self.normal(of_tables or seen.variables.get("character_set_server"))


class OfTables(Variable):
    def read(self, seen: Observation, target: Target) -> Value | None:
        return self.normal(seen.tables[self.name]) if seen.tables.get(self.name) else super().read(seen, target)


class FilePerTable(Variable):
    def write(self, value: Value, target: Target) -> Lines:
        """Later releases have it on already, and MariaDB 11 warns about the option."""
        return {} if value and target.has_reached((5, 6, 6), (10,)) else super().write(value, target)


class IsolationLevel(Variable):
    def write(self, value: Value, target: Target) -> Lines:
        return {"transaction_isolation": str(value).upper()}


def _vendors_character_set(target: Target) -> Value:
    """A server that is given only this takes the set's usual collation, whichever it was compiled with."""
    of_release = "utf8mb4" if target.has_reached((8,), (11, 6)) else "latin1"
    return str(COLLATION.expected(target) or of_release).partition("_")[0]


_RELOAD = "The tables were loaded otherwise. Free their snapshot with `innobench clean`, or correct the SQL dump."

COLLATION = Collation(
    name="collation",
    options=("collation_server", "character_set_server"),
    summary="How the tables compare text. It also sets the character set.",
    kind=Kind("a collation's name", _name, ("utf8mb4_0900_ai_ci", "utf8mb4_general_ci")),
    applies=lambda target: not target.raw.keys() & {"collation_server", "character_set_server"},
    follows=("character_set",),
    load_time=True,
    advice=_RELOAD,
)
CHARACTER_SET = CharacterSet(
    name="character_set",
    options=("character_set_server", "collation_server"),
    summary="How the tables store text. `auto` is the character set of `collation`, or utf8mb4 if that is not "
    "set. `vendor` is utf8mb4 from MySQL 8.0 and MariaDB 11.6 on, and latin1 before.",
    kind=Kind("a character set's name", _name),
    applies=lambda target: "character_set_server" not in target.raw,
    auto=lambda target: str(COLLATION.expected(target) or "utf8mb4").partition("_")[0],
    vendor=_vendors_character_set,
    follows=("collation",),
    load_time=True,
    advice=_RELOAD,
)
PAGE_SIZE = OfTables(
    options=("innodb_page_size",),
    summary="InnoDB's page size.",
    kind=Kind("4K, 8K, 16K, 32K, 64K", _page_size),
    since=Since(mysql=(5, 6, 4), before="16K"),
    load_time=True,
)

SETTINGS = [
    CHARACTER_SET,
    COLLATION,
    PAGE_SIZE,
    OfTables(
        name="row_format",
        options=("innodb_default_row_format",),
        summary="The row format of the tables.",
        kind=choice("dynamic", "compact", "redundant"),
        since=Since(mysql=(5, 7, 9), mariadb=(10, 2, 2), before="compact"),
        load_time=True,
        advice=_RELOAD,
    ),
    FilePerTable(
        options=("innodb_file_per_table",),
        summary="Keep each table in a file of its own. This is the default in every release after 5.5.",
        load_time=True,
        later=True,
    ),
    IsolationLevel(
        name="isolation_level",
        options=("transaction_isolation", "tx_isolation"),
        summary="The isolation level of transactions.",
        kind=choice("read-uncommitted", "read-committed", "repeatable-read", "serializable"),
    ),
    Variable(
        options=("innodb_snapshot_isolation",),
        summary="Fail a write to a row that changed since the transaction's snapshot (error 1020). MariaDB only.",
        fixed=lambda target: (
            None
            if target.backported((10, 6, 18), (10, 11, 8), (11, 0, 6), (11, 1, 5), (11, 2, 4), (11, 4, 2))
            else False
        ),
    ),
]
