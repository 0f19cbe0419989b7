"""Reading iostat, vmstat, mpstat and dstat. Columns are found by name, since each release lays them out anew."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime

from innobench.results.telemetry import Row, Table, to_columns
from innobench.units import KIB, MIB

_DAY = 86400
_BANNER = re.compile(r"Linux \S{1,200} \((\S{1,255})\)\s+(\S{1,20})(?:\s+\S{1,40}\s+\((\d{1,5}) CPU\))?", re.ASCII)
_CLOCK = re.compile(r"(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d):(\d\d):(\d\d)(?: ([AP])M)?(?:([+-]\d\d):?(\d\d))?", re.ASCII)
_COLOUR = re.compile(r"\x1b(?:\[[0-9;?]{0,20}[A-Za-z]|[78])")
_SCALED = re.compile(r"(\d{1,15}(?:\.\d{1,6})?)([BkMGT]?)", re.ASCII)

# Each tool's column, with the metric that it adds to and the factor to that metric's unit.
Columns = Mapping[str, tuple[str, float]]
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


class _Samples:
    """Collects rows with their times. Where only the time of day is printed, it counts the midnights that pass."""

    def __init__(self, text: str) -> None:
        self.banner = _BANNER.search(text[:2000])
        self.rows: list[Row] = []
        self.times: list[float] = []
        self._day = _midnight(self.banner[2]) if self.banner else 0.0

    def add(self, row: Row, clock: re.Match[str] | None) -> None:
        self.rows.append(row)
        if not clock:
            return
        day, hour, minute, second, half, zone_hours, zone_minutes = clock.groups()
        hours = int(hour) % 12 + 12 * (half == "P") if half else int(hour)
        time = (_midnight(day) if day else self._day) + hours * 3600 + int(minute) * 60 + int(second)
        if zone_hours:
            time -= int(zone_hours) * 3600 + int(zone_hours[0] + zone_minutes) * 60
        if not day and self.times and time < self.times[-1] - _DAY / 2:
            self._day += _DAY
            time += _DAY
        self.times.append(time)

    def table(self) -> Table:
        return Table(
            to_columns(self.rows),
            times=self.times if len(self.times) == len(self.rows) else (),
            host=self.banner[1] if self.banner else "",
            cpus=int(self.banner[3]) or None if self.banner and self.banner[3] else None,
        )


def _midnight(day: str) -> float:
    try:
        return datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()
    except ValueError:
        return 0.0


def banner_dates(text: str) -> list[date]:
    """Each day that the banner of iostat or mpstat can mean, since the order of day and month follows the locale."""
    found = []
    if banner := _BANNER.search(text[:2000]):
        for layout in ("%Y-%m-%d", "%m/%d/%Y", "%m/%d/%y", "%d/%m/%Y", "%d/%m/%y", "%d.%m.%Y"):
            with suppress(ValueError):
                found.append(datetime.strptime(banner[2], layout).date())
    return found


def _whole(text: str) -> str:
    """Plain text with decimal points, less a last line that may have been cut off."""
    return _COLOUR.sub("", text[: text.rfind("\n") + 1]).replace(",", ".")


Layout = list[tuple[int, str, float]]


def _layout(names: Iterable[str], columns: Columns) -> Layout:
    return [(place, *columns[name]) for place, name in enumerate(names) if name in columns]


def _row(layout: Layout, fields: list[str]) -> Row:
    """The row's metrics, or nothing if it is not a row of plain numbers."""
    row: Row = {}
    try:
        for place, metric, factor in layout:
            if not 0 <= (value := float(fields[place])) < 1e18:
                return {}
            row[metric] = row.get(metric, 0) + value * factor
    except (ValueError, IndexError):
        return {}
    return row


def parse_iostat(text: str) -> Table:
    """The device that moved the most data. A sum would count a volume and the disks under it twice."""
    reports = _iostat_reports(text)
    moved: dict[str, float] = defaultdict(float)
    for _, _, devices in reports:
        for name, row in devices.items():
            moved[name] += row.get("disk_read_bytes_per_s", 0) + row.get("disk_write_bytes_per_s", 0)
    device = max(moved, key=lambda name: moved[name], default="")
    idle = dict.fromkeys(next((devices[device] for _, _, devices in reports if device in devices), ()), 0.0)
    if len(reports) > 1 and [device in devices for _, _, devices in reports] == [True] * (len(reports) - 1) + [False]:
        reports.pop()  # The file ends inside its last report. Elsewhere, `iostat -z` leaves out an idle device.
    samples = _Samples(text)
    for clock, cpu, devices in reports:
        samples.add(cpu | devices.get(device, idle), clock)
    return replace(samples.table(), device=device)


def _iostat_reports(text: str) -> list[tuple[re.Match[str] | None, Row, dict[str, Row]]]:
    reports: list[tuple[re.Match[str] | None, Row, dict[str, Row]]] = []
    header: list[str] = []
    layout: Layout = []
    clock: re.Match[str] | None = None
    cpu: Row = {}
    seen: dict[str, tuple[str, Row]] = {}  # Most lines are of idle devices, and repeat exactly.
    lines = filter(None, _whole(text).splitlines())
    for line in lines:
        if line in seen:
            reports[-1][2].setdefault(*seen[line])
            continue
        fields = line.split()
        if len(fields) == 1 and header and ":" not in line:
            line += next(lines, "")  # Old releases give a long device name a line of its own.
            fields = line.split()
        if not fields:
            continue
        if fields[0] in ("Device", "Device:") or fields[-1] == "Device":
            if fields != header:
                header, layout, seen = fields, _layout(fields, _IOSTAT), {}
            reports.append((clock, cpu, {}))
            clock, cpu = None, {}
        elif fields[0] == "avg-cpu:":
            cpu = _row(_layout(fields[1:], _CPU), next(lines, "").split())
        elif len(fields) == len(header) and (row := _row(layout, fields)):
            seen[line] = fields[-1 if header[-1] == "Device" else 0], row
            reports[-1][2].setdefault(*seen[line])
        else:
            clock = _CLOCK.search(line) or clock
    return reports


def parse_vmstat(text: str) -> Table:
    samples = _Samples(text)
    layout: Layout = []
    for line in _whole(text).splitlines():
        clock = _CLOCK.search(line) if ":" in line else None
        fields = (line.replace(clock[0], "") if clock else line).split()
        if fields[:2] == ["r", "b"]:
            layout = _layout(fields, _VMSTAT)
        elif row := _row(layout, fields):
            samples.add(row, clock)
    return samples.table()


def parse_mpstat(text: str) -> Table:
    """The rows for all CPUs together. The rows of single CPUs, most of the file, are not even split."""
    samples = _Samples(text)
    text = _whole(text)
    layout: Layout = []
    for match in re.finditer(r" (CPU +%.*|all .*)", text):
        fields = match[1].split()
        before = text[max(match.start() - 40, 0) : match.start()].rpartition("\n")[2]
        if fields[0] == "CPU":
            layout = _layout(fields, _CPU)
        elif (clock := _CLOCK.search(before)) and (row := _row(layout, fields)):
            samples.add(row, clock)
    return samples.table()


def parse_dstat(text: str) -> Table:
    """Of several groups of one kind, such as one for each disk, the total is read, or else the first."""
    samples = _Samples(text)
    titles: list[str] = []
    groups: dict[int, tuple[int, Layout]] = {}
    for line in _whole(text).splitlines():
        sections = [section.split() for section in line.split("|")]
        if line.startswith("-"):
            titles, groups = line.split(), {}
        elif len(sections) != len(titles):
            continue
        elif not groups:
            groups = _dstat_groups(titles, sections)
        else:
            row: Row = {}
            for group, (width, layout) in groups.items():
                for place, metric, step in layout if len(sections[group]) == width else ():
                    if number := _SCALED.fullmatch(sections[group][place]):
                        row[metric] = row.get(metric, 0) + float(number[1]) * step ** "BkMGT".index(number[2])
            samples.add(row, _CLOCK.search(line))
    return samples.table()


def _dstat_groups(titles: list[str], names: list[list[str]]) -> dict[int, tuple[int, Layout]]:
    groups = {}
    for kind, columns in _DSTAT.items():
        layouts = {place: _layout(names[place], columns) for place, title in enumerate(titles) if kind in title}
        if usable := [place for place, layout in layouts.items() if layout]:
            place = min(usable, key=lambda place: "total" not in titles[place])
            groups[place] = len(names[place]), layouts[place]
    return groups


PARSERS: dict[str, Callable[[str], Table]] = {
    "iostat": parse_iostat,
    "mpstat": parse_mpstat,
    "vmstat": parse_vmstat,
    "dstat": parse_dstat,
}
# Unless told otherwise these begin with averages since boot, or with a blank row in their place.
SINCE_BOOT = ("iostat", "vmstat", "dstat")
