"""Pairing a run with its telemetry, and telling on which host that was recorded."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import PurePosixPath
from typing import NamedTuple

from innobench.jobs.importer import names
from innobench.jobs.importer.logs import Log
from innobench.jobs.importer.machines import CONTAINER_NAME, short_name
from innobench.jobs.importer.placing import Placed
from innobench.jobs.importer.source import File, as_stored
from innobench.results.telemetry import Samples
from innobench.results.telemetry_text import banner_dates
from innobench.results.telemetry_tools import CONNECT_SECONDS, PARSERS, sample_times
from innobench.util.grouping import grouped
from innobench.util.text import decode


@dataclass
class Attached:
    """Each file by its name in the cell's folder, and for each side the samples that name its host."""

    files: dict[str, bytes] = field(default_factory=dict)
    hosts: dict[names.Side, Samples] = field(default_factory=dict)


class _Telemetry(NamedTuple):
    tool: str
    file: File


class Attachments:
    def __init__(self) -> None:
        self._waiting: dict[tuple[str, ...], list[_Telemetry]] = defaultdict(list)

    def offer(self, file: File, tool: str) -> None:
        self._waiting[names.run_key(file.name)].append(_Telemetry(tool, file))

    def pair_the_rest(self, logs: Iterable[Log]) -> None:
        """Telemetry that is not named like any log goes to a log in its folder, if its name fits only one."""
        homes = grouped({log.file.name: None for log in logs}, names.home_of)
        named = {names.run_key(name) for in_folder in homes.values() for name in in_folder}
        for key in [key for key in self._waiting if key not in named]:
            for entry in list(self._waiting[key]):
                if log := _log_meant_by(entry.file.name, homes.get(names.home_of(entry.file.name), [])):
                    self._waiting[key].remove(entry)
                    self._waiting[names.run_key(log)].append(entry)

    def unused(self) -> list[File]:
        return [file for entries in self._waiting.values() for _, file in entries]

    def take(self, run: Placed, log_folders: set[PurePosixPath]) -> Attached:
        if not (entries := self._claim(run.log, log_folders)):
            run.log.remark("no telemetry")
        usable = [(tool, file, *found) for tool, file in entries if (found := _read(run, tool, file))]
        stated = {file: names.side_of(file.name, run.log.file.name) for _, file in entries}
        host = next((samples.host for _, file, _, samples in usable if samples.host and not stated[file]), "")
        default = _unstated_side(run, host, set(stated.values()))
        attached = Attached()
        for tool, file, content, samples in usable:
            side = stated[file] or default
            if (target := f"{'client-' if side == 'client' else ''}{tool}.txt") in attached.files:
                file.damaged(f"left out: duplicate, since another file serves as {target}")
                continue
            attached.files[target] = content
            if samples.host:
                attached.hosts[side] = samples
        if all(stated.values()) and len(set(stated.values())) == 2 and not run.network:
            run.log.remark("telemetry of two sides, but taken as a local run (see --network)")
        return attached

    def _claim(self, log: Log, log_folders: set[PurePosixPath]) -> list[_Telemetry]:
        """Telemetry in the folder of other logs is theirs. Several runs in one file get none, as it cannot be split."""
        name = log.file.name
        waiting = [] if log.part else self._waiting.get(names.run_key(name), [])
        other_folders = log_folders - {name.parent}
        claimed = [entry for entry in waiting if entry.file.name.parent not in other_folders]
        waiting[:] = [entry for entry in waiting if entry not in claimed]
        return sorted(claimed, key=lambda entry: entry.file.name.suffix != name.suffix)


def _log_meant_by(name: PurePosixPath, logs: list[PurePosixPath]) -> PurePosixPath | None:
    """Such as `res_thr8.txt` for `vmstat8.out`. Only the words that tell the logs apart are compared."""
    pieces = {log: names.pieces_of(log) for log in logs}
    distinctive = frozenset().union(*pieces.values()) - frozenset.intersection(*pieces.values() or [frozenset()])
    in_name = names.pieces_of(name) & distinctive
    fitting = [log for log in logs if pieces[log] & distinctive == in_name and not names.names_another_run(name, log)]
    return fitting[0] if len(fitting) == 1 and (in_name or len(logs) == 1) else None


def _unstated_side(run: Placed, host: str, stated: set[names.Side | None]) -> names.Side:
    """Over a network, telemetry of another host must not pass for the server's."""
    if "server" in stated:
        return "client"
    if not run.network or "client" in stated or not stated:
        return "server"
    # A container's generated name says nothing about the host that it runs on.
    if not host or not run.server.host or CONTAINER_NAME.fullmatch(run.server.host):
        run.log.remark("nothing tells which host the telemetry is of, so taken as the server's")
    elif short_name(host) != short_name(run.server.host):
        run.log.remark(f"telemetry of {host}, which is not the server, so taken as the client's")
        return "client"
    return "server"


def _read(run: Placed, tool: str, file: File) -> tuple[bytes, Samples] | None:
    if (content := file.read()) is None:
        return None
    text = decode(content, "replace")
    samples = PARSERS[tool](text)
    dates, started = banner_dates(text), run.server.started
    if not samples:
        why = f"it holds no {tool} sample in a known layout" if text.strip() else "the file is empty"
        file.damaged(f"left out: {why}")
        return None
    # A day of slack covers any difference of time zones.
    if dates and started and started - max(dates) > timedelta(days=1):
        run.log.notes.append(f"perhaps stale: {file.name.name} is of {max(dates)}, its server of {started}")
    if run.log.status == "ok" and (seconds := run.log.seconds):
        times = sample_times(samples, seconds)
        step = (covered := times[-1] - times[0]) / max(len(times) - 1, 1)
        if not samples.times and step > 1:
            file.remark(f"it has no clock, and its length fits one sample every {step:.0f} s")
        if covered + max(step, 1) < 0.9 * seconds - 3:
            file.damaged(f"cut off or sampled less often: {len(samples)} samples in {seconds:.0f} s")
        elif covered > seconds + CONNECT_SECONDS + step:
            file.damaged(f"it outlasts its run, so only its first {seconds:.0f} s are used")
    return as_stored(content, text), samples
