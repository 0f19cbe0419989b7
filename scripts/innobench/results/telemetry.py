"""Telemetry of every kind as one shape, under one set of metric names, and the reader of innobench's own counters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from innobench.results.counter_rows import number, whole_rows

CPU_STATES = ("user", "system", "idle", "iowait", "steal")
_GAUGE = re.compile(r"_rss_bytes$|_cpus$|_pages_(?:dirty|free|data|total)$|^threads_(?!created)|_(?:length|age)$")

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Samples:
    """Samples by metric, with NaN for a gap. `times` ends each sample, and is empty if the file has no clock."""

    columns: dict[str, Values] = field(default_factory=dict)
    times: Sequence[float] = ()
    widths: Sequence[float] = ()
    host: str = ""
    cpus: int | None = None
    device: str = ""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))


def parse_counters(text: str) -> Samples:
    """system.csv or status.csv: each counter becomes its rate between two rows, and each gauge stays as it is."""
    totals = _totals(text)
    if "time" not in totals:
        return Samples()
    timed = np.flatnonzero(np.isfinite(totals["time"]))
    with np.errstate(all="ignore"):
        forward = np.diff(totals["time"][timed]) > 0
        before, after = timed[:-1][forward], timed[1:][forward]
        widths = totals["time"][after] - totals["time"][before]
        columns = {}
        for name, values in totals.items():
            if _GAUGE.search(name):
                columns[name] = values[after]
            elif name != "time":
                rates = (values[after] - values[before]) / widths
                columns.update([_named(name, np.where(rates >= 0, rates, np.nan))])
        columns = _with_cpu_shares(columns)
    known = {name: values for name, values in columns.items() if np.isfinite(values).any()}
    return Samples(known, totals["time"][after].tolist(), widths.tolist()) if known else Samples()


def _totals(text: str) -> dict[str, Values]:
    """The columns, with NaN for what is not a number."""
    names, rows = whole_rows(text)
    if not rows:
        return {}
    filled = (row.replace(",,", ",nan,").replace(",,", ",nan,") + ("nan" if row[-1] == "," else "") for row in rows)
    try:
        table = np.loadtxt(filled, delimiter=",", comments=None, ndmin=2)
    except ValueError:  # A damaged file, which is read value by value.
        table = np.array([list(map(number, row.split(","))) for row in rows])
    return dict(zip(names, np.where(np.isfinite(table), table, np.nan).T, strict=True))


def _named(counter: str, rates: Values) -> tuple[str, Values]:
    if counter == "disk_busy_s":
        return "disk_busy_pct", np.minimum(100 * rates, 100)
    return counter.removesuffix("_s") + "_cores" if counter.endswith("_cpu_s") else f"{counter}_per_s", rates


def _with_cpu_shares(columns: dict[str, Values]) -> dict[str, Values]:
    cores = {state: np.nan_to_num(columns.pop(f"cpu_{state}_s_per_s", 0.0)) for state in CPU_STATES}
    if not np.any(total := sum(cores.values())):
        return columns
    total = np.where(total, total, np.nan)
    shares = {f"cpu_{state}_pct": 100 * used / total for state, used in cores.items()}
    return columns | shares | {"cpu_busy_cores": np.where(total > 0, cores["user"] + cores["system"], np.nan)}
