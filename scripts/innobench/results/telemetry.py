"""Telemetry of every kind as one shape, under one set of metric names, and the reader of innobench's own counters."""

import csv
import math
import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

CPU_STATES = ("user", "system", "idle", "iowait", "steal")
_GAUGE = re.compile(r"_rss_bytes$|_cpus$|_pages_(?:dirty|free|data|total)$|^threads_(?!created)|_(?:length|age)$")

Row = dict[str, float]


@dataclass(frozen=True)
class Samples:
    """Samples by metric, with NaN for a gap. `times` ends each sample, and is empty if the file has no clock."""

    columns: dict[str, Sequence[float]] = field(default_factory=dict)
    times: Sequence[float] = ()
    widths: Sequence[float] = ()
    host: str = ""
    cpus: int | None = None
    device: str = ""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))


def _to_columns(rows: Sequence[Mapping[str, float]]) -> dict[str, Sequence[float]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: array("d", [row.get(name, math.nan) for row in rows]) for name in names}


def parse_counters(text: str) -> Samples:
    """system.csv or status.csv: each counter becomes its rate between two rows, and each gauge stays as it is."""
    steps = [(before, after) for before, after in pairwise(_numeric_rows(text)) if after["time"] > before["time"]]
    return Samples(
        _to_columns([_rates(before, after) for before, after in steps]),
        times=[after["time"] for _, after in steps],
        widths=[after["time"] - before["time"] for before, after in steps],
    )


def counter_column(text: str, name: str) -> list[float]:
    """One column of such a file as it stands, at a small part of the cost of all."""
    header, *rows = text[: text.rfind("\n") + 1].splitlines() or [""]
    if name not in (names := header.split(",")):
        return []
    place = names.index(name)
    fields = [own[place] for row in rows if len(own := row.split(",")) == len(names)]
    return [value for _, value in _finite([name] * len(fields), fields)]


def _numeric_rows(text: str) -> Iterable[Row]:
    """Whole rows only: a last line with no line break may have lost digits."""
    lines = csv.reader(text[: text.rfind("\n") + 1].splitlines(), quoting=csv.QUOTE_NONE)
    try:
        names = next(lines, [])
        for fields in lines:
            if len(fields) == len(names) and "time" in (row := dict(_finite(names, fields))):
                yield row
    except csv.Error:
        return


def _finite(names: list[str], fields: list[str]) -> Iterable[tuple[str, float]]:
    for name, text in zip(names, fields, strict=True):
        try:
            if math.isfinite(value := float(text)):
                yield name, value
        except ValueError:
            continue


def _rates(before: Row, after: Row) -> Row:
    width = after["time"] - before["time"]
    row: Row = {}
    for name, value in after.items():
        if _GAUGE.search(name):
            row[name] = value
        elif name != "time" and value >= before.get(name, math.inf):
            rate = (value - before[name]) / width
            if name == "disk_busy_s":
                row["disk_busy_pct"] = min(100 * rate, 100)
            elif name.endswith("_cpu_s"):
                row[name.removesuffix("_s") + "_cores"] = rate
            else:
                row[f"{name}_per_s"] = rate
    cores = {state: row.pop(f"cpu_{state}_s_per_s", 0.0) for state in CPU_STATES}
    if total := sum(cores.values()):
        row |= {f"cpu_{state}_pct": 100 * used / total for state, used in cores.items()}
        row["cpu_busy_cores"] = cores["user"] + cores["system"]
    return row
