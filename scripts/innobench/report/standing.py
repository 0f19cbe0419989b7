"""How one contender stands against another in one experiment. Only a verdict of `compare` may call a winner."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from innobench.analysis.compare.model import Caution, Headline, Judgement, PointJudgement, Verdict
from innobench.analysis.metrics import METRICS
from innobench.report import words
from innobench.report.points import Experiment, ReportContender, ReportPoint
from innobench.util.grouping import grouped
from innobench.util.text import count, listing


def interval(judgement: Judgement) -> str:
    """Of one that is very wide, only an end that excludes no difference says something."""
    low, high = judgement.low, judgement.high
    text = words.bounds(low, high, words.change)
    if text != words.GAP or low is None or high is None or judgement.within_noise:
        return text
    return f"{words.change(low)} or more" if low > 1 else f"{words.change(high)} or less"


@dataclass(frozen=True)
class Standing:
    """`headline` is the verdict on the whole.

    It is None for single runs, if it covers other experiments too, and if its points differ in method.
    """

    contender: ReportContender
    base: ReportContender
    results: Sequence[PointJudgement]
    headline: Headline | None
    margin: float

    @property
    def ratio(self) -> float:
        ratios = (result.ratio for result in self.results)
        return self.headline.ratio if self.headline else statistics.geometric_mean(ratios)

    def at(self, pool: int) -> "Standing":
        """Within one tier, which has no verdict of its own unless it is the only one."""
        results = [result for result in self.results if result.point.buffer_pool_bytes == pool]
        return self if len(results) == len(self.results) else replace(self, results=results, headline=None)

    @property
    def extremes(self) -> str:
        ratios = [result.ratio for result in self.results]
        return words.span(words.change(min(ratios)), words.change(max(ratios)))

    @property
    def counts(self) -> Counter[str]:
        return Counter(result.verdict for result in self.results if result.low is not None)

    @property
    def cautions(self) -> list[Caution]:
        seen = (caution for result in self.results for caution in result.cautions)
        return [
            Caution(kind=kind, contenders=list(dict.fromkeys(name for caution in alike for name in caution.contenders)))
            for kind, alike in grouped(seen, lambda caution: caution.kind).items()
        ]

    @property
    def tally(self) -> str:
        counts = self.counts
        return listing(f"{name} at {counts[name]}" for name in get_args(Verdict) if counts[name])

    @property
    def is_split(self) -> bool:
        """Then no verdict on the average may stand for the whole."""
        return {"faster", "slower"} <= self.counts.keys()

    @property
    def verdict(self) -> str:
        return "split" if self.is_split else self.headline.verdict if self.headline else words.GAP

    @property
    def sentence(self) -> str:
        points = count(len(self.results), "point")
        if self.headline and self.is_split:
            faster = f"faster than {self.base.label} at {self.counts['faster']} of {points}"
            split = f"{self.contender.label} is {faster}, and slower at {self.counts['slower']}."
            return f"{split} The average hides this: {_size(self.headline)}."
        if self.headline:
            mixed = f" Point by point, it is {self.tally}." if set(self.counts) - {self.headline.verdict} else ""
            return _sentence(self.headline, self.contender.label, self.base.label, self.margin) + mixed
        if self.counts:
            metric = METRICS[self.results[0].metric].name
            return f"Against {self.base.label}, {self.contender.label} is {self.tally} of {points}, by {metric}."
        amount = _amount(self.ratio, self.results[0].metric)
        spread = f", on average over {points} (from {self.extremes})" if len(self.results) > 1 else ""
        return f"{self.contender.label} measured {amount} than {self.base.label}{spread}."


def _amount(ratio: float, metric: str) -> str:
    return f"{words.percent(abs(ratio - 1))} {'higher' if ratio >= 1 else 'lower'} {METRICS[metric].name}"


def _size(headline: Headline) -> str:
    bounds = words.bracketed(interval(headline), "interval: ")
    return f"{_amount(headline.ratio, headline.metric)} over {headline.extent}{bounds}"


def _sentence(headline: Headline, label: str, base: str, margin: float) -> str:
    opening = {
        "equivalent": f"{label} is equivalent to {base}, within a margin of {margin * 100:g}%",
        "inconclusive": f"{label} and {base} cannot be told apart",
    }.get(headline.verdict, f"{label} is {headline.verdict} than {base}")
    needed = headline.repeats_advised
    advice = f" About {needed} repeats should settle it." if needed else ""
    return f"{opening}: {_size(headline)}.{advice}"


def standings(experiment: Experiment, base: ReportContender, metric: str = "") -> dict[ReportContender, Standing]:
    """By default by throughput, or by p95 latency if all the load was at fixed rates."""
    comparison = experiment.against(base)
    metric = metric or ("tps" if experiment.curves else "p95_ms")
    results = [result for result in comparison.points if result.metric == metric and experiment.has(result.point)]
    alone = experiment.source.has_one_experiment
    headlines = [whole for whole in comparison.headlines if whole.low is not None and alone]
    found = {}
    for contender in experiment.contenders:
        name = experiment.ids[contender]
        if judged := [result for result in results if result.contender == name]:
            headline = next((whole for whole in headlines if all(map(whole.covers, judged))), None)
            found[contender] = Standing(contender, base, judged, headline, comparison.margin)
    return found


def fewer_repeats(result: PointJudgement, *points: ReportPoint) -> str:
    """Where a cell is lost, its partner counts in a mean but not in the ratio."""
    if not result.paired or all(len(point.valid) == result.repeats for point in points):
        return ""
    figures = f"{words.number(result.value)} against {words.number(result.baseline_value)}"
    return f" ({figures} in the {count(result.repeats, 'repeat')} that both have)"
