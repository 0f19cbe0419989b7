"""Naming workloads after the tests in their paths."""

from collections import Counter
from collections.abc import Iterable, Sequence

from innobench.jobs.importer.hints import Hint
from innobench.jobs.importer.path_words import Word, Words
from innobench.jobs.importer.placing import UNNAMED, Placed
from innobench.jobs.importer.recurring import words_of_tests
from innobench.util.grouping import grouped


def name_workloads(runs: Sequence[Placed], words: Words, hint: Hint[str]) -> None:
    """Known scripts keep their names, unless one of them stands for several tests. Then all go by their paths."""
    free = [run for run in runs if not hint.overrules(run.log.file.name)]
    _join_untold(free, words)
    of_tests = words_of_tests(runs, words)
    tests = grouped(free, lambda run: (run.writes, run.workload, _key(words[run], of_tests)))
    tests_of_script = Counter((writes, script) for writes, script, _ in tests)
    rename_all = any(number > 1 and script not in UNNAMED for (_, script), number in tests_of_script.items())
    everywhere = _common(runs, words)
    of_label = {label: _common(alike, words) for label, alike in grouped(runs, lambda run: run.label).items()}

    named: dict[Placed, str] = {}
    for (writes, script, key), alike in tests.items():
        in_path = words[alike[0]]
        only_here = _common(alike, words) - of_label[alike[0].label]
        own = [word for word in in_path if word.text in key or (word.text in only_here and word.kind != "number")]
        split = tests_of_script[writes, script] > 1
        if not own:
            kinds = ("name", "test") if split else ("test",)
            own = [word for word in in_path if word.kind in kinds and word.text in everywhere]
        is_test = bool(key) or any(word.kind in ("name", "test") for word in own)
        recurs = script in UNNAMED and len({run.label for run in alike}) > 1
        chosen = any(word.role == "workload" for word in own)
        wanted = split or (is_test and (rename_all or recurs or chosen))
        if wanted and (name := _spelled(in_path, own, key, everywhere)):
            named |= dict.fromkeys(alike, name)

    for alike in grouped(named, lambda run: (run.writes, named[run])).values():
        ambiguous = len({(run.label, run.workload) for run in alike}) > len({run.label for run in alike})
        for run in alike:
            if run.workload == hint.fallback:
                run.log.remark(f"--workload {hint.fallback} is not used where the names tell several tests")
            run.workload = f"{run.workload}.{named[run]}" if ambiguous else named[run]
            run.guessed = True
            run.log.remark(f"taken as the workload {run.workload!r}, after its path (see --treat)")


def _key(words: Iterable[Word], of_tests: set[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.text for word in words if word.text in of_tests))


def _common(runs: Sequence[Placed], words: Words) -> set[str]:
    return set.intersection(*({word.text for word in words[run]} for run in runs)) if runs else set()


def _spelled(in_path: list[Word], own: list[Word], key: tuple[str, ...], everywhere: set[str]) -> str:
    """A test's own words as its path has them. A word of all paths stays if it is joined to them, as in point-query."""
    phrases = {word.phrase for word in own if word.text in key or word.tells_apart}
    if phrases:
        phrases |= {word.phrase for word in in_path if word.kind == "test" and word.text in everywhere}
    name, seen, previous = "", set(), None
    for index, word in enumerate(in_path if phrases else ()):
        shared = word.text in everywhere and word.kind in ("name", "test")
        if (word.kind == "script" or (word.phrase in phrases and (word in own or shared))) and word.text not in seen:
            name += (word.joint if previous == index - 1 else ".") + word.spelled
            seen.add(word.text)
            previous = index
    return name.lstrip("._-=")


def _join_untold(runs: Sequence[Placed], words: Words) -> None:
    """A run that died early, or whose log lacks the command line, goes with the other engines' runs of its name."""
    labels = Counter(text for _, text in {(run.label, word.text) for run in runs for word in words[run]})

    def name_of(run: Placed) -> tuple[str, ...]:
        return tuple(word.text for word in words[run] if word.kind in ("name", "test") and labels[word.text] > 1)

    for name, alike in grouped(runs, name_of).items():
        sound = [run for run in alike if run.log.status == "ok"]
        told = [run for run in sound if run.log.command] or sound
        if not name or len({(run.writes, run.workload) for run in told}) != 1:
            continue
        for run in alike:
            silent = run.log.run.writes is None and run.log.status != "ok"
            if silent or (run.log.run.writes == told[0].writes and run.workload in UNNAMED):
                run.writes, run.workload = told[0].writes, told[0].workload
