"""What is done once before any cell: trying every configuration, then loading every dataset."""

from innobench.campaign.attempts import MOST_ATTEMPTS
from innobench.campaign.context import Context
from innobench.errors import InputError, RunFault
from innobench.plan import estimate
from innobench.plan.snapshots import snapshot_name
from innobench.results.model import CellKey
from innobench.server.protocols import Job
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
        job = context.jobs.of(cell)
        context.progress.step(f"trying the configuration of {job.contender.label} at {exact_size(job.pool_bytes)}")
        context.node.try_out(job)


def _load(context: Context, job: Job) -> Snapshot:
    for _ in range(MOST_ATTEMPTS - 1):
        try:
            return context.node.load(job)
        except RunFault as fault:
            context.directory.faults += 1
            context.progress.say(f"loading will be tried again, since {fault}")
    return context.node.load(job)


def load_datasets(context: Context, cells: list[CellKey]) -> None:
    """Load what has no snapshot yet, and insist that all contenders, and earlier cells, have the same rows."""
    fingerprints = context.directory.fingerprints
    stored = context.node.survey(False).snapshots
    for cell in {(cell.workload, cell.contender): cell for cell in cells}.values():
        job = context.jobs.of(cell)
        dataset = context.plan.workloads[cell.workload].dataset
        if (name := snapshot_name(job.contender, dataset.key)) not in stored:
            size = format_size(dataset.estimated_bytes)
            context.progress.step(f"loading {size} of data into {job.contender.engine.id}")
            stored = [*stored, name]
        found = _load(context, job).fingerprint
        if found != (expected := fingerprints.setdefault(cell.workload, found)):
            raise InputError(
                f"{job.contender.label} holds other rows for {cell.workload} than the rest of the campaign",
                f"Its fingerprint is {found}, and theirs is {expected}.",
                "A dump must give the same rows on every engine, so it cannot use RAND(), NOW() or UUID().",
                "If the dataset is innobench's own, run `innobench clean` to load it again.",
            )
