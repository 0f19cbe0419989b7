"""The lines that sysbench prints while it runs: as text, in the words of older releases, as CSV or as JSON."""

import math
import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

# Decimals are required wherever sysbench prints them, so that a number cut off in the middle is not believed.
DECIMAL = r"(\d{1,15}\.\d{2,6})"
# Patched builds print latencies in other units than milliseconds, and so did the summary of early releases of 0.4.
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "µs": 10**6, "μs": 10**6, "ns": 10**9}
UNIT = f"(?:{'|'.join(_PER_SECOND)})"
_TEXT = re.compile(
    rf"\[ *(\d{{1,9}})s *\] thds: (\d{{1,9}}) tps: {DECIMAL} qps: {DECIMAL} \(r/w/o: [^)\n]{{1,80}}\) "
    rf"lat \(ms,[\d.]{{1,10}}%\): {DECIMAL} (?:lat [^e\n]{{1,200}})?err/s:? {DECIMAL}",
    re.ASCII,
)
_FIGURE = r"\d{1,15}\.\d{2,6}"
_PERCENT = r"\d{1,3}(?:\.\d{1,6})?"
# 0.4, 0.5, Oracle's 0.4.12 and the snapshots before 1.0.0. The earliest lines end before the latency, or after the tps.
_OTHER_TEXT = re.compile(
    r"\[ *(?P<second>\d{1,9})s *\] (?:threads:|thds:|Intermediate results:) (?P<threads>\d{1,9})(?: threads)?,? "
    rf"tps: (?P<tps>{_FIGURE})"
    rf"(?:, reads(?:/s)?: (?P<reads>{_FIGURE}), writes(?:/s)?: (?P<writes>{_FIGURE})"
    rf"| qps: (?P<qps>{_FIGURE}) \(r/w/o: [^)\n]{{1,80}}\))?"
    r"(?:[ \r]*\n|,? (?:response time|latency|lat)"
    rf"(?:: +(?P<latency>\d{{1,15}}(?:\.\d{{1,6}})?) ?(?P<unit>{UNIT}) \((?P<percent>{_PERCENT})%\)"
    rf"| \((?P<unit_first>{UNIT}),(?P<percent_first>{_PERCENT})%\): (?P<latency_last>{_FIGURE}) )"
    rf"(?:,? ?err(?:ors)?(?:/s)?:? +(?P<errors>{_FIGURE}))?)"
    # A line with the rate of all queries has that of errors too, unless it is cut off.
    r"(?(qps)(?(errors)|(?!)))",
    re.ASCII,
)
_CSV = re.compile(r"^(\d{1,9}),(\d{1,9})" + f", ?{DECIMAL}" * 8 + r"\s*?$", re.ASCII | re.MULTILINE)
_JSON = re.compile(
    r'"time": *(\d{1,9}),\s*"threads": *(\d{1,9})'
    + "".join(
        rf'[\s,}}]*(?:"qps": {{\s*)?"{name}": *{DECIMAL}'
        for name in ("tps", "total", "reads", "writes", "other", "latency", "errors", "reconnects")
    ),
    re.ASCII,
)


class Interval(NamedTuple):
    """One line of `--report-interval`. An interval in which nothing finished has no latency."""

    second: int
    threads: int
    tps: float
    qps: float
    latency_ms: float | None
    errors_per_s: float


@dataclass(frozen=True)
class Series:
    """The interval lines by column, which is a tenth of their size as objects. A missing latency is NaN."""

    second: Sequence[int] = ()
    threads: Sequence[int] = ()
    tps: Sequence[float] = ()
    qps: Sequence[float] = ()
    latency_ms: Sequence[float] = ()
    errors_per_s: Sequence[float] = ()

    def __len__(self) -> int:
        return len(self.second)

    def mean(self, column: Sequence[float]) -> float | None:
        """Each line is a rate since the line before it, so it weighs as much as the time between them."""
        widths = [max(later - earlier, 0) for earlier, later in pairwise([0, *self.second])]
        total = sum(widths)
        return sum(value * width for value, width in zip(column, widths, strict=True)) / total if total else None


class Total(NamedTuple):
    """The last row, which takes the place of the summary if a script prints that as CSV or JSON too."""

    seconds: float
    tps: float
    qps: float
    reads_per_s: float
    writes_per_s: float
    errors_per_s: float


@dataclass(frozen=True)
class Reported:
    """The interval lines of a log. `begin` is the offset of the first, and `percentile` that of their latency."""

    begin: int
    series: Series = Series()
    percentile: float | None = None
    total: Total | None = None


def read(text: str, *, has_summary: bool) -> Reported:
    if first := _TEXT.search(text):
        percentile = re.search(r"lat \(ms,(\d{1,3}(?:\.\d{1,6})?)%", first[0])
        return Reported(first.start(), series_of(_TEXT.findall(text)), (percentile and float(percentile[1])) or None)
    if first := _OTHER_TEXT.search(text):
        percent = float(first["percent"] or first["percent_first"] or 0)
        return Reported(first.start(), series_of([_row(line) for line in _OTHER_TEXT.finditer(text)]), percent or None)
    for form in (_CSV, _JSON):
        if first := form.search(text):
            rows, total = form.findall(text), None
            if not has_summary and not int(rows[-1][1]):
                last = rows.pop()
                total = Total(*(float(last[place]) for place in (0, 2, 3, 4, 5, 8)))
            return Reported(first.start(), series_of([(*row[:4], *row[7:9]) for row in rows]), total=total)
    return Reported(len(text))


def _row(line: re.Match[str]) -> tuple[str, ...]:
    """Lines with `reads` and `writes` leave out BEGIN and COMMIT, so they do not tell the rate of all queries."""
    latency = milliseconds(line["latency"] or line["latency_last"] or "0", line["unit"] or line["unit_first"] or "ms")
    return line["second"], line["threads"], line["tps"], line["qps"] or "nan", str(latency), line["errors"] or "nan"


def milliseconds(figure: str, unit: str) -> float:
    return round(float(figure) * 1000 / _PER_SECOND[unit], 9)


def reads_and_writes(text: str) -> list[tuple[float, float]]:
    """The two rates of every line."""
    pairs = (
        re.findall(rf"r/w/o: {DECIMAL}/{DECIMAL}/", text, re.ASCII)
        or [(line["reads"], line["writes"]) for line in _OTHER_TEXT.finditer(text) if line["reads"]]
        or [row[4:6] for form in (_CSV, _JSON) for row in form.findall(text)]
    )
    return [(float(reads), float(writes)) for reads, writes in pairs]


def parse_interval(line: str) -> Interval | None:
    if not (match := _TEXT.search(line)):
        return None
    tps, qps, latency, errors = map(float, match.groups()[2:])
    return Interval(int(match[1]), int(match[2]), tps, qps, latency or None, errors)


def series_of(rows: Sequence[Sequence[str]]) -> Series:
    if not rows:
        return Series()
    second, threads, tps, qps, latency, errors = zip(*rows, strict=True)
    return Series(
        array("i", map(int, second)),
        array("i", map(int, threads)),
        array("d", map(float, tps)),
        array("d", map(float, qps)),
        array("d", [float(value) or math.nan for value in latency]),
        array("d", map(float, errors)),
    )
