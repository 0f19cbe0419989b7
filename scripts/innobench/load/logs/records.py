"""What slow and general logs have in common: heads with text between them, banners, times and connection ids."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from innobench.sqltext.statements import quotes_close, quotes_close_well

_BANNER = re.compile(rb"(?:\n(?:.*, Version: .*started with:.*|T[cC][pP] [pP]ort: .*|Time\s+Id\s+Command.*)\s*?)+\Z")
KEPT_OF_LAST = 200

_MOST_HEADS_IN_A_STRING = 50
_MOST_CONNECTIONS = 200_000


def records(blocks: Iterable[bytes], head: re.Pattern[bytes]) -> Iterator[tuple[bytes, bytes, bool]]:
    """Each head, the text after it, and whether it is the last. What precedes the first has an empty head.

    What looks like a head inside a string is text. But a quote that a faulty statement left open hides no head.
    """
    pairs = _split(blocks, head)
    yield *next(pairs), False
    ahead: deque[tuple[bytes, bytes]] = deque()
    record = next(pairs, None)
    while record:
        found, text = record
        if not quotes_close(text):
            while len(ahead) < _MOST_HEADS_IN_A_STRING and (following := next(pairs, None)):
                ahead.append(following)
            text = _rejoined(text, ahead)
        record = ahead.popleft() if ahead else next(pairs, None)
        yield found, text, record is None


def _split(blocks: Iterable[bytes], head: re.Pattern[bytes]) -> Iterator[tuple[bytes, bytes]]:
    held, done = [b"\n"], 0
    for block in blocks:
        held.append(block)
        if head.search(block):
            parts = [b"", *head.split(b"".join(held))][done:]
            # The block may end inside a head, which then looks like text or like a shorter head.
            if len(parts) > 4:
                held, done = parts[-4:], 2
                yield from zip(parts[:-4:2], parts[1:-4:2], strict=True)
    parts = [b"", *head.split(b"".join(held))][done:]
    yield from zip(parts[::2], parts[1::2], strict=True)


def _rejoined(text: bytes, ahead: deque[tuple[bytes, bytes]]) -> bytes:
    longer = text
    for taken, following in enumerate(ahead, 1):
        longer += b"".join(following)
        if quotes_close_well(longer):
            for _ in range(taken):
                ahead.popleft()
            return longer
    return text


def split_banner(text: bytes) -> tuple[bytes, bytes]:
    """The text, and the banner after it. A server writes that when it starts, and when it opens the log again."""
    found = _BANNER.search(text)
    return (text[: found.start()], found[0].strip()) if found else (text, b"")


def epoch(stamp: bytes) -> float | None:
    """Of `2026-01-02T03:04:05.678901Z`, or of the older `260102  3:04:05`, which has no zone and is taken as UTC."""
    try:
        if stamp[4:5] != b"-":
            return _old_epoch(stamp)
        moment = datetime.fromisoformat(stamp.decode())
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except ValueError:
        return None


@lru_cache(maxsize=16)
def _old_epoch(stamp: bytes) -> float:
    whole, _, fraction = stamp.decode().partition(".")
    return datetime.strptime(whole, "%y%m%d %H:%M:%S").replace(tzinfo=UTC).timestamp() + float(f"0.{fraction}0")


@dataclass(slots=True)
class LoggedConnection:
    """`last` is the start of its latest statement, and `prepared` has the names that its PREPARE statements gave."""

    number: int | None = None
    database: str = ""
    last: bytes = b""
    prepared: frozenset[str] = frozenset()
    is_dump: bool = False


class LoggedConnections:
    """By the server's id. One is forgotten once very many others have come since it was last seen."""

    def __init__(self) -> None:
        self._recent: dict[bytes, LoggedConnection] = {}
        self._older: dict[bytes, LoggedConnection] = {}
        self._count = 0

    def get(self, thread: bytes) -> LoggedConnection:
        if (found := self._recent.get(thread)) is None:
            if len(self._recent) >= _MOST_CONNECTIONS:
                self._recent, self._older = {}, self._recent
            found = self._recent[thread] = self._older.pop(thread, LoggedConnection())
        return found

    def number(self, connection: LoggedConnection) -> int:
        """Given at its first statement, so that the numbers have no gaps."""
        if connection.number is None:
            connection.number = self._count
            self._count += 1
        return connection.number

    def end(self, thread: bytes) -> None:
        self._recent.pop(thread, None)
        self._older.pop(thread, None)

    def end_all(self) -> None:
        self._recent, self._older = {}, {}
