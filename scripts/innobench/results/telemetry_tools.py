"""The tools whose output is telemetry, and the readers of vmstat and dstat."""

import re
from collections.abc import Callable, Mapping

import numpy as np

from innobench.results.sysstat import CPU, IOSTAT, SAR, parse_iostat, parse_mpstat, parse_sar
from innobench.results.telemetry import Samples, Values
from innobench.results.telemetry_text import (
    CLOCK,
    Columns,
    Layout,
    layout_of,
    read_columns,
    suffixed_number,
    to_samples,
    whole_lines,
)
from innobench.util.units import KIB

_VMSTAT: Columns = {
    **CPU,
    "r": ("runnable", 1),
    "b": ("blocked", 1),
    "si": ("swap_in_bytes_per_s", KIB),
    "so": ("swap_out_bytes_per_s", KIB),
    "bi": ("disk_read_bytes_per_s", KIB),
    "bo": ("disk_write_bytes_per_s", KIB),
    "in": ("interrupts_per_s", 1),
    "cs": ("context_switches_per_s", 1),
}
# dstat abbreviates its numbers, and the factor here is the step from one suffix to the next.
_DSTAT: Mapping[str, Columns] = {
    "usage": CPU,
    "dsk/": {"read": ("disk_read_bytes_per_s", KIB), "writ": ("disk_write_bytes_per_s", KIB)},
    "io/": {"read": ("disk_reads_per_s", 1000), "writ": ("disk_writes_per_s", 1000)},
    "net/": {"recv": ("net_rx_bytes_per_s", KIB), "send": ("net_tx_bytes_per_s", KIB)},
    "system": {"int": ("interrupts_per_s", 1000), "csw": ("context_switches_per_s", 1000)},
}


def parse_vmstat(text: str) -> Samples:
    layout: Layout = []
    rows, clocks = [], []
    for line in whole_lines(text).splitlines():
        clock = CLOCK.search(line) if ":" in line else None
        fields = (line.replace(clock[0], "") if clock else line).split()
        if not layout:
            layout = layout_of(fields, _VMSTAT) if fields[:2] == ["r", "b"] else []
        elif len(fields) > layout[-1][0] and fields[0].isdigit():
            rows.append(fields)
            clocks.append(clock)
    return to_samples(text, read_columns(layout, rows), clocks)


def parse_dstat(text: str) -> Samples:
    lines = whole_lines(text).splitlines()
    top = next((place for place, line in enumerate(lines[:-1]) if line.startswith("-") and "|" in lines[place + 1]), -1)
    titles, names = (lines[top].split(), lines[top + 1].split("|")) if top >= 0 else ([], [""])
    if len(titles) != len(names):
        return Samples()
    groups, layout, width = _dstat_layout(titles, [section.split() for section in names])
    blank = [""] * width
    rows, clocks = [], []
    for line in lines[top + 2 :]:
        if len(sections := line.split("|")) == len(names) and line != lines[top + 1]:
            fields = " ".join([sections[group] for group in groups]).split()
            rows.append(fields if len(fields) == width else blank)
            clocks.append(CLOCK.search(line))
    return to_samples(text, read_columns(layout, rows, lambda field, step: suffixed_number(field, 1, step)), clocks)


def _dstat_layout(titles: list[str], names: list[list[str]]) -> tuple[list[int], Layout, int]:
    """The groups to read, and the layout and number of their fields in a row. Of several disks, the total is read."""
    groups, layout, width = [], [], 0
    for kind, columns in _DSTAT.items():
        usable = [group for group, title in enumerate(titles) if kind in title and layout_of(names[group], columns)]
        if usable:
            groups.append(group := min(usable, key=lambda group: "total" not in titles[group]))
            layout += [(width + place, metric, step) for place, metric, step in layout_of(names[group], columns)]
            width += len(names[group])
    return groups, layout, width


PARSERS: dict[str, Callable[[str], Samples]] = {
    "iostat": parse_iostat,
    "mpstat": parse_mpstat,
    "vmstat": parse_vmstat,
    "dstat": parse_dstat,
    "sar": parse_sar,
}
METRICS: dict[str, set[str]] = {
    tool: {metric for columns in tables for metric, _ in columns.values()}
    for tool, tables in {
        "iostat": [IOSTAT, CPU],
        "mpstat": [CPU],
        "vmstat": [_VMSTAT],
        "dstat": _DSTAT.values(),
        "sar": [SAR],
    }.items()
}
# Unless told otherwise these begin with averages since boot, or with a blank row in their place.
SINCE_BOOT = ("iostat", "vmstat", "dstat")
# sysbench takes up to 30 s to connect its threads, so telemetry that is longer than its run by this much began early.
CONNECT_SECONDS = 35
_SIGNS = {
    "vmstat": r"^ ?r +b +swpd ",
    "dstat": r"^-.*(?:usage|dsk/).*\n.*\|",
    "iostat": r'^avg-cpu:|^Device:? .*/s|/s .* Device$|"avg-cpu"|"disk_device"',
    "mpstat": r'CPU +%usr |"cpu-load"',
    "sar": r"^\d\d:\d\d:\d\d.* (?:CPU +%user|DEV +tps|proc/s +cswch/s|tps +rtps|IFACE +rxpck/s)",
}
_USUAL_STEPS = (2, 3, 5, 10, 15, 20, 30, 60)


def tool_that_printed(head: str) -> str | None:
    """From the beginning of a file."""
    return next((tool for tool, sign in _SIGNS.items() if re.search(sign, head, re.MULTILINE)), None)


def sample_times(samples: Samples, seconds: float) -> Values:
    """Samples with no clock are a second apart, unless their number fits a longer interval in a run this long."""
    if samples.times:
        return np.asarray(samples.times)
    fitting = (step for step in _USUAL_STEPS if len(samples) > 5 and -1 <= len(samples) - seconds / step <= 2)
    step = next(fitting, 1)
    return np.arange(0, len(samples) * step, step, dtype=np.float64)
