"""The slow logs of MySQL, Percona Server and MariaDB."""

import re
from collections.abc import Iterable, Iterator

from innobench.load.logs import records
from innobench.load.logs.model import Entry
from innobench.sqltext.statements import PREPARED, quotes_close, used_database
from innobench.sqltext.tokens import unquoted
from innobench.util.text import count

# A head follows the end of a statement, or else it proves itself by its Query_time. Any of its lines may be missing.
HEAD = re.compile(
    rb"(\n# (?:(?<![^;\s]\n# )(?=Time: +\d|User@Host: |Thread_id: |Query_time: )"
    rb"|(?=(?:Time|User@Host): .*(?:\s+#.*){0,4}?\s+# Query_time: ))"
    rb"(?:Time: .*\s+# User@Host: )?.*(?:\n\s*#(?! Time: | User@Host: | administrator command: ).*)*+)"
)
_SET = rb"SET +(?:last_insert_id *= *\d+ *,? *)?(?:insert_id *= *(\d+) *,? *)?(?:timestamp *= *(\d+(?:\.\d+)?))? *;"
_PREAMBLE = re.compile(rb"\s*(?:(?:use|USE) +(.*?) *;[ \t\r]*\n\s*(?=\S))?(?:%b\s*)?" % _SET)
_LATE_USE = re.compile(rb"(?i)use +(\S+?);[ \t\r]*\n\s*(?=\S)").match
_AFTER_WARNINGS = re.compile(rb"\n(?:use .*;\n)?" + _SET).search
_LEFTOVER = re.compile(rb"(?<=;)(?:\s*\n(?:#|-- |/\w|\S*(?:mysqld|mariadbd)|Tcp|Time  ).*)+\Z").search
_COMMAND = re.compile(rb"(?i)(?:# *)?administrator command: *([\w ]*)").match
_TIME = re.compile(rb"# Time: +(\d{6} +[\d:.]+|\d{4}-\d\d-\d\d[T ]\S+)").search
_START = re.compile(rb" Start: (\d{4}-\S+)").search
_ID = re.compile(rb" Id: *(\d+)").search
_THREAD = re.compile(rb"Thread_id: *(\d+)").search
_SCHEMA = re.compile(rb" Schema:(.*?)(?: \w+: |\n|$)").search
_SECONDS = re.compile(rb"Query_time:\s*(\d+(?:\.\d+)?)").search
_EXAMINED = re.compile(rb"Rows_examined: *(\d+)").search
_RATE = re.compile(rb"Log_slow_rate_limit: *(\d+)").search
_ENDS_CONNECTION = (b"quit", b"change user", b"reset connection")
# No server that logs everything is without a statement quicker than this.
_QUICK_SECONDS = 0.001
# A banner is taken for a restart, and not for a rotation, if the log pauses this long and goes on with a low id.
_RESTART_SECONDS, _LOW_ID = 5, 100


class SlowLog:
    """`start` is the first part of the log."""

    def __init__(self, start: bytes, notes: list[str]) -> None:
        self._notes = notes
        self._connections = records.LoggedConnections()
        # The server writes `use` when the database differs from the previous entry's, of whichever connection.
        self._used: str | None = None
        self._banner = b""
        self._reopened = False
        self._clock: float | None = None
        self._zone = _zone(start)
        self._shortest = float("inf")
        self._rate = 1
        self._without_id = self._in_routines = self._broken = 0

    def entries(self, blocks: Iterable[bytes]) -> Iterator[Entry]:
        for head, text, is_last in records.records(blocks, HEAD):
            body, banner = text.rstrip(b" \t\r\n\0"), b""
            if is_last or not body.endswith(b";"):
                body, banner = self._finished(head, body, is_last=is_last)
            if not head:
                if body.strip():
                    self._notes.append(records.CUT_START)
            elif body and (entry := self._entry(head, body)):
                yield entry
            if banner:
                if self._banner and banner.partition(b"\n")[0] != self._banner:
                    self._connections.end_all()
                self._banner, self._reopened = banner.partition(b"\n")[0], True
        self._notes += self._remarks()

    def _finished(self, head: bytes, body: bytes, *, is_last: bool) -> tuple[bytes, bytes]:
        """The body up to the end of its statement, or nothing if that is cut off. And the banner after it."""
        body, banner = records.split_banner(body)
        body = body.rstrip(b" \t\r\n\0")
        if not body.endswith(b";") and (leftover := _LEFTOVER(body)):
            body = body[: leftover.start()]
        if not head or not (is_last or banner):
            return body, banner
        if body.endswith(b";") and not _PREAMBLE.fullmatch(body) and (banner or quotes_close(body)):
            return body, banner
        if banner:
            self._broken += 1
        else:
            self._notes.append(records.CUT_END)
        return b"", banner

    def _entry(self, head: bytes, body: bytes) -> Entry | None:
        if b"# Warnings" in head and (after := _AFTER_WARNINGS(body)):
            body = body[after.start() :]
        preamble = _PREAMBLE.match(body)
        assert preamble
        use, insert_id, timestamp = preamble.groups()
        text = body[preamble.end() :].rstrip(b"; \t\r\n")
        if use is None and (late := _LATE_USE(text)):
            use, text = late[1], text[late.end() :]

        seconds = float(found[1]) if (found := _SECONDS(head)) else None
        if seconds is not None and seconds < self._shortest:
            self._shortest = seconds
        if (found := _RATE(head)) and int(found[1]) > self._rate:
            self._rate = int(found[1])
        before, self._clock = self._clock, self._began(head, timestamp, seconds)
        thread = found[1] if (found := _ID(head) or _THREAD(head)) else b""
        if self._reopened:
            self._reopened = False
            paused = before and self._clock and self._clock - before > _RESTART_SECONDS
            if paused and int(thread or 0) < _LOW_ID and not text.lower().startswith((b"flush", b"set global")):
                self._connections.end_all()
        connection = self._connections.get(thread)
        if use is not None:
            database = self._used = unquoted(use)
        elif found := _SCHEMA(head):
            database = found[1].strip().decode(errors="replace")
        else:
            database = connection.database if self._used is None else self._used

        if command := _COMMAND(text):
            if command[1].strip().lower() in _ENDS_CONNECTION:
                self._connections.end(thread)
            return None
        if (wanted := used_database(text)) is not None:
            # Where the server writes its own `use` lines, they alone tell whether this one worked.
            connection.database = wanted
            if not timestamp and self._used is not None:
                self._used = wanted
            return None
        if not text or ((found := PREPARED.match(text)) and (found[1] or found[2])):
            return None
        # Percona Server logs the statements of a procedure in place of its CALL, and MariaDB beside it.
        if b"# Stored_routine: " in head:
            if b" QC_hit: " in head:
                return None
            self._in_routines += 1
        if not thread:
            self._without_id += 1
        examined = int(found[1]) if (found := _EXAMINED(head)) else None
        number = self._connections.number(connection)
        return Entry(number, database, text, self._clock, seconds, int(insert_id) if insert_id else None, examined)

    def _began(self, head: bytes, timestamp: bytes | None, seconds: float | None) -> float | None:
        stamp = found[1] if (found := _TIME(head)) else b""
        if stamp[4:5] == b"-" and (ended := records.epoch(stamp)):
            return ended - (seconds or 0)
        if (found := _START(head)) and (began := records.epoch(found[1])):
            return began
        if timestamp:
            return float(timestamp)
        if stamp and (ended := records.epoch(stamp)):
            return ended + self._zone - int(seconds or 0)
        return self._clock

    def _remarks(self) -> Iterator[str]:
        if _QUICK_SECONDS <= self._shortest < float("inf"):
            yield (
                f"The log holds only slow queries (the quickest took {self._shortest:g} s), so it is no picture of the"
                " load. Record it with long_query_time = 0 to get every statement."
            )
        if self._rate > 1:
            yield (
                f"The log is a sample of 1 in {self._rate} statements or connections, so calls and parts of"
                " transactions may be missing. Record it with log_slow_rate_limit = 1 to get them all."
            )
        if self._without_id:
            statements = count(self._without_id, "statement")
            yield f"The log has no connection id for {statements}. They count as one connection."
        if self._in_routines:
            yield (
                f"The log has {count(self._in_routines, 'statement')} from inside stored routines, in place of the"
                " calls. Record it with log_slow_sp_statements = OFF to get the calls."
            )
        if self._broken:
            yield f"Left out: {count(self._broken, 'statement')} cut off where the server opened the log again."


def _zone(start: bytes) -> float:
    """What to add to the local times of an older log to get the clock of its `SET timestamp` lines."""
    local, exact = _TIME(start), re.search(rb"timestamp=(\d+)", start)
    moment = records.epoch(local[1]) if local else None
    return round((int(exact[1]) - moment) / 900) * 900 if exact and moment else 0
