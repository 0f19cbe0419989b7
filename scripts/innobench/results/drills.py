"""What a drill leaves in its cell. Times that end in `_at` are seconds since the cell's first load began."""

import math
from collections.abc import Iterable, Sequence
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from innobench.results.counter_rows import number
from innobench.util.record import Record

TIMELINE = "timeline.csv"
# What sysbench printed in the runs that follow the one in sysbench.txt.
CRASH_LOG, AFTER_LOG, SOURCE_LOG, ALTER_LOG = "crash.txt", "recovered.txt", "source.txt", "alter.txt"
# The names of telemetry files begin with these: of the server after that first run, and of its replica.
AFTER, OF_REPLICA = "after-", "replica-"
WARM_SHARE = 0.9

Amount = Annotated[float, Field(ge=0, le=1e18)]
Whole = Annotated[int, Field(ge=0, le=10**18)]
# Pairs of a second and a value.
Samples = Sequence[tuple[float, float]]
Durability = Literal["none", "write", "sync"]
Algorithm = Literal["instant", "in place", "rebuild", "copy", "none", "refused"]


class Crash(Record):
    """`acknowledged` counts the marks that the client saw committed, and `lost` those of them that were gone.

    `promised` says whether the server's settings rule out a loss in such a crash: a `power_cut`, or else the death of
    its process alone. Where they do not, `durability` is the reason. `invariants` is how many were checked afterwards.
    """

    FILE: ClassVar = "recovery.json"

    killed_at: Amount
    committed_at: Amount
    ended_at: Amount
    checkpoint_age_bytes: Whole | None
    acknowledged: Whole
    lost: Whole
    promised: bool
    power_cut: bool = False
    durability: Durability = "none"
    invariants: Whole


class Replicated(Record):
    """`beats` has, for each heartbeat, when the source acknowledged it and how many seconds later the replica had it.

    From `applying_at` to `applied_at` the replica applied the load in source.txt, while the source was idle.
    """

    FILE: ClassVar = "replica.json"

    beats: list[tuple[Amount, Amount]]
    applying_at: Amount
    applied_at: Amount
    tables: Whole
    shares_cpus: bool


class Altered(Record):
    """`error` is the server's refusal, or else its first warning. `latencies` are milliseconds and counts.

    Of the statement's tables, the load had not changed those that are `unwritten`, and the `empty` ones had no rows.
    """

    FILE: ClassVar = "alter.json"

    began_at: Amount
    ended_at: Amount
    algorithm: Algorithm
    error: str = ""
    longest_stall_s: Amount
    slowest_ms: Amount
    latencies: list[tuple[Amount, Whole]]
    retries: Whole
    peak_disk_bytes: Whole
    unwritten: list[str] = []
    empty: list[str] = []

    @property
    def was_made(self) -> bool:
        return self.algorithm not in ("none", "refused")


FIGURE_FILES = (Crash.FILE, Replicated.FILE, Altered.FILE, TIMELINE, SOURCE_LOG)


def timeline_text(rows: Iterable[tuple[float, str, float]]) -> str:
    return "second,name,value\n" + "".join(f"{second:.4f},{name},{value:.0f}\n" for second, name, value in rows)


def parse_timeline(text: str) -> dict[str, list[tuple[float, float]]]:
    """By name, in rising time. A row that is cut off or out of order is left out."""
    series: dict[str, list[tuple[float, float]]] = {}
    for row in text[: text.rfind("\n") + 1].splitlines():
        if len(parts := row.split(",")) == 3 and math.isfinite((second := number(parts[0])) + number(parts[2])):
            samples = series.setdefault(parts[1], [])
            if not samples or second > samples[-1][0]:
                samples.append((second, number(parts[2])))
    return series


def warm_window(duration: float) -> float:
    """The seconds for which throughput must be back, after a run of that length."""
    return min(max(duration / 20, 1), 10)


def first_reaching(totals: Samples, since: float, rate: float, window: float) -> float | None:
    """When the first stretch of at least `window` seconds began, in which a rising total grew at that rate."""
    samples, end = [sample for sample in totals if sample[0] >= since], 0
    for start, (began, before) in enumerate(samples[:-1]):
        while end < len(samples) and samples[end][0] - began < window:
            end += 1
        if end == len(samples):
            break
        # A stretch that begins in silence only makes up for it later.
        if samples[start + 1][1] > before and samples[end][1] - before >= rate * (samples[end][0] - began):
            return began
    return None
