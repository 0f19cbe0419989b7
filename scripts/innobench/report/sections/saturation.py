"""Each contender's peak, the threads that it needs to come near that peak, and what more threads do."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from innobench.report import drawing, standing, words
from innobench.report.document import Block, Claim, Fold, Group, Section, Table, introduced, row_of
from innobench.report.findings import finding, in_scope, with_parts
from innobench.report.points import Experiment, ReportContender, ReportPoint, peak
from innobench.report.scope import at_tiers, by_tier, within
from innobench.report.study import Study
from innobench.util.grouping import grouped
from innobench.util.text import count, listing

PLACE = 45

NEAR_PEAK = 0.9
COLLAPSE = 0.75

Sweeps = Mapping[ReportContender, Sequence[ReportPoint]]


def build(study: Study) -> Section:
    blocks: list[Block] = []
    claims: list[Claim] = []
    for experiment in study.experiments:
        tiers = {pool: curves for pool, curves in experiment.curves.items() if experiment.peaks[pool]}
        swept = {pool: curves for pool, curves in tiers.items() if len(drawing.thread_levels(curves)) > 1}
        for pools, scope in by_tier(tiers):
            claims += in_scope(_highest(experiment, pools), scope)
        for pools, scope in by_tier(swept):
            falls = _collapse(experiment, [swept[pool] for pool in pools])
            claims += in_scope([*_saturation(experiment, pools[-1], swept[pools[-1]]), *falls], scope)
        if swept:
            peaks = [Group([_peaks(experiment, pool, curves)], at_tiers(pool)) for pool, curves in swept.items()]
            gains = [Group([_gains(pool, curves)], at_tiers(pool)) for pool, curves in swept.items()]
            blocks.append(Group([*peaks, Fold("Gain per added thread", gains)], within(experiment) & at_tiers(*swept)))
    method = (
        f"The peak is the highest mean over the thread levels. A server saturates at the fewest threads that give "
        f"{NEAR_PEAK:.0%} of its peak; if only the last level does, the true peak may lie beyond."
    )
    return Section("saturation", "Saturation", introduced(method, blocks), claims)


def saturated(curve: Sequence[ReportPoint]) -> ReportPoint | None:
    """The point at which the curve saturates, or None if it was still rising at its end."""
    valid = [point for point in curve if point.valid]
    best = max((point.tps.value for point in valid), default=0)
    return next((point for point in valid[:-1] if point.tps.value >= NEAR_PEAK * best), None)


def _highest(experiment: Experiment, pools: Sequence[int]) -> list[Claim]:
    unlimited = [point for point in experiment.points if point.rate is None and point.pool in pools]
    peaks = map(peak, grouped(unlimited, lambda point: point.contender).values())
    first, *others = ranked = sorted(filter(None, peaks), key=lambda point: -point.tps.value)
    text = f"The highest throughput measured was {words.number(first.value())} TPS, by {first.contender.label} "
    text += f"({first.place})."
    if others:
        second = others[0]
        where = "at the same point" if second.place == first.place else f"({second.place})"
        text += f" Next came {second.contender.label} with {drawing.shown(second)} {where}{_lead(first, second)}."
    parts = {point.contender: f"{drawing.shown(point)} TPS ({point.place})." for point in ranked}
    whole = finding(experiment.title, "Peak", text, ranked[:2])
    return with_parts(whole, "The highest throughput that was measured, which is no verdict:", parts, ranked)


def _lead(first: ReportPoint, second: ReportPoint) -> str:
    if min(len(first.valid), len(second.valid)) < 2:
        return "; single runs get no verdict"
    if not (result := second.judged_against(first)):
        return "; peaks at different points get no verdict"
    verdicts = {"equivalent": ", which is equivalent", "inconclusive": ", and the difference is within the noise"}
    lead = verdicts.get(result.verdict, f", where it is {result.verdict}")
    return lead + standing.fewer_repeats(result, first, second)


def _saturation(experiment: Experiment, pool: int, curves: Sweeps) -> list[Claim]:
    knees = {
        contender: saturated(curve)
        for contender, curve in curves.items()
        if sum(bool(point.valid) for point in curve) > 1
    }
    parts = []
    if levels := sorted({knee.threads for knee in knees.values() if knee}):
        labels = [contender.label for contender, knee in knees.items() if knee]
        who = "every contender" if len(labels) == len(curves) > 1 else listing(labels, 3)
        needed = count(levels[0], "thread") if len(levels) == 1 else f"{levels[0]} to {levels[-1]} threads"
        parts.append(f"{who} reached {NEAR_PEAK:.0%} of peak throughput by {needed}")
    if rising := [contender.label for contender, knee in knees.items() if not knee]:
        who = "no contender had" if len(rising) == len(curves) > 1 else f"{listing(rising, 3)} had not"
        parts.append(f"{who} levelled off at the most threads measured")
    text = f"With the {words.pool(pool)}, {'; '.join(parts) or 'too few levels have results to tell'}."
    points = [point for curve in curves.values() for point in curve]
    each = {
        who: f"{count(knee.threads, 'thread')}." if knee else "it had not levelled off at the most threads measured."
        for who, knee in knees.items()
    }
    opening = f"With the {words.pool(pool)}, the threads that gave {NEAR_PEAK:.0%} of peak throughput:"
    return with_parts(finding(experiment.title, "Saturation", text, points), opening, each)


def _collapse(experiment: Experiment, tiers: Sequence[Sweeps]) -> list[Claim]:
    """Each contender's worst fall from its peak to the last level, where the noise does not explain it."""
    falls = []
    for curve in (curve for curves in tiers for curve in curves.values()):
        if (best := peak(curve)) and (last := curve[-1]).valid:
            kept = last.over(best)
            if kept.ratio < COLLAPSE and not kept.within_noise:
                falls.append((kept.ratio, best, last))
    if not falls:
        return []
    by_contender = grouped(sorted(falls, key=lambda fall: fall[0]), lambda fall: fall[1].contender)
    worst = [of_contender[0] for of_contender in by_contender.values()]
    parts = {
        best.contender: f"fell by {words.percent(1 - share)}, from {words.number(best.value())} TPS at "
        f"{count(best.threads, 'thread')} to {words.number(last.value())} at {last.threads:,} "
        f"({words.pool(best.pool)})."
        for share, best, last in worst
    }
    (_, best, _), *others = worst
    text = f"{best.contender.label} {parts[best.contender]}"
    if others:
        rest = (f"{top.contender.label} ({words.percent(1 - left)})" for left, top, _ in others)
        text += f" {listing(rest, 4)} also lost over {1 - COLLAPSE:.0%} of a peak."
    points = [point for _, *pair in worst for point in pair]
    whole = finding(experiment.title, "Past the peak", text, points)
    return with_parts(whole, f"More threads cost over {1 - COLLAPSE:.0%} of a peak.", parts)


def _peaks(experiment: Experiment, pool: int, curves: Sweeps) -> Table:
    most = drawing.thread_levels(curves)[-1]
    rows = []
    for contender, curve in curves.items():
        if not (best := peak(curve)):
            rows.append(row_of(contender, curve[0].gap, *[words.GAP] * 5))
            continue
        knee = saturated(curve)
        (last,) = drawing.at_levels(curve, [most])
        kept = words.percent(last.tps.value / best.tps.value) if last and last.valid else words.GAP
        limits = words.bottlenecks([experiment.source.diagnosis(cell).bottleneck for cell in best.valid])
        cells = [drawing.shown(best), f"{best.threads:,}", f"{knee.threads:,}" if knee else "not reached"]
        rows.append(row_of(contender, *cells, drawing.shown(last), kept, limits))
    columns = ["Peak TPS", "At threads", "Saturates at", f"TPS at {most:,}", "Of peak", "Bottleneck at peak"]
    return Table(f"{experiment.title}: {words.pool(pool)}", ["Contender", *columns], rows, range(1, 6))


def _gains(pool: int, curves: Sweeps) -> Table:
    levels = drawing.thread_levels(curves)
    rows = [
        row_of(contender, *(_gain(*step) for step in pairwise(drawing.at_levels(curve, levels))))
        for contender, curve in curves.items()
    ]
    columns = ["Threads", *(f"{fewer} → {more}" for fewer, more in pairwise(levels))]
    return Table(f"TPS gained per added thread: {words.pool(pool)}", columns, rows, range(1, len(columns)))


def _gain(fewer: ReportPoint | None, more: ReportPoint | None) -> str:
    if not (fewer and more and fewer.valid and more.valid):
        return words.GAP
    return words.number((more.tps.value - fewer.tps.value) / (more.threads - fewer.threads))
