"""The answer for each candidate in sentences: what breaks, what slows down, and what to do."""

from collections.abc import Iterator
from dataclasses import dataclass

from innobench.analysis.compare.model import Comparison, PairJudgement, deciding_metric
from innobench.jobs.upgrade.findings.findings import ClassResult, ContenderFindings, LogFindings
from innobench.jobs.upgrade.findings.outcomes import DATA_ERRORS
from innobench.jobs.upgrade.findings.remedies import remedy
from innobench.jobs.upgrade.options.review import OptionReview
from innobench.load.datasets.refused import Refused
from innobench.util.grouping import grouped
from innobench.util.text import count, listing

# No such table, or no such routine.
_NOT_LOADED = (1146, 1305)
_OFTEN_FAILS = 0.05
_TOO_BRIEF_SECONDS = 0.9


@dataclass(frozen=True)
class CandidateAnswer:
    label: str
    answer: str
    breaks: str
    slows: str
    steps: list[str]


def queries(amount: int) -> str:
    return "1 query" if amount == 1 else f"{amount:,} queries"


def _verb(amount: int, one: str, several: str) -> str:
    return f"{queries(amount)} {one if amount == 1 else several}"


def refusal_text(refused: Refused) -> str:
    instead = f" It was loaded with {refused.instead}." if refused.instead else ""
    return (
        f"{refused.subject} ({refused.place}): error {refused.code}: {str(refused.error).removesuffix('.')}.{instead}"
    )


def problem_text(result: ClassResult) -> str:
    """Why a class fails or differs, and the remedy if it is known."""
    shown, reason = result.outcome.shown, result.reason.removesuffix(".")
    fix = remedy(shown.ours) if shown and result.outcome.status == "error" else ""
    return f"{reason[:1].upper()}{reason[1:]}. {fix}".strip()


def whole_load(log: LogFindings, own: ContenderFindings, comparison: Comparison) -> PairJudgement | None:
    """The headline if it rests on this point alone, so that the two never disagree."""
    judged = (one for one in comparison.points if (one.contender, one.point) == (own.contender.id, log.point))
    found = next((one for one in judged if one.metric == deciding_metric(one.point)), None)
    return next((one for one in comparison.headlines if found and one.covers(found) and one.points == 1), found)


def _breaks(log: LogFindings, own: ContenderFindings) -> str:
    failing, differing = own.with_status("error"), own.with_status("different-result")
    parts = [_verb(len(failing), "fails", "fail")] if failing else []
    parts += [_verb(len(differing), "gives another answer", "give other answers")] if differing else []
    parts += [f"it refuses {count(len(own.refused), 'part')} of the dump"] if own.refused else []
    parts += [f"the dump gives other rows in {listing(own.unequal, 3)}"] if own.unequal else []
    tried = sum(one.outcome.status != "skipped" for one in own.classes)
    if not parts:
        return f"Nothing was found. {_verb(tried, 'was', 'were')} tried."
    share = sum(one.outcome.of.calls for one in (*failing, *differing)) / sum(one.calls for one in log.check.classes)
    part = f" That is {max(share, 0.001):.1%} of the calls in the log." if share else ""
    return f"Of {queries(tried)} tried, {listing(parts)}.{part}"


def _load_sentence(whole: PairJudgement | None) -> str:
    if not whole:
        return "The load was not timed."
    if whole.low is None or whole.high is None:
        return "One replay cannot tell whether the whole load is faster or slower."
    speed, *bounds = (one if whole.metric == "tps" else 1 / one for one in (whole.ratio, whole.low, whole.high))
    low, high = sorted(bounds)
    interval = f"{low - 1:+.0%} to {high - 1:+.0%}" if high < 10 else "very wide"
    return {
        "faster": f"The whole load runs {speed - 1:.0%} faster ({interval}).",
        "slower": f"The whole load runs {1 - speed:.0%} slower ({interval}).",
        "equivalent": f"The whole load runs about as fast ({interval}).",
        "inconclusive": f"The noise hides whether the whole load is faster or slower (the interval is {interval}).",
    }[whole.verdict]


def _slows(own: ContenderFindings, whole: PairJudgement | None) -> str:
    parts = [_load_sentence(whole)]
    parts += [f"{_verb(len(own.slower), 'is', 'are')} clearly slower."] if own.slower else []
    parts += [f"{_verb(len(own.worse_plans), 'has a worse plan', 'have worse plans')}."] if own.worse_plans else []
    return " ".join(parts)


def _steps(
    log: LogFindings, own: ContenderFindings, whole: PairJudgement | None, review: OptionReview | None
) -> Iterator[str]:
    if own.refused or own.unequal:
        subjects = [*(one.subject for one in own.refused), *own.unequal]
        yield f"Change {listing(subjects, 3)} so that the data loads alike."
    failing = own.with_status("error")
    if own.refused:
        failing = [one for one in failing if one.outcome.shown and one.outcome.shown.ours.code not in _NOT_LOADED]
    if failing:
        yield f"Rewrite {_verb(len(failing), 'that fails', 'that fail')}."
    if differing := own.with_status("different-result"):
        yield f"Check whether the application can take the new answers to {queries(len(differing))}."
    if own.collations:
        (old, new), tables = next(iter(own.collations.values())), count(len(own.collations), "table")
        yield f"State a collation for {tables} whose text would be compared in another way ({old} becomes {new})."
    if slow := {one.outcome.of.id for one in (*own.slower, *own.worse_plans)}:
        yield f"Tune {_verb(len(slow), 'that is slower or has a worse plan', 'that are slower or have worse plans')}."
    if own.warned:
        yield f"Read the new warnings on {queries(len(own.warned))}. They may become errors in a later release."
    if review and (changed := [one for one in review.changes if one.action != "set aside"]):
        yield f"Use the my.cnf that was written for it, in which {count(len(changed), 'option')} had to change."
    if review and (weighty := [one.variable for one in review.defaults if one.weighty]):
        yield f"Decide on the defaults that change, such as {listing(weighty[:3])}."
    if whole and whole.verdict == "inconclusive" and log.seconds < _TOO_BRIEF_SECONDS:
        yield f"To settle the speed, record a longer log. This one is replayed in {log.seconds:.2f} s."
    elif whole and whole.verdict == "inconclusive":
        yield "To settle the speed, run again with a larger --size or more --repeats."


def candidate_answer(
    log: LogFindings, own: ContenderFindings, comparison: Comparison, review: OptionReview | None
) -> CandidateAnswer:
    whole = whole_load(log, own, comparison)
    answer = "No obstacle found"
    if own.breaks:
        answer = "Not without changes"
    elif log.nothing_ran:
        answer = "Unknown, since no query ran"
    elif own.slower or own.worse_plans or (whole and whole.verdict == "slower"):
        answer = "It works, but some of it is slower"
    steps = list(_steps(log, own, whole, review))
    return CandidateAnswer(own.contender.label, answer, _breaks(log, own), _slows(own, whole), steps)


def limits(log: LogFindings) -> Iterator[str]:
    """What the answers do not cover."""
    base, label = log.baseline.classes, log.baseline.contender.label
    yield from log.check.notes
    yield from (f"{own.contender.label}: {note}" for own in log.candidates for note in own.notes)
    if skipped := [one for one in base if one.outcome.status == "skipped"]:
        reasons = grouped(skipped, lambda one: one.outcome.why).items()
        why = "; ".join(f"{reason} ({sum(one.outcome.of.calls for one in own):,})" for reason, own in reasons)
        yield f"{count(sum(one.outcome.of.calls for one in skipped), 'statement')} skipped. The reasons: {why}."
    if log.check.refused:
        yield f"{label} itself refuses {listing((one.subject for one in log.check.refused), 3)} in the dump."
        yield f"The first is {refusal_text(log.check.refused[0])}"
    if failing := [one.outcome.shown for one in base if one.outcome.status == "error"]:
        hint = " The dump may be from another moment than the start of the log."
        from_rows = any(one and one.ours.code in DATA_ERRORS for one in failing)
        yield f"{_verb(len(failing), 'fails', 'fail')} on {label} too, which is no finding.{hint if from_rows else ''}"
    if varying := {
        one.outcome.of.id for own in log.candidates for one in own.classes if one.outcome.status == "not-comparable"
    }:
        yield f"{_verb(len(varying), 'gives', 'give')} answers that cannot be compared, as with the clock or chance."
    if untimed := log.left_out.keys() - {one.outcome.of.id for one in skipped}:
        yield f"{_verb(len(untimed), 'was', 'were')} left out of the timing on all engines, to keep the load equal."
    if log.point and (unreached := sum(not one.timing and one.outcome.of.id not in log.left_out for one in base)):
        yield f"The replay ended before it reached {queries(unreached)}. A longer --duration gets further into the log."
    for own in (log.baseline, *log.candidates):
        if often := sum(one.timing.failed > _OFTEN_FAILS for one in own.classes if one.timing):
            where = f"In the replay on {own.contender.label}"
            yield f"{where}, {queries(often)} failed in over {_OFTEN_FAILS:.0%} of the calls."
