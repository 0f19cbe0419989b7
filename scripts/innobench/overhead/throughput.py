"""TPS under innobench against TPS by hand.

A host's speed wanders by far more than the 2% in question. So both servers of a pair live at once and take turns of
a few seconds, while the resting one is frozen. The unit of replication is still the pair of fresh servers.
"""

import os
import signal
import statistics
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from innobench.load.sysbench import Sysbench
from innobench.overhead.baseline import by_hand
from innobench.overhead.bench import TABLES, Bench
from innobench.overhead.table import Figure, Interval95, in_turn
from innobench.server.launch import spawner_for
from innobench.server.local_host import Node
from innobench.server.protocols import DATABASE, Job, Started
from innobench.text import count

PAIRS = 5


@dataclass
class _Side:
    pid: int
    run: Callable[[int], float]
    tps: list[float] = field(default_factory=list)


@contextmanager
def _frozen(pid: int) -> Iterator[None]:
    """A server that only rests would still flush and purge during the other's turn."""
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def _harnessed_tps(bench: Bench, node: Node, job: Job, started: Started, seed: int) -> float:
    """What a campaign does for a cell: all telemetry, and a look at the server and the collectors each second."""
    node.start_recording()
    outcome = Sysbench(bench.catalogue, spawner_for(bench.catalogue)).run(
        job.create_workload(),
        started.endpoint,
        threads=bench.options.threads,
        seconds=bench.options.seconds,
        seed=seed,
        output=bench.folder / "sysbench.txt",
        on_start=node.watch_client,
        on_interval=lambda _interval: node.pulse(0),
    )
    node.stop_recording(False)
    return outcome.run.tps or 0


def _pair(bench: Bench, node: Node, job: Job, number: int) -> tuple[float, float]:
    options = bench.options
    try:
        with by_hand(bench, job) as hand:
            hand.prepare(TABLES)
            started = node.start(job, True)
            started.endpoint.connect().close()
            node.scan()
            job.create_workload().dataset.scan(hand.server.admin.model_copy(update={"database": DATABASE}))
            ours = _Side(started.pid, lambda seed: _harnessed_tps(bench, node, job, started, seed))
            theirs = _Side(hand.server.pid, lambda seed: hand.tps(options.threads, options.seconds, seed))
            for window in range(options.windows + 1):
                for side in in_turn(ours, theirs, number + window):
                    with _frozen((theirs if side is ours else ours).pid):
                        side.tps.append(side.run(1 + number * 1000 + window))
    finally:
        node.stop()
    return statistics.fmean(ours.tps[1:]), statistics.fmean(theirs.tps[1:])  # the first turn is the warm-up


def measure(bench: Bench) -> list[Figure]:
    options, pairs = bench.options, []
    with bench.node() as node:
        job = bench.job(node, bench.small_rows)
        node.load(job)
        for number in range(options.pairs or PAIRS):
            pairs.append(_pair(bench, node, job, number))
            bench.say(f"  pair {number + 1}: {pairs[-1][0]:,.1f} TPS under innobench, {pairs[-1][1]:,.1f} by hand")
    ours, theirs = zip(*pairs, strict=True)
    basis = (
        f"{count(len(pairs), 'pair')} of {options.windows} × {options.seconds} s, {options.workload}, "
        f"{options.threads} threads, {TABLES} × {bench.small_rows:,} rows: "
        f"{statistics.fmean(ours):,.0f} and {statistics.fmean(theirs):,.0f} TPS"
    )
    name = f"TPS under innobench ({job.contender.isolation}, all telemetry) ÷ TPS by hand"
    return [Figure(name, Interval95.of_ratios(ours, theirs), basis, least=0.98)]
