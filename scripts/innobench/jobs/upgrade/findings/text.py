"""The findings on a query log, for a terminal."""

from collections.abc import Iterator
from textwrap import shorten

from innobench.analysis.compare.verdicts import compare
from innobench.jobs.upgrade.findings import summary
from innobench.jobs.upgrade.findings.findings import ClassResult, ContenderFindings, LogFindings
from innobench.jobs.upgrade.options.review import stored_reviews
from innobench.results.reader import Campaign
from innobench.util.text import first_lines, wrap

_MOST_SHOWN = 8


def _entry(result: ClassResult, text: str) -> str:
    statement = str(result.shown.ours.text) if result.shown else result.checked.query
    return f"{shorten(statement, 180, placeholder=' …')}\n{text}"


def _details(candidate: ContenderFindings) -> Iterator[str]:
    groups = {
        "not loaded": list(map(summary.refusal_text, candidate.refused)),
        "fails": [_entry(result, summary.problem_text(result)) for result in candidate.failing],
        "differs": [_entry(result, summary.problem_text(result)) for result in candidate.differing],
        "worse plan": [
            _entry(result, f"It examines {plan.ours.rows_examined:,} rows in place of {plan.theirs.rows_examined:,}.")
            for result in candidate.worse_plans
            if (plan := result.changed_plan)
        ],
        "slower": [
            _entry(result, f"It takes {judged.ratio:,.2f} times as long, which adds {added:,.3f} s to the log.")
            for result in candidate.slower
            if (judged := result.judgement) and (added := result.added_seconds) is not None
        ],
    }
    for word, entries in groups.items():
        for entry in first_lines(entries, _MOST_SHOWN):
            first, *rest = entry.split("\n", 1)
            yield wrap(f"{word}: {first}", "    ")
            yield from (wrap(line, "        ") for line in rest)


def as_text(campaign: Campaign, log: LogFindings) -> str:
    comparison, reviews, parts = compare(campaign), stored_reviews(campaign), []
    for candidate in log.candidates:
        said = summary.CandidateAnswer(log, candidate, comparison, reviews.get(candidate.contender.id))
        lines = [wrap(f"From {log.baseline.contender.label} to {said.label}: {said.answer}.")]
        lines += [wrap(f"{question}: {text}", "  ") for question, text in said.texts.items()]
        lines += _details(candidate)
        lines += ["  What to do:", *(wrap(f"- {step}", "    ") for step in said.steps)] if said.steps else []
        parts.append("\n".join(lines))
    return "\n\n".join(filter(None, [*parts, "\n".join(map(wrap, summary.limits(log)))]))
