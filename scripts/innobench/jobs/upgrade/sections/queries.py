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
_TIMING = [
    "Query",
    "Verdict",
    "Adds, s",
    "Ratio",
    "Interval",
    "Calls",
    "Before, ms",
    "After, ms",
    "p99 before",
    "p99 after",
]


def _short(query: str) -> str:
    return shorten(query, 240, placeholder=" …")


def _plan(label: str, answer: Answer) -> Table:
    rows = [Row([step.table, step.access, step.key, step.rows, step.extra]) for step in answer.plan or []]
    caption = f"{label}: {count(answer.rows_examined or 0, 'row')} examined"
    return Table(caption, ["Table", "Access", "Index", "Estimated rows", "Extra"], rows, [3])


def _entry(result: ClassResult, pairing: Pairing | None, text: str, labels: Sequence[str]) -> Iterator[Block]:
    """`labels` are the baseline's and the candidate's."""
    yield Code((str(pairing.ours.text) if pairing else result.query)[:_LONGEST_SHOWN])
    yield Text(f"{text} ({count(result.outcome.of.calls, 'call')})")
    sides = list(zip(labels, (pairing.theirs, pairing.ours), strict=True)) if pairing else []
    if pairing and pairing.status == "different-result":
        for label, answer in sides:
            if rows := [str(row) for row in answer.first_rows if row.asked]:
                yield Code("\n".join([f"{label}:", *rows]))
    if pairing and pairing.plan_changed:
        yield from (_plan(*side) for side in sides)


def _warnings(result: ClassResult) -> str:
    return " ".join(f"Warning {code}: {text}" for code, text in result.outcome.new_warnings.items())


def _findings(log: LogFindings, own: ContenderFindings) -> Iterator[Block]:
    labels = log.baseline.contender.label, own.contender.label
    if own.refused:
        refusals = [summary.refusal_text(one) for one in own.refused]
        yield Fold(f"Parts of the dump that it refuses: {len(refusals)}", [Bullets(refusals)], open=True)
    worse = own.worse_plans
    changed = [one for one in own.classes if one.outcome.changed_plan and one not in worse]
    groups = {
        title: [(one, one.outcome.shown, summary.problem_text(one)) for one in own.with_status(status)]
        for title, status in (("Queries that fail", "error"), ("Different answers", "different-result"))
    } | {
        "Worse plans": [(one, one.outcome.changed_plan, "It examines many more rows.") for one in worse],
        "New warnings": [(one, None, _warnings(one)) for one in own.warned],
        "Other changed plans": [(one, one.outcome.changed_plan, "Its plan changed.") for one in changed],
    }
    for title, entries in groups.items():
        blocks = [block for entry in entries[:_MOST_LISTED] for block in _entry(*entry, labels)]
        if blocks:
            is_open = len(entries) <= _FIRST_TIMED and title != "Other changed plans"
            yield Fold(f"{title}: {len(entries):,}", blocks, open=is_open)


def _timing(log: LogFindings, own: ContenderFindings) -> Iterator[Block]:
    before, rows = {one.outcome.of.id: one.timing for one in log.baseline.classes}, []
    for one in own.ranked[:_MOST_LISTED]:
        if (new := one.timing) and (judged := new.judgement) and (old := before.get(one.outcome.of.id)):
            ratio = [words.times(judged.ratio), words.bounds(judged.low, judged.high, words.times)]
            times = map(words.number, (old.avg_ms, new.avg_ms, old.p99_ms, new.p99_ms))
            added, calls = words.number(one.added_seconds), f"{one.outcome.of.calls:,}"
            rows.append(Row([_short(one.query), judged.verdict, added, *ratio, calls, *times]))
    figures = range(2, len(_TIMING))
    if rows:
        yield Table(
            "Mean latency, by the time that each query adds to the log",
            _TIMING,
            rows[:_FIRST_TIMED],
            figures,
            wraps=True,
        )
    if rest := rows[_FIRST_TIMED:]:
        yield Fold(f"{len(rest)} more", [Table("", _TIMING, rest, figures, wraps=True)])


def _not_covered(log: LogFindings) -> Iterator[Block]:
    reasons = {name: f"Not timed, since {why}." for name, why in log.left_out.items()}
    for own in log.candidates:
        varying = (one.outcome for one in own.classes if one.outcome.status == "not-comparable")
        reasons = {one.of.id: f"Not comparable, since {one.why}." for one in varying} | reasons
    for one in log.baseline.classes:
        if one.outcome.status in ("skipped", "error"):
            opening = "Skipped, since" if one.outcome.status == "skipped" else f"On {log.baseline.contender.label},"
            reasons[one.outcome.of.id] = f"{opening} {one.reason.removesuffix('.')}."
    rows = [
        Row([_short(one.query), f"{one.calls:,}", reasons[one.id]]) for one in log.check.classes if one.id in reasons
    ]
    if rows:
        table = Table("", ["Query", "Calls", "Why"], rows[:_MOST_LISTED], [1], wraps=True)
        yield Fold(f"Queries that were skipped, not compared or not timed: {len(rows):,}", [table])


def build(study: Study) -> Section:
    blocks: list[Block] = []
    for source, log in ((one, log) for one in study.sources for log in logs_of(one)):
        parts: list[Block] = []
        for own in log.candidates:
            found = [*_findings(log, own), *_timing(log, own)]
            scope = within(contender=study.contender(source, own.contender.id))
            parts += [Group([Heading(own.contender.label), *found], scope)] if found else []
        parts += _not_covered(log)
        timed = f"Latencies are from {describe(log.point)}. " if log.point else ""
        values = "" if source.campaign.literals else "Values are hidden; `innobench report --literals` shows them. "
        parts.append(Text(f"{timed}{values}`innobench export --table queries` lists every query.", "note"))
        blocks.append(Group(parts, study.scope_of_workload(source, log.workload)))
    return Section("queries", "Queries", blocks)
