"""What is done once before any cell: trying every configuration, then loading every dataset."""

from contextlib import closing

from innobench.campaign.attempts import MOST_ATTEMPTS
from innobench.campaign.context import Context
from innobench.errors import InputError, RunFault, about_engine
from innobench.plan import estimate
from innobench.plan.server_spec import ServerSpec, snapshot_name
from innobench.results.model import CellKey
from innobench.server import verification
from innobench.server.storage import Snapshot
from innobench.units import exact_size, format_size

# In a campaign shorter than this, a mistake that only one tier has shows soon enough at that tier's own start.
_TRY_EVERY_TIER_SECONDS = 15 * 60


def try_configurations(context: Context, cells: list[CellKey]) -> None:
    every_tier = estimate.measuring_seconds(context.plan, cells) > _TRY_EVERY_TIER_SECONDS
    by_pool = sorted(cells, key=lambda cell: -cell.buffer_pool_bytes)
    trials = {(cell.contender, cell.buffer_pool_bytes if every_tier else 0): cell for cell in by_pool}
    order = list(context.plan.contenders)
    for cell in sorted(trials.values(), key=lambda cell: (cell.buffer_pool_bytes, order.index(cell.contender))):
        spec = context.plan.server_spec(cell)
        context.progress.step(f"trying the configuration of {spec.contender.label} at {exact_size(spec.pool_bytes)}")
        with about_engine(spec.contender.engine.id):
            try:
                with closing(context.host.start(spec, empty=True)) as server:
                    writes = any(workload.writes for workload in context.plan.workloads.values())
                    for note in server.purge_binary_logs() if writes else ():
                        context.progress.warn_once(note)
            except RunFault as fault:
                raise verification.explain_failure(spec.contender, fault) from None


def _load(context: Context, spec: ServerSpec) -> Snapshot:
    for _ in range(MOST_ATTEMPTS - 1):
        try:
            return context.host.load(spec)
        except RunFault as fault:
            context.directory.faults += 1
            context.progress.say(f"loading will be tried again, since {fault}")
    return context.host.load(spec)


def load_datasets(context: Context, cells: list[CellKey]) -> None:
    """Load what has no snapshot yet, and insist that all contenders, and earlier cells, have the same rows."""
    fingerprints = context.directory.fingerprints
    stored = context.host.survey(probe=False).snapshots
    for cell in {(cell.workload, cell.contender): cell for cell in cells}.values():
        spec = context.plan.server_spec(cell)
        dataset = context.plan.workloads[cell.workload].dataset
        if (name := snapshot_name(spec.contender, dataset.key)) not in stored:
            size = format_size(dataset.estimated_bytes)
            context.progress.step(f"loading {size} of data into {spec.contender.engine.id}")
            stored = [*stored, name]
        with about_engine(spec.contender.engine.id):
            found = _load(context, spec).fingerprint
        if found != (expected := fingerprints.setdefault(cell.workload, found)):
            raise InputError(
                f"{spec.contender.label} holds other rows for {cell.workload} than the rest of the campaign",
                f"Its fingerprint is {found}, and theirs is {expected}.",
                "A dump must give the same rows on every engine, so it cannot use RAND(), NOW() or UUID().",
                "If the dataset is innobench's own, run `innobench clean` to load it again.",
                engine=spec.contender.engine.id,
            )
