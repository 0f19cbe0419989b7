"""Each query of a log that fails, differs, warns or has another plan, and the latency of all."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from innobench.analysis.compare.model import describe
from innobench.jobs.upgrade.check.query_check import Answer
from innobench.jobs.upgrade.findings import summary
from innobench.jobs.upgrade.findings.findings import ClassResult, ContenderFindings, LogFindings
from innobench.jobs.upgrade.findings.outcomes import Pairing
from innobench.jobs.upgrade.sections import logs_of
from innobench.report import words
from innobench.report.document import Block, Bullets, Code, Fold, Group, Heading, Row, Section, Table, Text
from innobench.report.scope import within
from innobench.report.study import Study
from innobench.util.text import count

PLACE = 2
_MOST_LISTED = 200
_FIRST_TIMED = 10
_LONGEST_SHOWN = 4000
_TIMING = ["Query", "Verdict", "Adds, s", "Ratio", "Interval", "Calls"]
_TIMING += ["Before, ms", "After, ms", "p99 before", "p99 after"]


def _short(query: str) -> str:
    return shorten(query, 240, placeholder=" …")


def _plan(label: str, answer: Answer) -> Table:
    rows = [Row([step.table, step.access, step.key, step.rows, step.extra]) for step in answer.plan or []]
    caption = f"{label}: {count(answer.rows_examined or 0, 'row')} examined"
    return Table(caption, ["Table", "Access", "Index", "Estimated rows", "Extra"], rows, [3])


def _entry(result: ClassResult, pairing: Pairing | None, text: str, labels: Sequence[str]) -> Iterator[Block]:
    """`labels` are the baseline's and the candidate's."""
    yield Code((str(pairing.ours.text) if pairing else result.checked.query)[:_LONGEST_SHOWN])
    yield Text(f"{text} ({count(result.checked.calls, 'call')})")
    sides = list(zip(labels, (pairing.theirs, pairing.ours), strict=True)) if pairing else []
    if pairing and pairing.status == "different-result":
        for label, answer in sides:
            if rows := [str(row) for row in answer.first_rows if row.asked]:
                yield Code("\n".join([f"{label}:", *rows]))
    if pairing and pairing.plan_changed:
        yield from (_plan(*side) for side in sides)


def _warnings(result: ClassResult) -> str:
    return " ".join(f"Warning {code}: {text}" for code, text in result.new_warnings.items())


def _findings(log: LogFindings, candidate: ContenderFindings) -> Iterator[Block]:
    labels = log.baseline.contender.label, candidate.contender.label
    if refusals := list(map(summary.refusal_text, candidate.refused)):
        yield Fold(f"Parts of the dump that it refuses: {len(refusals)}", [Bullets(refusals)], open=True)
    worse = candidate.worse_plans
    changed = [result for result in candidate.classes if result.changed_plan and result not in worse]
    groups: dict[str, Sequence[tuple[ClassResult, Pairing | None, str]]] = {
        "Queries that fail": [(result, result.shown, summary.problem_text(result)) for result in candidate.failing],
        "Different answers": [(result, result.shown, summary.problem_text(result)) for result in candidate.differing],
        "Worse plans": [(result, result.changed_plan, "It examines many more rows.") for result in worse],
        "New warnings": [(result, None, _warnings(result)) for result in candidate.warned],
        "Other changed plans": [(result, result.changed_plan, "Its plan changed.") for result in changed],
    }
    for title, entries in groups.items():
        blocks = [block for entry in entries[:_MOST_LISTED] for block in _entry(*entry, labels)]
        if blocks:
            is_open = len(entries) <= _FIRST_TIMED and title != "Other changed plans"
            yield Fold(f"{title}: {len(entries):,}", blocks, open=is_open)


def _timing(log: LogFindings, candidate: ContenderFindings) -> Iterator[Block]:
    before, rows = {result.checked.id: result.timing for result in log.baseline.classes}, []
    for result in candidate.ranked[:_MOST_LISTED]:
        if (new := result.timing) and (judged := new.judgement) and (old := before.get(result.checked.id)):
            ratio = [words.times(judged.ratio), words.bounds(judged.low, judged.high, words.times)]
            times = map(words.number, (old.avg_ms, new.avg_ms, old.p99_ms, new.p99_ms))
            added, calls = words.number(result.added_seconds), f"{result.checked.calls:,}"
            rows.append(Row([_short(result.checked.query), judged.verdict, added, *ratio, calls, *times]))
    figures = range(2, len(_TIMING))
    if rows:
        caption = "Mean latency, by the time that each query adds to the log"
        yield Table(caption, _TIMING, rows[:_FIRST_TIMED], figures, wraps=True)
    if rest := rows[_FIRST_TIMED:]:
        yield Fold(f"{len(rest)} more", [Table("", _TIMING, rest, figures, wraps=True)])


def _not_covered(log: LogFindings) -> Iterator[Block]:
    reasons = {name: f"Not timed, since {why}." for name, why in log.left_out.items()}
    for candidate in log.candidates:
        for result in candidate.with_status("not-comparable"):
            reasons.setdefault(result.checked.id, f"Not comparable, since {result.why}.")
    for result in log.baseline.with_status("skipped", "error"):
        opening = "Skipped, since" if result.status == "skipped" else f"On {log.baseline.contender.label},"
        reasons[result.checked.id] = f"{opening} {result.reason.removesuffix('.')}."
    listed = (checked for checked in log.check.classes if checked.id in reasons)
    rows = [Row([_short(checked.query), f"{checked.calls:,}", reasons[checked.id]]) for checked in listed]
    if rows:
        table = Table("", ["Query", "Calls", "Why"], rows[:_MOST_LISTED], [1], wraps=True)
        yield Fold(f"Queries that were skipped, not compared or not timed: {len(rows):,}", [table])


def build(study: Study) -> Section:
    blocks: list[Block] = []
    logs = [(source, log) for source in study.sources for log in logs_of(source)]
    for source, log in logs:
        parts: list[Block] = []
        for candidate in log.candidates:
            found = [*_findings(log, candidate), *_timing(log, candidate)]
            scope = within(contender=study.contender(source, candidate.contender.id))
            parts += [Group([Heading(candidate.contender.label), *found], scope)] if found else []
        parts += _not_covered(log)
        timed = f"Latencies are from {describe(log.point)}. " if log.point else ""
        values = "" if source.campaign.literals else "Values are hidden; `innobench report --literals` shows them. "
        parts.append(Text(f"{timed}{values}`innobench export --table queries` lists every query.", "note"))
        blocks.append(Group(parts, study.scope_of_workload(source, log.workload)))
    return Section("queries", "Queries", blocks)
