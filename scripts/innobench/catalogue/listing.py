"""What `innobench engines` prints, in 80 columns."""

import itertools
import textwrap
from collections.abc import Sequence

from innobench.catalogue.pins import Pin, called, choose, matches, normalise
from innobench.util.errors import InputError, nearest
from innobench.util.text import capitalised, columns

_WIDTH = 80


def in_order(pins: Sequence[Pin]) -> list[Pin]:
    return sorted(pins, key=lambda pin: (pin.engine.family, pin.engine.release, pin.engine.id))


def of_series(request: str, pins: Sequence[Pin]) -> list[Pin]:
    """Also takes a family, a release or a name."""
    name = normalise(request)
    if found := [pin for pin in pins if matches(name, pin.engine) or pin in called(name, pins)]:
        return found
    known = {name for pin in pins for name in (pin.engine.series, pin.engine.family)}
    raise InputError(f"there is no series {request.strip() or 'without a name'}", nearest(name, known))


def defaults(pins: Sequence[Pin]) -> dict[str, Pin]:
    """What a request for each series gives. `pins` has the best first."""
    return {pin.engine.series: choose(pin.engine.series, pins) for pin in pins if pin.available}


def _page(rows: list[tuple[str, ...]], align: str, notes: list[str]) -> str:
    """An address is never broken, so that it can be copied."""
    table = textwrap.dedent("\n".join(columns(rows, align)))
    wrapped = (
        textwrap.fill(note, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
        for note in notes
    )
    return "\n".join([table, "", *wrapped]).rstrip()


def _own_builds(pins: Sequence[Pin]) -> list[str]:
    """Their names can be too long for a table."""
    return [
        f"Your own build: {pin.engine.id}{f', or {pin.name} for short' if pin.name else ''}."
        for pin in in_order(pins)
        if pin.engine.origin == "added"
    ]


def summary(pins: Sequence[Pin]) -> str:
    """A row for each series."""
    chosen = defaults(pins)
    rows: list[tuple[str, ...]] = [("SERIES", "DEFAULT", "ORIGIN", "TESTED", "MORE", "NOT HERE")]
    for series, group in itertools.groupby(in_order(pins), lambda pin: pin.engine.series):
        available = [pin.available for pin in group]
        default = chosen.get(series)
        about = (default.engine.id, default.engine.origin, default.tested) if default else ("none here", "", "")
        about = ("your own", *about[1:]) if about[1] == "added" else about
        amounts = (available.count(True) - bool(default), available.count(False))
        rows.append((series, *about, *(str(amount or "") for amount in amounts)))
    return _page(
        rows,
        "<<<<>>",
        [
            *_own_builds(pins),
            "MORE counts the other builds that you can use, and NOT HERE the rest.",
            "To list them, add --series mysql-8.0, or --all.",
        ],
    )


def details(shown: Sequence[Pin], pins: Sequence[Pin], *, addresses: bool) -> str:
    """A row for each of the pins `shown`, and under the table why some are unavailable."""
    short = {pin.engine.id: series for series, pin in defaults(pins).items()}
    own, shown = _own_builds(shown), [pin for pin in in_order(shown) if pin.engine.origin != "added"]
    reasons = list(dict.fromkeys(pin.reason for pin in shown if pin.reason))
    rows: list[tuple[str, ...]] = [("ENGINE", "ALSO", "ORIGIN", "TESTED", "AVAILABLE")]
    for pin in shown:
        available = f"no ({reasons.index(pin.reason) + 1})" if pin.reason else "yes"
        rows.append((pin.engine.id, short.get(pin.engine.id, ""), pin.engine.origin, pin.tested, available))
    notes = [f"({number}) {capitalised(reason)}." for number, reason in enumerate(reasons, 1)]
    files = [f"The file of {pin.engine.id}: {pin.url}" for pin in shown if pin.url and not pin.available]
    if files and not addresses:
        files = ["--series NAME also shows where to download the files."]
    return _page(rows, "", own + notes + files)
