"""The host's cumulative counters, straight from /proc.

Only the few lines that matter are parsed, since this runs every second beside the measurement.
"""

import os
import re
from pathlib import Path

PROC = Path("/proc")
PAGE = os.sysconf("SC_PAGE_SIZE")
_TICK = 1 / os.sysconf("SC_CLK_TCK")
_SECTOR = 512  # the unit of /proc/diskstats, whatever the device's own sector is
_PAGING = {
    b"pgpgin": ("page_in_bytes", 1024),
    b"pgpgout": ("page_out_bytes", 1024),
    b"pswpin": ("swap_in_bytes", PAGE),
    b"pswpout": ("swap_out_bytes", PAGE),
}

Counters = dict[str, float]


def read(path: Path) -> bytes:
    """A file's content, or nothing where a sandbox hides it or its process has ended."""
    try:
        with path.open("rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b""


def field(text: bytes, name: bytes) -> int | None:
    """The first number on the line that starts with `name`."""
    match = re.search(b"\n" + name + rb":? +(\d+)", b"\n" + text)
    return int(match[1]) if match else None


def cpu(stat: bytes) -> Counters:
    if not stat.startswith(b"cpu "):
        return {}
    user, nice, system, idle, iowait, irq, softirq, steal = map(int, stat.split(None, 9)[1:9])
    counters = {
        "cpu_user_s": (user + nice) * _TICK,
        "cpu_system_s": (system + irq + softirq) * _TICK,
        "cpu_idle_s": idle * _TICK,
        "cpu_iowait_s": iowait * _TICK,
        "cpu_steal_s": steal * _TICK,
    }
    for name, column in ((b"ctxt", "context_switches"), (b"intr", "interrupts")):
        if (count := field(stat, name)) is not None:
            counters[column] = count
    return counters


def paging(vmstat: bytes) -> Counters:
    return {
        column: count * unit for name, (column, unit) in _PAGING.items() if (count := field(vmstat, name)) is not None
    }


def disk(diskstats: bytes, device: str) -> Counters:
    start = diskstats.find(f" {device} ".encode())
    if start < 0:
        return {}
    reads, _, read_sectors, _, writes, _, written_sectors, _, _, busy_ms = map(
        int, diskstats[start:].split(None, 11)[1:11]
    )
    return {
        "disk_reads": reads,
        "disk_writes": writes,
        "disk_read_bytes": read_sectors * _SECTOR,
        "disk_write_bytes": written_sectors * _SECTOR,
        "disk_busy_s": busy_ms / 1000,
    }


def interfaces(net_dev: bytes) -> dict[str, list[bytes]]:
    rows = (line.partition(b":") for line in net_dev.splitlines()[2:])
    return {os.fsdecode(name.strip()): numbers.split() for name, _, numbers in rows}


def network(net_dev: bytes, counted: frozenset[str]) -> Counters:
    rows = [numbers for name, numbers in interfaces(net_dev).items() if name in counted]
    if not rows:
        return {}
    return {"net_rx_bytes": sum(int(row[0]) for row in rows), "net_tx_bytes": sum(int(row[8]) for row in rows)}


def device_name(number: int, diskstats: bytes, mountinfo: bytes) -> str | None:
    """The block device under the file system with this device number.

    Btrfs reports a number of its own, so there the device is the one that the mount names.
    """
    wanted = f"{os.major(number)}:{os.minor(number)}"
    devices = {f"{row[0]}:{row[1]}": row[2] for row in map(str.split, os.fsdecode(diskstats).splitlines())}
    if wanted in devices:
        return devices[wanted]
    for line in os.fsdecode(mountinfo).splitlines():
        mount, _, source = line.partition(" - ")
        if mount.split(" ")[2] == wanted:
            name = Path(source.split(" ")[1]).resolve().name
            return name if name in devices.values() else None
    return None


def _device_of(folder: Path) -> str | None:
    diskstats, mountinfo = read(PROC / "diskstats"), read(PROC / "self/mountinfo")
    # A Btrfs subvolume's number is in no table, but that of the mount above it is.
    for place in (folder.resolve(), *folder.resolve().parents):
        if not place.exists():
            continue
        number = place.stat().st_dev
        if name := device_name(number, diskstats, mountinfo):
            return name
        if f" {os.major(number)}:{os.minor(number)} ".encode() in mountinfo:
            break
    return None


class HostCounters:
    """Finds the data directory's disk and the network interfaces once, and then only reads."""

    def __init__(self, data_dir: Path | None) -> None:
        self.device = _device_of(data_dir) if data_dir else None
        # A bond, bridge or VLAN counts again what the interfaces under it have counted.
        self._interfaces = frozenset(
            name for name in interfaces(read(PROC / "net/dev")) if not any(Path("/sys/class/net", name).glob("upper_*"))
        )

    def sample(self) -> Counters:
        return {
            **cpu(read(PROC / "stat")),
            **paging(read(PROC / "vmstat")),
            **network(read(PROC / "net/dev"), self._interfaces),
            **(disk(read(PROC / "diskstats"), self.device) if self.device else {}),
        }
