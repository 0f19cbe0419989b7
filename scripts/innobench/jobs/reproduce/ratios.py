"""Whether the ratios between contenders held. Absolute speeds belong to a host, so they are not judged."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from innobench.analysis.compare.verdicts import compare
from innobench.model.cell import Point
from innobench.results.reader import Campaign
from innobench.util.record import Record
from innobench.util.text import columns, too_wide
from innobench.util.units import exact_size

Outcome = Literal["holds", "differs", "undecided"]

# Two noisy repeats can give an interval too wide for a float.
_WIDEST = 100


class Ratio(Record):
    """One campaign's judgement of a contender against the baseline at one point."""

    point: Point
    contender_label: str
    baseline_label: str
    ratio: float
    low: float | None
    high: float | None
    verdict: str
    metric: str = "tps"

    @property
    def half_width(self) -> float | None:
        return math.log(self.high / self.low) / 2 if self.low and self.high else None


class Replication(Record):
    """`change` is the new ratio over the original one, and `low` and `high` bound it."""

    original: Ratio
    rerun: Ratio
    change: float
    low: float | None
    high: float | None
    outcome: Outcome


def of_campaign(campaign: Campaign, baseline: str, margin: float) -> list[Ratio]:
    return [
        Ratio.model_validate(result, from_attributes=True)
        for result in compare(campaign, baseline=baseline, margin=margin).points
        if result.decides
    ]


def replicate(original: Ratio, rerun: Ratio, margin: float) -> Replication:
    """The campaigns are independent, so the squares of their half-widths add up, on the log scale."""
    change = rerun.ratio / original.ratio
    low = high = None
    outcome: Outcome = "undecided"
    if original.half_width is not None and rerun.half_width is not None:
        spread = math.exp(min(math.hypot(original.half_width, rerun.half_width), _WIDEST))
        low, high, bound = change / spread, change * spread, 1 + margin
        if low >= 1 / bound and high <= bound:
            outcome = "holds"
        elif low > bound or high < 1 / bound:
            outcome = "differs"
    return Replication(original=original, rerun=rerun, change=change, low=low, high=high, outcome=outcome)


def judge(original: Sequence[Ratio], rerun: Sequence[Ratio], margin: float) -> list[Replication]:
    again = {(ratio.point, ratio.metric, ratio.contender_label, ratio.baseline_label): ratio for ratio in rerun}
    return [
        replicate(ratio, repeated, margin)
        for ratio in original
        if (repeated := again.get((ratio.point, ratio.metric, ratio.contender_label, ratio.baseline_label)))
    ]


def _figure(value: float, low: float | None, high: float | None) -> str:
    if low is None or high is None or too_wide(low, high):
        return f"{value:.2f}"
    return f"{value:.2f} [{low:.2f}, {high:.2f}]"


def as_lines(judged: Sequence[Replication], margin: float) -> list[str]:
    if not judged:
        return ["No ratio can be judged: that takes two contenders with valid cells at one point, and no emulation."]
    rows = [["workload", "pool", "threads", "contender", "original", "rerun", "rerun ÷ original", "outcome"]]
    for entry in judged:
        point, searched = entry.original.point, ", --slo" if entry.original.metric == "slo_rate" else ""
        rows.append(
            [
                point.workload,
                exact_size(point.buffer_pool_bytes),
                f"{point.threads}" + (f" at {point.rate}/s" if point.rate else searched),
                entry.original.contender_label,
                *(_figure(side.ratio, side.low, side.high) for side in (entry.original, entry.rerun)),
                _figure(entry.change, entry.low, entry.high),
                entry.outcome,
            ]
        )
    counts = Counter(entry.outcome for entry in judged)
    lines = [f"Ratios to {judged[0].original.baseline_label}:", *columns(rows)]
    lines.append(
        f"Within a margin of {margin * 100:g}%: {counts['holds']} hold, {counts['differs']} differ, "
        f"{counts['undecided']} undecided."
    )
    verdicts = [(entry.original.verdict, entry.rerun.verdict) for entry in judged]
    if decided := [(before, now) for before, now in verdicts if before != "inconclusive"]:
        same = sum(before == now for before, now in decided)
        still_open = sum(now == "inconclusive" for _, now in decided)
        lines.append(
            f"Of the original's {len(decided)} verdicts the rerun repeats {same}, "
            f"changes {len(decided) - same - still_open} and leaves {still_open} open."
        )
    if any(entry.low is None for entry in judged):
        lines.append("Single runs give no interval, so they can neither confirm nor refute a ratio.")
    return lines
