"""Choosing the statements that are tried on each engine, with what each needs to have run before it."""

import re
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from innobench.load.logs.units import Logged, Unit
from innobench.sqltext.tables import tables

EXAMPLES = 5
# Later statements may need what these made, so many more of them are run.
_DEFINITIONS = 200
_MOST_CONNECTIONS = 10_000
_MOST_BEFORE = 200
_ASSIGNS = re.compile(r"\binto @|:=")
_TABLE_LOCK = re.compile(r"(?:un)?lock ")


@dataclass(frozen=True)
class Example:
    """`before` sets up its session, and does the earlier part of its transaction."""

    statement: Logged
    before: tuple[Logged, ...]


@dataclass
class _SessionState:
    """The statements whose effect lasts as long as a connection. Of a class, only the latest is kept."""

    statements: dict[object, Logged] = field(default_factory=dict)
    temporary: set[str] = field(default_factory=set)

    def note(self, statement: Logged) -> bool:
        """Whether it is one of them."""
        kind, query = statement.of.kind, statement.of.query.literal
        if statement.is_temporary:
            self.temporary.update(name for _, name in tables(query)[:1])
        fills = kind == "write" and self.temporary and any(name in self.temporary for _, name in tables(query))
        sets = (kind == "session" and statement.autocommit is None) or (kind == "read" and _ASSIGNS.search(query))
        if not (sets or fills or statement.is_temporary):
            return False
        key = query if sets else statement.number
        self.statements.pop(key, None)
        if len(self.statements) < _MOST_BEFORE:
            self.statements[key] = statement
        return True


def _with_context(units: Iterable[Unit]) -> Iterator[tuple[Logged, list[Logged]]]:
    """The list is only good until the next statement."""
    sessions: OrderedDict[int, _SessionState] = OrderedDict()
    for unit in units:
        session = sessions.setdefault(unit.connection, _SessionState())
        sessions.move_to_end(unit.connection)
        if len(sessions) > _MOST_CONNECTIONS:
            sessions.popitem(last=False)
        before = list(session.statements.values())
        for statement in unit.statements:
            yield statement, before
            kind = statement.of.kind
            is_savepoint = kind == "locking" and not _TABLE_LOCK.match(statement.of.query.literal)
            if (session.note(statement) or kind == "write" or is_savepoint) and len(before) < 2 * _MOST_BEFORE:
                before.append(statement)


def _example(statement: Logged, before: list[Logged]) -> Example:
    """Only a read or a write gets its transaction's earlier writes. Any other statement might commit them."""
    keeps_writes = statement.of.kind in ("read", "write")
    return Example(statement, tuple(earlier for earlier in before if keeps_writes or earlier.of.kind != "write"))


def choose(units: Iterable[Unit]) -> list[Example]:
    """For each class, different statements from all through the log, and its slowest. They are in the log's order."""
    seen: Counter[str] = Counter()
    spread: dict[str, dict[object, Example]] = {}
    slowest: dict[str, Example] = {}
    longest: dict[str, float] = {}
    for statement, before in _with_context(units):
        query_class, entry = statement.of, statement.entry
        chosen = spread.setdefault(query_class.id, {})
        if statement.changes_schema:
            if len(chosen) < _DEFINITIONS:
                chosen[statement.number] = _example(statement, before)
            continue
        step = query_class.calls / (EXAMPLES - 1) if query_class.calls > EXAMPLES else 0
        if seen[query_class.id] >= len(chosen) * step and (key := (statement.database, entry.text)) not in chosen:
            chosen[key] = _example(statement, before)
        elif entry.seconds and entry.seconds > longest.get(query_class.id, 0):
            longest[query_class.id] = entry.seconds
            slowest[query_class.id] = _example(statement, before)
        seen[query_class.id] += 1
    for name, example in slowest.items():
        spread[name].setdefault((example.statement.database, example.statement.entry.text), example)
    examples = (example for chosen in spread.values() for example in chosen.values())
    return sorted(examples, key=lambda example: example.statement.number)
