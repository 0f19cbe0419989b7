"""Runs at a fixed rate. A search for a latency target stores its trials beside the run that had no limit."""

import math
from dataclasses import dataclass
from typing import Self

from innobench.model.latency_target import LatencyTarget
from innobench.results.sysbench import Run

TRIAL_FILES = "trial-[0-9][0-9].txt"

_MIN_SHARE_OF_RATE = 0.97
# As shares of the throughput with no limit. The highest is above 1, since that run may have met a slow moment.
_LOWEST_SHARE, _HIGHEST_SHARE = 0.02, 1.25


def trial_file(number: int) -> str:
    return f"trial-{number:02}.txt"


def shortfall(run: Run, rate: int) -> str:
    """The queue holds 131,072 events, so a short run can fall far behind without sysbench noticing."""
    offered = rate * (run.seconds or 0)
    chance = 4 * math.sqrt(offered)  # arrivals are a Poisson process
    if run.queue_full or (run.transactions or 0) < offered * _MIN_SHARE_OF_RATE - chance:
        served = "its queue filled within a second" if run.tps is None else f"{run.tps:,.0f} were served"
        return f"rate not sustained: {rate:,} transactions a second were offered, and {served}"
    return ""


def transactions_to_search(target: LatencyTarget) -> int:
    """What the run with no limit must make, so that a trial at half its rate still has the percentile."""
    return 2 * target.fewest_transactions


def rate_limits(unlimited: Run, target: LatencyTarget, seconds: int) -> tuple[int, int] | None:
    """The lowest and the highest rate worth a trial, or None if there are too few transactions for the percentile."""
    if not unlimited.tps or (unlimited.transactions or 0) < transactions_to_search(target):
        return None
    lowest = math.ceil(max(_LOWEST_SHARE * unlimited.tps, target.fewest_transactions / seconds))
    return lowest, max(math.ceil(_HIGHEST_SHARE * unlimited.tps), lowest)


@dataclass(frozen=True)
class RateTrial:
    """`latency_ms` is the target's percentile. A run whose queue filled has none."""

    rate: int
    tps: float | None
    transactions: int
    latency_ms: float | None
    sustained: bool
    held: bool

    @classmethod
    def of(cls, run: Run, rate: int, target: LatencyTarget) -> Self:
        # The histogram has one more decimal than the percentile that sysbench prints.
        latency = Run(histogram=run.histogram).percentile(target.percent)
        sustained = not shortfall(run, rate)
        held = sustained and latency is not None and latency <= target.ms
        return cls(rate, run.tps, run.transactions or 0, latency, sustained, held)

    @property
    def result(self) -> str:
        return "held" if self.held else "missed" if self.sustained else "not sustained"
