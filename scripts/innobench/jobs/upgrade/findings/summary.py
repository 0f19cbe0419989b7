"""The answer for each candidate in sentences: what breaks, what slows down, and what to do."""

from collections.abc import Iterator

from innobench.analysis.compare.model import Comparison, PairJudgement, deciding_metric
from innobench.jobs.upgrade.findings.findings import ClassResult, ContenderFindings, LogFindings
from innobench.jobs.upgrade.findings.outcomes import DATA_ERRORS
from innobench.jobs.upgrade.findings.remedies import remedy
from innobench.jobs.upgrade.options.review import OptionReview
from innobench.load.datasets.refused import Refused
from innobench.util.grouping import grouped
from innobench.util.text import count, interval_text, listing

# No such table, or no such routine.
_NOT_LOADED = (1146, 1305)
_OFTEN_FAILS = 0.05
_TOO_BRIEF_SECONDS = 0.9


def queries(amount: int) -> str:
    return "1 query" if amount == 1 else f"{amount:,} queries"


def _verb(amount: int, singular: str, plural: str) -> str:
    return f"{queries(amount)} {singular if amount == 1 else plural}"


def _calls(results: list[ClassResult]) -> int:
    return sum(result.checked.calls for result in results)


def _ids(results: list[ClassResult]) -> set[str]:
    return {result.checked.id for result in results}


def refusal_text(refused: Refused) -> str:
    instead = f" It was loaded with {refused.instead}." if refused.instead else ""
    return (
        f"{refused.subject} ({refused.place}): error {refused.code}: {str(refused.error).removesuffix('.')}.{instead}"
    )


def problem_text(result: ClassResult) -> str:
    """Why a class fails or differs, and the remedy if it is known."""
    reason = result.reason.removesuffix(".")
    fix = remedy(result.shown.ours) if result.shown and result.error_code else ""
    return f"{reason[:1].upper()}{reason[1:]}. {fix}".strip()


def _whole_load(log: LogFindings, candidate: ContenderFindings, comparison: Comparison) -> PairJudgement | None:
    """The headline if it rests on this point alone, so that the two never disagree."""
    judged = (pair for pair in comparison.points if (pair.contender, pair.point) == (candidate.contender.id, log.point))
    found = next((pair for pair in judged if pair.metric == deciding_metric(pair.point)), None)
    return next((pair for pair in comparison.headlines if found and pair.covers(found) and pair.points == 1), found)


def _breaks(log: LogFindings, found: ContenderFindings) -> str:
    failing, differing = found.failing, found.differing
    parts = [_verb(len(failing), "fails", "fail")] if failing else []
    parts += [_verb(len(differing), "gives another answer", "give other answers")] if differing else []
    parts += [f"it refuses {count(len(found.refused), 'part')} of the dump"] if found.refused else []
    parts += [f"the dump gives other rows in {listing(found.unequal, 3)}"] if found.unequal else []
    tried = len(found.classes) - len(found.with_status("skipped"))
    if not parts:
        return f"Nothing was found. {_verb(tried, 'was', 'were')} tried."
    share = _calls([*failing, *differing]) / sum(checked.calls for checked in log.check.classes)
    part = f" That is {max(share, 0.001):.1%} of the calls in the log." if share else ""
    return f"Of {queries(tried)} tried, {listing(parts)}.{part}"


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


def _slows(found: ContenderFindings, whole: PairJudgement | None) -> str:
    parts = [_load_sentence(whole)]
    parts += [f"{_verb(len(found.slower), 'is', 'are')} clearly slower."] if found.slower else []
    parts += [f"{_verb(len(found.worse_plans), 'has a worse plan', 'have worse plans')}."] if found.worse_plans else []
    return " ".join(parts)


def _steps(
    log: LogFindings, found: ContenderFindings, whole: PairJudgement | None, review: OptionReview | None
) -> Iterator[str]:
    if found.refused or found.unequal:
        subjects = [*(refusal.subject for refusal in found.refused), *found.unequal]
        yield f"Change {listing(subjects, 3)} so that the data loads alike."
    if failing := [result for result in found.failing if not (found.refused and result.error_code in _NOT_LOADED)]:
        yield f"Rewrite {_verb(len(failing), 'that fails', 'that fail')}."
    if found.differing:
        yield f"Check whether the application can take the new answers to {queries(len(found.differing))}."
    if found.collations:
        (old, new), tables = next(iter(found.collations.values())), count(len(found.collations), "table")
        yield f"State a collation for {tables} whose text would be compared in another way ({old} becomes {new})."
    if slow := _ids(found.slower + found.worse_plans):
        yield f"Tune {_verb(len(slow), 'that is slower or has a worse plan', 'that are slower or have worse plans')}."
    if found.warned:
        yield f"Read the new warnings on {queries(len(found.warned))}. They may become errors in a later release."
    if review and (changed := [change for change in review.changes if change.action != "set aside"]):
        yield f"Use the my.cnf that was written for it, in which {count(len(changed), 'option')} had to change."
    if review and (variables := [default.variable for default in review.defaults if default.important]):
        yield f"Decide on the defaults that change, such as {listing(variables[:3])}."
    if whole and whole.verdict == "inconclusive" and log.seconds < _TOO_BRIEF_SECONDS:
        yield f"To settle the speed, record a longer log. This one is replayed in {log.seconds:.2f} s."
    elif whole and whole.verdict == "inconclusive":
        yield "To settle the speed, run again with a larger --size or more --repeats."


class CandidateAnswer:
    """`texts` are by the question that each one answers."""

    def __init__(
        self, log: LogFindings, found: ContenderFindings, comparison: Comparison, review: OptionReview | None
    ) -> None:
        whole = _whole_load(log, found, comparison)
        self.answer = "No obstacle found"
        if found.breaks:
            self.answer = "Not without changes"
        elif log.nothing_ran:
            self.answer = "Unknown, since no query ran"
        elif found.slower or found.worse_plans or (whole and whole.verdict == "slower"):
            self.answer = "It works, but some of it is slower"
        self.label = found.contender.label
        self.texts = {"What breaks": _breaks(log, found), "What slows down": _slows(found, whole)}
        self.steps = list(_steps(log, found, whole, review))


def limits(log: LogFindings) -> Iterator[str]:
    """What the answers do not cover."""
    base, label = log.baseline, log.baseline.contender.label
    yield from log.check.notes
    yield from (f"{candidate.contender.label}: {note}" for candidate in log.candidates for note in candidate.notes)
    if skipped := base.with_status("skipped"):
        reasons = grouped(skipped, lambda result: result.why).items()
        why = "; ".join(f"{reason} ({_calls(results):,})" for reason, results in reasons)
        yield f"{count(_calls(skipped), 'statement')} skipped. The reasons: {why}."
    if refused := log.check.refused:
        yield f"{label} itself refuses {listing((refusal.subject for refusal in refused), 3)} in the dump."
        yield f"The first is {refusal_text(refused[0])}"
    if failing := base.with_status("error"):
        hint = " The dump may be from another moment than the start of the log."
        from_rows = any(result.error_code in DATA_ERRORS for result in failing)
        yield f"{_verb(len(failing), 'fails', 'fail')} on {label} too, which is no finding.{hint if from_rows else ''}"
    if varying := _ids([result for candidate in log.candidates for result in candidate.with_status("not-comparable")]):
        yield f"{_verb(len(varying), 'gives', 'give')} answers that cannot be compared, as with the clock or chance."
    if untimed := log.left_out.keys() - _ids(skipped):
        yield f"{_verb(len(untimed), 'was', 'were')} left out of the timing on all engines, to keep the load equal."
    if log.point and (unreached := len(_ids(base.classes) - _ids(base.ranked) - log.left_out.keys())):
        yield f"The replay ended before it reached {queries(unreached)}. A longer --duration gets further into the log."
    for findings in log.contenders:
        if often := sum(result.timing.failed_share > _OFTEN_FAILS for result in findings.classes if result.timing):
            where = f"In the replay on {findings.contender.label}"
            yield f"{where}, {queries(often)} failed in over {_OFTEN_FAILS:.0%} of the calls."
