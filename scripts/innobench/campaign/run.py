"""A campaign from start to end, or from wherever an earlier run of it stopped."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from innobench.campaign import attempts, damage, kinds, preparation, repeats, vms
from innobench.campaign.context import Context
from innobench.campaign.directory import Directory
from innobench.campaign.planning import continuing
from innobench.campaign.progress import Progress
from innobench.campaign.setup import Setup
from innobench.campaign.stored import data_folders, stored_campaign
from innobench.catalogue import Catalogue
from innobench.model.cell import CellKey
from innobench.model.manifest import Manifest
from innobench.plan import order
from innobench.plan.plan import Plan
from innobench.results.reader import open_campaign
from innobench.server import space
from innobench.server.launch import raise_open_files
from innobench.server.local_host import HostOptions, LocalHost
from innobench.server.protocols import ServerHost
from innobench.server.remote.remote_host import connect
from innobench.util.errors import InnobenchError
from innobench.util.paths import cache_dir

# A job's own work once the data is loaded. The cells run inside it, with the context that it gives.
BeforeCells = Callable[[Context], AbstractContextManager[Context]]


class Location(NamedTuple):
    """Where the servers run: on this host, or on the SSH target `server`, where they listen at `address`."""

    data_dir: Path | None = None
    server: str | None = None
    address: str | None = None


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


def _pending(context: Context, record: Manifest) -> list[CellKey]:
    planned = record.planned if context.plan.whole else context.plan.own_cells
    return [cell for cell in planned if cell.id not in context.directory.statuses]


def _fill_planned(context: Context, record: Manifest) -> Manifest:
    while pending := _pending(context, record):
        batches = kinds.planned(context.plan, pending)
        record = attempts.fill(context, record, batches, done=len(context.directory.statuses))
    return record


def _fill(context: Context, record: Manifest) -> None:
    plan, directory = context.plan, context.directory
    record = _fill_planned(context, record)
    growing = plan.suite.adaptive and len(plan.contenders) > 1 and plan.whole
    while growing and (more := repeats.further_cells(context, record.planned)):
        context.progress.say(f"adding {len(more)} cells where a verdict is open")
        record = record.changed(planned=[*record.planned, *more])
        directory.write_manifest(record)
        record = _fill_planned(context, record)
    if extra := kinds.extra(plan, plan.own_cells, directory.root):
        attempts.fill(context, record, extra)


def run_campaign(
    plan: Plan,
    catalogue: Catalogue,
    out: Path,
    location: Location | None = None,
    *,
    retry_failed: bool = False,
    before_cells: BeforeCells = nullcontext,
    search: Progress | None = None,
) -> Outcome:
    """Fill `out`. An error names its `engine`, if any. With the progress of a `search`, it is only exploring."""
    data_dir, server, address = location or Location()
    raise_open_files()
    client_cpus = None if server else plan.suite.client_cpus
    options = HostOptions(data_dir=data_dir, server_cpus=plan.suite.server_cpus, client_cpus=client_cpus)
    data = data_folders(out, [cache_dir(), *([data_dir] if data_dir and not server else [])])
    with closing(search or Progress()) as progress:
        opened: AbstractContextManager[ServerHost]
        if server:
            opened = connect(server, catalogue, options, progress.say, isolations=plan.isolations, address=address)
        else:
            opened = closing(LocalHost(catalogue, options, progress.say))
        with opened as host:
            setup = Setup(catalogue, host, out, progress, data, exploring=bool(search))
            return _run(plan, setup, before_cells, retry_failed=retry_failed)


def _continue(context: Context, record: Manifest, *, retry_failed: bool) -> Manifest:
    notes = context.directory.reopen(failed=retry_failed)
    batches = kinds.planned(context.plan, record.planned if context.plan.whole else context.plan.own_cells)
    together = (level for batch in batches if batch.kind.together for level in order.by_level(batch.cells))
    notes += context.directory.reopen_partners(together)
    for note in notes:
        context.progress.say(f"warning: {note}")
    record = record.changed(notes=[*record.notes, *notes])
    context.directory.write_manifest(record)
    return record


def _run(plan: Plan, setup: Setup, before_cells: BeforeCells, *, retry_failed: bool) -> Outcome:
    earlier = stored_campaign(setup.out, setup.data)
    plan = continuing(plan, earlier.manifest, setup.catalogue) if earlier else plan
    plan, emulated = vms.settle(plan, earlier.manifest if earlier else None, setup.catalogue, setup.progress.say)
    setup.check_fit(plan, earlier, host_is_ours=False)
    isolation = setup.settle_isolation(plan, earlier)
    with ExitStack() as stack:
        stored = setup.take_directory(stack)
        plan = setup.freeze(plan, stored)
        setup.take_hosts(stack)
        context, record = setup.complete(plan, stored, stack, isolation, emulated=emulated)
        plan, directory = context.plan, context.directory
        with ExitStack() as writing:
            if stored:
                writing.enter_context(_sealed(directory))
                record = _continue(context, record, retry_failed=retry_failed)
            pending = _pending(context, record)
            if stored:
                setup.progress.say(
                    f"continuing: {len(directory.statuses)} cells are there, and {len(pending)} are to go"
                )
            preparation.try_configurations(context, [] if setup.exploring else [*pending, *plan.untimed])
            if not stored:
                directory.begin(record, plan.suite, setup.catalogue.source)
                writing.enter_context(_sealed(directory))
                setup.progress.say(f"results go to {setup.out}")
            preparation.load_datasets(context, plan.served_cells if plan.suite.adaptive else [*pending, *plan.untimed])
            with before_cells(context) as ready:
                _fill(ready, record)
        found = damage.find(open_campaign(setup.out))
    failed = {name for name, status in directory.statuses.items() if status == "failed"}
    return Outcome(len(failed | found.cells.keys()), directory.faults, found)
