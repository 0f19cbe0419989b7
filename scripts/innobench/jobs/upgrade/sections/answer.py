"""The page that opens a report on a query log: what breaks, what slows down, and what to do."""

from innobench.jobs.upgrade.findings import summary
from innobench.jobs.upgrade.options.review import stored_reviews
from innobench.jobs.upgrade.sections import logs_of
from innobench.report.document import Block, Bullets, Claim, Claims, Fold, Group, Heading, Section, Text
from innobench.report.scope import within
from innobench.report.study import Study

PLACE = -10


def build(study: Study) -> Section:
    blocks: list[Block] = []
    for source in study.sources:
        reviews = stored_reviews(source.campaign)
        for log in logs_of(source):
            comparison, current = source.comparison(source.own_baseline), log.baseline.contender.label
            parts: list[Block] = []
            for candidate in log.candidates:
                said = summary.CandidateAnswer(log, candidate, comparison, reviews.get(candidate.contender.id))
                answer: list[Block] = [
                    Heading(f"From {current} to {said.label}: {said.answer[0].lower()}{said.answer[1:]}"),
                    Claims([Claim(said.label, lead, text) for lead, text in said.texts.items()]),
                    *([Fold("What to do", [Bullets(said.steps)], open=True)] if said.steps else []),
                ]
                parts.append(Group(answer, within(contender=study.contender(source, candidate.contender.id))))
            parts.append(Text("A query here stands for all statements that differ only in their values.", "note"))
            if limits := list(summary.limits(log)):
                parts.append(Fold("What this does not cover", [Bullets(limits)], open=True))
            blocks.append(Group(parts, study.scope_of_workload(source, log.workload)))
    return Section("answer", "The answer", blocks)
