"""The contenders' server options, side by side."""

from collections.abc import Iterator

from innobench.analysis.audit.configuration import Configuration
from innobench.report import words
from innobench.report.document import Block, Fold, Live, Row, Section, Table, introduced
from innobench.report.points import Experiment
from innobench.report.study import Study

PLACE = 22

_METHOD = (
    "Each value is what the running server reported. Options that differ come first. A marked one was not taken as "
    "its my.cnf wrote it, and a dash is a variable that the server does not have. Where engines spell one thing in "
    "different ways, a row shows what their options amount to, as “in force”."
)


def of_study(study: Study) -> list[tuple[Experiment, Configuration]]:
    found = [
        (experiment, configuration)
        for source in study.sources
        for configuration in source.configurations
        if (experiment := study.experiment_at(source, configuration.start))
    ]
    return sorted(found, key=lambda pair: (pair[0].index, pair[1].start.buffer_pool_bytes))


def build(study: Study) -> Section:
    static = [block for pair in of_study(study) for block in _static(study, *pair)]
    blocks = introduced(_METHOD, [Live("configurations", static)] if static else [])
    return Section("configurations", "Configurations", blocks)


def _static(study: Study, experiment: Experiment, configuration: Configuration) -> Iterator[Block]:
    """Only what some my.cnf sets. The page, and `audit --all`, have every variable."""
    source = experiment.source
    ids = sorted(configuration.contenders, key=lambda name: study.contender(source, name).index)
    chosen = sorted(
        (option for option in configuration.options if option.chosen), key=lambda option: not option.differs
    )
    rows = []
    for option in chosen:
        values = (_remarked(option.values.get(name, words.GAP), option.marks.get(name)) for name in ids)
        rows.append(Row([_remarked(option.name, option.meaning), *values]))
    table = Table("", ["Option", *(study.contender(source, name).label for name in ids)], rows)
    yield Fold(f"{experiment.title}: {words.pool(configuration.start.buffer_pool_bytes)}", [table])


def _remarked(text: str, remark: str | None) -> str:
    return f"{text} ({remark})" if remark else text
