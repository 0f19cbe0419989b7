"""Telling which engine, tier, workload and scenario a run belongs to, from evidence only."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from innobench.jobs.importer import names
from innobench.jobs.importer.hints import Hints, size
from innobench.jobs.importer.logs import Log
from innobench.jobs.importer.servers import ServerFiles, Servers
from innobench.jobs.importer.shapes import READ_ONLY, bundled_script, shape_of
from innobench.jobs.importer.source import File
from innobench.model.cell import scenario_name
from innobench.model.engine import Engine, release_of
from innobench.settings.option_file import read_file
from innobench.util.grouping import grouped
from innobench.util.units import exact_size, format_size

UNNAMED = ("unnamed-ro", "unnamed-rw")
# Pools that differ by more than this share are different tiers, unless a name or an option says otherwise.
_MOST_ROUNDING = 0.05


@dataclass(eq=False)
class Placed:
    """A run and its point. It is `labelled` if the user gave its label, and `guessed` if its path gave its workload."""

    log: Log
    server: ServerFiles
    engine: Engine
    label: str
    writes: bool
    network: bool
    workload: str
    pool_bytes: int
    threads: int
    misnamed: bool
    labelled: bool
    guessed: bool = False

    @property
    def scenario(self) -> str:
        return scenario_name(self.writes, self.network)

    @property
    def point(self) -> tuple[str, str, int, str, int, int]:
        return self.scenario, self.workload, self.pool_bytes, self.label, self.threads, self.log.run.rate or 0

    @property
    def shared_point(self) -> tuple[str, str, int, int, int]:
        """The point at which it meets the runs of other contenders."""
        return self.scenario, self.workload, self.pool_bytes, self.threads, self.log.run.rate or 0


class Placer:
    """`above` is the source's own path, since the folder that the user names may be the one that tells the engine."""

    def __init__(self, above: Sequence[str], hints: Hints, servers: Servers) -> None:
        self._above, self._hints, self._servers = above, hints, servers
        self.untold: dict[str, list[str]] = defaultdict(list)

    def place_all(self, logs: Iterable[Log]) -> list[Placed]:
        placed = []
        for siblings in grouped(logs, lambda log: log.file.name.parent).values():
            writes = _majority(log.run.writes for log in siblings)
            shapes = {(log.run.writes, bundled_script(log.run)) for log in siblings if log.status == "ok"}
            alone = len({log.file for log in siblings}) == 1
            placed += [run for log in siblings if (run := self._place(log, writes, shapes, alone=alone))]
        self._join_rounded_tiers(placed)
        return placed

    def _join_rounded_tiers(self, runs: list[Placed]) -> None:
        """Where only variables tell the tier, a server that rounded its pool up still meets those that did not."""
        labels = {tier: {run.label for run in alike} for tier, alike in grouped(runs, lambda r: r.pool_bytes).items()}
        for run in runs:
            name = run.log.file.name
            if self._hints.tier.overrules(name) or names.tier_in(self._parts(name)):
                continue
            for tier in sorted(labels):
                near = tier < run.pool_bytes <= tier * (1 + _MOST_ROUNDING)
                if near and not labels[tier] & labels[run.pool_bytes] and run.server.rounded_up(tier):
                    run.pool_bytes = tier
                    _note_rounding(run.log.file, run.server, tier)
                    break

    def _parts(self, name: PurePosixPath) -> list[str]:
        """Percona's layout is known to be three folders deep. Otherwise folders above the source say nothing."""
        depth = max(4 - len(name.parts), 1) if names.is_percona_log(name) else 1
        return [*self._above[-depth:], *name.parts]

    def _place(
        self, log: Log, usual_writes: bool | None, shapes: set[tuple[bool | None, str | None]], *, alone: bool
    ) -> Placed | None:
        name = log.file.name
        parts = self._parts(name)
        engine, server = self._engine(log.file, parts, self._servers.of(log.file, alone=alone))
        pool_bytes = self._tier(log.file, parts, server, engine)
        named_threads = names.threads_in([name.name]) if log.part is None else None
        threads = log.run.threads or names.threads_in(name.parts)
        if engine is None or pool_bytes is None or threads is None:
            if threads is None or log.status == "failed":
                log.damaged(f"left out: {log.cause or 'its threads cannot be told'}")
            else:
                for option, told in (("--engine", engine), ("--tier", pool_bytes)):
                    if told is None:
                        self.untold[option].append(log.name)
            return None
        if misnamed := named_threads not in (None, threads):
            log.notes.append(f"stale or misnamed: its name says {named_threads} threads, but it ran {threads}")
        tree = names.tree_in(parts)
        writes, script = (
            self._percona_workload(log, parts, tree, usual_writes)
            if names.is_percona_log(name)
            else _plain_workload(log, parts, shapes)
        )
        writes = usual_writes if writes is None and script is None else writes
        if (workload := self._hints.workload.choose(name, script)) is None:
            workload = "unnamed-rw" if writes else "unnamed-ro"
        if writes is None:
            writes = workload not in (*READ_ONLY, "unnamed-ro")
        network = self._hints.network or bool(tree and tree[1])
        label = self._hints.label.choose(name, None)
        point = writes, network, workload, pool_bytes, threads
        return Placed(log, server, engine, label or engine.id, *point, misnamed=misnamed, labelled=bool(label))

    def _engine(self, file: File, parts: list[str], server: ServerFiles) -> tuple[Engine | None, ServerFiles]:
        """A server's variables are more exact than a path. If the two disagree, the variables are of another run."""
        named = self._hints.engine.choose(file.name, names.engine_in(parts) or server.engine)
        named = named or server.engine_from_source
        if (given := self._hints.engine.fallback) and named and not _agree(given, named):
            file.remark(f"--engine {given.id} is not used where the files tell another")
        if named is None or not server.version:
            return named, server
        said = server.engine or names.engine_of_server(server.version, "", named.family)
        if said and _agree(named, said):
            return said, server
        file.notices.damaged(
            server.source,
            f"stale: it describes {said.id if said else server.version}, but lies with runs of {named.id}, "
            "which are imported without this server's files",
        )
        return named, ServerFiles()

    def _tier(self, file: File, parts: list[str], server: ServerFiles, engine: Engine | None) -> int | None:
        given = self._hints.tier.fallback
        shown = given if given and server.rounded_up(given) else server.pool_bytes
        tier = self._hints.tier.choose(file.name, names.tier_in(parts) or shown)
        if tier is None and (tier := _pool_in_file(server, engine)):
            file.remark("the tier is that of my.cnf; give --tier if the command line overruled it")
        if given and tier != given:
            file.remark(f"--tier {format_size(given)} is not used where the files tell another")
        if tier and server.rounded_up(tier):
            _note_rounding(file, server, tier)
        elif tier and server.pool_bytes and tier != server.pool_bytes:
            file.notices.damaged(
                server.source,
                f"it shows a buffer pool of {exact_size(server.pool_bytes)} for runs of tier {exact_size(tier)}: "
                "it is stale, or the server did not take the setting",
            )
        return tier

    def _percona_workload(
        self, log: Log, parts: list[str], tree: tuple[bool, bool] | None, usual_writes: bool | None
    ) -> tuple[bool, str]:
        """Percona names read-only logs RW too. A folder holds one workload, so a run of the other one is stale."""
        writes = next(vote for vote in (usual_writes, tree and tree[0], log.run.writes, True) if vote is not None)
        if log.run.writes not in (None, writes):
            kinds = ("read-only", "read-write")
            log.fail(f"stale: it is a {kinds[not writes]} run in a folder of {kinds[writes]} runs")
        elif tree and tree[0] != writes:
            log.remark("the queries contradict the tree's name, and decide the scenario")
        if not tree and not self._hints.network:
            log.remark("outside Percona's four trees, so taken as local (see --network)")
        shape = bundled_script(log.run) if log.run.writes == writes else None
        return writes, shape or names.workload_in(parts) or ("oltp_read_write" if writes else "oltp_read_only")


def _plain_workload(
    log: Log, parts: list[str], shapes: set[tuple[bool | None, str | None]]
) -> tuple[bool | None, str | None]:
    """A failed run has too few queries to tell, and goes with its folder if the whole folder is alike."""
    script = log.command.script if log.command else None
    named = script if script and names.SCRIPT.fullmatch(script) else names.workload_in(parts[-1:])
    told = named or bundled_script(log.run) or script or names.workload_in(parts)
    shape = shape_of(log.run)
    if not script and (shape is None or shape.statements < 1.5):
        told = named or names.short_workload_in(parts[-1:]) or told or names.short_workload_in(parts)
    alike = [shape for shape in shapes if log.run.writes in (None, shape[0])]
    if told is None and log.status != "ok" and len(alike) == 1:
        return alike[0]
    return log.run.writes, told


def _note_rounding(file: File, server: ServerFiles, tier: int) -> None:
    pool = exact_size(server.pool_bytes or 0)
    file.notices.remark(server.source, f"the server rounded {exact_size(tier)} up to whole chunks, which is {pool}")


def _pool_in_file(server: ServerFiles, engine: Engine | None) -> int | None:
    options = read_file(server.files.get("my.cnf", ""), engine) if engine else []
    values = {option.name: option.value or "" for option in options}
    try:
        return size(values.get("innodb_buffer_pool_size", ""))
    except ValueError:
        return None


def _agree(first: Engine, second: Engine) -> bool:
    """Whether both can be one server, where either may give only its series."""
    depth = min(engine.version.split("-")[0].count(".") for engine in (first, second)) + 1
    return first.family == second.family and release_of(first.version)[:depth] == release_of(second.version)[:depth]


def _majority(votes: Iterable[bool | None]) -> bool | None:
    counts = Counter(vote for vote in votes if vote is not None)
    return next((vote for vote, count in counts.items() if 2 * count > counts.total()), None)
