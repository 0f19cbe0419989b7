"""Prints the SQL that fills a server's time zone tables from a zoneinfo folder.

mysql_tzinfo_to_sql cannot read the compact files that some packages have, and writes six times as many rows. Here zones
with the same rules share their rows, which cover only the years in which every server converts times.
"""

import sys
from collections.abc import Iterator
from datetime import datetime
from io import BytesIO
from itertools import batched, pairwise
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

DAY = 86_400
# No zone has changed its clocks twice within three days.
MOMENTS = [*range(-2 * DAY, 2**31 - 1, 3 * DAY), 2**31 - 1]
# A server that makes its data directory reads no statement of more than 20,000 bytes.
ROWS_AT_ONCE = 300
NO_ZONES = {"posix", "right", "posixrules", "localtime", "Factory"}


class Clock(NamedTuple):
    offset: int
    is_dst: int
    abbreviation: str


Rules = tuple[tuple[int, Clock], ...]


def clock_at(moment: int, zone: ZoneInfo) -> Clock:
    local = datetime.fromtimestamp(moment, zone)
    return Clock(int(local.utcoffset().total_seconds()), int(bool(local.dst())), local.tzname())


def changes(zone: ZoneInfo) -> Iterator[tuple[int, Clock]]:
    yield MOMENTS[0], clock_at(MOMENTS[0], zone)
    offsets = [(moment, datetime.fromtimestamp(moment, zone).utcoffset()) for moment in MOMENTS]
    for (low, before), (high, after) in pairwise(offsets):
        if before != after:
            yield (moment := first_second(zone, low, high)), clock_at(moment, zone)


def first_second(zone: ZoneInfo, low: int, high: int) -> int:
    """Of the offset that is in force at `high`."""
    offset = clock_at(high, zone).offset
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if clock_at(middle, zone).offset == offset else (middle, high)
    return high


def zones_in(folder: Path) -> dict[Rules, list[str]]:
    names: dict[bytes, list[str]] = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if name.parts[0] not in NO_ZONES and path.is_file() and (content := path.read_bytes()).startswith(b"TZif"):
            names.setdefault(content, []).append(str(name))
    zones: dict[Rules, list[str]] = {}
    for content, alike in names.items():
        zones.setdefault(tuple(changes(ZoneInfo.from_file(BytesIO(content)))), []).extend(alike)
    return zones


def insert(table: str, rows: list[tuple[object, ...]]) -> None:
    for batch in batched(rows, ROWS_AT_ONCE):
        print(f"INSERT INTO mysql.{table} VALUES {','.join(map(repr, batch))};")


def main(folder: Path) -> None:
    zones, names, types, transitions = [], [], [], []
    for number, (rules, alike) in enumerate(zones_in(folder).items(), 1):
        clocks = list(dict.fromkeys(clock for _, clock in rules))
        zones.append((number, "N"))
        names += [(name, number) for name in alike]
        types += [(number, place, *clock) for place, clock in enumerate(clocks)]
        transitions += [(number, moment, clocks.index(clock)) for moment, clock in rules]
    if "Europe/Berlin" not in dict(names):
        sys.exit(f"{folder} has no time zones")
    print("START TRANSACTION;")
    insert("time_zone", zones)
    insert("time_zone_name", names)
    insert("time_zone_transition_type", types)
    insert("time_zone_transition", transitions)
    print("COMMIT;")


main(Path(sys.argv[1]))
