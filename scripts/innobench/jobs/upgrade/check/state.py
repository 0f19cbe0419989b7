"""Bringing the candidate's session back in line with the current engine's: its user variables and its settings."""

import itertools
import re
from collections.abc import Sequence

from innobench.jobs.upgrade.check.session import Wires
from innobench.jobs.upgrade.check.values import NUMBERS, Column, Row, Value, same_value
from innobench.sqltext.tokens import words

_UNKNOWN_VARIABLE = 1193
_OF_NAMES = ("character_set_client", "character_set_results", "collation_connection")
_SETS_NAMES = re.compile(r"\b(?:names|character set|charset) ")


def _row(wires: Wires, expressions: Sequence[str]) -> list[tuple[list[Column], Row]]:
    replies = wires.run(f"SELECT {', '.join(expressions)} LIMIT 1".encode())
    return [(reply.results[0].columns, reply.results[0].rows[0]) for reply in replies if not reply.code]


def unlike_variables(wires: Wires, names: Sequence[str]) -> dict[str, tuple[Value, Value]]:
    """With their values on each server."""
    if len(sides := _row(wires, names)) < len(wires):
        return {}
    (columns, ours), (_, theirs) = sides
    values = zip(names, columns, ours, theirs, strict=True)
    return {name: (our, their) for name, column, our, their in values if not same_value(our, their, column.type)}


def copy_variable(wires: Wires, name: str) -> None:
    reply = wires.current.run(f"SELECT {name}, CAST({name} AS BINARY), CHARSET({name}), COLLATION({name}) LIMIT 1")
    _, value, character_set, collation = reply.results[0].rows[0]
    kind = reply.results[0].columns[0].type
    forms = [b"NULL"]
    if value is not None and kind in NUMBERS:
        forms = [value + b"e0" * (kind == "double" and b"e" not in value)]
    elif value is not None:
        text = b"_%b x'%b'" % (character_set or b"binary", value.hex().encode())
        forms = [b"%b COLLATE `%b`" % (text, collation or b"binary"), text]
    next((form for form in forms if not wires.candidate.run(b"SET %b = %b" % (name.encode(), form)).code), None)


def copy_insert_id(wires: Wires) -> None:
    [(latest,)] = wires.current.texts("SELECT LAST_INSERT_ID() LIMIT 1")
    wires.candidate.run(f"DO LAST_INSERT_ID({int(latest)})")


def settings_in(query: str) -> list[str]:
    """The variables that a SET names."""
    found = [word.text for word in words(query) if word.text != ":"]
    names = [name.strip("`") for name, sign in itertools.pairwise(found) if sign == "="]
    return [name for name in (*names, *(_OF_NAMES if _SETS_NAMES.search(query) else ())) if name.isidentifier()]


def copy_settings(wires: Wires, query: str) -> list[str]:
    """After a SET that the candidate refused. Returns the variables that it has, and that could not be made alike."""
    return [name for name in settings_in(query) if not _copy_setting(wires, name)]


def _copy_setting(wires: Wires, name: str) -> bool:
    if (reply := wires.current.run(f"SELECT @@session.{name} LIMIT 1")).code:
        return True
    [(value,)], [column] = reply.results[0].rows, reply.results[0].columns

    def refusal(wanted: Value) -> int:
        text = b"NULL" if wanted is None else wanted if column.type in NUMBERS else b"'%b'" % wanted.replace(b"'", b"")
        return wires.candidate.run(b"SET SESSION %b = %b" % (name.encode(), text)).code

    if (code := refusal(value)) in (0, _UNKNOWN_VARIABLE):
        return True
    if name in ("sql_mode", "optimizer_switch") and value:
        return not refusal(b",".join(member for member in value.split(b",") if not refusal(member)))
    return not code
