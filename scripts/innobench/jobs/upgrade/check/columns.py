"""The labels and types of a result's columns, by which applications fetch and decode their values."""

from collections.abc import Iterator

from innobench.jobs.upgrade.check.outcome import finding
from innobench.jobs.upgrade.check.session import Step
from innobench.jobs.upgrade.check.values import Column
from innobench.jobs.upgrade.findings.causes import Cause
from innobench.jobs.upgrade.findings.model import Finding
from innobench.privacy import HIDDEN
from innobench.privacy.messages import shown_fingerprint
from innobench.privacy.text import UserText
from innobench.util.text import count

# Each engine cuts the label of a long expression in its own way.
_LONGEST_LABEL = 64
_ALIAS = "Give each such column an alias, as in `SELECT table_name AS table_name`."
_BY_NAME = "Name the columns that the application needs, with an alias for each."
_JSON = (
    "MariaDB sends JSON as text, so a driver no longer decodes it. Decode it in the application, or tell its database"
    " library that the server is MariaDB."
)
_CASTS = {"integer": "SIGNED", "text": "CHAR", "decimal": "DECIMAL(65, 30)"}


def label_of(column: Column, step: Step) -> UserText:
    """An expression without an alias is its own label, values and all. So it is shown as a fingerprint."""
    is_name = step.traits.query.startswith(("show ", "desc", "explain ")) or column.origin.endswith(f".{column.label}")
    if (is_name and column.label.replace(" ", "").isidentifier()) or column.label.lower() in step.traits.words:
        return UserText(column.label, column.label)
    shown = shown_fingerprint(column.label)
    return UserText(column.label, shown if shown in step.traits.shown else HIDDEN)


def _sentence(template: str, step: Step, *columns: Column) -> UserText:
    labels = [label_of(column, step) for column in columns]
    return UserText(template.format(*(label.literal for label in labels)), template.format(*map(str, labels)))


def _kind(column: Column) -> str:
    return "double" if column.type == "float" else column.type


def _of_type(step: Step, ours: Column, theirs: Column) -> Finding:
    said = _sentence(f"The column {{}} comes as {_kind(theirs)} in place of {_kind(ours)}.", step, ours)
    cast = f"If the application depends on the type, write CAST(... AS {_CASTS.get(ours.type, _kind(ours).upper())})."
    remedy = _JSON if ours.type == "json" else cast
    cause = Cause(f"{_kind(ours)} as {_kind(theirs)}", remedy)
    return finding(step, cause, said, blocks=step.traits.topic == "data")


def _of_listing(step: Step, ours: list[Column], theirs: list[Column]) -> Iterator[Finding]:
    """The server chooses these columns, so it may add some."""
    labels = {column.label for column in theirs}
    if lost := [column for column in ours if column.label not in labels]:
        said = _sentence("It no longer has the column {}.", step, lost[0])
        remedy = "Make sure that the program which sends it does not read that column."
        # Few programs read every column of a listing.
        yield finding(step, Cause("", remedy), said, blocks=False, code=0)


def differences(step: Step, ours: list[Column], theirs: list[Column]) -> Iterator[Finding]:
    if step.traits.topic != "data" and (len(ours) != len(theirs) or not step.traits.query.startswith(("select", "("))):
        yield from _of_listing(step, ours, theirs)
        return
    if len(ours) != len(theirs):
        said = f"It returns {count(len(theirs), 'column')} in place of {len(ours)}."
        yield finding(step, Cause("", _BY_NAME), said)
        return
    seen = set()
    for our, their in zip(ours, theirs, strict=True):
        if our.label != their.label and len(our.label) < _LONGEST_LABEL:
            name = "case of labels" if our.label.lower() == their.label.lower() else "labels"
            if name not in seen:
                seen.add(name)
                template = "The column {} is labelled {}, so code that fetches it by name does not find it."
                yield finding(step, Cause(name, _ALIAS), _sentence(template, step, our, their))
        kinds = _kind(our), _kind(their)
        if len(set(kinds)) > 1 and "null" not in kinds and step.traits.topic != "server" and str(kinds) not in seen:
            seen.add(str(kinds))
            yield _of_type(step, our, their)
