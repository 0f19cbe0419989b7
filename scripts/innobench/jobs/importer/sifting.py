"""Comparing runs with each other, to tell repeats from duplicates and from what an earlier attempt left behind."""

import statistics

from innobench.jobs.importer import names
from innobench.jobs.importer.hints import Hints
from innobench.jobs.importer.notices import Notices
from innobench.jobs.importer.pairing import repeat_numbers
from innobench.jobs.importer.path_words import path_words
from innobench.jobs.importer.placing import Placed
from innobench.jobs.importer.variants import tell_apart
from innobench.util.errors import InputError
from innobench.util.grouping import grouped
from innobench.util.paths import natural_order
from innobench.util.units import format_size


def sift(runs: list[Placed], hints: Hints, notices: Notices) -> list[tuple[Placed, int]]:
    """The runs to keep, each with the number of its repeat."""
    _check_labels(runs)
    words = path_words(runs, hints.treat)
    tell_apart(runs, words, hints)
    chosen = []
    for _, at_point in sorted(grouped(runs, lambda run: run.point).items()):
        repeats = _repeats(at_point)
        chosen += repeats
        for run in repeats if len(repeats) > 1 else ():
            run.log.remark("taken as repeats of one point (see --treat or --label if they are not)")
    _note_duplicates(chosen)
    _note_short(chosen)
    _note_gaps(chosen, notices)
    numbers = repeat_numbers(chosen, words)
    return [(run, numbers[run]) for run in sorted(chosen, key=lambda run: (run.point, numbers[run]))]


def _check_labels(runs: list[Placed]) -> None:
    for label, labelled in grouped(runs, lambda run: run.label).items():
        if len(engines := sorted({run.engine.id for run in labelled})) > 1:
            raise InputError(
                f"--label {label} would join different engines: {', '.join(engines)}",
                "Give each its own label, as --label 'PATTERN=LABEL'.",
            )


def _doubts(run: Placed) -> tuple[bool, bool, bool, bool]:
    """A sorting key for the logs of one point, under which the most trustworthy comes first."""
    name = run.log.file.name
    percona = names.percona_home(name) is not None
    return (
        run.misnamed,
        names.is_copy(name),
        percona and not names.is_percona_name(name),
        percona and name.parent.name != run.engine.version,
    )


def _why_stale(run: Placed, first: Placed) -> str | None:
    name, first_name = run.log.file.name, first.log.file.name
    if run.misnamed and not first.misnamed:
        return f"it ran {run.threads} threads, against its name"
    if names.is_copy(name) and not names.is_copy(first_name):
        return "its name marks an old copy"
    home = names.percona_home(name)
    if home is not None and home == names.percona_home(first_name) and _doubts(run) > _doubts(first):
        return "its path departs from Percona's layout"
    return None


def _repeats(at_point: list[Placed]) -> list[Placed]:
    at_point.sort(key=lambda run: (_doubts(run), natural_order(run.log.name)))
    first = at_point[0]
    kept: dict[str, Placed] = {}
    for run in at_point:
        if run.log.identity in kept:
            run.log.damaged(f"left out: duplicate of {kept[run.log.identity].log.name}")
        elif why := _why_stale(run, first):
            run.log.damaged(f"left out: stale, since {why}, and {first.log.name} has that point")
        else:
            if names.is_copy(run.log.file.name):
                run.log.remark("named like an old copy, but used since no other log has its point")
            kept[run.log.identity] = run
    return list(kept.values())


def _note_duplicates(runs: list[Placed]) -> None:
    """One log under two points belongs to at most one of them, and nothing tells which."""
    for copies in grouped((run for run in runs if run.log.seconds), lambda run: run.log.digest).values():
        for run in copies if len(copies) > 1 else ():
            other = copies[1] if run is copies[0] else copies[0]
            run.log.notes.append(f"duplicate: the same log is also {other.log.name}, so one of them is misplaced")


def _note_short(runs: list[Placed]) -> None:
    timed = [run for run in runs if run.log.status == "ok" and run.log.seconds]
    for alike in grouped(timed, lambda run: (run.scenario, run.workload)).values():
        usual = statistics.median_high(run.log.seconds or 0 for run in alike)
        for run in alike:
            if (seconds := run.log.seconds or 0) < usual / 2:
                run.log.notes.append(f"perhaps stale: it ran {seconds:.0f} s, and other runs like it {usual:.0f} s")


def _note_gaps(runs: list[Placed], notices: Notices) -> None:
    """The study's plan is unknown, but a point that most contenders have was probably meant for all."""
    for (scenario, workload), alike in grouped(runs, lambda run: (run.scenario, run.workload)).items():
        everyone = {run.label for run in alike}
        points = grouped(alike, lambda run: (run.pool_bytes, run.threads, run.log.run.rate))
        for (pool_bytes, threads, _), measured in points.items():
            present = {run.label for run in measured}
            for label in everyone - present if 2 * len(present) > len(everyone) else ():
                point = f"{scenario} {workload} {label} {format_size(pool_bytes)} {threads} threads"
                notices.remark(point, "no log, though most contenders have one")
