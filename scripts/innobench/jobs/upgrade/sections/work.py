"""The work list: each cause, with its remedy."""

from collections.abc import Iterator

from innobench.jobs.upgrade.findings import words
from innobench.jobs.upgrade.findings.candidate import Candidate
from innobench.jobs.upgrade.findings.findings import work_list
from innobench.jobs.upgrade.findings.model import Finding
from innobench.jobs.upgrade.sections import logs_of
from innobench.report.document import Block, Code, Fold, Group, Heading, Row, Section, Table
from innobench.report.scope import within
from innobench.report.study import Study
from innobench.util.text import first_lines

PLACE = -29
_COLUMNS = ["Blocks", "Subject", "What happens", "Remedy", "Calls", "Kind", "Route"]
_MOST_SUBJECTS, _MOST_EXAMPLES = 20, 200


def _row(finding: Finding) -> Row:
    subjects = "; ".join(first_lines([words.short(subject) for subject in finding.subjects], _MOST_SUBJECTS))
    calls, blocks = f"{sum(finding.calls.values()):,}", "yes" if finding.blocks else "no"
    return Row([blocks, subjects, str(finding.error), finding.remedy, calls, finding.kind, finding.route])


def _examples(candidate: Candidate) -> Iterator[Block]:
    for finding in candidate.findings[:_MOST_EXAMPLES]:
        sides = {candidate.current.label: finding.before, candidate.label: finding.after}
        lines = [str(finding.example) or finding.subjects[0], f"-- {finding.error}"]
        for label, rows in sides.items() if finding.before or finding.after else ():
            lines += [f"-- {label}:", *(map(str, rows) if rows else ["(no such row)"])]
        if finding.example or lines[2:]:
            yield Code("\n".join(lines))


def build(study: Study) -> Section:
    blocks: list[Block] = []
    for source in study.sources:
        for log in logs_of(source):
            for candidate in log.candidates:
                if not (rows := list(map(_row, work_list(candidate)))):
                    continue
                parts: list[Block] = [Heading(candidate.label)]
                parts.append(Table(f"Findings on {candidate.label}", _COLUMNS, rows, [4], wraps=True))
                if source.campaign.literals and (examples := list(_examples(candidate))):
                    parts.append(Fold("An example of each, with its values", examples, open=True))
                scope = within(contender=study.contender(source, candidate.contender.id))
                blocks.append(Group(parts, study.scope_of_workload(source, log.workload) & scope))
    return Section("work", "What to do", blocks)
