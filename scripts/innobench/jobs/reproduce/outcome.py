"""What a reproduction found, and its text."""

from collections import Counter

from innobench.jobs.reproduce.hosts import HostDifference
from innobench.jobs.reproduce.identity import Identity
from innobench.jobs.reproduce.ratios import Replication
from innobench.util.record import Record
from innobench.util.text import columns, first_lines, printable
from innobench.util.units import exact_size

_SHOWN = 6


class Reproduction(Record):
    """`lost` names the cells that were valid in the original and are not in the rerun."""

    identities: list[Identity]
    ran: bool = False
    margin: float = 0.05
    ratios: list[Replication] = []
    hosts: list[HostDifference] = []
    lost: list[str] = []

    @property
    def failed(self) -> bool:
        unconfirmed = not all(identity.confirmed for identity in self.identities)
        return unconfirmed or bool(self.lost) or any(ratio.outcome == "differs" for ratio in self.ratios)


def _figure(value: float, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return f"{value:.2f}"
    return f"{value:.2f} [{low:.2f}, {'>100' if high > 100 else f'{high:.2f}'}]"


def _identity_lines(identity: Identity) -> list[str]:
    state = "identical" if identity.confirmed else "DIFFERENT" if identity.differences else "not compared"
    heading = f"{identity.subject:12}{state} ({identity.compared} {identity.unit})"
    return [heading, *(f"  {line}" for line in first_lines(identity.differences, _SHOWN))]


def _ratio_lines(outcome: Reproduction) -> list[str]:
    if not outcome.ratios:
        return ["No ratio can be judged: that takes two contenders with valid cells at one point."]
    rows = [["workload", "pool", "threads", "contender", "original", "rerun", "rerun ÷ original", "outcome"]]
    for entry in outcome.ratios:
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
    counts = Counter(entry.outcome for entry in outcome.ratios)
    lines = [f"Ratios to {outcome.ratios[0].original.baseline_label}:", *columns(rows)]
    lines.append(
        f"Within a margin of {outcome.margin * 100:g}%: {counts['holds']} hold, {counts['differs']} differ, "
        f"{counts['undecided']} undecided."
    )
    verdicts = [(entry.original.verdict, entry.rerun.verdict) for entry in outcome.ratios]
    if decided := [(before, now) for before, now in verdicts if before != "inconclusive"]:
        same = sum(before == now for before, now in decided)
        still_open = sum(now == "inconclusive" for _, now in decided)
        lines.append(
            f"Of the original's {len(decided)} verdicts the rerun repeats {same}, "
            f"changes {len(decided) - same - still_open} and leaves {still_open} open."
        )
    if any(entry.low is None for entry in outcome.ratios):
        lines.append("Single runs give no interval, so they can neither confirm nor refute a ratio.")
    return lines


def as_text(outcome: Reproduction) -> str:
    lines = [line for identity in outcome.identities for line in _identity_lines(identity)]
    if outcome.ran:
        lines += ["", *_ratio_lines(outcome), *(f"not reproduced: {cell}" for cell in outcome.lost), ""]
        if outcome.hosts:
            rows = [[entry.fact, entry.original, entry.rerun] for entry in outcome.hosts]
            lines += ["The hosts differ:", *columns([["", "original", "rerun"], *rows])]
        else:
            lines.append("The hosts do not differ in any recorded fact.")
    return "\n".join(map(printable, lines))
