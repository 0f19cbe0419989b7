"""The slow logs of MySQL, Percona Server and MariaDB."""

import re
from collections.abc import Iterable, Iterator

from innobench.queries.model import Entry
from innobench.queries.records import LoggedConnections, epoch, rejoined, split, used_database, without_banner

HEAD = re.compile(
    rb"(\n# (?:Time: .*\n# User@Host: |Time: .*# User@Host: |Time: (?=.*\n# (?:Thread_id|Query_time): )|User@Host: |Thread_id: |Query_time: ).*"
    rb"(?:\n#(?! Time: | User@Host: | administrator command: ).*)*)"
)
_PREAMBLE = re.compile(
    rb"\s*(?:use (.*);[ \t]*\n)?(?:SET (?:last_insert_id=\d+,?)?(?:insert_id=(\d+),?)?(?:timestamp=([\d.]+))?;[ \t]*(?:\n|$))?"
)
_TIME = re.compile(rb"# Time: +(\d{6} +[\d:.]+|\S+)").search
_THREAD = re.compile(rb"(?: Id|# Thread_id): *(\d+)").search
_SCHEMA = re.compile(rb" Schema: ?(.*?) *(?: (?:Last_errno|QC_hit): |\n|$)").search
_SECONDS = re.compile(rb"# Query_time: *(\d+(?:\.\d+)?)").search
_EXAMINED = re.compile(rb"Rows_examined: *(\d+)").search


def slow_entries(blocks: Iterable[bytes], notes: list[str]) -> Iterator[Entry]:
    connections = LoggedConnections()
    used = ""
    for head, body in rejoined(split(blocks, HEAD)):
        body, _ = without_banner(body)
        if not head:
            continue
        preamble = _PREAMBLE.match(body)
        assert preamble
        use, insert_id, timestamp = preamble.groups()
        text = body[preamble.end() :].rstrip()
        thread = found[1] if (found := _THREAD(head)) else b""
        connection = connections.get(thread)
        if use is not None:
            used = use.strip(b"`").decode(errors="replace")
        database = found[1].decode(errors="replace") if use is None and (found := _SCHEMA(head)) else used
        if text.startswith((b"# administrator command: ", b"administrator command: ")):
            if text.endswith((b"Quit;", b"Change user;", b"Reset Connection;")):
                connections.end(thread)
            continue
        text = text.rstrip(b"; \t\r\n").lstrip()
        if not text or used_database(text) is not None:
            continue
        seconds = float(found[1]) if (found := _SECONDS(head)) else None
        began = float(timestamp) if timestamp else None
        if (found := _TIME(head)) and b"T" in found[1] and (ended := epoch(found[1])):
            began = ended - (seconds or 0)
        examined = int(found[1]) if (found := _EXAMINED(head)) else None
        yield Entry(
            connections.number(connection),
            database,
            text,
            began,
            seconds,
            int(insert_id) if insert_id else None,
            examined,
        )
