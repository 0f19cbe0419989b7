"""Several loads that take short turns, so that all meet the same host however its speed wanders."""

import math
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from innobench.load.process import SysbenchProcess
from innobench.load.program import WAIT
from innobench.load.sql import Endpoint
from innobench.load.sysbench import Sysbench
from innobench.load.workloads.workload import Workload
from innobench.util.errors import RunFault
from innobench.util.pauses import PauseWatch

# Stopping and waking a thread and its partner in the server takes about a hundredth of this.
_TURN_SECONDS_PER_THREAD = 0.002
# sysbench's own timers know nothing of turns. turns.lua times the transactions, and the harness ends the run.
_NO_TIMERS = {"time": 0, "report-interval": 0, "percentile": 0, "histogram": "off"}


def waiting(
    sysbench: Sysbench, workload: Workload, endpoint: Endpoint, *, threads: int, seconds: float, seed: int, output: Path
) -> AbstractContextManager[SysbenchProcess]:
    """A sysbench whose threads connect, and then wait for their first turn."""
    whole = math.ceil(seconds)
    arguments = sysbench.arguments(
        workload, endpoint, threads=threads, seconds=whole, rate=None, seed=seed, overrides=_NO_TIMERS
    )
    env = {"INNOBENCH_OWN_SECONDS": str(whole)}
    return sysbench.spawned(arguments, workload, endpoint, output, whole, order=WAIT, env=env)


@dataclass(eq=False)
class Load:
    """A sysbench that is stopped between its turns.

    Its server runs inside `awake`. `finish` is called there after sysbench has ended. `turns` gains the time of day
    at which each turn began, and its length.
    """

    process: SysbenchProcess
    awake: Callable[[], AbstractContextManager[object]]
    finish: Callable[[SysbenchProcess], None]
    turns: list[tuple[float, float]] = field(default_factory=list)
    seconds: float = 0.0

    def take_turn(self, until: float) -> None:
        """Run until its own clock reads `until`. The turn counts for as long as it really lasts."""
        with self.awake(), self._running() as origin:
            self.process.run_until(origin + until)
            self.process.program.pause()

    def end(self, pauses: PauseWatch) -> None:
        self.process.ask_to_end()
        with self.awake():
            with self._running():
                list(self.process.intervals())
            pauses.check()
            self.finish(self.process)

    @contextmanager
    def _running(self) -> Iterator[float]:
        """Gives the moment of the monotonic clock at which its own read zero."""
        began, origin = time.time(), time.monotonic() - self.seconds
        if not self.process.program.resume(self.seconds):
            raise RunFault("sysbench ran outside its turn", "Something else sent it SIGCONT.")
        yield origin
        before, self.seconds = self.seconds, self.process.program.clock()
        self.turns.append((began, self.seconds - before))

    def as_csv(self) -> str:
        return "time,seconds\n" + "".join(f"{began:.6f},{length:.6f}\n" for began, length in self.turns)


@contextmanager
def _punctual() -> Iterator[None]:
    """Where it is allowed, this thread goes before all others, so that a busy host does not delay a switch."""
    policy, priority = os.sched_getscheduler(0), os.sched_getparam(0)
    with suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    try:
        yield
    finally:
        with suppress(PermissionError):
            os.sched_setscheduler(0, policy, priority)


def turn_length(asked: float, threads: int) -> float:
    return max(asked, threads * _TURN_SECONDS_PER_THREAD)


def round_ends(seconds: float, turn: float, draws: random.Random) -> list[float]:
    """Turns are of uneven length, so that a stop falls at any point of a wait, even if the waits are regular."""
    rounds = max(round(seconds / turn), 1)
    return [*(seconds * (number + draws.uniform(-0.25, 0.25)) / rounds for number in range(1, rounds)), seconds]


def take_turns(
    loads: Sequence[Load], *, seconds: float, turn: float, seed: int, each_round: Callable[[float], None]
) -> None:
    """Give each load `seconds` in all. In a round each has one turn, in random order.

    A turn that ran over shortens the next, so that the loads stay abreast. One that fails or ends leaves at once.
    """
    draws, left = random.Random(seed), list(loads)
    for load in loads:
        load.process.release_threads()
    with closing(PauseWatch(seconds)) as pauses, _punctual():
        for until in round_ends(seconds, turn, draws):
            draws.shuffle(left)
            for load in list(left):
                if load.seconds < until:
                    load.take_turn(until)
                if load.process.failing or load.process.closed:
                    left.remove(load)
                    load.end(pauses)
            pauses.check()
            each_round(until)
        draws.shuffle(left)
        for load in left:
            load.end(pauses)
