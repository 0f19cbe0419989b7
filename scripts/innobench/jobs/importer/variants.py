"""Runs of one engine at one point are repeats only if nothing shows that their script or their server differed."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import combinations

from innobench.jobs.importer import names, path_words
from innobench.jobs.importer.notices import Notices
from innobench.jobs.importer.placing import Placed
from innobench.jobs.importer.servers import ServerFiles
from innobench.jobs.importer.shapes import Shape, bundled_script, shape_of
from innobench.jobs.importer.source import decode
from innobench.model.engine import Engine
from innobench.results.reader import parse_table
from innobench.settings.option_file import read_file
from innobench.settings.variables import is_incidental, plain_value
from innobench.util.grouping import grouped
from innobench.util.text import listing, printable

_BUILD = ("version", "version_comment")
_UNSET = "(not set)"


def tell_apart(runs: Sequence[Placed], notices: Notices) -> None:
    """Rename the workloads of unlike transactions. Then lengthen labels, by paths and by the settings that differ."""
    for own in grouped(runs, lambda run: (run.writes, run.workload)).values():
        _by_shape(own, notices)
    _by_path([run for run in runs if not run.labelled], notices)
    for own in grouped(runs, lambda run: run.label).values():
        _by_settings(own, notices)


def _by_shape(runs: list[Placed], notices: Notices) -> None:
    """Across contenders too, since they are compared only on the same work."""
    shapes = {run: shape for run in runs if run.log.status == "ok" and (shape := shape_of(run.log.run))}
    kinds: dict[Shape, list[Placed]] = {}
    for run in sorted(shapes, key=lambda run: (shapes[run].retried > 0.01, -shapes[run].transactions)):
        kinds.setdefault(next((kind for kind in kinds if kind.is_like(shapes[run])), shapes[run]), []).append(run)
    if len(kinds) < 2:
        return
    for kind, own in kinds.items():
        if bundled_script(own[0].log.run) != own[0].workload:
            for run in own:
                run.workload += f"-{kind.statements:.3g}q-{kind.reads:.3g}r"
                notices.remark(
                    run.log.name,
                    f"kept apart as the workload {run.workload}, since its transactions have {kind.statements:.3g} "
                    f"statements, {kind.reads:.3g} of them reads, unlike those of other runs (see --workload)",
                )
    for run in runs:
        if run not in shapes:
            run.workload = max(shapes, key=lambda other: _nearness(run, other)).workload


def _nearness(run: Placed, other: Placed) -> tuple[bool, bool]:
    one, two = run.log.file.name, other.log.file.name
    return one.parent == two.parent, names.pattern_of(one) == names.pattern_of(two)


def _rivals(runs: Iterable[Placed]) -> list[list[Placed]]:
    """The runs that would be pooled, without those that will be left out as copies."""
    sound = (run for run in runs if not run.misnamed and not names.is_copy(run.log.file.name))
    points = grouped(sound, lambda run: run.point).values()
    distinct = (grouped(own, lambda run: run.log.digest if run.log.seconds else run.log.name) for own in points)
    return [[twins[0] for twins in own.values()] for own in distinct if len(own) > 1]


def _by_path(runs: list[Placed], notices: Notices) -> None:
    words = path_words.of_runs(runs)
    telling: set[str] = set()
    for rivals in _rivals(runs):
        sets = [set(words[run]) for run in rivals]
        telling |= {word for own in sets for word in own if not all(word in other for other in sets)}
    for run in runs:
        if own := [word for word in words[run] if word in telling]:
            run.label = f"{run.label} {' '.join(own)}"
            notices.remark(
                run.log.name,
                f"kept apart as {run.label!r}, since other runs of its point have other paths (see --label)",
            )


def _by_settings(runs: list[Placed], notices: Notices) -> None:
    read = cache(_settings)
    pairs = {
        (one.server, other.server): _differing(read(one.server, one.engine), read(other.server, one.engine))
        for rivals in _rivals(runs)
        for one, other in combinations({run.server: run for run in rivals}.values(), 2)
    }
    telling = _fewest_names([found for found in pairs.values() if found])
    for run in runs if telling else ():
        known = {name: value for values in read(run.server, run.engine).values() for name, value in values.items()}
        if known:
            values = (f"{name}={printable(known.get(name, _UNSET))}" for name in telling)
            run.label = " ".join([run.label, *values])
            notices.remark(
                run.log.name,
                f"kept apart as {run.label!r}, since the servers of its point differ in {listing(telling)}",
            )


def _settings(server: ServerFiles, engine: Engine) -> dict[str, dict[str, str]]:
    """The values in each file that the server has, with the better witness last."""
    found = {}
    if "my.cnf" in server.files:
        options = read_file(decode(server.files["my.cnf"]), engine)
        found["my.cnf"] = {option.name: "ON" if option.value is None else option.value for option in options}
    if "variables.txt" in server.files:
        found["variables.txt"] = parse_table(decode(server.files["variables.txt"]))
    return {
        file: {
            name: plain_value(value)
            for name, value in values.items()
            if name in _BUILD or not is_incidental(name, value)
        }
        for file, values in found.items()
    }


def _differing(one: Mapping[str, dict[str, str]], other: Mapping[str, dict[str, str]]) -> set[str]:
    """A list of variables may be filtered, so only those in both count. A line that one my.cnf lacks does count."""
    if "variables.txt" in one and "variables.txt" in other:
        first, second = one["variables.txt"], other["variables.txt"]
        return {name for name in first.keys() & second.keys() if first[name] != second[name]}
    if "my.cnf" in one and "my.cnf" in other:
        return {name for name, _ in one["my.cnf"].items() ^ other["my.cnf"].items()}
    return set()


def _fewest_names(differences: list[set[str]]) -> list[str]:
    """Names that together tell each pair apart. One setting often moves several variables."""
    chosen = []
    while differences:
        chosen.append(max(sorted(set().union(*differences)), key=lambda name: sum(name in own for own in differences)))
        differences = [own for own in differences if chosen[-1] not in own]
    return chosen
