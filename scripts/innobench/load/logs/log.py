"""Opening the files that hold queries, of whichever kinds, as one log."""

import itertools
import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from innobench.load.logs import events, files, general_log, slow_log
from innobench.load.logs.files import Text
from innobench.load.logs.model import Entry
from innobench.load.logs.reading import Reading
from innobench.load.logs.rotation import Kind, Part, Rotated
from innobench.load.logs.rows import rows_of
from innobench.load.logs.samples import sample_entries
from innobench.load.logs.statement_file import statement_entries
from innobench.util.errors import InputError
from innobench.util.units import MIB

# A log that was cut may begin inside a long statement.
_MOST_TO_FIRST_HEAD = 32 * MIB
_LONGEST_HEAD = 4096
_ONLY_BANNERS = re.compile(rb"(?:\s*+[^\r\n]*, Version: [^\r\n]*started with:(?:\r?\nT.*)*)++\s*").fullmatch
_BOTH_KINDS = (
    "A slow log and a general log are of the same time. If one server wrote both, each statement counts twice, so give"
    " only the slow log."
)


@dataclass
class _Sources:
    logs: list[Part] = field(default_factory=list)
    statements: list[Iterator[Entry]] = field(default_factory=list)
    samples: list[Iterator[Entry]] = field(default_factory=list)
    until_read: ExitStack = field(default_factory=ExitStack)


def entries(*paths: Path, reading: Reading | None = None) -> Iterator[Entry]:
    """Those of each server's log, the earliest log first. Files of statements follow, and then samples.

    Once the last is read, `reading` tells what was left out.
    """
    reading, sources = reading or Reading(), _Sources()
    with sources.until_read:
        for text in _distinct([files.opened(path, reading) for path in paths], reading):
            if text.start.strip():
                _add(text, sources, reading)
            elif len(paths) > 1:
                reading.note(f"{text.path.name} is empty.")
            else:
                raise InputError(f"{text.path} is empty", *reading.notes, files.HOW_TO_RECORD)
        yield from _logged(sources.logs, reading)
        yield from itertools.chain(*sources.statements, *sources.samples)


def _logged(parts: list[Part], reading: Reading) -> Iterator[Entry]:
    ended: dict[Kind, float] = {}
    while parts:
        log = Rotated(parts)
        if any(kind != log.first.kind and log.first.first < moment for kind, moment in ended.items()):
            reading.note(_BOTH_KINDS)
        if log.first.kind == "slow":
            yield from slow_log.SlowLog(log.first.text.start, reading).entries(log.blocks())
        else:
            yield from general_log.general_entries(log.blocks(), reading)
        reading.connections.end_all()
        ended[log.first.kind] = log.ended


def _distinct(texts: list[Text], reading: Reading) -> list[Text]:
    """A copy is known by its content, since a campaign keeps its own copy of each file."""
    kept: list[Text] = []
    for text in texts:
        if same := next((other for other in kept if text.start.strip() and _is_copy(text, other)), None):
            reading.note(f"{text.path.name} holds the same as {same.path.name}, so it is read once.")
        else:
            kept.append(text)
    return kept


def _is_copy(text: Text, other: Text) -> bool:
    return text.start == other.start and (text.is_short or text.path.stat().st_size == other.path.stat().st_size)


def _add(text: Text, sources: _Sources, reading: Reading) -> None:
    found = events.prefixed_events(text)
    if rows := rows_of(text):
        if (first := next(rows, None)) is None:
            text.refuse_if_known()
            raise InputError(f"{text.path} has no row with a statement or with an event of a log", files.HOW_TO_EXPORT)
        rows = itertools.chain([first], rows)
        if not events.is_event(first):
            sources.samples.append(sample_entries(rows, reading))
            return
        found = map(events.event_of, rows)
    for stream in events.streams(text, found, sources.until_read) if found else [text]:
        if kind := _kind(stream):
            _add_log(Part(stream, kind), sources.logs)
        elif _ONLY_BANNERS(stream.start):
            reading.see_banner(stream.start)
        else:
            stream.refuse_if_known()
            if found:
                raise InputError(
                    f"{text.path} has events that are not of a slow log or a general log", "Export only those."
                )
            sources.statements.append(statement_entries(stream, reading))


def _add_log(part: Part, logs: list[Part]) -> None:
    for other in logs:
        shorter, longer = sorted((part.text.start, other.text.start), key=len)
        if part.first and longer.startswith(shorter):
            names = f"{other.text.path} and {part.text.path}"
            raise InputError(f"{names} begin with the same entries", "Give only the one that holds more.")
    logs.append(part)


def _kind(text: Text) -> Kind | None:
    seen = 0
    while True:
        more = b"\n" + text.start if not seen else text.start[seen:]
        slow = slow_log.HEAD.search(more)
        general = general_log.ENTRY.search(more, 0, slow.start() if slow else len(more))
        # A file of statements may have a comment such as `# Time: 5 s`.
        if slow and re.search(rb"Query_time: |User@Host: ", more) and not general:
            return "slow"
        if general:
            return "general"
        seen = max(len(text.start) - _LONGEST_HEAD, 0)
        if seen > _MOST_TO_FIRST_HEAD or not text.look_further():
            return None
