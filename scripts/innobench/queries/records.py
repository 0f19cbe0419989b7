"""What slow and general logs have in common: heads with text between them, server banners, and connection ids."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

BANNER = re.compile(rb"\n[^\n]*, Version: [^\n]*started with:(?:\n(?:T[cC][pP] [pP]ort: |Time +Id +Command)[^\n]*)*")
_USE = re.compile(rb"(?is)\s*(?:/\*(?![!M]).*?\*/\s*)*use(?:\s+|(?=`))(?:`((?:[^`]|``)+)`|([^\s;`]+))[\s;]*")
_QUOTED = rb"""(?:[^'"`#/-]+|'(?:%b)*+'(?!\w)|"(?:%b)*+"(?!\w)|`[^`]*`|/\*.*?\*/|(?:#|--\s)[^\n]*|/(?!\*)|-)*+"""
_CLOSED = re.compile(_QUOTED % (rb"[^'\\]+|\\.", rb'[^"\\]+|\\.'), re.DOTALL).fullmatch
_CLOSED_WITHOUT_ESCAPES = re.compile(_QUOTED % (rb"[^']+", rb'[^"]+'), re.DOTALL).fullmatch
_MOST_HEADS_IN_A_STRING = 20
_MOST_CONNECTIONS = 200_000


def split(blocks: Iterable[bytes], head: re.Pattern[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Each head with the text after it. What precedes the first comes first, with an empty head."""
    held: list[bytes] = [b"\n"]
    first = True
    for block in blocks:
        held.append(block)
        if not head.search(block):
            continue
        parts = head.split(b"".join(held))
        if first:
            yield b"", parts[0]
            first = False
        # The end of the block may lie in a head, which then looks like text or like a shorter head.
        held = parts[-2:]
        yield from zip(parts[1:-2:2], parts[2:-2:2], strict=True)
    parts = head.split(b"".join(held))
    if first:
        yield b"", parts[0]
    yield from zip(parts[1::2], parts[2::2], strict=True)


def rejoined(records: Iterator[tuple[bytes, bytes]]) -> Iterator[tuple[bytes, bytes]]:
    """Without the heads that are inside a string. A quote that a faulty statement left open hides none."""
    ahead: deque[tuple[bytes, bytes]] = deque()
    while record := (ahead.popleft() if ahead else next(records, None)):
        head, text = record
        if head and not _CLOSED(text) and not _CLOSED_WITHOUT_ESCAPES(text):
            while len(ahead) < _MOST_HEADS_IN_A_STRING and (following := next(records, None)):
                ahead.append(following)
            for taken, following in enumerate(ahead, 1):
                text += b"".join(following)
                if _CLOSED(text):
                    record = head, text
                    for _ in range(taken):
                        ahead.popleft()
                    break
        yield record


def without_banner(text: bytes) -> tuple[bytes, bool]:
    """A server writes its banner when it starts, and whenever it opens the log again."""
    if b"started with:" in text:
        for banner in BANNER.finditer(text):
            if not BANNER.sub(b"", text[banner.start() :]).strip():
                return text[: banner.start()], True
    return text, False


def used_database(text: bytes) -> str | None:
    if match := _USE.fullmatch(text):
        return (match[2] or match[1].replace(b"``", b"`")).decode(errors="replace")
    return None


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
    number: int | None = None
    database: str | None = None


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
            found = self._recent[thread] = self._older.pop(thread, None) or LoggedConnection()
        return found

    def number(self, connection: LoggedConnection) -> int:
        if connection.number is None:
            connection.number = self._count
            self._count += 1
        return connection.number

    def end(self, thread: bytes) -> None:
        self._recent.pop(thread, None)
        self._older.pop(thread, None)

    def end_all(self) -> None:
        self._recent, self._older = {}, {}
