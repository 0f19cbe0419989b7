"""Writing placed runs as the cells and starts of a campaign."""

from collections import Counter
from functools import lru_cache
from pathlib import Path

from innobench.jobs.importer.attachments import Attached
from innobench.jobs.importer.logs import Log
from innobench.jobs.importer.machines import Machines
from innobench.jobs.importer.placing import Placed
from innobench.jobs.importer.servers import ServerFiles
from innobench.jobs.importer.source import File, as_stored
from innobench.model.cell import Cell, Start
from innobench.model.contender import Contender
from innobench.model.host import Host
from innobench.model.manifest import Conditions
from innobench.privacy.failures import masked_sysbench_log
from innobench.results import sysbench
from innobench.results.telemetry import Samples
from innobench.results.writer import Writer
from innobench.util.errors import InputError
from innobench.util.text import decode, printable, slug
from innobench.util.units import exact_size


class CampaignWriter:
    def __init__(self, root: Path, machines: Machines, dataset_bytes: int | None) -> None:
        self.writer = Writer(root, durable=False)
        self.contenders: dict[str, Contender] = {}
        self.hosts: dict[str, Host] = {}
        self.cells: list[Cell] = []
        self.conditions: dict[str, Conditions] = {}
        self.usual_forms = True
        self._machines, self._dataset_bytes = machines, dataset_bytes
        self._starts: dict[tuple[str, ServerFiles], str] = {}
        self._ids: Counter[str] = Counter()
        self._parts = lru_cache(maxsize=4)(lambda file: sysbench.split(decode(_content_of(file), "replace")))

    def add(self, run: Placed, repeat: int, attached: Attached) -> None:
        log, tier = run.log, exact_size(run.pool_bytes)
        contender = self._contender(run)
        block = f"{run.scenario}.{slug(run.workload)}.{contender}.{tier}"
        rate = f".rate{log.run.rate}" if log.run.rate else ""
        host, client_host = self._hosts(run, attached)
        cell = Cell(
            id=self._unique(f"{block}.t{run.threads}{rate}.r{repeat}"),
            writes=run.writes,
            network=run.network,
            workload=run.workload,
            contender=contender,
            tier=tier,
            buffer_pool_bytes=run.pool_bytes,
            threads=run.threads,
            rate=log.run.rate,
            repeat=repeat,
            status=log.status,
            cause=printable(log.cause),
            start=self._start(run, f"{block}.r{repeat}", repeat, host),
            host=host,
            client_host=client_host,
            source=log.name,
            notes=[printable(note) for note in log.notes],
        )
        self.writer.publish_cell(self._stage(cell.id, {"sysbench.txt": self._raw(log), **attached.files}), cell)
        self.cells.append(cell)
        self.conditions[cell.id] = Conditions(
            seconds=round(log.seconds) if log.seconds else None,
            pool_bytes=run.server.pool_bytes,
            options=log.command.options if log.command else None,
            modes=log.modes or None,
        )
        self.usual_forms &= log.usual_form
        for what in ([f"{log.status}: {log.cause}"] if log.cause else []) + log.notes:
            log.damaged(what)

    def _unique(self, name: str) -> str:
        """Different labels can give one slug."""
        self._ids[name] += 1
        return name if self._ids[name] == 1 else f"{name}_{self._ids[name]}"

    def _stage(self, name: str, files: dict[str, bytes]) -> Path:
        staged = self.writer.stage(name)
        for file_name, content in files.items():
            (staged / file_name).write_bytes(content)
        return staged

    def _raw(self, log: Log) -> bytes:
        content = self._parts(log.file)[log.part - 1].encode() if log.part else _content_of(log.file)
        return as_stored(content, masked_sysbench_log(decode(content, "replace")))

    def _contender(self, run: Placed) -> str:
        if run.label not in self.contenders:
            build = {"version_comment": run.server.comment} if run.server.comment else {}
            identifier = self._unique(slug(run.label))
            self.contenders[run.label] = Contender(id=identifier, label=run.label, engine=run.engine, build=build)
        return self.contenders[run.label].id

    def _hosts(self, run: Placed, attached: Attached) -> tuple[str, str]:
        server, client = attached.hosts.get("server"), attached.hosts.get("client")
        host = run.server.host or (printable(server.host) if server else "")
        # Over a network, a report with no host to match could be the client's.
        host = self._host(run, host, server, may_guess=not run.network)
        if client:
            return host, self._host(run, printable(client.host), client, may_guess=False)
        return host, "" if run.network else host

    def _host(self, run: Placed, name: str, samples: Samples | None, *, may_guess: bool) -> str:
        if described := self._machines.of(run.log.file.name, name, may_guess=may_guess):
            self.hosts[described.name] = described
            return described.name
        if name and (name not in self.hosts or (samples and samples.cpus)):
            self.hosts[name] = Host(name=name, cpus=samples.cpus if samples else None)
        return name

    def _start(self, run: Placed, name: str, repeat: int, host: str) -> str | None:
        server = run.server
        if not server.files:
            run.log.remark("no variables or my.cnf, so audit cannot check the settings")
            return None
        if (name, server) not in self._starts:
            start = Start(
                id=self._unique(name),
                contender=self.contenders[run.label].id,
                writes=run.writes,
                network=run.network,
                workload=run.workload,
                buffer_pool_bytes=run.pool_bytes,
                repeat=repeat,
                host=host,
                server_version=server.version,
                dataset_bytes=self._dataset_bytes,
            )
            files = {file_name: text.encode() for file_name, text in server.files.items()}
            self.writer.publish_start(self._stage(start.id, files), start)
            self._starts[name, server] = start.id
        return self._starts[name, server]


def _content_of(file: File) -> bytes:
    if (content := file.read()) is None:
        raise InputError(f"{file.name} changed while it was imported", "Import it when nothing writes to it.")
    return content
