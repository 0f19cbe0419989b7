"""Loading and restoring the dataset against `sysbench prepare`, and how both grow with the rows."""

import os
import shutil
import statistics
import time
from collections import defaultdict

from innobench.jobs.overhead.baseline import by_hand
from innobench.jobs.overhead.bench import TABLES, Bench
from innobench.jobs.overhead.table import Figure, Interval95, in_turn
from innobench.plan.server_spec import ServerSpec
from innobench.server import snapshots
from innobench.server.local_host import LocalHost
from innobench.server.storage import Storage
from innobench.util.progress import say
from innobench.util.text import count
from innobench.util.units import GIB, MIB

PAIRS = 3
SCALING = 1.3


def _prepare(bench: Bench, host: LocalHost, spec: ServerSpec) -> dict[str, float]:
    with by_hand(bench, host, spec) as hand:
        os.sync()
        return {"prepare": hand.prepare(len(os.sched_getaffinity(0)))}


def _load_and_restore(bench: Bench, spec: ServerSpec, suffix: str = "") -> dict[str, float]:
    storage = Storage(bench.folder)
    snapshots.ensure_empty(bench.catalogue, storage, spec)
    os.sync()
    began = time.perf_counter()
    load = snapshots.ensure_loaded(bench.catalogue, storage, spec).load_seconds
    whole = time.perf_counter() - began
    with storage.server_folder() as folder:
        os.sync()
        began = time.perf_counter()
        storage.restore(spec.snapshot_name(), spec.build, folder)
        restore = time.perf_counter() - began
    for snapshot in bench.folder.glob(f"snapshots/{spec.snapshot_name()}_*"):
        shutil.rmtree(snapshot)
    return {f"load{suffix}": load, f"whole{suffix}": whole, f"restore{suffix}": restore}


def measure(bench: Bench) -> list[Figure]:
    rows, small_rows = bench.options.rows, bench.small_rows
    # The redo log of the studies, 4G, at the default number of rows. A small one would only slow the baseline.
    redo = {"redo_capacity": min(4 * GIB, -(-rows // 15_625) * 64 * MIB)}
    seconds: dict[str, list[float]] = defaultdict(list)
    with bench.host() as host:
        large, small = (bench.spec(size, redo) for size in (rows, small_rows))
        for number in range(bench.options.pairs or PAIRS):
            taken = _load_and_restore(bench, small, " a tenth")
            for harnessed in in_turn(True, False, number):
                taken |= _load_and_restore(bench, large) if harnessed else _prepare(bench, host, large)
            say(f"  pair {number + 1}: " + ", ".join(f"{name} {took:.2f} s" for name, took in taken.items()))
            for name, took in taken.items():
                seconds[name].append(took)

    def row(name: str, above: str, below: str, most: float, factor: float = 1) -> Figure:
        ratio = Interval95.of_ratios([took * factor for took in seconds[above]], seconds[below])
        means = " and ".join(f"{statistics.fmean(seconds[side]):.2f} s" for side in (above, below))
        basis = f"{count(len(seconds[above]), 'pair')}, {TABLES} × {rows:,} rows: {means}"
        return Figure(name, ratio, basis, most=most)

    tenth = small_rows / rows
    return [
        row("Seeded load with its fingerprint ÷ `sysbench prepare`", "load", "prepare", 0.5),
        row("The same with the server's start, clean shutdown and sync", "whole", "prepare", float("inf")),
        row("Restore, synced to disk, ÷ `sysbench prepare`", "restore", "prepare", 0.1),
        row("Load time per row ÷ that at a tenth of the rows", "load", "load a tenth", SCALING, tenth),
        row("Restore time per row ÷ that at a tenth of the rows", "restore", "restore a tenth", SCALING, tenth),
    ]
