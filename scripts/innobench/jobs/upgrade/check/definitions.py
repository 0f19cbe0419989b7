"""What one CREATE or ALTER TABLE makes on two engines, where that decides what later writes store or may do."""

from collections.abc import Iterator

from innobench.jobs.upgrade.check.schema import Table, TableColumn
from innobench.jobs.upgrade.findings.causes import Cause

_TIMESTAMPS = Cause(
    "explicit_defaults_for_timestamp",
    "State NULL or NOT NULL, DEFAULT and ON UPDATE for each TIMESTAMP column, or give both engines the same"
    " explicit_defaults_for_timestamp.",
)
_FOREIGN_KEYS = Cause(
    "REFERENCES in a column",
    "Some engines ignore REFERENCES in the definition of a column. Write a FOREIGN KEY clause, or remove it.",
)


def _behaviour(column: TableColumn) -> tuple[str, bool, bool]:
    return column.nullable, "current_timestamp" in column.default.lower(), "on update" in column.extra.lower()


def differences(ours: Table, theirs: Table) -> Iterator[tuple[Cause, str]]:
    """Each with a sentence."""
    others = {column.name: column for column in theirs.columns}
    for column in ours.columns:
        if column.type == "timestamp" and _behaviour(column) != _behaviour(others.get(column.name, column)):
            yield _TIMESTAMPS, f"The column {ours}.{column.name} gets another default, or treats NULL in another way."
    if ours.foreign_keys != theirs.foreign_keys:
        yield _FOREIGN_KEYS, f"The foreign keys of {ours} number {theirs.foreign_keys} in place of {ours.foreign_keys}."
