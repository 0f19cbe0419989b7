"""The time, memory and disk that a plan will need."""

from collections.abc import Collection
from dataclasses import dataclass

from innobench import settings
from innobench.campaign import kinds
from innobench.campaign.forecast import costs, memory
from innobench.campaign.kinds import Batch
from innobench.model.cell import CellKey
from innobench.plan.plan import Plan
from innobench.plan.server_spec import snapshot_name
from innobench.util.units import MIB

_REPORT_SECONDS = 4.0
_LOOK_SECONDS = 4.0
_CHECK_SECONDS, _CHECK_CLASS_SECONDS = 0.0006, 0.01
_STARTS_IN_PLACE = 7
_EMPTY_SERVER_BYTES = 200 * MIB
_BINLOG_BYTES_PER_SECOND = 20 * MIB


@dataclass(frozen=True)
class Needs:
    seconds: float
    memory_bytes: int
    disk_bytes: int
    result_bytes: int
    open_files: int


def measuring_seconds(plan: Plan, batches: list[Batch]) -> float:
    starts = sum(costs.start_seconds(plan, cells[0]) for batch in batches for cells in batch.starts)
    return starts + sum(batch.kind.seconds(plan, cell) for batch in batches for cell in batch.cells)


def snapshot_names(plan: Plan) -> dict[str, CellKey]:
    """The snapshots that the plan needs, each with a cell that uses it."""
    users = {(cell.contender, plan.start_of(cell)[0]): cell for cell in memory.on_own_servers(plan)}
    for_a_dump = bool(plan.suite.dataset.dump)
    return {
        snapshot_name(
            plan.contenders[contender], plan.workloads[cell.workload].dataset.key, for_a_dump=for_a_dump
        ): cell
        for (contender, _), cell in users.items()
    }


def check_seconds(plan: Plan) -> float:
    """For comparing each candidate with the baseline on the query logs."""
    starts = [contender.engine.traits.start_seconds for contender in plan.contenders.values()]
    candidates, seconds = max(len(starts) - 1, 1), 0.0
    for workload in (plan.workloads[name] for name in {cell.workload for cell in plan.served_cells}):
        if workload.log:
            classes = workload.log.summary.classes.values()
            # The logged time has waits for locks in it, which a check does not have.
            work = sum(max(known.calls * _CHECK_SECONDS, (known.seconds or 0) / 2) for known in classes)
            work += len(classes) * _CHECK_CLASS_SECONDS + workload.dataset.load_seconds / 2
            seconds += candidates * (work + 2 * max(starts)) + max(starts)
            # The files are upgraded, and then the check runs again.
            seconds += candidates * (work + _STARTS_IN_PLACE * max(starts)) * plan.suite.in_place
    return seconds


def _working_bytes(plan: Plan) -> int:
    """The disk that one server takes while it runs."""
    suite, loads = plan.suite, plan.workloads.values()
    size = _EMPTY_SERVER_BYTES + max(load.dataset.estimated_bytes for load in loads)
    size += max(map(settings.disk_bytes, plan.contenders.values()))
    if any(load.writes for load in loads):
        # Binary logs are purged before each level, so only the longest stretch of writing counts.
        longest = max(suite.warmup.write, suite.caps.warmup or 0, suite.warmup.ramp + suite.whole_duration)
        size += longest * _BINLOG_BYTES_PER_SECOND
    return size


def _loading_bytes(plan: Plan, cell: CellKey) -> int:
    """The disk that a server takes while it loads the data, with a redo log that may be larger than its own."""
    data = plan.workloads[cell.workload].dataset.estimated_bytes
    return _EMPTY_SERVER_BYTES + data + settings.load_redo_bytes(plan.contenders[cell.contender], data)


def needs(plan: Plan, cells: list[CellKey], stored: Collection[str] = ()) -> Needs:
    """What running `cells` takes, given the names of the snapshots that are stored already."""
    demand, batches = plan.demand, kinds.planned(plan, cells)
    to_load = [cell for name, cell in snapshot_names(plan).items() if name not in stored]
    datasets = [plan.workloads[cell.workload].dataset for cell in to_load]
    seconds = measuring_seconds(plan, batches) + _REPORT_SECONDS
    seconds += measuring_seconds(plan, kinds.extra(plan, plan.own_cells))
    seconds += sum(contender.engine.traits.start_seconds for contender in plan.contenders.values())
    seconds += sum(plan.contenders[cell.contender].engine.traits.initialise_seconds for cell in to_load)
    seconds += sum(dataset.load_seconds for dataset in datasets) + check_seconds(plan)

    alive = memory.alive_together(plan)
    disk = _working_bytes(plan) * max(map(len, alive), default=0)
    disk = max([disk, *(_loading_bytes(plan, cell) for cell in to_load)])
    disk += sum(dataset.estimated_bytes + 2 * _EMPTY_SERVER_BYTES for dataset in datasets)
    results = 8 * MIB + sum(len(batch.cells) * batch.kind.result_bytes(plan) for batch in batches)
    # A guest has a limit of its own.
    pinned = [plan.contenders[contender.id] for contender in plan.pinned if not contender.kernel]
    files = settings.open_files(demand, pinned) if pinned or not plan.kernels else 0
    return Needs(seconds, memory.needed(plan, alive), disk, results, files)


def _backlog_seconds(plan: Plan, batches: list[Batch]) -> float:
    starts = ((batch.kind, cells[0]) for batch in batches for cells in batch.starts)
    return sum(costs.backlog_seconds(plan, cell) * (1 + kind.restarts(plan, cell)) for kind, cell in starts)


def worst_seconds(plan: Plan, repeats: int, *, looks: bool) -> float:
    """The time for so many repeats if no snapshot is stored and nothing ends early. The plan needs two of its own.

    With `looks`, the verdicts are worked out after each repeat from the suite's own number on.
    """
    first = [cell for cell in plan.cells if plan.repeat_in_group(cell) == 1]
    later = kinds.planned(plan, (cell for cell in plan.cells if plan.repeat_in_group(cell) == 2))
    seconds = needs(plan, first).seconds + (repeats - 1) * measuring_seconds(plan, later)
    seconds += repeats * _backlog_seconds(plan, later) + _backlog_seconds(plan, kinds.extra(plan, first))
    return seconds + ((repeats - plan.suite.repeats + 1) * _LOOK_SECONDS if looks else 0)
