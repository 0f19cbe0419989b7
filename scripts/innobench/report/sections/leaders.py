"""Who leads where, at a glance."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from innobench.report import drawing, words
from innobench.report.contests import Contest, contests
from innobench.report.document import Block, Charts, Claim, Item, Live, Row, Section, Table, Text
from innobench.report.findings import finding
from innobench.report.points import Experiment, peak
from innobench.report.scope import at_tiers
from innobench.report.sections import sweep
from innobench.report.study import Study
from innobench.util.grouping import grouped
from innobench.util.text import count, listing

PLACE = -9

_MEANINGS = {
    "lead": "Leads: it beats every other, beyond the noise.",
    "tie": "Tie: within the margin of {margin}.",
    "undecided": "Undecided: {causes} hide who leads.",
    "ahead": "Ahead: in a single run, so no verdict.",
    "close": "Too close: single runs within {margin}.",
    "measured": "Only measured: this metric gets no verdict.",
}
_OPEN = {"tie": "a tie", "undecided": "undecided", "close": "too close to call", "none": "no result"}


def meanings(study: Study) -> dict[str, str]:
    margin = listing((f"{source.manifest.margin * 100:g}%" for source in study.sources), last="or")
    is_emulated = any(entry.emulated for source in study.sources for entry in source.manifest.contenders)
    causes = f"{'emulation, ' if is_emulated else ''}noise, errors or failed runs"
    return {outcome: text.format(margin=margin, causes=causes) for outcome, text in _MEANINGS.items()}


def build(study: Study) -> Section:
    if not any(point.valid for point in study.points):
        return Section("leaders", "", [])
    found = {experiment: contests(experiment) for experiment in study.experiments}
    static: list[Block] = [_grid(experiment, held) for experiment, held in found.items()]
    seen = {contest.outcome for held in found.values() for contest in held}
    static.append(Text(" ".join(text for outcome, text in meanings(study).items() if outcome in seen), "note"))
    if swept := sweep.charts(study.experiments[0]):
        static.append(Charts(swept[max(swept)][-1:]))
    elif curves := study.experiments[0].curves:
        static.append(Charts([drawing.against_threads(max(curves), curves[max(curves)], "tps")]))
    claims = [claim for experiment, held in found.items() for claim in _claims(experiment, held)]
    title = "Who leads where" if len(study.contenders) > 1 else "At a glance"
    return Section("leaders", title, [Live("leaders", static)], claims)


def _grid(experiment: Experiment, found: Sequence[Contest]) -> Table:
    pools = sorted({contest.point.pool for contest in found})
    rows = []
    rising = sorted(found, key=lambda contest: (contest.point.rate or 0, contest.point.threads))
    for load, level in grouped(rising, lambda contest: contest.load).items():
        texts = {contest.point.pool: contest.text for contest in level}
        rows.append(Row([load, *(texts.get(pool, words.GAP) for pool in pools)]))
    return Table(experiment.title, ["Threads", *(words.pool(pool) for pool in pools)], rows)


def _claims(experiment: Experiment, found: Sequence[Contest]) -> Iterator[Claim]:
    if any(len(contest.ranked) > 1 for contest in found):
        tiers = grouped(found, lambda contest: contest.point.pool)
        lines = [Item(f"{words.pool(pool)}: {_of_tier(tier)}", at_tiers(pool)) for pool, tier in tiers.items()]
        claim = finding(experiment.title, "Leaders", " ".join(line.text for line in lines), experiment.points)
        # page/findings.js writes it again for the contenders and the metric in view.
        yield replace(claim, lines=lines, scope=replace(claim.scope, all_of=()))


def _of_tier(found: Sequence[Contest]) -> str:
    verbs = {"lead": "leads", "ahead": "is ahead", "alone": "has the only result"}
    tally = Counter(
        f"{contest.point.contender.label} {verbs[contest.outcome]}"
        if contest.outcome in verbs
        else _OPEN[contest.outcome]
        for contest in found
    )
    levels = count(len(found), "load level" if any(contest.point.rate for contest in found) else "thread level")
    if len(tally) == 1:
        extent = {1: "", 2: f" at both {levels.removeprefix('2 ')}"}.get(len(found), f" at all {levels}")
        text = next(iter(tally)) + extent
    else:
        (first, most), *rest = sorted(tally.most_common(), key=lambda item: item[0] in _OPEN.values())
        text = "; ".join([f"{first} at {most} of {levels}", *(f"{name} at {amount}" for name, amount in rest)])
    best = peak(point for contest in found if contest.metric == "tps" for point in contest.ranked)
    if not best:
        return f"{text}."
    is_clear = any(contest.point is best and contest.outcome in verbs for contest in found)
    return f"{text}. The peak is {drawing.shown(best)} TPS{f', by {best.contender.label}' if is_clear else ''}."
