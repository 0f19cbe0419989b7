"""The CPU and memory of the harness with its collectors, from the telemetry of real campaigns."""

import math
import statistics
import time
from bisect import bisect
from collections.abc import Callable
from pathlib import Path

from innobench.jobs.overhead.bench import Bench
from innobench.jobs.overhead.table import Figure, Interval95
from innobench.model.cell import Cell
from innobench.results.counter_rows import counter_column
from innobench.results.reader import Campaign, open_campaign
from innobench.server.telemetry import kernel
from innobench.suite.files import Document
from innobench.util.errors import RunFault
from innobench.util.text import count

CPU_CELLS = 4
_CPU_CELL_WINDOWS = 3
_LEVELS = 50
_MB = 10**6
# Python takes memory from the system a megabyte at a time, and keeps a few facts about each finished cell.
_FLAT_MB = 5
_NO_WARMUP = {"read": 0, "write": 0, "ramp": 0, "settle": 0}


def _campaign(bench: Bench, keys: Document, watch: Callable[[int], None] | None = None) -> Campaign:
    suite, out = bench.suite_file({**keys, "warmup": _NO_WARMUP}), bench.folder / "campaign"
    bench.innobench("run", suite, "--size", bench.options.size, "--out", out, watch=watch)
    return open_campaign(out)


def _column(campaign: Campaign, cell: Cell, name: str) -> list[float]:
    return counter_column(campaign.text(cell, "system.csv") or "", name)


def _peak_mb(campaign: Campaign, cell: Cell) -> float:
    return max(_column(campaign, cell, "harness_rss_bytes")) / _MB


def _share_of_a_core(campaign: Campaign, cell: Cell) -> float:
    rows = zip(_column(campaign, cell, "time"), _column(campaign, cell, "harness_cpu_s"), strict=True)
    inside = [row for row in rows if (cell.began or 0) < row[0] < (cell.ended or 0)]
    if len(inside) < 2:
        raise RunFault(f"{cell.id} has no whole second of telemetry", "Raise --duration.")
    (began, used_before), (ended, used) = inside[0], inside[-1]
    return (used - used_before) / (ended - began)


def cpu(bench: Bench) -> list[Figure]:
    options = bench.options
    seconds = _CPU_CELL_WINDOWS * options.seconds
    levels = [options.threads + step for step in range(options.pairs or CPU_CELLS)]
    campaign = _campaign(bench, {**bench.keys(bench.small_rows), "threads": levels, "repeats": 1, "duration": seconds})
    shares = [_share_of_a_core(campaign, cell) for cell in campaign.cells]
    peak = max(_peak_mb(campaign, cell) for cell in campaign.cells)
    basis = f"{count(len(shares), 'cell')} of {seconds} s, {options.workload}"
    return [
        Figure("CPU of harness and collectors, of one core", Interval95.of(shares), basis, most=0.02, form="{:.2%}"),
        Figure("Peak memory of harness and collectors", Interval95(peak), basis, most=150, form="{:.0f} MB"),
    ]


def memory(bench: Bench) -> list[Figure]:
    levels = min(bench.options.cells, _LEVELS)
    keys = {
        "workloads": [str(Path(__file__).with_name("brief.lua"))],
        "dataset": {"tables": 1, "rows": 1000},
        "tiers": ["32M"],
        "threads": list(range(1, levels + 1)),
        "repeats": math.ceil(bench.options.cells / levels),
        "duration": 60,
    }
    heap: list[tuple[float, float]] = []

    def watch(pid: int) -> None:
        # Resident memory as a whole could hide a leak: it falls when the kernel drops a library's pages.
        if kib := kernel.field(kernel.read(kernel.PROC / f"{pid}/status").expandtabs(), b"RssAnon"):
            heap.append((time.time(), kib * 1024 / _MB))

    campaign = _campaign(bench, keys, watch)
    peaks = [_peak_mb(campaign, cell) for cell in campaign.cells]
    heaps = [heap[max(bisect(heap, (end,)) - 1, 0)][1] for end in sorted(cell.ended or 0 for cell in campaign.cells)]
    tenth = max(len(heaps) // 10, 1)
    first, last = statistics.median(heaps[:tenth]), statistics.median(heaps[-tenth:])
    basis = f"{len(peaks):,} brief cells"
    return [
        Figure(f"Peak memory over {len(peaks):,} cells", Interval95(max(peaks)), basis, most=150, form="{:.0f} MB"),
        Figure(
            "Growth of the harness's heap from their first tenth to their last",
            Interval95(last - first),
            f"{basis}: medians of {first:.1f} and {last:.1f} MB",
            most=_FLAT_MB,
            form="{:+.1f} MB",
        ),
    ]
