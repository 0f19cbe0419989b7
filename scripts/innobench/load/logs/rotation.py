"""Which of several slow or general logs are parts of one log, and in which order."""

import re
from collections.abc import Iterator
from typing import Literal

from innobench.load.logs import general_log, records
from innobench.load.logs.files import Text

Kind = Literal["slow", "general"]

_STAMPS = {
    "slow": re.compile(rb"\n# Time: +(%b)" % general_log.STAMP).findall,
    "general": re.compile(rb"\n(%b)[ \t]" % general_log.STAMP).findall,
}
_THREADS = {"slow": re.compile(rb"(?: Id|hread_id): *(\d+)").findall, "general": re.compile(rb"(\d+) Query\t").findall}
_TIMESTAMPS = re.compile(rb"timestamp=(\d+)").findall
_BANNER = re.compile(rb"\s*(.*, Version: .*started with:)\s+(.*\S)").match
_BEGINS_ANEW = re.compile(rb".*, Version: |# Time: |# User@Host: |%b" % general_log.STAMP).match
# Threads may write their entries a little out of order.
_OVERLAP_SECONDS, _LONGEST_PAUSE = 0.1, 3600
_FIRST_ENTRIES = 1 << 16


class Part:
    """`first` is the time of its first entry, and `later` that of the last one in its start."""

    def __init__(self, text: Text, kind: Kind) -> None:
        self.text, self.kind = text, kind
        self.first, self.later = self.times(text.start) or (0.0, 0.0)
        self.banner = found.groups() if (found := _BANNER(text.start)) else None
        stamps = _STAMPS[kind](b"\n" + text.start[:_FIRST_ENTRIES])
        self.has_whole_seconds = not stamps or b"." not in stamps[0]

    def times(self, block: bytes) -> tuple[float, float] | None:
        if stamps := _STAMPS[self.kind](b"\n" + block):
            return records.epoch(stamps[0]) or 0, records.epoch(stamps[-1]) or 0
        stamps = _TIMESTAMPS(block)
        return (float(stamps[0]), float(stamps[-1])) if stamps else None


class Rotated:
    """One server's log, from the earliest of `parts` on. It removes from them those that it reads."""

    def __init__(self, parts: list[Part]) -> None:
        parts.sort(key=lambda part: (part.first, part.later))
        self._parts = parts
        self.first = parts.pop(0)
        self.ended = self.first.later

    def blocks(self) -> Iterator[bytes]:
        part: Part | None = self.first
        banner = None
        while part:
            before = block = b""
            for following in part.text.blocks():
                before, block = block, following
                yield block
            if not self._parts:
                return
            end, banner = before + block, part.banner or banner
            self.ended = (part.times(end) or (0, part.later))[1]
            if part := self._next(part, end, banner):
                self._parts.remove(part)
                if end.endswith(b";") and _BEGINS_ANEW(part.text.start):
                    yield b"\n"

    def _next(self, last: Part, end: bytes, banner: tuple[bytes, ...] | None) -> Part | None:
        is_cut = not end.endswith((b"\n", b";"))
        fitting = [
            part
            for part in self._parts
            if part.kind == last.kind
            and -_OVERLAP_SECONDS <= part.first - self.ended <= _LONGEST_PAUSE
            and (part.first > last.first or (part.first and part.has_whole_seconds))
            and not (banner and part.banner and part.banner != banner)
            and not (is_cut and part.banner)
        ]
        # Two servers may rotate their logs at the same time. The one whose connections go on is the same server.
        threads = set(_THREADS[last.kind](end))
        rivals = [part for part in fitting if part is fitting[0] or part.first < fitting[0].later]
        return max(rivals, key=lambda part: len(threads & set(_THREADS[last.kind](part.text.start))), default=None)
