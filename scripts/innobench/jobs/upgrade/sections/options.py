"""What became of the user's my.cnf on each engine, and the defaults that change."""

from collections.abc import Iterator

from innobench.jobs.upgrade.options.review import OptionReview
from innobench.jobs.upgrade.options.stored import stored_reviews
from innobench.report.document import Block, Bullets, Fold, Group, Heading, Row, Section, Table
from innobench.report.scope import within
from innobench.report.study import Study

PLACE = 3


def _blocks(review: OptionReview) -> Iterator[Block]:
    changed = [one for one in review.changes if one.action != "set aside"]
    if changed:
        rows = [Row([one.option, one.action, one.becomes, one.reason]) for one in changed]
        yield Table("Options that change", ["Your line", "Is", "Becomes", "Why"], rows, wraps=True)
    if aside := [f"{one.option}: {one.reason}" for one in review.changes if one.action == "set aside"]:
        yield Fold(f"Lines that stay in the file, but were set aside for the test: {len(aside)}", [Bullets(aside)])
    for title, weighty in (("Changed defaults that are known to matter", True), ("Other changed defaults", False)):
        if rows := [Row([one.variable, one.before, one.after]) for one in review.defaults if one.weighty == weighty]:
            yield Fold(f"{title}: {len(rows)}", [Table("", ["Variable", "Before", "After"], rows, wraps=True)])
    if review.notes:
        yield Bullets(review.notes)


def build(study: Study) -> Section:
    blocks: list[Block] = []
    for source in study.sources:
        for name, review in stored_reviews(source.campaign).items():
            if own := list(_blocks(review)):
                contender = study.contender(source, name)
                blocks.append(
                    Group([Heading(contender.label), *own], study.scope_of(source) & within(contender=contender))
                )
    return Section("options", "Server options", blocks)
