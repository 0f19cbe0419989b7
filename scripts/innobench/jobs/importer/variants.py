"""Runs of one engine at one point are repeats only if nothing shows that their script or their server differed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import combinations

from innobench.jobs.importer import names
from innobench.jobs.importer.placing import Placed
from innobench.jobs.importer.servers import ServerFiles
from innobench.jobs.importer.shapes import Shape, bundled_script, shape_of
from innobench.model.engine import Engine
from innobench.results.reader import parse_table
from innobench.settings.option_file import read_file
from innobench.settings.variables import is_incidental, plain_value
from innobench.util.grouping import grouped
from innobench.util.text import listing, printable

_BUILD = ("version", "version_comment")
_UNSET = "(not set)"
_DATE = re.compile(
    r"(?<!\d)(?:20\d\d[_.]?[01]\d[_.]?[0-3]\d|[0-3]\d[_.][0-3]\d[_.]20\d\d|1\d{9})"
    r"(?:[t_ .]?\d\d(?:[_:.]?\d\d){1,2})?(?!\d)"
)
_ORDINARY = re.compile(
    r"(?:res|results?|out|output|logs?|txt|data|raw|runs?|tests?|bench|benchmarks?|sb|sysbench|oltp)\d{0,2}"
    r"|gz|xz|bz2|csv|json|lua|(?:ubu|deb|el)\d+|first|second|third|again|rerun|[a-z]"
)
_NUMBERED = re.compile(r"(.*?)(\d{1,3})")


def tell_apart(runs: Sequence[Placed]) -> None:
    """Rename the workloads of unlike transactions. Then lengthen labels, by paths and by the settings that differ."""
    for group in grouped(runs, lambda run: (run.writes, run.workload)).values():
        _by_shape(group)
    _by_path([run for run in runs if not run.labelled])
    for group in grouped(runs, lambda run: run.label).values():
        _by_settings(group)


def _by_shape(runs: list[Placed]) -> None:
    """Across contenders too, since they are compared only on the same work."""
    shapes = {run: shape for run in runs if run.log.status == "ok" and (shape := shape_of(run.log.run))}
    kinds: dict[Shape, list[Placed]] = {}
    for run in sorted(shapes, key=lambda run: (shapes[run].retried > 0.01, -shapes[run].transactions)):
        kinds.setdefault(next((kind for kind in kinds if kind.is_like(shapes[run])), shapes[run]), []).append(run)
    if len(kinds) < 2:
        return
    for kind, alike in kinds.items():
        if bundled_script(alike[0].log.run) != alike[0].workload:
            for run in alike:
                run.workload += f"-{kind.statements:.3g}q-{kind.reads:.3g}r"
                run.log.remark(
                    f"kept apart as the workload {run.workload}, since its transactions have {kind.statements:.3g} "
                    f"statements, {kind.reads:.3g} of them reads, unlike those of other runs (see --workload)"
                )
    for run in runs:
        if run not in shapes:
            run.workload = max(shapes, key=lambda other: _nearness(run, other)).workload


def _nearness(run: Placed, other: Placed) -> tuple[bool, bool]:
    name, other_name = run.log.file.name, other.log.file.name
    return name.parent == other_name.parent, names.pattern_of(name) == names.pattern_of(other_name)


def _pooled(runs: Iterable[Placed]) -> list[list[Placed]]:
    """The groups of runs that would count as repeats of one point, without those that will be left out as copies."""
    sound = (run for run in runs if not run.misnamed and not names.is_copy(run.log.file.name))
    distinct = [copies[0] for copies in grouped(sound, lambda run: (run.point, run.log.identity)).values()]
    return [repeats for repeats in grouped(distinct, lambda run: run.point).values() if len(repeats) > 1]


def _by_path(runs: list[Placed]) -> None:
    words = _path_words(runs)
    differing: set[str] = set()
    for repeats in _pooled(runs):
        sets = [set(words[run]) for run in repeats]
        differing |= sets[0].union(*sets) - sets[0].intersection(*sets)
    for run in runs:
        if suffix := [word for word in words[run] if word in differing]:
            run.label = f"{run.label} {' '.join(suffix)}"
            run.log.remark(f"kept apart as {run.label!r}, since other runs of its point have other paths (see --label)")


def _path_words(runs: Sequence[Placed]) -> dict[Placed, list[str]]:
    """The words of each path that may name a configuration, such as `nvme` or `sync_binlog_0`.

    A word that is numbered 1, 2, 3 and so on counts the repeats, and loses its number.
    """
    words = {run: _words_in_path(run) for run in runs}
    numbers: dict[str, set[int]] = defaultdict(set)
    for word in {word for in_path in words.values() for word in in_path}:
        if match := _NUMBERED.fullmatch(word):
            numbers[match[1]].add(int(match[2]))
    counted = {stem for stem, seen in numbers.items() if len(seen) > 1 and seen == set(range(1, len(seen) + 1))}

    def plain(word: str) -> str:
        found = _NUMBERED.fullmatch(word)
        return found[1].rstrip("_") if found and found[1] in counted else word

    return {run: [word for word in dict.fromkeys(map(plain, in_path)) if word] for run, in_path in words.items()}


def _words_in_path(run: Placed) -> list[str]:
    name = run.log.file.name
    parts = [_DATE.sub(" ", names.without_known_words(part, backup=names.is_copy(name))) for part in name.parts]
    path = "/".join(parts)
    if rate := run.log.run.rate:
        path = re.sub(rf"(?<![a-z\d])(?:rate_?)?{rate}(?:_?tps)?(?![a-z\d])", " ", path)
    if names.threads_in(name.parts) is None:
        path = re.sub(rf"(?s:(.*))(?<![a-z\d])(?:[tc]_?)?0*{run.threads}t?(?![a-z\d])", r"\1 ", path)
    found: list[str] = []
    for phrase in re.split(r"[/ ]|\.(?!\d)|(?<!\d)\.", path):
        kept: list[str] = []
        for word in re.findall(r"\d+\.\d+|[^\W_]+", phrase):
            if word.isdigit() and kept:
                kept[-1] += f"_{word}"
            elif not _ORDINARY.fullmatch(word) and not (word.isdigit() and len(word) < 3):
                kept.append(word)
        found += kept
    return found


def _by_settings(runs: list[Placed]) -> None:
    read = cache(_settings)
    pairs = {
        (first.server, second.server): _differing(read(first.server, first.engine), read(second.server, first.engine))
        for repeats in _pooled(runs)
        for first, second in combinations({run.server: run for run in repeats}.values(), 2)
    }
    differing = _fewest_names([found for found in pairs.values() if found])
    for run in runs if differing else ():
        known = {name: value for values in read(run.server, run.engine).values() for name, value in values.items()}
        if known:
            values = (f"{name}={printable(known.get(name, _UNSET))}" for name in differing)
            run.label = " ".join([run.label, *values])
            run.log.remark(
                f"kept apart as {run.label!r}, since the servers of its point differ in {listing(differing)}"
            )


def _settings(server: ServerFiles, engine: Engine) -> dict[str, dict[str, str]]:
    """The values in each file that the server has, with the more reliable file last."""
    found = {}
    if "my.cnf" in server.files:
        options = read_file(server.files["my.cnf"], engine)
        found["my.cnf"] = {option.name: "ON" if option.value is None else option.value for option in options}
    if "variables.txt" in server.files:
        found["variables.txt"] = parse_table(server.files["variables.txt"])
    return {
        file: {
            name: plain_value(value)
            for name, value in values.items()
            if name in _BUILD or not is_incidental(name, value)
        }
        for file, values in found.items()
    }


def _differing(first: Mapping[str, dict[str, str]], second: Mapping[str, dict[str, str]]) -> set[str]:
    """A list of variables may be filtered, so only those in both count. A line that one my.cnf lacks does count."""
    if "variables.txt" in first and "variables.txt" in second:
        other = second["variables.txt"]
        return {name for name, value in first["variables.txt"].items() if other.get(name, value) != value}
    if "my.cnf" in first and "my.cnf" in second:
        return {name for name, _ in first["my.cnf"].items() ^ second["my.cnf"].items()}
    return set()


def _fewest_names(differences: list[set[str]]) -> list[str]:
    """Names that together tell each pair apart. One setting often moves several variables."""
    chosen = []
    while differences:
        chosen.append(
            max(sorted(set().union(*differences)), key=lambda name: sum(name in pair for pair in differences))
        )
        differences = [pair for pair in differences if chosen[-1] not in pair]
    return chosen
