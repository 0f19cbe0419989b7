"""What is done once before any cell: trying every configuration, then loading every dataset."""

from innobench.campaign import kinds
from innobench.campaign.attempts import MOST_ATTEMPTS
from innobench.campaign.context import Context
from innobench.campaign.forecast import estimate
from innobench.load.datasets import refused
from innobench.model.cell import CellKey
from innobench.plan.server_spec import ServerSpec, snapshot_name
from innobench.server import trial
from innobench.server.storage import Snapshot
from innobench.util.errors import InputError, RunFault, about_engine
from innobench.util.grouping import grouped
from innobench.util.text import listing, printable
from innobench.util.units import MIB, exact_size, format_size

# In a campaign shorter than this, a mistake that only one tier has shows soon enough at that tier's own start.
_TRY_EVERY_TIER_SECONDS = 15 * 60
_SOON_LOADED = 128 * MIB


def _tried_by_upgrade(context: Context, cell: CellKey) -> bool:
    """Its options were just tried on this host. What only its tier shows, the first start after a short load shows."""
    plan, contender = context.plan, context.plan.contenders[cell.contender]
    reviewed = [name for name, spec in zip(plan.contenders, plan.suite.contenders, strict=False) if spec.my_cnf_review]
    is_reviewed = contender.id in reviewed and not (contender.my_cnf or contender.sweep)
    is_small = plan.workloads[cell.workload].dataset.estimated_bytes < _SOON_LOADED
    return is_reviewed and is_small and context.host.shared_with_client


def try_configurations(context: Context, cells: list[CellKey]) -> None:
    every_tier = estimate.measuring_seconds(context.plan, kinds.planned(context.plan, cells)) > _TRY_EVERY_TIER_SECONDS
    by_pool = sorted(cells, key=lambda cell: -cell.buffer_pool_bytes)
    chosen = {
        (cell.contender, cell.buffer_pool_bytes if every_tier else 0): cell
        for cell in by_pool
        if every_tier or not _tried_by_upgrade(context, cell)
    }
    order = list(context.plan.contenders)
    writes = any(workload.writes for workload in context.plan.workloads.values())
    trials = trial.Trials()
    for cell in sorted(chosen.values(), key=lambda cell: (cell.buffer_pool_bytes, order.index(cell.contender))):
        spec = context.plan.server_spec(cell)
        context.progress.step(f"trying the configuration of {spec.contender.label} at {exact_size(spec.pool_bytes)}")
        with about_engine(spec.contender.engine.id), trials.trying(context.host, spec) as server:
            for note in server.purge_binary_logs() if server and writes else ():
                context.progress.warn_once(note)
    trials.raise_any()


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
    fingerprints, order = context.directory.fingerprints, list(context.plan.contenders)
    stored = context.host.survey(probe=False).snapshots
    loaded: list[Snapshot] = []
    pairs = {(cell.workload, cell.contender): cell for cell in cells}.values()
    on_same_data = grouped(pairs, lambda cell: (cell.contender, context.plan.start_of(cell)[0])).values()
    for cell, *sharing in sorted(on_same_data, key=lambda alike: order.index(alike[0].contender)):
        spec = context.plan.server_spec(cell)
        dataset = context.plan.workloads[cell.workload].dataset
        if (name := snapshot_name(spec.contender, dataset.key, for_a_dump=spec.has_time_zones)) not in stored:
            size = format_size(dataset.estimated_bytes)
            where = f" on Linux {spec.contender.kernel}" if spec.contender.kernel else ""
            context.progress.step(f"loading {size} of data into {spec.contender.engine.id}{where}")
            stored = [*stored, name]
        with about_engine(spec.contender.engine.id):
            loaded.append(found := _load(context, spec))
            if spec.loads_a_dump:
                _report_dump(context, spec, found, needs_tables=cell.contender == order[0])
            expected = fingerprints.setdefault(cell.workload, found.fingerprint)
            fingerprints |= {other.workload: expected for other in sharing}
            if found.fingerprint != expected:
                theirs = next((other for other in loaded if other.fingerprint == expected), None)
                _other_rows(context, spec, cell.workload, _difference(found, theirs, expected))


def _report_dump(context: Context, spec: ServerSpec, found: Snapshot, *, needs_tables: bool) -> None:
    label = spec.contender.label
    if not found.table_digests and (needs_tables or not spec.dataset.skip_refused):
        advice = "Put first a contender that accepts the dump." if found.refused else "Check that it drops none."
        raise InputError(f"the dump left no table in {label}", *refused.describe(found.refused), advice)
    for note in found.remarks(label):
        context.progress.warn_once(note)


def _difference(ours: Snapshot, theirs: Snapshot | None, expected: str) -> str:
    if theirs and (tables := ours.table_digests.items() ^ theirs.table_digests.items()):
        return f"They differ in {listing(sorted(printable(table) for table, _ in tables))}."
    return f"Its fingerprint is {ours.fingerprint}, and theirs is {expected}."


def _other_rows(context: Context, spec: ServerSpec, workload: str, difference: str) -> None:
    cause = f"{spec.contender.label} holds other rows for {workload} than the rest of the campaign"
    if spec.dataset.skip_refused:
        context.progress.warn_once(f"{cause}. {difference}")
    elif spec.workload.prepared:
        raise InputError(cause, difference, "Their engines store a column differently. Give it a type that both share.")
    elif spec.dataset.users_own:
        raise InputError(
            cause,
            difference,
            "A dump must give the same rows on every engine. UUID() does not, and some column defaults differ.",
            "To measure anyway, add skip_refused = true under [dataset]; results will show it.",
        )
    else:
        raise InputError(cause, difference, "Run `innobench clean` to load it again.")
