"""The slow logs of MySQL, Percona Server and MariaDB."""

import re
from collections.abc import Iterable, Iterator

from innobench.load.logs import prepared, records
from innobench.load.logs.model import Entry
from innobench.load.logs.reading import CUT_END, CUT_START, Reading, is_ordinary
from innobench.sqltext.statements import quotes_close, used_database
from innobench.sqltext.tokens import unquoted

# A head follows a statement or a banner, or else it proves itself by its Query_time. Any of its lines may be missing.
HEAD = re.compile(
    rb"(\n# (?:(?:(?<![^;\s]\n# )|(?<=Argument\n# ))(?=Time: +\d|User@Host: |Thread_id: |Query_time: )"
    rb"|(?=(?:Time|User@Host): .*(?:\s+#.*){0,4}?\s+# Query_time: ))"
    rb"(?:Time: .*\s+# User@Host: )?.*"
    # Some releases of Percona Server write a line of figures without its #.
    rb"(?:\n\s*(?:#(?! Time: | User@Host: | administrator command: )|[A-Z][a-z]\w+: +(?:\d|Yes|No)).*)*+"
    # Whatever else comes before the server's SET timestamp is of the head too, such as a warning of several lines.
    rb"(?:(?:\n(?!SET timestamp=|# Time: |# User@Host: |.*;[ \t\r]*\n).*){1,500}"
    rb"(?=\n(?:use .*\n)?SET (?:\w+=\d+,)*timestamp=[\d.]+;))?)"
)
_SET = rb"SET +(?:last_insert_id *= *\d+ *,? *)?(?:insert_id *= *(\d+) *,? *)?(?:timestamp *= *(\d+(?:\.\d+)?))? *;"
_PREAMBLE = re.compile(rb"\s*(?:(?:use|USE) +(.*?) *;[ \t\r]*\n\s*(?=\S))?(?:%b\s*)?" % _SET)
_LATE_USE = re.compile(rb"(?i)use +(\S+?);[ \t\r]*\n\s*(?=\S)").match
_AFTER_WARNINGS = re.compile(rb"\A(?!\s*(?:use .*\n)?SET \w+=)(?s:.*?)(?=\n(?:use .*;\n)?%b)" % _SET).match
_LEFTOVER = re.compile(
    rb"(?<=;)(?:\s*\n(?:#|-- |/\w|\S*(?:mysqld|mariadbd)|Tcp|Time  |\d{4}-\d\d-\d\d|.*# Time: ).*)+\Z"
).search
_COMMAND = re.compile(rb"(?i)(?:# *)?administrator command: *([\w ]*)").match
_TIME = re.compile(rb"# Time: +(\d{6} +[\d:.]+|\d{4}-\d\d-\d\d[T ]\S+)").search
_START = re.compile(rb" Start: (\d{4}-\S+)").search
_ID = re.compile(rb"Id:(?<= Id:) *(\d+)").search
_THREAD = re.compile(rb"hread_id: *(\d+)").search
_SCHEMA = re.compile(rb"Schema:(?<= Schema:)(.*?)(?: \w+: |\n|$)").search
_SECONDS = re.compile(rb"Query_time:\s*(\d+(?:\.\d+)?)").search
_EXAMINED = re.compile(rb"Rows_examined: *(\d+)").search
_RATE = re.compile(rb"Log_slow_rate_limit: *(\d+)").search
_OF_SERVICE = re.compile(rb"User@Host: (?:rdsadmin|azure_superuser)\[").search
_ENDS_CONNECTION = (b"quit", b"change user", b"reset connection")
# No server that logs everything is without a statement quicker than this.
_QUICK_SECONDS = 0.001
# A banner is taken for a restart, and not for a rotation, if the log pauses this long and goes on with a low id.
_RESTART_SECONDS, _LOW_ID = 5, 100
_WITHOUT_ID = "The log has no connection id for {}. They count as one connection."
_IN_ROUTINES = (
    "The log has {} from inside stored routines, in place of the calls. Record it with log_slow_sp_statements = OFF to"
    " get the calls."
)
_BROKEN = "Left out: {} cut off where the server opened the log again."
_UNREADABLE = (
    "Left out: {} mixed with the header of another entry. Use the server's own file, with no text added to it."
)
_BY_SERVICE = "Left out: {} that the managed service sent to watch its server."


class SlowLog:
    """`start` is the first part of the log."""

    def __init__(self, start: bytes, reading: Reading) -> None:
        self._reading = reading
        self._connections = reading.connections
        # The server writes `use` when the database differs from the previous entry's, of whichever connection.
        self._used: str | None = None
        self._banner = b""
        self._reopened = False
        self._clock: float | None = None
        self._zone = _zone(start)
        self._shortest = float("inf")
        self._rate = 1

    def entries(self, blocks: Iterable[bytes]) -> Iterator[Entry]:
        for head, text, is_last in records.records(blocks, HEAD):
            body, banner = text.rstrip(b" \t\r\n\0"), b""
            if is_last or not body.endswith(b";"):
                body, banner = self._finished(head, body, is_last=is_last)
            if not head:
                if body.strip():
                    self._reading.lose(CUT_START)
            elif body and (entry := self._entry(head, body)):
                yield entry
            if banner:
                self._reading.see_banner(banner)
                if self._banner and banner.partition(b"\n")[0] != self._banner:
                    self._connections.end_all()
                self._banner, self._reopened = banner.partition(b"\n")[0], True
        for remark in self._remarks():
            self._reading.note(remark)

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
            self._reading.lose(_BROKEN)
        else:
            self._reading.lose(CUT_END)
        return b"", banner

    def _entry(self, head: bytes, body: bytes) -> Entry | None:
        if b"# Warnings" in head and (after := _AFTER_WARNINGS(body)):
            body = body[after.end() :]
        preamble = _PREAMBLE.match(body)
        assert preamble
        use, insert_id, timestamp = preamble.groups()
        text = body[preamble.end() :].rstrip(b"; \t\r\n")
        is_plain = is_ordinary(text)
        if not is_plain and use is None and (late := _LATE_USE(text)):
            use, text = late[1], text[late.end() :]

        seconds = float(found[1]) if (found := _SECONDS(head)) else None
        if seconds is not None and seconds < self._shortest:
            self._shortest = seconds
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
        elif b"Schema:" in head and (found := _SCHEMA(head)):
            database = found[1].strip().decode(errors="replace")
        else:
            database = connection.database if self._used is None else self._used

        if connection.number is None:
            self._rate = max(self._rate, int(found[1]) if (found := _RATE(head)) else 1)
            if _OF_SERVICE(head):
                self._reading.note(_BY_SERVICE)
                return None
        if b"Query_time: " in text and _has_header(text):
            for _ in range(1 + text.count(b"Query_time: ")):
                self._reading.lose(_UNREADABLE)
            return None
        admitted = (is_plain and not connection.is_dump) or self._admits(thread, text, is_timed=bool(timestamp))
        connection.last = text[: records.KEPT_OF_LAST]
        if not admitted:
            return None
        # Percona Server logs the statements of a procedure in place of its CALL, and MariaDB beside it.
        if b"# Stored_routine: " in head:
            if b" QC_hit: " in head:
                return None
            self._reading.note(_IN_ROUTINES)
        if not thread:
            self._reading.note(_WITHOUT_ID)
        examined = int(found[1]) if (found := _EXAMINED(head)) else None
        number = connection.number or self._connections.number(connection)
        return Entry(number, database, text, self._clock, seconds, int(insert_id) if insert_id else None, examined)

    def _admits(self, thread: bytes, text: bytes, *, is_timed: bool) -> bool:
        connection = self._connections.get(thread)
        if command := _COMMAND(text):
            if command[1].strip().lower() in _ENDS_CONNECTION:
                self._connections.end(thread)
            return False
        if (wanted := used_database(text)) is not None:
            # Where the server writes its own `use` lines, they alone tell whether this one worked.
            connection.database = wanted
            if not is_timed and self._used is not None:
                self._used = wanted
            return False
        return bool(text) and not prepared.repeats(text, connection.last) and self._reading.admits(connection, text)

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


def _has_header(text: bytes) -> bool:
    """Outside of its strings."""
    found = re.search(rb"Query_time: [\d.]+ +Lock_time: ", text)
    return bool(found and quotes_close(text[: found.start()]))


def _zone(start: bytes) -> float:
    """What to add to the local times of an older log to get the clock of its `SET timestamp` lines."""
    local, exact = _TIME(start), re.search(rb"timestamp=(\d+)", start)
    moment = records.epoch(local[1]) if local else None
    return round((int(exact[1]) - moment) / 900) * 900 if exact and moment else 0
