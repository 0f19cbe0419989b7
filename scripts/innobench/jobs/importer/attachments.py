"""Pairing a run with its telemetry, and telling on which host that was recorded."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import PurePosixPath

from innobench.jobs.importer import names
from innobench.jobs.importer.logs import Log
from innobench.jobs.importer.machines import CONTAINER_NAME
from innobench.jobs.importer.notices import Notices
from innobench.jobs.importer.placing import Placed
from innobench.jobs.importer.source import File, decode
from innobench.results.telemetry import Samples
from innobench.results.telemetry_text import banner_dates
from innobench.results.telemetry_tools import CONNECT_SECONDS, PARSERS, sample_times
from innobench.util.grouping import grouped


@dataclass
class Attached:
    """Content by its name in the cell's folder, and the table that names the host of each side."""

    files: dict[str, bytes] = field(default_factory=dict)
    hosts: dict[names.Side, Samples] = field(default_factory=dict)


class Attachments:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._waiting: dict[tuple[str, ...], list[tuple[str, File]]] = defaultdict(list)

    def offer(self, file: File, tool: str) -> None:
        self._waiting[names.run_key(file.name)].append((tool, file))

    def pair_the_rest(self, logs: Iterable[Log]) -> None:
        """Telemetry with another name than any log goes to the one log of its folder that its name can mean."""
        homes = grouped({log.file.name: None for log in logs}, names.home_of)
        named = {names.run_key(name) for own in homes.values() for name in own}
        for key in [key for key in self._waiting if key not in named]:
            for entry in list(self._waiting[key]):
                if log := _meant(entry[1].name, homes.get(names.home_of(entry[1].name), [])):
                    self._waiting[key].remove(entry)
                    self._waiting[names.run_key(log)].append(entry)

    def unused(self) -> list[File]:
        return [file for entries in self._waiting.values() for _, file in entries]

    def take(self, run: Placed, log_folders: set[PurePosixPath]) -> Attached:
        if not (entries := self._claim(run.log, log_folders)):
            self._notices.remark(run.log.name, "no telemetry")
        usable = [(tool, file, *found) for tool, file in entries if (found := self._read(run, tool, file))]
        stated = {file: names.side_of(file.name, run.log.file.name) for _, file in entries}
        host = next((table.host for _, file, _, table in usable if table.host and not stated[file]), "")
        default = self._unstated_side(run, host, set(stated.values()))
        attached = Attached()
        for tool, file, content, table in usable:
            side = stated[file] or default
            if (target := f"{'client-' if side == 'client' else ''}{tool}.txt") in attached.files:
                self._notices.damaged(str(file.name), f"left out: duplicate, since another file serves as {target}")
                continue
            attached.files[target] = content
            if table.host:
                attached.hosts[side] = table
        if all(stated.values()) and len(set(stated.values())) == 2 and not run.network:
            self._notices.remark(run.log.name, "telemetry of two sides, but taken as a local run (see --network)")
        return attached

    def _claim(self, log: Log, log_folders: set[PurePosixPath]) -> list[tuple[str, File]]:
        """Not those beside other logs. Nor any for one of several runs in a file, since they cannot be shared out."""
        name = log.file.name
        waiting = [] if log.part else self._waiting.get(names.run_key(name), [])
        own = [one for one in waiting if one[1].name.parent == name.parent or one[1].name.parent not in log_folders]
        waiting[:] = [one for one in waiting if one not in own]
        return sorted(own, key=lambda one: one[1].name.suffix != name.suffix)

    def _unstated_side(self, run: Placed, host: str, stated: set[names.Side | None]) -> names.Side:
        """Over a network, telemetry of another host must not pass for the server's."""
        if "server" in stated:
            return "client"
        if not run.network or "client" in stated or not stated:
            return "server"
        # A container's generated name says nothing about the host that it runs on.
        if not host or not run.server.host or CONTAINER_NAME.fullmatch(run.server.host):
            self._notices.remark(run.log.name, "nothing tells which host the telemetry is of, so taken as the server's")
        elif host.split(".")[0].lower() != run.server.host.split(".")[0].lower():
            self._notices.remark(
                run.log.name, f"telemetry of {host}, which is not the server, so taken as the client's"
            )
            return "client"
        return "server"

    def _read(self, run: Placed, tool: str, file: File) -> tuple[bytes, Samples] | None:
        name = str(file.name)
        if (content := file.read(self._notices)) is None:
            return None
        text = decode(content)
        table = PARSERS[tool](text)
        dates, started = banner_dates(text), run.server.started
        if not table:
            why = f"it holds no {tool} sample in a known layout" if text.strip() else "the file is empty"
            self._notices.damaged(name, f"left out: {why}")
            return None
        # A day of slack covers any difference of time zones.
        if dates and started and started - max(dates) > timedelta(days=1):
            run.log.notes.append(f"perhaps stale: {file.name.name} is of {max(dates)}, its server of {started}")
        if run.log.status == "ok" and (seconds := run.log.seconds):
            times = sample_times(table, seconds)
            step = (covered := times[-1] - times[0]) / max(len(times) - 1, 1)
            if not table.times and step > 1:
                self._notices.remark(name, f"it has no clock, and its length fits one sample every {step:.0f} s")
            if covered + max(step, 1) < 0.9 * seconds - 3:
                self._notices.damaged(name, f"cut off or sampled less often: {len(table)} samples in {seconds:.0f} s")
            elif covered > seconds + CONNECT_SECONDS + step:
                self._notices.damaged(name, f"it outlasts its run, so only its first {seconds:.0f} s are used")
        return content, table


def _meant(name: PurePosixPath, logs: list[PurePosixPath]) -> PurePosixPath | None:
    """The log that has just those of the words which tell the logs apart: `res_thr8.txt` for `vmstat8.out`."""
    pieces = {log: names.pieces_of(log) for log in logs}
    telling = frozenset().union(*pieces.values()) - frozenset.intersection(*pieces.values() or [frozenset()])
    own = names.pieces_of(name) & telling
    fitting = [log for log in logs if pieces[log] & telling == own and not names.names_another_run(name, log)]
    return fitting[0] if len(fitting) == 1 and (own or len(logs) == 1) else None
