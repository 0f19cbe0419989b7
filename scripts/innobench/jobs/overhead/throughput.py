"""TPS under innobench against TPS by hand.

A host's speed wanders by far more than the 2% in question. So both servers of a pair live at once and take turns of
a few seconds, while the resting one is frozen. The unit of replication is still the pair of fresh servers.
"""

import statistics
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field

from innobench.jobs.overhead.baseline import by_hand
from innobench.jobs.overhead.bench import TABLES, Bench
from innobench.jobs.overhead.table import Figure, Interval95, in_turn
from innobench.load.sysbench import Sysbench
from innobench.plan.server_spec import ServerSpec
from innobench.server.local_host import LocalHost
from innobench.server.process import Mysqld
from innobench.server.protocols import Server
from innobench.util.progress import say
from innobench.util.text import count

PAIRS = 5


@dataclass
class _Side:
    process: Mysqld
    run: Callable[[int], float]
    tps: list[float] = field(default_factory=list)


@contextmanager
def _frozen(process: Mysqld) -> Iterator[None]:
    """A server that only rests would still flush and purge during the other's turn."""
    process.stop_process()
    try:
        yield
    finally:
        process.continue_process()


def _harnessed_tps(bench: Bench, server: Server, spec: ServerSpec, seed: int) -> float:
    """What a campaign does for a cell: all telemetry, and a look at the server and the collectors each second."""
    server.start_recording(bench.options.seconds)
    outcome = Sysbench(bench.catalogue).run(
        spec.create_workload(),
        server.started.endpoint,
        threads=bench.options.threads,
        seconds=bench.options.seconds,
        seed=seed,
        output=bench.folder / "sysbench.txt",
        on_start=server.watch_client,
        on_interval=lambda _interval: server.check(),
    )
    server.stop_recording()
    return outcome.run.tps or 0


def _pair(bench: Bench, host: LocalHost, spec: ServerSpec, number: int) -> tuple[float, float]:
    options = bench.options
    with by_hand(bench, host, spec) as hand, ExitStack() as stack:
        hand.prepare(TABLES)
        server = stack.enter_context(closing(host.start(spec)))
        server.started.endpoint.connect().close()
        server.get_ready(scan=True, writes=False)
        hand.server.get_ready(scan=True, writes=False)
        ours = _Side(server.process, lambda seed: _harnessed_tps(bench, server, spec, seed))
        theirs = _Side(hand.server.process, lambda seed: hand.tps(options.threads, options.seconds, seed))
        for window in range(options.windows + 1):
            for side in in_turn(ours, theirs, number + window):
                with _frozen((theirs if side is ours else ours).process):
                    side.tps.append(side.run(1 + number * 1000 + window))
    return statistics.fmean(ours.tps[1:]), statistics.fmean(theirs.tps[1:])  # the first turn is the warm-up


def measure(bench: Bench) -> list[Figure]:
    options, pairs = bench.options, []
    with bench.host() as host:
        spec = bench.spec(bench.small_rows)
        host.load(spec)
        for number in range(options.pairs or PAIRS):
            pairs.append(_pair(bench, host, spec, number))
            say(f"  pair {number + 1}: {pairs[-1][0]:,.1f} TPS under innobench, {pairs[-1][1]:,.1f} by hand")
    ours, theirs = zip(*pairs, strict=True)
    basis = (
        f"{count(len(pairs), 'pair')} of {options.windows} × {options.seconds} s, {options.workload}, "
        f"{options.threads} threads, {TABLES} × {bench.small_rows:,} rows: "
        f"{statistics.fmean(ours):,.0f} and {statistics.fmean(theirs):,.0f} TPS"
    )
    name = f"TPS under innobench ({spec.contender.isolation}, all telemetry) ÷ TPS by hand"
    return [Figure(name, Interval95.of_ratios(ours, theirs), basis, least=0.98)]
