"""What became of the user's my.cnf on each engine, and the defaults that change."""

from collections.abc import Iterator

from innobench.jobs.upgrade.options.review import OptionReview, stored_reviews
from innobench.jobs.upgrade.sections import anchor_of
from innobench.report.document import Anchor, Block, Bullets, Fold, Group, Heading, Row, Section, Table
from innobench.report.scope import within
from innobench.report.study import Study

PLACE = 3


def _blocks(review: OptionReview) -> Iterator[Block]:
    if changed := [change for change in review.changes if change.action != "set aside"]:
        rows = [Row([change.option, change.action, change.becomes, change.reason]) for change in changed]
        yield Table("Options that change", ["Your line", "Is", "Becomes", "Why"], rows, wraps=True)
    if unused := [f"{change.option}: {change.reason}" for change in review.changes if change.action == "set aside"]:
        yield Fold(f"Lines that stay in the file, but were set aside for the test: {len(unused)}", [Bullets(unused)])
    for title, important in (("Changed defaults that are known to matter", True), ("Other changed defaults", False)):
        defaults = (default for default in review.defaults if default.important == important)
        if rows := [Row([default.variable, default.before, default.after]) for default in defaults]:
            yield Fold(f"{title}: {len(rows)}", [Table("", ["Variable", "Before", "After"], rows, wraps=True)])
    if review.notes:
        yield Bullets(review.notes)


def build(study: Study) -> Section:
    blocks: list[Block] = []
    for source in study.sources:
        for name, review in stored_reviews(source.campaign).items():
            if parts := list(_blocks(review)):
                contender = study.contender(source, name)
                scope = study.scope_of(source) & within(contender=contender)
                blocks.append(
                    Group([Anchor(anchor_of("options", source, name)), Heading(contender.label), *parts], scope)
                )
    return Section("options", "Server options", blocks)
