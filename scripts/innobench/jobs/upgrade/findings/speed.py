"""What slows down on a candidate, in sentences."""

from collections.abc import Iterator

from innobench.analysis.compare.model import Comparison, PairJudgement, deciding_metric
from innobench.jobs.upgrade.findings.candidate import Candidate
from innobench.jobs.upgrade.findings.findings import LogFindings, worse_plans
from innobench.jobs.upgrade.findings.words import queries
from innobench.util.text import interval_text

_OFTEN_FAILS = 0.05
_TOO_BRIEF_SECONDS = 0.9


def _verb(amount: int, singular: str, plural: str) -> str:
    return f"{queries(amount)} {singular if amount == 1 else plural}"


def _whole_load(log: LogFindings, candidate: Candidate, comparison: Comparison) -> PairJudgement | None:
    """The headline if it rests on this point alone, so that the two never disagree."""
    judged = (pair for pair in comparison.points if (pair.contender, pair.point) == (candidate.contender.id, log.point))
    found = next((pair for pair in judged if pair.metric == deciding_metric(pair.point)), None)
    return next((pair for pair in comparison.headlines if found and pair.covers(found) and pair.points == 1), found)


def _load_sentence(whole: PairJudgement | None) -> str:
    if not whole:
        return "The load was not timed."
    if whole.low is None or whole.high is None:
        return "One replay cannot tell whether the whole load is faster or slower."
    speed, *bounds = (ratio if whole.metric == "tps" else 1 / ratio for ratio in (whole.ratio, whole.low, whole.high))
    low, high = sorted(bounds)
    interval = interval_text(low, high, lambda bound: f"{bound - 1:+.0%}")
    return {
        "faster": f"The whole load runs {speed - 1:.0%} faster ({interval}).",
        "slower": f"The whole load runs {1 - speed:.0%} slower ({interval}).",
        "equivalent": f"The whole load runs about as fast ({interval}).",
        "inconclusive": f"The noise hides whether the whole load is faster or slower (the interval is {interval}).",
    }[whole.verdict]


def _plans_sentence(candidate: Candidate) -> str:
    """For a candidate on which none got worse."""
    pairs = (query.plans for query in candidate.check.queries if query.plans)
    if not (compared := [pair for pair in pairs if None not in (pair.before.steps, pair.after.steps)]):
        return "No plans were compared."
    changed = sum(pair.differs for pair in compared)
    opening = f"Plans were checked for {queries(len(compared))}"
    return f"{opening}: {changed:,} changed, but none got worse." if changed else f"{opening}, and none got worse."


class Speed:
    def __init__(self, log: LogFindings, candidate: Candidate, comparison: Comparison) -> None:
        whole = _whole_load(log, candidate, comparison)
        self.slower, self.worse_plans = log.slower(candidate), worse_plans(candidate)
        self.timed_slower = bool(self.slower or (whole and whole.verdict == "slower"))
        self.is_slower = self.timed_slower or bool(self.worse_plans)
        parts = [_load_sentence(whole)]
        if whole and whole.verdict == "inconclusive" and log.seconds < _TOO_BRIEF_SECONDS:
            parts.append(f"To settle it, record a longer log. This one is replayed in {log.seconds:.2f} s.")
        elif whole and whole.verdict == "inconclusive":
            parts.append("To settle it, run again with a larger --size or more --repeats.")
        if self.slower:
            parts.append(f"{_verb(len(self.slower), 'is', 'are')} clearly slower.")
        if self.worse_plans:
            parts.append(f"{_verb(len(self.worse_plans), 'has a worse plan', 'have worse plans')}.")
        elif candidate.has_log:
            parts.append(_plans_sentence(candidate))
        self.text = " ".join(parts)


def gaps(log: LogFindings) -> Iterator[str]:
    """What the timing does not cover."""
    if not log.point:
        return
    ran = [query for query in log.check.queries if query.current.status != "skipped"]
    if untimed := sum(query.id in log.left_out for query in ran):
        yield f"{_verb(untimed, 'was', 'were')} left out of the timing on all engines, to keep the load equal."
    if unreached := sum((log.current.id, query.id) not in log.timings for query in ran if query.id not in log.left_out):
        yield f"The replay did not reach {queries(unreached)}. A longer --duration gets further into the log."
    for contender in (log.current, *(candidate.contender for candidate in log.candidates)):
        own = (timing for (name, _), timing in log.timings.items() if name == contender.id)
        if often := sum(timing.failed_share > _OFTEN_FAILS for timing in own):
            yield f"In the replay on {contender.label}, {queries(often)} failed in over {_OFTEN_FAILS:.0%} of calls."
