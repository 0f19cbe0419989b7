"""Reading iostat, mpstat and sar. Columns are found by name, since each release lays them out anew."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from innobench.results.telemetry import Samples, Values
from innobench.results.telemetry_text import (
    CLOCK,
    Clock,
    Columns,
    Layout,
    layout_of,
    read_columns,
    suffixed_number,
    to_samples,
    whole_lines,
)
from innobench.util.units import KIB, MIB

CPU: Columns = {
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
_UNITS = (("sec", 512), ("Blk", 512), ("kB", KIB), ("MB", MIB))
IOSTAT: Columns = {
    "r/s": ("disk_reads_per_s", 1),
    "w/s": ("disk_writes_per_s", 1),
    **{name.format(unit): ("disk_read_bytes_per_s", size) for name in ("r{}/s", "{}_read/s") for unit, size in _UNITS},
    **{name.format(unit): ("disk_write_bytes_per_s", size) for name in ("w{}/s", "{}_wrtn/s") for unit, size in _UNITS},
    "r_await": ("disk_read_wait_ms", 1),
    "w_await": ("disk_write_wait_ms", 1),
    "aqu-sz": ("disk_queue", 1),
    "avgqu-sz": ("disk_queue", 1),
    "%util": ("disk_busy_pct", 1),
}
SAR: Columns = {
    **CPU,
    **{name: IOSTAT[name] for name in ("rkB/s", "wkB/s", "aqu-sz", "avgqu-sz", "%util")},
    **dict.fromkeys(("bread/s", "rd_sec/s"), IOSTAT["rsec/s"]),
    **dict.fromkeys(("bwrtn/s", "wr_sec/s"), IOSTAT["wsec/s"]),
    "rtps": IOSTAT["r/s"],
    "wtps": IOSTAT["w/s"],
    "cswch/s": ("context_switches_per_s", 1),
    "rxkB/s": ("net_rx_bytes_per_s", KIB),
    "txkB/s": ("net_tx_bytes_per_s", KIB),
}
_JSON_PIECE = re.compile(r'"timestamp": "([^"]*)"|("disk":)|(\{"(?:user|cpu|disk_device)":[^{}\n]*\})')


@dataclass
class _Reports:
    """iostat's reports. The rows of CPUs and of each device are kept by the number of their report.

    `iostat -h` prints a report as several tables. Their headers are joined, and so are a device's rows.
    """

    clocks: list[Clock] = field(default_factory=list)
    headers: list[list[str]] = field(default_factory=list)
    devices: dict[str, dict[int, list[str]]] = field(default_factory=lambda: defaultdict(dict))
    cpu_header: list[str] = field(default_factory=list)
    cpu: dict[int, list[str]] = field(default_factory=dict)


def parse_iostat(text: str) -> Samples:
    """The device that moved the most data. A sum would count a volume and the disks under it twice."""
    text = _as_text(text)
    reports = _iostat_reports(text)
    header = [name for table in reports.headers for name in table]
    layout = layout_of(header, IOSTAT)
    devices = {
        name: {number: row for number, row in rows.items() if len(row) == len(header)}
        for name, rows in reports.devices.items()
    }
    device = max(devices, key=lambda name: _moved(layout, devices[name].values()), default="")
    rows, count = devices.get(device, {}), len(reports.clocks)
    if rows and len(rows) == count - 1 and count - 1 not in rows:
        count -= 1  # The file ends inside its last report. Elsewhere, `iostat -z` leaves out an idle device.
    idle, unknown = ["0"] * len(header), [""] * len(reports.cpu_header)
    columns = _columns(layout if rows else [], (rows.get(number, idle) for number in range(count)))
    columns |= _columns(layout_of(reports.cpu_header, CPU), (reports.cpu.get(n, unknown) for n in range(count)))
    return to_samples(text, columns, reports.clocks[:count], device)


def _iostat_reports(text: str) -> _Reports:
    reports = _Reports()
    clock: Clock = None
    header: list[str] = []
    begun_by_cpu = False
    lines = filter(str.strip, whole_lines(text).splitlines())
    split = cache(str.split)  # Headers and the rows of idle devices, most of the file, repeat exactly.
    for line in lines:
        fields = split(line)
        if len(fields) == 1 and header and ":" not in line:
            fields = fields + next(lines, "").split()  # Old releases give a long device name a line of its own.
        if fields[0] in ("Device", "Device:") or fields[-1] == "Device":
            header = fields
            if header not in reports.headers:
                if reports.headers and (header[-1] != "Device" or len(reports.clocks) > 1):
                    break  # Another command wrote the rest.
                reports.headers.append(header)
            if header == reports.headers[0] and not begun_by_cpu:
                reports.clocks.append(clock)
            clock, begun_by_cpu = None, False
        elif fields[0] == "avg-cpu:":
            reports.cpu_header = reports.cpu_header or fields[1:]
            if len(row := next(lines, "").split()) == len(reports.cpu_header):
                reports.cpu[len(reports.clocks)] = row
                reports.clocks.append(clock)
                clock, begun_by_cpu = None, True
        elif ":" in line:
            clock = CLOCK.search(line) or clock
        elif len(fields) == len(header):
            rows, number = reports.devices[fields[-1 if header[-1] == "Device" else 0]], len(reports.clocks) - 1
            rows[number] = fields if header == reports.headers[0] else rows.get(number, []) + fields
    return reports


def parse_mpstat(text: str) -> Samples:
    """The rows for all CPUs together. The rows of single CPUs, most of the file, are not even split."""
    text = whole_lines(_as_text(text))
    if not (header := re.search(r"CPU +%(?:usr|user) .*", text)):
        return Samples()
    names = header[0].split()
    by_node = "NODE " in text
    rows: list[list[str]] = []
    clocks: list[re.Match[str]] = []
    for match in re.finditer("all .*", text):
        clock = CLOCK.search(text[max(match.start() - 40, 0) : match.start()].rpartition("\n")[2])
        if by_node and clock and clocks and clock[0] == clocks[-1][0]:
            continue  # `mpstat -A` prints the row again, for all NUMA nodes.
        if clock and len(fields := match[0].split()) == len(names):
            rows.append(fields)
            clocks.append(clock)
    return to_samples(text, _columns(layout_of(names, CPU), rows), clocks)


def parse_sar(text: str) -> Samples:
    """Of each table: the row for all CPUs, the busiest disk, the busiest interface, or the only row."""
    tables: dict[tuple[str, ...], dict[str, dict[int, list[str]]]] = defaultdict(lambda: defaultdict(dict))
    header: tuple[str, ...] = ()
    numbers: dict[str, int] = {}
    clocks: list[Clock] = []
    for line in whole_lines(text).splitlines():
        if not (clock := CLOCK.match(line)) or not (fields := line[clock.end() :].split()):
            continue
        if not any(field[0].isdigit() for field in fields):
            header = tuple(fields)
        elif len(fields) == len(header) and layout_of(header, SAR):
            if clock[0] not in numbers:
                numbers[clock[0]] = len(clocks)
                clocks.append(clock)
            item = next((value for name, value in zip(header, fields, strict=True) if name.isupper()), "")
            tables[header][item][numbers[clock[0]]] = fields
    columns: dict[str, Values] = {}
    for header, items in tables.items():
        layout = layout_of(header, SAR)
        rows = items.get("all") or max(items.values(), key=lambda rows: _moved(layout, rows.values()))
        columns |= _columns(layout, (rows.get(number, [""] * len(header)) for number in range(len(clocks))))
    return to_samples(text, columns, clocks)


def _columns(layout: Layout, rows: Iterable[list[str]]) -> dict[str, Values]:
    """With `--human`, a size has a unit of its own, whatever its column is called."""
    return read_columns(layout, list(rows), partial(suffixed_number, step=KIB))


def _moved(layout: Layout, rows: Iterable[list[str]]) -> float:
    volumes = [entry for entry in layout if "bytes" in entry[1]] or layout
    return sum(float(np.nansum(column)) for column in _columns(volumes, rows).values())


def _as_text(text: str) -> str:
    return "".join(f"{line}\n" for line in _json_lines(text)) if '{"sysstat":' in text[:100] else text


def _json_lines(text: str) -> Iterator[str]:
    """`-o JSON` as the tool's own tables. It is read in pieces, since a tool that is killed never closes it."""
    host = dict(re.findall(r'"(nodename|date|number-of-cpus)": "?([^",\n]*)', text[:1000]))
    yield f"Linux - ({host.get('nodename', '')}) {host.get('date', '-')} - ({host.get('number-of-cpus', 0)} CPU)"
    clock, new_table = "", False
    for time, disks, record in _JSON_PIECE.findall(text):
        if time:
            yield (clock := time)
        new_table = new_table or bool(disks)
        with suppress(ValueError):
            values = json.loads(record)
            row = " ".join(map(str, values.values()))
            if "disk_device" not in values:
                names = " ".join(f"%{name}" for name in values if name != "cpu")
                yield f"CPU {names}\n{clock} {row}" if "cpu" in values else f"avg-cpu: {names}\n{row}"
                continue
            if new_table:
                yield " ".join(values).replace("disk_device", "Device").replace(" util", " %util")
            new_table = False
            yield row
