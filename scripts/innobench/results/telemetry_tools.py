"""Reading iostat, vmstat, mpstat and dstat. Columns are found by name, since each release lays them out anew."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from innobench.results.telemetry import Samples
from innobench.results.telemetry_text import (
    CLOCK,
    Clock,
    Columns,
    Layout,
    layout_of,
    plain_number,
    read_columns,
    to_table,
    whole_lines,
)
from innobench.units import KIB, MIB

_CPU: Columns = {
    column: (f"cpu_{state}_pct", 1)
    for state, columns in {
        "user": "%user %usr %nice %guest %gnice us gu usr",
        "system": "%system %sys %irq %soft sy sys hiq siq",
        "idle": "%idle id idl",
        "iowait": "%iowait wa wai",
        "steal": "%steal st stl",
    }.items()
    for column in columns.split()
}
_IOSTAT: Columns = {
    "r/s": ("disk_reads_per_s", 1),
    "w/s": ("disk_writes_per_s", 1),
    **{f"r{unit}/s": ("disk_read_bytes_per_s", size) for unit, size in (("sec", 512), ("kB", KIB), ("MB", MIB))},
    **{f"w{unit}/s": ("disk_write_bytes_per_s", size) for unit, size in (("sec", 512), ("kB", KIB), ("MB", MIB))},
    **{f"{unit}_read/s": ("disk_read_bytes_per_s", size) for unit, size in (("Blk", 512), ("kB", KIB), ("MB", MIB))},
    **{f"{unit}_wrtn/s": ("disk_write_bytes_per_s", size) for unit, size in (("Blk", 512), ("kB", KIB), ("MB", MIB))},
    "r_await": ("disk_read_wait_ms", 1),
    "w_await": ("disk_write_wait_ms", 1),
    "aqu-sz": ("disk_queue", 1),
    "avgqu-sz": ("disk_queue", 1),
    "%util": ("disk_busy_pct", 1),
}
_VMSTAT: Columns = {
    **_CPU,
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
    "usage": _CPU,
    "dsk/": {"read": ("disk_read_bytes_per_s", KIB), "writ": ("disk_write_bytes_per_s", KIB)},
    "io/": {"read": ("disk_reads_per_s", 1000), "writ": ("disk_writes_per_s", 1000)},
    "net/": {"recv": ("net_rx_bytes_per_s", KIB), "send": ("net_tx_bytes_per_s", KIB)},
    "system": {"int": ("interrupts_per_s", 1000), "csw": ("context_switches_per_s", 1000)},
}


@dataclass
class _Reports:
    """iostat's reports. The rows of CPUs and of each device are kept by the number of their report."""

    clocks: list[Clock] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    devices: dict[str, dict[int, list[str]]] = field(default_factory=lambda: defaultdict(dict))
    cpu_header: list[str] = field(default_factory=list)
    cpu: dict[int, list[str]] = field(default_factory=dict)


def parse_iostat(text: str) -> Samples:
    """The device that moved the most data. A sum would count a volume and the disks under it twice."""
    reports = _iostat_reports(text)
    layout = layout_of(reports.header, _IOSTAT)
    volumes = [entry for entry in layout if "bytes" in entry[1]]

    def moved(name: str) -> float:
        columns = read_columns(volumes, list(reports.devices[name].values()))
        return sum(float(np.nansum(column)) for column in columns.values())

    device = max(reports.devices, key=moved, default="")
    rows, count = reports.devices[device], len(reports.clocks)
    if rows and len(rows) == count - 1 and count - 1 not in rows:
        count -= 1  # The file ends inside its last report. Elsewhere, `iostat -z` leaves out an idle device.
    idle = ["0"] * len(reports.header)
    columns = read_columns(layout, [rows.get(number, idle) for number in range(count)])
    unknown = [""] * len(reports.cpu_header)
    columns |= read_columns(layout_of(reports.cpu_header, _CPU), [reports.cpu.get(n, unknown) for n in range(count)])
    return to_table(text, columns, reports.clocks[:count], device)


def _iostat_reports(text: str) -> _Reports:
    reports = _Reports()
    clock: Clock = None
    lines = filter(str.strip, whole_lines(text).splitlines())
    split = cache(str.split)  # Headers and the rows of idle devices, most of the file, repeat exactly.
    for line in lines:
        fields = split(line)
        if len(fields) == 1 and reports.header and ":" not in line:
            fields = fields + next(lines, "").split()  # Old releases give a long device name a line of its own.
        if fields[0] in ("Device", "Device:") or fields[-1] == "Device":
            if reports.header not in ([], fields):
                break
            reports.header = fields
            reports.clocks.append(clock)
            clock = None
        elif fields[0] == "avg-cpu:":
            reports.cpu_header = reports.cpu_header or fields[1:]
            if len(row := next(lines, "").split()) == len(reports.cpu_header):
                reports.cpu[len(reports.clocks)] = row
        elif ":" in line:
            clock = CLOCK.search(line) or clock
        elif len(fields) == len(reports.header):
            reports.devices[fields[-1 if reports.header[-1] == "Device" else 0]][len(reports.clocks) - 1] = fields
    return reports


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
    return to_table(text, read_columns(layout, rows), clocks)


def parse_mpstat(text: str) -> Samples:
    """The rows for all CPUs together. The rows of single CPUs, most of the file, are not even split."""
    text = whole_lines(text)
    if not (header := re.search(r"CPU +%(?:usr|user) .*", text)):
        return Samples()
    names = header[0].split()
    rows, clocks = [], []
    for match in re.finditer("all .*", text):
        clock = CLOCK.search(text[max(match.start() - 40, 0) : match.start()].rpartition("\n")[2])
        if clock and len(fields := match[0].split()) == len(names):
            rows.append(fields)
            clocks.append(clock)
    return to_table(text, read_columns(layout_of(names, _CPU), rows), clocks)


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
    return to_table(text, read_columns(layout, rows, _abbreviated), clocks)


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


def _abbreviated(text: str, step: float) -> float:
    power = "BkMGT".find(text[-1:] or "?")
    return plain_number(text, 1) if power < 0 else plain_number(text[:-1], step**power)


PARSERS: dict[str, Callable[[str], Samples]] = {
    "iostat": parse_iostat,
    "mpstat": parse_mpstat,
    "vmstat": parse_vmstat,
    "dstat": parse_dstat,
}
METRICS: dict[str, set[str]] = {
    tool: {metric for columns in tables for metric, _ in columns.values()}
    for tool, tables in {
        "iostat": [_IOSTAT, _CPU],
        "mpstat": [_CPU],
        "vmstat": [_VMSTAT],
        "dstat": _DSTAT.values(),
    }.items()
}
# Unless told otherwise these begin with averages since boot, or with a blank row in their place.
SINCE_BOOT = ("iostat", "vmstat", "dstat")
# sysbench takes up to 30 s to connect its threads, so telemetry that is longer than its run by this much began early.
CONNECT_SECONDS = 35
