"""The findings on a query log, for a terminal."""

from collections.abc import Iterator
from textwrap import shorten

from innobench.analysis.compare.verdicts import compare
from innobench.jobs.upgrade.findings import summary
from innobench.jobs.upgrade.findings.findings import ClassResult, ContenderFindings, LogFindings
from innobench.jobs.upgrade.options.stored import stored_reviews
from innobench.results.reader import Campaign
from innobench.util.text import first_lines, wrap

_MOST_SHOWN = 8


def _name(result: ClassResult) -> str:
    shown = result.outcome.shown
    return shorten(str(shown.ours.text) if shown else result.query, 180, placeholder=" …")


def _details(own: ContenderFindings) -> Iterator[str]:
    groups = {
        "not loaded": [summary.refusal_text(one) for one in own.refused],
        **{
            word: [f"{_name(one)}\n{summary.problem_text(one)}" for one in own.with_status(status)]
            for word, status in (("fails", "error"), ("differs", "different-result"))
        },
        "worse plan": [
            f"{_name(one)}\nIt examines {plan.ours.rows_examined:,} rows in place of {plan.theirs.rows_examined:,}."
            for one in own.worse_plans
            if (plan := one.outcome.changed_plan)
        ],
        "slower": [
            f"{_name(one)}\nIt takes {judged.ratio:,.2f} times as long, which adds "
            f"{one.added_seconds:,.3f} s to the log."
            for one in own.slower
            if one.timing and (judged := one.timing.judgement)
        ],
    }
    for word, entries in groups.items():
        for entry in first_lines(entries, _MOST_SHOWN):
            first, *rest = entry.split("\n", 1)
            yield wrap(f"{word}: {first}", "    ")
            yield from (wrap(line, "        ") for line in rest)


def as_text(campaign: Campaign, log: LogFindings) -> str:
    comparison, reviews, parts = compare(campaign), stored_reviews(campaign), []
    for own in log.candidates:
        said = summary.candidate_answer(log, own, comparison, reviews.get(own.contender.id))
        lines = [wrap(f"From {log.baseline.contender.label} to {said.label}: {said.answer}.")]
        lines += [wrap(f"What breaks: {said.breaks}", "  "), wrap(f"What slows down: {said.slows}", "  ")]
        lines += _details(own)
        lines += ["  What to do:", *(wrap(f"- {step}", "    ") for step in said.steps)] if said.steps else []
        parts.append("\n".join(lines))
    return "\n\n".join(filter(None, [*parts, "\n".join(map(wrap, summary.limits(log)))]))
