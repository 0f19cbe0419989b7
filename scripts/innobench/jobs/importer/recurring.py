"""Which words in the paths name a test, and not a configuration or a repeat.

A test that is taken for a contender is compared with other tests, which is wrong. A configuration that is taken for a
test is only compared with less. So a name that recurs is a test unless something speaks against it.
"""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from itertools import product

from innobench.jobs.importer import names, vocabulary
from innobench.jobs.importer.machines import CONTAINER_NAME, short_name
from innobench.jobs.importer.path_words import Place, Words
from innobench.jobs.importer.placing import UNNAMED, Placed
from innobench.jobs.importer.server_settings import differing_settings, settings_of
from innobench.util.grouping import grouped

# Repeats do not differ by this factor under one engine after another.
_UNLIKE_SPEED = 3
# Nor do sets of repeats differ by this factor, if that is also so many times the scatter within each set.
_UNLIKE_SETS, _TIMES_THE_SCATTER = 1.2, 5


def words_of_tests(runs: Sequence[Placed], words: Words) -> set[str]:
    sound = [run for run in runs if not run.misnamed and not names.is_copy(run.log.file.name)]
    given = {word.text for run in runs for word in words[run] if word.role == "workload"}
    return given | _Study(sound, words).tests(given)


class _Study:
    """An owner is what the tests are repeated under: an engine, or each configuration if there is only one engine."""

    def __init__(self, runs: Sequence[Placed], words: Words) -> None:
        self.runs, self.words = runs, words
        self.texts = {run: frozenset(word.text for word in words[run]) for run in runs}
        self.every = [word for run in runs for word in words[run]]
        self.settings = cache(settings_of)
        self.setups = self._setups()
        several = len({run.label for run in runs}) > 1
        self.owner = {run: run.label if several else self.texts[run] & self.setups for run in runs}

    def tests(self, given: set[str]) -> set[str]:
        owners = set(self.owner.values())
        found_under: dict[str, set[Hashable]] = defaultdict(set)
        varies_under: dict[str, set[Hashable]] = defaultdict(set)
        for alike in grouped(self.runs, lambda run: (self.owner[run], _work(run))).values():
            for text in self._union(alike):
                found_under[text].add(self.owner[alike[0]])
            for text in self._varying(alike):
                varies_under[text].add(self.owner[alike[0]])

        def recurs(text: str) -> bool:
            mostly = len(varies_under[text]) > max(len(owners) / 2, 1)
            return len(owners) > 1 and (found_under[text] == owners or mostly)

        unknown = {
            word.text: word
            for word in self.every
            if word.kind in ("name", "test") and word.text in varies_under and word.text not in self.setups
        }
        sure = given | {text for text, word in unknown.items() if word.kind == "test" or recurs(text)}
        sure |= (self._with_own_commands() & varies_under.keys()) | self._with_unlike_speeds()
        sure |= self._of_lone_tests()
        sure -= {word.text for word in self.every if word.role in ("contender", "repeat")}
        # A test that some engine lacks stands where the others do. A process number there is not a test.
        places = {word.place for word in self.every if word.text in sure}
        beside = {word.text for word in self.every if word.place in places} & unknown.keys() - sure
        return sure | {
            text
            for text in beside
            if not (len(found_under[text]) == 1 < len(owners) and vocabulary.PROCESS_NUMBER.search(text))
            and not self._runs_most_tests(text, sure, found_under[text])
        }

    def _union(self, runs: Iterable[Placed]) -> frozenset[str]:
        return frozenset().union(*(self.texts[run] for run in runs))

    def _varying(self, runs: Sequence[Placed]) -> frozenset[str]:
        return self._union(runs) - self.texts[runs[0]].intersection(*(self.texts[run] for run in runs))

    def _names(self, run: Placed, place: Place, *, there: bool) -> frozenset[str]:
        """The words in one place of a path, or in all the others."""
        return frozenset(word.text for word in self.words[run] if word.tells_apart and (word.place == place) == there)

    def _of_lone_tests(self) -> set[str]:
        """A file that is named for a test is not compared with another, even if each engine ran only one."""
        unnamed = [run for run in self.runs if run.workload in UNNAMED]
        in_file_names = {
            word.text
            for run in unnamed
            for word in self.words[run]
            if word.kind == "test" and word.place[1] == word.place[0] - 1
        }
        return (in_file_names & self._varying(unnamed)) - self.setups if unnamed else set()

    def _runs_most_tests(self, text: str, sure: set[str], owners: set[Hashable]) -> bool:
        """Whether most tests ran both with the word and without it, as they do for a second build of an engine."""
        tests = grouped((run for run in self.runs if self.owner[run] in owners), lambda run: self.texts[run] & sure)
        both = sum(len({text in self.texts[run] for run in alike}) == 2 for alike in tests.values())
        return both > max(len(tests) / 2, 1)

    def _setups(self) -> set[str]:
        """The words for settings, builds and hosts: known ones, proven ones, and those that stand in their place."""
        hosts = {word for run in self.runs for word in re.findall(r"[^\W_]+", short_name(run.server.host).lower())}
        of_tests = {word.text for word in self.every if word.kind == "test"}
        known = {word.text for word in self.every if word.kind == "setup"} | (hosts - of_tests)
        known |= self._with_own_servers()
        chosen = {word.text for word in self.every if word.role == "contender"}
        varying = set().union(*map(self._varying, grouped(self.runs, lambda run: (run.label, _work(run))).values()))
        setups = known & set().union(*self.texts.values())
        for place in {word.place for word in self.every if word.text in varying}:
            choices = {self._names(run, place, there=True) & varying for run in self.runs} - {frozenset()}
            mostly_known = 2 * sum(choice <= known for choice in choices) >= len(choices)
            if mostly_known or any(choice <= chosen for choice in choices) or self._has_one_command(place):
                # A word that comes with one setup and also with another is part of neither.
                setups |= {
                    text
                    for text in set().union(*(choice for choice in choices if not choice & of_tests))
                    if len({choice & known for choice in choices if text in choice}) == 1
                }
        setups |= self._in_place_of(setups & varying, varying) - of_tests
        return setups - {word.text for word in self.every if word.role == "workload"}

    def _in_place_of(self, setups: set[str], varying: set[str]) -> set[str]:
        """Such as `mine`, if each test ran as `default` and otherwise as `mine`."""
        paths = {frozenset(w.text for w in self.words[run] if w.tells_apart and w.text in varying) for run in self.runs}
        tests = {path - setups for path in paths if path & setups} - {frozenset()}
        rests = [
            min(
                (path - test for test in tests if test <= path),
                key=lambda rest: (len(rest), sorted(rest)),
                default=None,
            )
            for path in paths
            if not path & setups
        ]
        return {text for rest in rests for text in rest or ()} if all(rests) else set()

    def _has_one_command(self, place: Place) -> bool:
        """Whether the logs show the same command, whatever stands in this place of their paths."""
        groups = grouped(self.runs, lambda run: (run.label, self._names(run, place, there=False)))
        commands = [{run.log.command for run in alike} for alike in groups.values()]
        return all(len(alike) == 1 and None not in alike for alike in commands)

    def _with_own_commands(self) -> set[str]:
        runs = [run for run in self.runs if run.log.command]
        return self._dividing(
            runs, lambda run: run.log.command, lambda one, other: one.log.command != other.log.command
        )

    def _with_own_servers(self) -> set[str]:
        def differ(first: Placed, second: Placed) -> bool:
            hosts = {run.server.host for run in (first, second) if not CONTAINER_NAME.fullmatch(run.server.host)}
            settings = [self.settings(run.server, run.engine) for run in (first, second)]
            return len(hosts - {""}) == 2 or bool(differing_settings(*settings))

        return self._dividing([run for run in self.runs if run.server.files], lambda run: run.server, differ)

    def _dividing(
        self, runs: list[Placed], fact: Callable[[Placed], Hashable], differ: Callable[[Placed, Placed], bool]
    ) -> set[str]:
        """The words whose runs always differ in a fact from the other runs of their engine and tier."""
        verdicts: dict[str, set[bool]] = defaultdict(set)
        differ = cache(differ)
        for alike in grouped(runs, lambda run: (run.label, run.pool_bytes)).values():
            sample = {fact(run): run for run in alike}
            for text in self._varying(alike):
                having = {sample[fact(run)] for run in alike if text in self.texts[run]}
                lacking = {sample[fact(run)] for run in alike if text not in self.texts[run]}
                pairs = product(having, lacking)
                verdicts[text].add(all(first is not second and differ(first, second) for first, second in pairs))
        return {text for text, seen in verdicts.items() if all(seen)}

    def _with_unlike_speeds(self) -> set[str]:
        """Names such as `test1` and `test2` look like repeats, and are none if their speeds are far apart."""
        marks = (word for word in self.every if word.stem and not word.tells_apart and not word.role)
        series = [{word.text for word in alike} for alike in grouped(marks, lambda word: word.stem).values()]
        return set().union(*(marks for marks in series if self._differ_in_speed(marks) or self._form_sets(marks)))

    def _form_sets(self, marks: set[str]) -> bool:
        """Whether each mark has repeats of its own, which agree with each other and not with those of other marks."""
        runs = [run for run in self.runs if run.log.status == "ok" and run.log.run.tps and self.texts[run] & marks]
        groups = grouped(runs, lambda run: (run.point, frozenset(w.text for w in self.words[run] if w.tells_apart)))
        apart: list[tuple[str, bool]] = []
        for alike in groups.values():
            sets = grouped(alike, lambda run: self.texts[run] & marks).values()
            logs = [[math.log(run.log.run.tps or 1) for run in repeats] for repeats in sets]
            if len(logs) > 1 and (scatters := [max(values) - min(values) for values in logs if len(values) > 1]):
                means = list(map(statistics.fmean, logs))
                least = max(math.log(_UNLIKE_SETS), _TIMES_THE_SCATTER * max(scatters))
                apart.append((alike[0].label, max(means) - min(means) > least))
        return len({label for label, is_apart in apart if is_apart}) > 1

    def _differ_in_speed(self, marks: set[str]) -> bool:
        runs = [run for run in self.runs if run.log.status == "ok"]
        groups = grouped(runs, lambda run: (run.point, self.texts[run] - marks)).values()
        marked = [alike for alike in groups if self._varying(alike)]
        speeds = [[run.log.run.tps or 0 for run in alike] for alike in marked]
        several = len({alike[0].label for alike in marked}) > 1
        return several and all(max(alike) > _UNLIKE_SPEED * min(alike) for alike in speeds)


def _work(run: Placed) -> Hashable:
    """Runs are the same work until a name says otherwise. If their script is known, that takes the same threads."""
    threads = None if run.workload in UNNAMED else run.threads
    return run.scenario, run.workload, run.pool_bytes, run.log.run.rate, threads
