"""The work list: each cause with its remedy, the my.cnf to install, and each query that must be looked at."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from innobench.jobs.upgrade.findings import words
from innobench.jobs.upgrade.findings.candidate import Candidate
from innobench.jobs.upgrade.findings.findings import LogFindings, affected_queries, work_list, worse_plans
from innobench.jobs.upgrade.findings.model import Finding
from innobench.jobs.upgrade.sections import anchor_of, logs_of
from innobench.report.document import (
    Anchor,
    Block,
    Bullets,
    Code,
    Fold,
    Group,
    Heading,
    Pointer,
    Row,
    Section,
    Table,
    Text,
    row_of,
)
from innobench.report.scope import within
from innobench.report.source import Source
from innobench.report.study import Study
from innobench.results.layout import OPTION_FILES
from innobench.util.text import count, first_lines, listing

PLACE = -29
_COLUMNS = ["Subject", "Blocks", "What happens", "Remedy", "Calls", "Kind", "Route"]
_QUERY_COLUMNS = ["Candidate", "Query", "Error", "Remedy", "Calls", "Blocks"]
_MOST_SUBJECTS, _MOST_EXAMPLES = 20, 200
# A longer list of queries is folded.
_MOST_CHARACTERS = 5000


def _blocks(finding: Finding) -> str:
    return "yes" if finding.blocks else "no"


def _row(finding: Finding) -> Row:
    subjects = "; ".join(first_lines([words.short(subject) for subject in finding.subjects], _MOST_SUBJECTS))
    calls = f"{sum(finding.calls.values()):,}"
    return Row([subjects, _blocks(finding), str(finding.error), finding.remedy, calls, finding.kind, finding.route])


def _all_names(candidate: Candidate) -> Iterator[Block]:
    """For each row that has no room for them. Queries have a list of their own."""
    for finding in candidate.findings:
        if finding.subjects[_MOST_SUBJECTS:] and finding.kind != "statement":
            summary = f"All {len(finding.subjects):,} that share a finding with {words.short(finding.subjects[0])}"
            yield Fold(summary, [Bullets(finding.subjects)])


def _address(study: Study, source: Source, path: str) -> str:
    """Of a file in the campaign. Whatever --raw-at says is a folder or a URL, and never a script."""
    place = (study.options.raw_at[source.index] if study.options.raw_at else ".").rstrip("/")
    if re.match("(?i)(https?|file)://", place):
        return f"{place}/{quote(path)}"
    return quote(f"{place}/{path}", errors="replace")


def _path(candidate: Candidate) -> str:
    return f"{OPTION_FILES}/{candidate.contender.id}.cnf"


def _written(source: Source, candidate: Candidate) -> bool:
    return source.campaign.read(source.campaign.root / _path(candidate)) is not None


def _my_cnf(study: Study, source: Source, candidate: Candidate) -> Iterator[Block]:
    name, path = candidate.contender.id, _path(candidate)
    if _written(source, candidate):
        text = "A my.cnf was written for it. Copy in your lines that hold secrets, and then install"
        yield Pointer(text, path, _address(study, source, path))
    elif candidate.changed_lines:
        yield Text(f"The my.cnf that was written for it, {path}, is not in this folder. An archive leaves it out.")
    if lines := [change.option for change in candidate.changed_lines]:
        text = f"{count(len(lines), 'line')} of your my.cnf had to change: {listing(lines, 6)}."
        yield Pointer(text, "See how and why", f"#{anchor_of('options', source, name)}")


def _examples(candidate: Candidate) -> Iterator[Block]:
    for finding in candidate.findings[:_MOST_EXAMPLES]:
        sides = {candidate.current.label: finding.before, candidate.label: finding.after}
        lines = [str(finding.example) or finding.subjects[0], f"-- {finding.error}"]
        for label, rows in sides.items() if finding.before or finding.after else ():
            lines += [f"-- {label}:", *(map(str, rows) if rows else ["(no such row)"])]
        if finding.example or lines[2:]:
            yield Code("\n".join(lines))


def _of_candidate(study: Study, source: Source, log: LogFindings, candidate: Candidate) -> Iterator[Block]:
    name = candidate.contender.id
    yield from (Anchor(anchor_of("work", source, name, log)), Heading(candidate.label))
    yield from _my_cnf(study, source, candidate)
    if affected := {affected.query.id for affected in affected_queries(candidate)}:
        text = f"These findings touch {words.queries(len(affected))}."
        yield Pointer(text, "See or save the list", f"#{anchor_of('list', source, 'queries', log)}")
    if rows := list(map(_row, work_list(candidate))):
        yield Table(f"Findings on {candidate.label}", _COLUMNS, rows, [4], wraps=True)
    yield from _all_names(candidate)
    if worse := worse_plans(candidate):
        text = f"The plan got worse for {words.queries(len(worse))}."
        yield Pointer(text, "Compare the plans", f"#{anchor_of('queries', source, name, log)}")
    if source.campaign.literals and (examples := list(_examples(candidate))):
        yield Fold("An example of each, with its values", examples, open=True)


def _queries(study: Study, source: Source, log: LogFindings) -> Iterator[Block]:
    """One table for all candidates, with whole fingerprints, so that its CSV can be handed to the developers."""
    rows = []
    for candidate in log.candidates:
        contender = study.contender(source, candidate.contender.id)
        for query, finding, error, calls in affected_queries(candidate):
            rows.append(row_of(contender, query.query, str(error), finding.remedy, f"{calls:,}", _blocks(finding)))
    if rows:
        table = Table("Queries that fail or differ", _QUERY_COLUMNS, rows, [4], wraps=True)
        is_short = sum(len(cell) for row in rows for cell in row.cells) <= _MOST_CHARACTERS
        yield from (Anchor(anchor_of("list", source, "queries", log)), Heading("The list of queries"))
        yield Fold(f"{count(len(rows), 'row')}, which the button CSV saves", [table], open=is_short)


def has_work(source: Source, candidate: Candidate) -> bool:
    return bool(work_list(candidate) or candidate.changed_lines or _written(source, candidate))


def build(study: Study) -> Section:
    blocks: list[Block] = []
    for source in study.sources:
        for log in logs_of(source):
            parts: list[Block] = [
                Group(
                    list(_of_candidate(study, source, log, candidate)),
                    within(contender=study.contender(source, candidate.contender.id)),
                )
                for candidate in log.candidates
                if has_work(source, candidate)
            ]
            if parts:
                blocks.append(
                    Group([*parts, *_queries(study, source, log)], study.scope_of_workload(source, log.workload))
                )
    return Section("work", "What to do", blocks)
