"""Numbering repeats. `compare` pairs the runs that have one number, so only runs with the same names may share it."""

from collections.abc import Iterator, Sequence

from innobench.jobs.importer import names, vocabulary
from innobench.jobs.importer.path_words import Words
from innobench.jobs.importer.placing import Placed
from innobench.util.grouping import grouped
from innobench.util.paths import natural_order


def repeat_numbers(runs: Sequence[Placed], words: Words) -> dict[Placed, int]:
    numbers: dict[Placed, int] = {}
    for rivals in grouped(runs, lambda run: run.shared_point).values():
        numbers |= _numbered(rivals, words)
    return numbers


def _numbered(rivals: list[Placed], words: Words) -> dict[Placed, int]:
    """A repeat is named by the marks in which the runs of some contender differ."""
    marks = {run: list(_marks(run, words)) for run in rivals}
    telling: set[str] = set()
    for own in grouped(rivals, lambda run: run.label).values():
        first, *others = ({text for text, _ in marks[run]} for run in own)
        telling |= first.union(*others) - first.intersection(*others)
    named = grouped(rivals, lambda run: "/".join(shown for text, shown in marks[run] if text in telling))
    repeats: list[Sequence[Placed]] = []
    for name in sorted(named, key=natural_order):
        sides = list(grouped(named[name], lambda run: run.label).values())
        # Runs of one name, as in one file, have only their order. It says nothing if a contender has more of them.
        if len(set(map(len, sides))) == 1:
            repeats += zip(*sides, strict=True)
        else:
            repeats += ([run] for side in sides for run in side)
    return {run: number for number, repeat in enumerate(repeats, 1) for run in repeat}


def _marks(run: Placed, words: Words) -> Iterator[tuple[str, str]]:
    """Each as it is told from other words of a contender, and as it is matched with those of its rivals."""
    for index, part in enumerate(run.log.file.name.parts):
        part = part.lower().replace("-", "_")
        for date in vocabulary.DATE.findall(part):
            yield date, date.replace("_", "").replace(".", "")
        yield from ((word.text, word.spelled.lower()) for word in words[run] if word.place[1] == index)
        yield from ((mark, mark) for mark in names.repeat_marks(part))
