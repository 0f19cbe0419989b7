"""The page that opens a report on a query log: what breaks, what slows down, and what that rests on."""

from innobench.jobs.upgrade.findings import words
from innobench.jobs.upgrade.findings.findings import unchecked
from innobench.jobs.upgrade.findings.gaps import gaps
from innobench.jobs.upgrade.findings.speed import Speed
from innobench.jobs.upgrade.sections import logs_of
from innobench.report.document import Block, Bullets, Claim, Claims, Fold, Group, Heading, Pointer, Section, Text
from innobench.report.scope import within
from innobench.report.study import Study

PLACE = -30


def build(study: Study) -> Section:
    blocks: list[Block] = []
    for source in study.sources:
        blocks += [Text(f"Unknown: {sentence}", "warning") for sentence in unchecked(source.campaign)]
        for log in logs_of(source):
            comparison = source.comparison(source.own_baseline)
            parts: list[Block] = [Text(words.not_tested(), "warning")] if log.candidates else []
            for candidate in log.candidates:
                speed = Speed(log, candidate, comparison)
                said = words.answer(candidate, slower=speed.is_slower)
                texts = {"What breaks": words.what_breaks(candidate), "What slows down": speed.text}
                texts["What this rests on"] = words.basis(candidate)
                answer: list[Block] = [
                    Heading(f"From {log.current.label} to {candidate.label}: {said[0].lower()}{said[1:]}"),
                    Claims([Claim(candidate.label, lead, text) for lead, text in texts.items()]),
                ]
                parts.append(Group(answer, within(contender=study.contender(source, candidate.contender.id))))
            if any(candidate.findings for candidate in log.candidates):
                parts.append(Pointer("Each finding has its remedy in the work list.", "What to do", "#work"))
            parts.append(Text("A query here stands for all statements that differ only in their values.", "note"))
            if uncovered := gaps(log):
                parts.append(Fold("What this does not cover", [Bullets(uncovered)], open=True))
            blocks.append(Group(parts, study.scope_of_workload(source, log.workload)))
    return Section("answer", "The answer", blocks)
