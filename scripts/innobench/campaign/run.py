"""A campaign from start to end, or from wherever an earlier run of it stopped."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from innobench.campaign import attempts, damage, preparation, repeats
from innobench.campaign.context import Context
from innobench.campaign.directory import Directory
from innobench.campaign.progress import Progress
from innobench.campaign.setup import Setup
from innobench.campaign.stored import data_folders, stored_campaign
from innobench.catalogue import Catalogue
from innobench.catalogue.roots import holding_roots
from innobench.jobs.upgrade.check.run import ready_to_replay
from innobench.model.cell import CellKey
from innobench.model.manifest import Manifest
from innobench.plan import estimate
from innobench.plan.planner import Plan
from innobench.results.reader import open_campaign
from innobench.server import space
from innobench.server.launch import raise_open_files
from innobench.server.local_host import HostOptions, LocalHost
from innobench.server.protocols import ServerHost
from innobench.server.remote.remote_host import connect
from innobench.util.errors import InnobenchError
from innobench.util.paths import cache_dir


@dataclass(frozen=True)
class Outcome:
    """`faults` also counts those after which another attempt worked. `damage` is what the files show at the end."""

    failed_cells: int
    faults: int
    damage: damage.Damage


@contextmanager
def _sealed(directory: Directory) -> Iterator[None]:
    """List the checksums of whatever is finished, however the run ends, and say how to go on."""
    try:
        with space.watching(directory.root, "--out"):
            yield
    except BaseException as error:
        with suppress(OSError):
            directory.seal()
        if isinstance(error, InnobenchError) and directory.statuses:
            error.details.append(f"Finished cells are kept. To continue, run again with --out {directory.root}")
        raise
    directory.seal()


def _measure(context: Context, cells: list[CellKey], *, profiling: bool = False) -> None:
    done = 0 if profiling else len(context.directory.statuses)
    context.progress.expect(
        done, done + len(cells), estimate.measuring_seconds(context.plan, cells, profiling=profiling)
    )
    attempts.fill(context, cells, profiling=profiling)


def _fill(context: Context, record: Manifest, pending: list[CellKey]) -> None:
    plan, directory = context.plan, context.directory
    _measure(context, pending)
    growing = plan.suite.adaptive and len(plan.contenders) > 1 and plan.whole
    while growing and (more := repeats.further_cells(context, record.planned)):
        context.progress.say(f"adding {len(more)} cells where a verdict is open")
        record = record.model_copy(update={"planned": [*record.planned, *more]})
        directory.write_manifest(record)
        _measure(context, more)
    if plan.suite.profile:
        cells, profiles = estimate.profiled(plan, plan.own_cells), directory.root / "profiles"
        _measure(context, [cell for cell in cells if not (profiles / cell.id).exists()], profiling=True)


def run_campaign(
    plan: Plan,
    catalogue: Catalogue,
    out: Path,
    *,
    data_dir: Path | None = None,
    server: str | None = None,
    address: str | None = None,
    retry_failed: bool = False,
) -> Outcome:
    """Fill `out`, with the servers on this host or on the SSH target `server`. An error names its `engine`, if any."""
    raise_open_files()
    client_cpus = None if server else plan.suite.client_cpus
    options = HostOptions(data_dir=data_dir, server_cpus=plan.suite.server_cpus, client_cpus=client_cpus)
    data = data_folders(out, [cache_dir(), *([data_dir] if data_dir and not server else [])])
    with closing(Progress()) as progress:
        opened: AbstractContextManager[ServerHost]
        if server:
            opened = connect(server, catalogue, options, progress.say, isolations=plan.isolations, address=address)
        else:
            opened = closing(LocalHost(catalogue, options, progress.say))
        with opened as host:
            return _run(plan, Setup(catalogue, host, out, progress, data), retry_failed=retry_failed)


def _continue(context: Context, record: Manifest, *, retry_failed: bool) -> Manifest:
    notes = context.directory.reopen(failed=retry_failed)
    notes += context.directory.reopen_partners(record.planned if context.plan.whole else context.plan.own_cells)
    for note in notes:
        context.progress.say(f"warning: {note}")
    record = record.model_copy(update={"notes": [*record.notes, *notes]})
    context.directory.write_manifest(record)
    return record


def _run(plan: Plan, setup: Setup, *, retry_failed: bool) -> Outcome:
    earlier = stored_campaign(setup.out, setup.data)
    if earlier and earlier.manifest.unbuilt:
        plan = plan.without(earlier.manifest.unbuilt, setup.catalogue)
    if earlier and plan.suite.interleave == "auto" and not earlier.manifest.suite.interleave:
        plan = plan.alone()
    setup.check_fit(plan, earlier, host_is_ours=False)
    isolation = setup.settle_isolation(plan, earlier)
    with ExitStack() as stack:
        stored = setup.take_directory(stack)
        plan = setup.freeze(plan, stored)
        setup.take_hosts(stack)
        context, record = setup.complete(plan, stored, stack.enter_context(holding_roots()), isolation)
        plan, directory = context.plan, context.directory
        with ExitStack() as writing:
            if stored:
                writing.enter_context(_sealed(directory))
                record = _continue(context, record, retry_failed=retry_failed)
            planned = record.planned if plan.whole else plan.own_cells
            pending = [cell for cell in planned if cell.id not in directory.statuses]
            if stored:
                setup.progress.say(
                    f"continuing: {len(directory.statuses)} cells are there, and {len(pending)} are to go"
                )
            preparation.try_configurations(context, pending)
            if not stored:
                directory.begin(record, plan.suite, setup.catalogue.source)
                writing.enter_context(_sealed(directory))
                setup.progress.say(f"results go to {setup.out}")
            preparation.load_datasets(context, plan.own_cells if plan.suite.adaptive else pending)
            with ready_to_replay(context) as ready:
                _fill(
                    ready, record, [cell for cell in pending if ready.plan.only is None or cell.id in ready.plan.only]
                )
        found = damage.find(open_campaign(setup.out))
    failed = {name for name, status in directory.statuses.items() if status == "failed"}
    return Outcome(len(failed | found.cells.keys()), directory.faults, found)
