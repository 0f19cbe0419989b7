"""Runs of one engine at one point are repeats only if nothing shows that their script or their server differed."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations

from innobench.jobs.importer import names
from innobench.jobs.importer.command_lines import telling_parts
from innobench.jobs.importer.hints import Hints
from innobench.jobs.importer.path_words import Words, label_words
from innobench.jobs.importer.placing import UNNAMED, Placed
from innobench.jobs.importer.rival_names import keep_rival_names
from innobench.jobs.importer.server_settings import differing_settings, settings_of
from innobench.jobs.importer.shapes import Shape, bundled_script, shape_of
from innobench.jobs.importer.workloads import name_workloads
from innobench.util.grouping import grouped
from innobench.util.text import listing, printable

_UNSET = "(not set)"


def tell_apart(runs: Sequence[Placed], words: Words, hints: Hints) -> None:
    """Name workloads by paths, command lines and transactions. Then lengthen labels, by paths and by settings."""
    name_workloads(runs, words, hints.workload)
    for run in runs:
        if run.workload in UNNAMED:
            run.log.remark(f"the script cannot be told, so it is {run.workload} (see --workload)")
    free = [run for run in runs if not hints.workload.overrules(run.log.file.name)]
    for group in grouped(free, lambda run: (run.writes, run.workload)).values():
        _by_command(group)
    for group in grouped(runs, lambda run: (run.writes, run.workload)).values():
        _by_shape(group)
    _by_path([run for run in runs if not run.labelled], words)
    keep_rival_names(runs, words, hints.workload)
    for group in grouped(runs, lambda run: run.label).values():
        _by_settings(group)


def _by_command(runs: list[Placed]) -> None:
    """Rivals may need other options for the same test, so a difference that is only between them gets a note."""
    commands = {run: run.log.command for run in runs if run.log.command}
    telling: set[str] = set()
    for alike in grouped(commands, lambda run: run.point).values():
        telling |= telling_parts([commands[run] for run in alike])
    for run, command in commands.items():
        if parts := [part for part in command.parts if part in telling and part != run.workload]:
            run.workload = ".".join([run.workload, *parts])
            run.log.remark(f"kept apart as the workload {run.workload!r}, by the command line in the log")
    for alike in grouped(commands, lambda run: (run.workload, run.pool_bytes, run.threads)).values():
        differing = telling_parts([commands[run] for run in alike])
        for run in alike:
            if parts := [part for part in commands[run].parts if part in differing]:
                run.log.notes.append(f"its command line has {listing(parts)}, unlike that of another contender")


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


def _by_path(runs: list[Placed], words: Words) -> None:
    """By the words that may name a configuration, such as `nvme` or `sync_binlog_0`."""
    differing: set[str] = set()
    for repeats in _pooled(runs):
        sets = [{word.text for word in words[run] if word.tells_apart} for run in repeats]
        differing |= sets[0].union(*sets) - sets[0].intersection(*sets)
    for run in runs:
        if suffix := label_words(words[run], differing):
            run.label = f"{run.label} {' '.join(suffix)}"
            run.log.remark(
                f"kept apart as {run.label!r}, since other runs of its point have other paths (see --treat or --label)"
            )


def _by_settings(runs: list[Placed]) -> None:
    read = cache(settings_of)
    pairs = {
        (first.server, second.server): differing_settings(
            read(first.server, first.engine), read(second.server, first.engine)
        )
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


def _fewest_names(differences: list[set[str]]) -> list[str]:
    """Names that together tell each pair apart. One setting often moves several variables."""
    chosen = []
    while differences:
        chosen.append(
            max(sorted(set().union(*differences)), key=lambda name: sum(name in pair for pair in differences))
        )
        differences = [pair for pair in differences if chosen[-1] not in pair]
    return chosen
