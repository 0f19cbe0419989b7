"""What the text of iostat, vmstat, mpstat and dstat has in common: a banner, a clock, and columns of numbers."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache

import numpy as np

from innobench.results.telemetry import Samples, Values

CLOCK = re.compile(r"(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d):(\d\d):(\d\d)(?: ([AP])M)?(?:([+-]\d\d):?(\d\d))?", re.ASCII)
_DAY = 86400
_BANNER = re.compile(r"Linux \S{1,200} \((\S{1,255})\)\s+(\S{1,20})(?:\s+\S{1,40}\s+\((\d{1,5}) CPU\))?", re.ASCII)
_COLOUR = re.compile(r"\x1b(?:\[[0-9;?]{0,20}[A-Za-z]|[78])")

Clock = re.Match[str] | None
# A tool's columns by name, each with the metric that it adds to and the factor to that metric's unit.
Columns = Mapping[str, tuple[str, float]]
# The same by their place in a row.
Layout = list[tuple[int, str, float]]


def whole_lines(text: str) -> str:
    """Plain text with decimal points, less a last line that may have been cut off."""
    return _COLOUR.sub("", text[: text.rfind("\n") + 1]).replace(",", ".")


def layout_of(names: Iterable[str], columns: Columns) -> Layout:
    return [(place, *columns[name]) for place, name in enumerate(names) if name in columns]


def plain_number(text: str, factor: float) -> float:
    try:
        return value * factor if 0 <= (value := float(text)) < 1e18 else math.nan
    except ValueError:
        return math.nan


def suffixed_number(text: str, factor: float, step: float) -> float:
    """A suffix such as `k` takes the place of the column's `factor`. Each suffix is `step` times the one before."""
    power = "BkMGTP".find(text[-1:] or "?")
    return plain_number(text.removesuffix("%"), factor) if power < 0 else plain_number(text[:-1], step**power)


def read_columns(
    layout: Layout, rows: Sequence[Sequence[str]], number: Callable[[str, float], float] = plain_number
) -> dict[str, Values]:
    """A column at a time, and each distinct text once: most of a report's time would otherwise be spent here."""
    columns: dict[str, Values] = {}
    for place, metric, factor in layout if rows else ():
        texts = [row[place] for row in rows]
        known = {text: number(text, factor) for text in set(texts)}
        columns[metric] = columns.get(metric, 0) + np.fromiter(map(known.__getitem__, texts), float, len(texts))
    return columns


def to_samples(text: str, columns: dict[str, Values], clocks: Sequence[Clock], device: str = "") -> Samples:
    banner = _BANNER.search(text[:2000])
    return Samples(
        columns,
        times=_times(clocks, _midnight(banner[2]) if banner else 0) if columns else (),
        host=banner[1] if banner else "",
        cpus=int(banner[3] or 0) or None if banner else None,
        device=device,
    )


def banner_dates(text: str) -> list[date]:
    """Each day that the banner of iostat or mpstat can mean, since the order of day and month follows the locale."""
    found = []
    if banner := _BANNER.search(text[:2000]):
        for layout in ("%Y-%m-%d", "%m/%d/%Y", "%m/%d/%y", "%d/%m/%Y", "%d/%m/%y", "%d.%m.%Y"):
            with suppress(ValueError):
                found.append(datetime.strptime(banner[2], layout).date())
    return found


@lru_cache(maxsize=16)
def _midnight(day: str) -> float:
    try:
        return datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()
    except ValueError:
        return 0.0


def _times(clocks: Iterable[Clock], today: float) -> list[float]:
    """Empty unless every sample has a clock. If only the time of day is printed, each midnight adds a day."""
    times: list[float] = []
    for clock in clocks:
        if not clock:
            return []
        day, hour, minute, second, half, zone_hours, zone_minutes = clock.groups()
        hours = int(hour) % 12 + (12 if half == "P" else 0) if half else int(hour)
        time = (_midnight(day) if day else today) + hours * 3600 + int(minute) * 60 + int(second)
        if zone_hours:
            time -= int(zone_hours) * 3600 + int(zone_hours[0] + zone_minutes) * 60
        if not day and times and time < times[-1] - _DAY / 2:
            today += _DAY
            time += _DAY
        times.append(time)
    return times
