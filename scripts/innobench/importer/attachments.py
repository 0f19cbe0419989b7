"""Pairing a run with its telemetry, and telling on which host that was recorded."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta

from innobench.importer import names
from innobench.importer.notices import Notices
from innobench.importer.placing import Placed
from innobench.importer.source import File, decode
from innobench.results.telemetry import Table
from innobench.results.telemetry_tools import PARSERS, banner_dates


@dataclass
class Attached:
    """Content by its name in the cell's folder, and the table that names the host of each side."""

    files: dict[str, bytes] = field(default_factory=dict)
    hosts: dict[names.Side, Table] = field(default_factory=dict)


class Attachments:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._waiting: dict[tuple[str, ...], list[tuple[str, File]]] = defaultdict(list)

    def offer(self, file: File) -> bool:
        if tool := names.tool_of(file.name):
            self._waiting[names.run_key(file.name)].append((tool, file))
        return tool is not None

    def unused(self) -> list[File]:
        return [file for entries in self._waiting.values() for _, file in entries]

    def take(self, run: Placed) -> Attached:
        """Telemetry cannot be shared out among the runs of one file, so those get none."""
        log = run.log
        entries = [] if log.part else self._waiting.pop(names.run_key(log.file.name), [])
        if not entries:
            self._notices.remark(log.name, "no telemetry")
        usable = [(tool, file, *found) for tool, file in entries if (found := self._read(run, tool, file))]
        unstated = [table for _, file, _, table in usable if not names.side_of(file.name, log.file.name)]
        default = self._side_by_host(run, next((table.host for table in unstated if table.host), ""))
        attached = Attached()
        for tool, file, content, table in usable:
            stated = names.side_of(file.name, log.file.name)
            side = stated or default
            if side == "client" and run.scenario.endswith("-local") and file.name.name.lower().count("local"):
                side = "server"
            if (target := f"{'client-' if side == 'client' else ''}{tool}.txt") in attached.files:
                self._notices.damaged(str(file.name), f"left out: duplicate, since another file serves as {target}")
                continue
            attached.files[target] = content
            if table.host:
                attached.hosts[side] = table
        return attached

    def _side_by_host(self, run: Placed, host: str) -> names.Side:
        """Over a network, telemetry from a host that is not the server's must not pass for the server's."""
        if run.scenario.endswith("-local"):
            return "server"
        if not host or not run.server.host:
            return "server"
        if host.split(".")[0].lower() == run.server.host.split(".")[0].lower():
            return "server"
        self._notices.remark(run.log.name, f"telemetry of {host}, not of the server's host, so taken as the client's")
        return "client"

    def _read(self, run: Placed, tool: str, file: File) -> tuple[bytes, Table] | None:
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
        covered = max(len(table), table.times[-1] - table.times[0] if table.times else 0)
        if run.log.status == "ok" and (seconds := run.log.seconds):
            if covered < 0.9 * seconds - 3:
                self._notices.damaged(name, f"cut off or sampled less often: {len(table)} samples in {seconds:.0f} s")
            elif covered > 1.1 * seconds + 35:
                self._notices.damaged(name, f"it outlasts its run, so only its first {seconds:.0f} s are used")
        return content, table
