"""Words that one contender's paths have at a point, and another's lack. Without them, unlike runs would look alike."""

import re
from collections import defaultdict
from collections.abc import Sequence

from innobench.jobs.importer import names, vocabulary
from innobench.jobs.importer.hints import Hint
from innobench.jobs.importer.path_words import Word, Words, label_words
from innobench.jobs.importer.placing import UNNAMED, Placed
from innobench.util.grouping import grouped
from innobench.util.text import listing


def keep_rival_names(runs: Sequence[Placed], words: Words, hint: Hint[str]) -> None:
    """What names a test makes a workload. Other words go into the label, which stops no comparison."""
    homes = _homes(runs)
    of_tests: dict[tuple[str, str], set[str]] = defaultdict(set)
    of_labels: dict[str, set[str]] = defaultdict(set)
    sound = (run for run in runs if not run.misnamed and not names.is_copy(run.log.file.name))
    for rivals in grouped(sound, lambda run: run.shared_point).values():
        own = _own_words(rivals, words)
        in_file = {run: [word for word in own[run] if _names_the_file(run, word, homes)] for run in own}
        each_has_a_name = sum(map(bool, in_file.values())) > 1
        for run, found in own.items():
            for word in found:
                is_test = word.kind == "test" or (each_has_a_name and word in in_file[run])
                is_home = word.place[1] == homes.get(run) and not word.role
                is_tag = is_home and (word.kind == "name" or vocabulary.SIDE.fullmatch(word.text))
                if is_tag or vocabulary.PROCESS_NUMBER.search(word.text):
                    run.log.remark(f"{word.spelled!r} is taken for a mark of its run or its build (see --treat)")
                elif is_test and not hint.overrules(run.log.file.name):
                    of_tests[run.label, run.workload].add(word.text)
                else:
                    of_labels[run.label].add(word.text)
    for label, texts in _lone_numbers(runs, words).items():
        of_labels[label] |= texts
    for run in runs:
        if test := label_words(words[run], of_tests[run.label, run.workload]):
            run.workload = ".".join(test if run.workload in UNNAMED else [run.workload, *test])
            run.guessed = True
            run.log.remark(f"kept apart as the workload {run.workload!r}, unlike another contender's (see --workload)")
        if not run.labelled and (setup := label_words(words[run], of_labels[run.label])):
            run.label = " ".join([run.label, *setup])
            run.log.remark(f"its label has {listing(map(repr, setup))}, which another contender's paths lack")


def _own_words(rivals: list[Placed], words: Words) -> dict[Placed, list[Word]]:
    """For one run of each contender, the words of all its runs that some rival has in none."""
    sides = list(grouped(rivals, lambda run: run.label).values())
    shared = set.intersection(*({word.text for run in side for word in words[run]} for side in sides))
    own = {}
    for first, *others in sides:
        texts = {word.text for word in words[first] if word.tells_apart and not _is_said(first, word)} - shared
        texts = texts.intersection(*({word.text for word in words[run]} for run in others))
        own[first] = [word for word in words[first] if word.text in texts and word.tells_apart]
    return own


def _lone_numbers(runs: Sequence[Placed], words: Words) -> dict[str, set[str]]:
    """`db1` and `db2` count no repeats if one contender always has the first, and another never."""
    numbers = {
        run: {word.text for word in words[run] if word.kind == "number" and not word.role and word.text[0].isalpha()}
        for run in runs
    }
    sides = grouped(runs, lambda run: run.label)
    shared = [set().union(*(numbers[run] for run in side)) for side in sides.values()]
    return {
        label: {
            word.text
            for word in words[side[0]]
            if all(word.text in numbers[run] for run in side)
            and not all(word.text in texts for texts in shared)
            and not _is_said(side[0], word)
        }
        for label, side in sides.items()
    }


def _is_said(run: Placed, word: Word) -> bool:
    """Whether the label or the workload has the word, or it is short for them, as `my80` and `rw` are."""
    said = "_".join(re.findall(r"[^\W_]+", f"{run.label} {run.workload}".lower()))
    if f"_{word.text.replace('.', '_')}_" in f"_{said}_" or vocabulary.SHORT_SCRIPT.fullmatch(word.text):
        return True
    short = re.fullmatch(r"([a-z]*)(\d*)", word.spelled.lower())
    if not short or word.kind != "name":
        return False
    letters, digits = short.groups()
    series = "".join(run.engine.version.split(".")[:2])
    of_family = run.engine.family.startswith(letters) or letters in ("v", "ps", "ma", "mdb")
    return of_family and (not digits or digits.startswith(series))


def _homes(runs: Sequence[Placed]) -> dict[Placed, int]:
    """Where a path names no engine, the first name in it that no other engine's logs are under."""
    engines: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for run in runs:
        for depth in range(len(parts := run.log.file.name.parts)):
            engines[parts[: depth + 1]].add(run.label if run.labelled else run.engine.id)
    homes = {}
    for run in runs:
        parts = run.log.file.name.parts
        if run.labelled or not names.engine_in(parts):
            homes[run] = next((depth for depth in range(len(parts)) if len(engines[parts[: depth + 1]]) == 1), 0)
    return homes


def _names_the_file(run: Placed, word: Word, homes: dict[Placed, int]) -> bool:
    """A file that is named after its engine may be named after the build too."""
    depth, index = word.place
    of_engine = index == homes.get(run) or names.engine_in([run.log.file.name.name])
    plain = word.kind in ("name", "test") and not vocabulary.PROCESS_NUMBER.search(word.text)
    return plain and index == depth - 1 and not of_engine
