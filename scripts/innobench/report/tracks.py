"""The charts of one run against time, cut down to the room that the page has for each run."""

from typing import NamedTuple

import numpy as np

from innobench.analysis.raw import Telemetry
from innobench.report.packing import pack, thin
from innobench.results.sysbench import Run
from innobench.stats.variance import Floats
from innobench.util.units import MIB

# All runs together may take this much of the page. Each needs some for its text, and a sample takes 2⅔ bytes.
_PAGE_BYTES = 6_500_000
_TEXT_BYTES = 750
_SYSBENCH_SHARE = 0.8
_FEWEST_POINTS = 12
_TRACK_COST = 9

_CPU = {"cpu_user_pct": "user", "cpu_system_pct": "system", "cpu_iowait_pct": "I/O wait", "cpu_steal_pct": "steal"}
# Title, unit, the size of that unit, and the metrics with their labels. The last are the first to be left out.
_PANELS: list[tuple[str, str, int, dict[str, str]]] = [
    ("CPU of the server's host", "%", 1, _CPU),
    ("Disk traffic", "MiB/s", MIB, {"disk_read_bytes_per_s": "read", "disk_write_bytes_per_s": "written"}),
    ("CPU of the client's host", "%", 1, {f"client:{metric}": label for metric, label in _CPU.items()}),
    (
        "CPU by process",
        "CPUs",
        1,
        {"server_cpu_cores": "server", "client_cpu_cores": "sysbench", "client:client_cpu_cores": "sysbench"},
    ),
    ("Disk busy", "%", 1, {"disk_busy_pct": "busy"}),
    ("Context switches", "per second", 1, {"context_switches_per_s": "switches"}),
    (
        "Buffer pool traffic",
        "pages/s",
        1,
        {"innodb_buffer_pool_reads_per_s": "read", "innodb_buffer_pool_pages_flushed_per_s": "flushed"},
    ),
    ("Dirty pages", "pages", 1, {"innodb_buffer_pool_pages_dirty": "dirty"}),
    ("Purge backlog", "transactions", 1, {"innodb_history_list_length": "history list"}),
    ("Network traffic", "MiB/s", MIB, {"net_rx_bytes_per_s": "received", "net_tx_bytes_per_s": "sent"}),
]


class Track(NamedTuple):
    label: str
    first: float
    step: int
    packed: str


class Panel(NamedTuple):
    title: str
    unit: str
    tracks: list[Track]


def room_for(runs: int) -> int:
    """How many samples each of that many runs may carry."""
    return max((_PAGE_BYTES // max(runs, 1) - _TEXT_BYTES) * 3 // 8, 0)


def _track(label: str, seconds: Floats, values: Floats, most: int, *, peaks: bool = False) -> Track:
    first, step, points = thin(seconds, values, most, peaks=peaks)
    return Track(label, first, step, pack(points))


def _sysbench_points(room: int) -> int:
    return max(int(room * _SYSBENCH_SHARE / 2), _FEWEST_POINTS)


def of_run(run: Run, room: int) -> list[Panel]:
    """Throughput and latency. Where seconds must share a point, latency shows the worst of them."""
    if not run.series:
        return []
    seconds, most = np.asarray(run.series.second, dtype=float), _sysbench_points(room)
    panels = [Panel("Throughput", "TPS", [_track("throughput", seconds, np.asarray(run.series.tps), most)])]
    if np.isfinite(latency := np.asarray(run.series.latency_ms)).any():
        track = _track("latency", seconds, latency, most, peaks=True)
        title = f"p{run.interval_percentile:g} latency" if run.interval_percentile else "Latency"
        panels.append(Panel(title + (", worst in each step" if len(seconds) > most else ""), "ms", [track]))
    return panels


def of_telemetry(telemetry: Telemetry, run: Run, room: int) -> list[Panel]:
    traces = telemetry.server | {f"client:{name}": trace for name, trace in telemetry.client.items()}
    room -= 2 * min(len(run.series), _sysbench_points(room))
    panels = [
        (title, unit, size, present)
        for title, unit, size, metrics in _PANELS
        if (present := [(name, label) for name, label in metrics.items() if name in traces])
    ]
    while len(panels) > 1 and sum(len(panel[-1]) for panel in panels) * (_FEWEST_POINTS + _TRACK_COST) > room:
        panels.pop()
    most = max(room // max(sum(len(panel[-1]) for panel in panels), 1) - _TRACK_COST, _FEWEST_POINTS)
    found = []
    for title, unit, size, present in panels:
        tracks = [_track(label, traces[name].seconds, traces[name].values / size, most) for name, label in present]
        found.append(Panel(title, unit, tracks))
    return found
