"""The words in the path of each run, and what each says by itself."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from innobench.jobs.importer import names, vocabulary
from innobench.jobs.importer.hints import Role, Treatment
from innobench.jobs.importer.placing import Placed

Kind = Literal["name", "script", "test", "setup", "ordinary", "number"]
# How deep the path is, and which of its file and folder names holds the word.
Place = tuple[int, int]

_KIND_OF_ROLE: dict[Role, Kind] = {"workload": "test", "contender": "setup", "repeat": "number"}
# A few logs may have another number in their names than they ran threads.
_MOST = 0.8
_WORD = re.compile(r"\d+\.\d+(?![^\W_])|[^\W_]+")
_NUMBERED = re.compile(r"(\D*)(\d{1,9})([a-z]{0,12})")


@dataclass(frozen=True)
class Word:
    """`text` is for comparing, and has the word before a number too, as in `binlog_0`. `role` is the user's.

    `spelled` is the word as the path has it, after `joint`. The words of a `phrase` have no dot or gap between them.
    Words with one `stem` differ only in a number or a letter.
    """

    text: str
    kind: Kind
    place: Place
    phrase: tuple[int, int]
    spelled: str
    joint: str
    stem: str = ""
    is_value: bool = False
    role: Role | None = None

    @property
    def tells_apart(self) -> bool:
        return self.kind in ("name", "test", "setup")


Words = Mapping[Placed, list[Word]]


def path_words(runs: Sequence[Placed], treatments: Sequence[Treatment]) -> Words:
    """Without the engine, the tier, the threads, the rate, dates and marks such as `run2`."""
    words = {
        run: [word for index in range(len(run.log.file.name.parts)) for word in _words_of(run, index, treatments)]
        for run in runs
    }
    numbers: dict[str, list[tuple[int, Placed, Word]]] = defaultdict(list)
    for run in runs:
        for word in words[run]:
            if word.stem and (found := _NUMBERED.fullmatch(word.spelled.lower())):
                numbers[word.stem].append((int(found[2]), run, word))
    counters = {stem for stem, seen in numbers.items() if _only_counts(seen)}
    return {
        run: [piece for word in in_path for piece in (_as_number(word) if word.stem in counters else [word])]
        for run, in_path in words.items()
    }


def label_words(in_path: Sequence[Word], wanted: Collection[str]) -> list[str]:
    """The wanted words of a path. The name of a setting stays whole, as in `trx_commit_1`."""
    terms: list[list[Word]] = []
    for before, word in zip([None, *in_path], in_path, strict=False):
        goes_on = before and before.is_value and not re.search(r"\d|^(?:on|off)$", before.spelled.lower())
        if goes_on and word.is_value and word.phrase == terms[-1][-1].phrase:
            terms[-1].append(word)
        else:
            terms.append([word])
    found = dict.fromkeys(
        "_".join(word.spelled.lower() for word in term) if len(term) > 1 else term[0].text
        for term in terms
        if any(word.text in wanted for word in term)
    )
    return [text for text in found if not any(other.startswith(f"{text}_") for other in found)]


def _only_counts(seen: list[tuple[int, Placed, Word]]) -> bool:
    """Whether the numbers of one stem are the threads of their runs, or count repeats as 1, 2, 3 does."""
    values, word = {number for number, _, _ in seen}, seen[0][2]
    alone = word.spelled.isdigit()
    threads = [number for number, run, _ in seen if number == run.threads or run.misnamed]
    if len(set(threads)) > 1 and len(threads) >= _MOST * len(seen):
        return True
    if len(threads) == len(seen):
        return alone and not word.is_value
    if word.is_value or not word.spelled[-1].isdigit() or len(values) < 2:
        return False
    return values == set(range(1, len(values) + 1)) or (alone and len(values) > 2 and values == set(range(len(values))))


def _as_number(word: Word) -> list[Word]:
    """`tuned2` is the word `tuned` and a number."""
    letters = re.match(r"\D*", word.spelled)
    if not (letters and letters[0]) or word.kind == "ordinary":
        return [replace(word, kind="number")]
    stem = replace(word, text=letters[0].lower(), spelled=letters[0], stem="")
    number = replace(word, kind="number", spelled=word.spelled[letters.end() :], joint="")
    return [replace(stem, kind="ordinary") if vocabulary.ORDINARY.fullmatch(stem.text) else stem, number]


def _words_of(run: Placed, index: int, treatments: Sequence[Treatment]) -> Iterator[Word]:
    parts = run.log.file.name.parts
    lower = parts[index].lower()
    spelling = parts[index] if len(parts[index]) == len(lower) else lower
    whole, rest = _whole_words(run, lower, treatments)
    settings = {place for found in vocabulary.SETTING.finditer(rest) for place in range(*found.span())}
    setups = {place for found in vocabulary.SETUP.finditer(rest) for place in range(*found.span())}
    phrase, previous_end, head, chain, numbers = 0, 0, "", "", 0
    for begin, end in sorted([*whole, *(found.span() for found in _WORD.finditer(rest))]):
        joint = lower[previous_end:begin]
        if joint not in ("-", "_", "="):
            phrase, joint, head, chain = phrase + 1, ".", "", ""
        text, previous_end = lower[begin:end].replace("-", "_"), end
        word = Word(
            text, "name", (len(parts), index), (index, phrase), spelling[begin:end], joint, is_value=begin in settings
        )
        if (begin, end) in whole:
            kind, role = whole[begin, end]
            word, head, chain = replace(word, kind=kind, role=role), text, text
        elif text.isdigit():
            numbers += 1
            kind = "name" if head or len(text) > 2 else "number"
            chain = f"{chain}_{text}" if head else text
            word = replace(word, text=chain, kind=kind, stem=f"{head or word.place} {numbers}")
        else:
            word = _letters(word)
            head, chain, numbers = (head, chain, numbers) if word.kind == "ordinary" else (text, text, 0)
        if word.kind in ("name", "test") and not word.role and (begin in settings or begin in setups):
            word = replace(word, kind="setup")
        yield word


def _letters(word: Word) -> Word:
    numbered = _NUMBERED.fullmatch(word.text)
    stem = f"{numbered[1]}#{numbered[3]}" if numbered else "letter" if len(word.text) == 1 else ""
    if vocabulary.ORDINARY.fullmatch(word.text):
        return replace(word, kind="ordinary", stem=stem or word.text)
    return replace(word, kind="test" if vocabulary.TEST.fullmatch(word.text) else "name", stem=stem)


def _whole_words(
    run: Placed, lower: str, treatments: Sequence[Treatment]
) -> tuple[dict[tuple[int, int], tuple[Kind, Role | None]], str]:
    """The spans that count as one word each, and the name with blanks for them and for all that is already known."""
    whole: dict[tuple[int, int], tuple[Kind, Role | None]] = {}
    for treatment in treatments:
        for found in treatment.pattern.finditer(lower):
            whole[found.span()] = _KIND_OF_ROLE[treatment.role], treatment.role
        lower = names.blanked(treatment.pattern, lower)
    rest = names.without_known_words(lower, backup=names.is_copy(run.log.file.name))
    rest = names.blanked(vocabulary.DATE, rest)
    if rate := run.log.run.rate:
        rest = names.blanked(re.compile(rf"(?<![a-z\d])(?:rate_?)?{rate}(?:_?tps)?(?![a-z\d])"), rest)
    kinds: dict[Kind, re.Pattern[str]] = {"script": names.SCRIPT, "test": vocabulary.NUMBERED_TEST}
    for kind, pattern in kinds.items():
        for found in pattern.finditer(rest):
            # In `query_8`, the number may be the threads.
            if run.threads == 1 or not re.search(rf"_0*{run.threads}$", found[0]):
                whole[found.span()] = kind, None
                rest = rest[: found.start()] + " " * len(found[0]) + rest[found.end() :]
    return whole, rest
