"""One pass over a query log: its classes, its connections, and what it lacks."""

import bisect
import itertools
from array import array
from functools import lru_cache
from pathlib import Path

from innobench.load.logs.files import HOW_TO_RECORD
from innobench.load.logs.log import entries
from innobench.load.logs.model import LogSummary, QueryClass
from innobench.load.logs.reading import Reading
from innobench.privacy.statements import without_accounts_or_hints
from innobench.privacy.text import UserText
from innobench.sqltext.beyond import CHANGES_SYSTEM, beyond_data, is_writable_system
from innobench.sqltext.fingerprint import class_id, fingerprint
from innobench.sqltext.kinds import kind_of
from innobench.util.errors import InputError
from innobench.util.text import count, listing
from innobench.util.units import MIB
from innobench.util.unpacking import version_of

_ROOM_FOR_CLASSES = 128 * MIB
_BYTES_OF_A_CLASS = 600
_MOST_DATABASES = 100_000
_OVERLAP_BATCH = 50_000
_ENOUGH_TO_JUDGE = 20


def summarise(*paths: Path) -> LogSummary:
    """The same object for as long as the files are unchanged, so callers must not change it."""
    return _summary(paths, tuple(map(version_of, paths))) if paths else LogSummary()


def _new_class(query: str, text: bytes) -> QueryClass:
    shown = without_accounts_or_hints(query)
    example = UserText(text.decode(errors="backslashreplace"), shown)
    return QueryClass(class_id(query), UserText(query, shown), kind_of(query), example, beyond_data(query))


@lru_cache(maxsize=2)
def _summary(paths: tuple[Path, ...], _versions: object) -> LogSummary:
    summary, reading = LogSummary(), Reading()
    classes, databases = summary.classes, summary.databases
    room = _ROOM_FOR_CLASSES
    # For each connection, how many had appeared by its last statement.
    seen_by_end = array("I")
    overlap = _Overlap()
    slow_calls = without_scan = 0
    for number, (connection, database, text, began, seconds, _, examined, _) in enumerate(
        entries(*paths, reading=reading)
    ):
        if connection == len(seen_by_end):
            seen_by_end.append(0)
            summary.last_statements.append(0)
        summary.last_statements[connection] = number
        seen_by_end[connection] = len(seen_by_end)
        if database in databases or len(databases) < _MOST_DATABASES:
            databases[database] = databases.get(database, 0) + 1
        query = fingerprint(text)
        if (query_class := classes.get(query)) is None:
            if (size := _BYTES_OF_A_CLASS + len(query) + len(text)) > room:
                summary.unlisted += 1
                continue
            room -= size
            query_class = classes[query] = _new_class(query, text)
        query_class.calls += 1
        if query_class.changes and is_writable_system(database):
            query_class.skipped = query_class.skipped or CHANGES_SYSTEM
        if examined is None or examined <= 1:
            without_scan += 1
        if seconds is not None:
            query_class.seconds = (query_class.seconds or 0) + seconds
            if seconds >= 1:
                slow_calls += 1
            if began is not None:
                overlap.add(began, seconds)
    if not classes:
        why = [note for note in reading.notes if "cut off" in note or note.startswith("Left out")]
        held = "holds no statement" if len(paths) == 1 else "hold no statement"
        raise InputError(f"{listing(map(str, paths))} {held}{' that can be read' if why else ''}", *why, HOW_TO_RECORD)
    summary.notes, summary.versions = reading.notes, reading.versions
    ranked = sorted(classes.values(), key=lambda query_class: (-(query_class.seconds or 0), -query_class.calls))
    summary.classes = {query_class.query.literal: query_class for query_class in ranked}
    summary.connections, summary.most_open = len(seen_by_end), _most_open(seen_by_end)
    summary.most_busy = min(most, summary.most_open) if (most := overlap.most()) else None
    _add_notes(summary, slow_calls, without_scan)
    summary.unlisted += reading.unlisted
    return summary


def _add_notes(summary: LogSummary, slow_calls: int, without_scan: int) -> None:
    calls = sum(query_class.calls for query_class in summary.classes.values())
    # A few quick statements get into any slow log, above all through log_queries_not_using_indexes.
    is_filtered = calls >= _ENOUGH_TO_JUDGE and (slow_calls > calls / 10 or not without_scan)
    if is_filtered and not any("only slow queries" in note for note in summary.notes):
        summary.notes.append(
            "The log seems to hold only slow queries and those that use no index, so it is no picture of the load."
            " Record it with long_query_time = 0 to get every statement."
        )
    if summary.unlisted:
        summary.notes.append(
            f"The log has too many classes to keep. After the first {len(summary.classes):,}, the new ones are left"
            f" out: {count(summary.unlisted, 'statement')}."
        )


def _most_open(seen_by_end: "array[int]") -> int:
    changes = array("i", [1]) * (len(seen_by_end) + 1)
    for seen in seen_by_end:
        changes[seen] -= 1
    changes.pop()
    return max(itertools.accumulate(changes))


class _Overlap:
    """The most statements that ran at one time. It looks at a batch at a time, as a log is nearly in order of time."""

    def __init__(self) -> None:
        self._starts: list[float] = []
        self._ends: list[float] = []
        self._most = 0

    def add(self, began: float, seconds: float) -> None:
        self._starts.append(began)
        # Times are rounded, so a statement may seem to touch the next one of its connection.
        self._ends.append(began + max(seconds - 2e-6, 5e-7))
        if len(self._starts) >= _OVERLAP_BATCH:
            self.most()

    def most(self) -> int:
        """0 if the log has only whole seconds, which cannot tell."""
        if not all(map(float.is_integer, self._starts)):
            ends = sorted(self._ends)
            running = (begun - bisect.bisect_right(ends, start) for begun, start in enumerate(sorted(self._starts), 1))
            self._most = max(self._most, *running)
        self._starts, self._ends = [], []
        return self._most
