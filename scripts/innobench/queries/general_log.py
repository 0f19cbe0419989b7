"""The general logs of MySQL, Percona Server and MariaDB."""

import re
from collections.abc import Iterable, Iterator

from innobench.queries.model import Entry
from innobench.queries.records import LoggedConnections, epoch, rejoined, split, used_database, without_banner

HEAD = re.compile(
    rb"(\n(?:\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[-+][\d:]+)?\t?|\d{6} [ \d]\d:\d\d:\d\d\t|\t\t) *\d+ [A-Z][A-Za-z_ ]{2,20}(?:\t|(?=\n)))"
)
_PARTS = re.compile(rb"\n(.*?Z|[^\t]*)\s*(\d+) ([^\t]+)")


def general_entries(blocks: Iterable[bytes], notes: list[str]) -> Iterator[Entry]:
    connections = LoggedConnections()
    began = None
    for head, body in rejoined(split(blocks, HEAD)):
        if not (parts := _PARTS.match(head)):
            continue
        stamp, thread, command = parts.groups()
        began = epoch(stamp) if stamp else began
        text = without_banner(body)[0].rstrip(b"; \t\r\n").lstrip()
        if command in (b"Quit", b"Connect", b"Change user"):
            connections.end(thread)
        if command == b"Connect" and (found := re.search(rb" on (.*?)(?: using \S+)?$", text)):
            connections.get(thread).database = found[1].decode(errors="replace")
        elif command == b"Init DB":
            connections.get(thread).database = text.decode(errors="replace")
        elif command in (b"Query", b"Execute") and text:
            connection = connections.get(thread)
            if (database := used_database(text)) is not None:
                connection.database = database
            else:
                yield Entry(connections.number(connection), connection.database or "", text, began)
