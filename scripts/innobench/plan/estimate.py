"""The time, memory and disk that a plan will need."""

from collections.abc import Collection
from dataclasses import dataclass

from innobench import settings
from innobench.model.cell import CellKey
from innobench.plan import order
from innobench.plan.planner import Plan
from innobench.plan.server_spec import snapshot_name
from innobench.stats.rate_search import MOST_TRIALS
from innobench.util.units import KIB, MIB

# Fitted on a two-core machine with an SSD; docs/overhead.md has the resulting error.
_SYSBENCH_SECONDS = 0.1
_CONNECT_SECONDS = 0.002
_SETTLE_SECONDS = 2.0
_SWITCH_SECONDS = 0.002
_SUMMARY_SECONDS = 1.5
_REPORT_SECONDS = 4.0
_LOOK_SECONDS = 4.0
_COPY_BYTES_PER_SECOND = 500 * MIB
_SCAN_BYTES_PER_SECOND = 200 * MIB

_SERVER_BYTES = 512 * MIB
_THREAD_BYTES = 1 * MIB
_STATEMENT_BYTES = 16 * KIB
_EMPTY_SERVER_BYTES = 200 * MIB
_BINLOG_BYTES_PER_SECOND = 20 * MIB
_RESULT_BYTES_PER_SECOND = 4 * KIB
_TRIAL_BYTES_PER_SECOND = 256


@dataclass(frozen=True)
class Needs:
    seconds: float
    memory_bytes: int
    disk_bytes: int
    result_bytes: int
    open_files: int


def _trials(plan: Plan) -> int:
    return MOST_TRIALS if plan.suite.slo else 0


def _restarts(plan: Plan, cell: CellKey) -> int:
    """Those within a cell: a workload that drains its data gets a new server for each trial."""
    return _trials(plan) if plan.workloads[cell.workload].drains else 0


def cell_seconds(plan: Plan, cell: CellKey, *, profiling: bool = False) -> float:
    """With its search for a latency target, which a profile does not have."""
    if profiling:
        return _run_seconds(plan, cell)
    return (1 + _trials(plan)) * _run_seconds(plan, cell) + _restarts(plan, cell) * _warm_server_seconds(plan, cell)


def _run_seconds(plan: Plan, cell: CellKey) -> float:
    warmup = plan.suite.warmup
    launches = (2 if warmup.ramp else 1) * (_SYSBENCH_SECONDS + cell.threads * _CONNECT_SECONDS)
    settling = min(warmup.settle, _SETTLE_SECONDS + plan.suite.duration / 20)
    switching = 1 + _SWITCH_SECONDS / plan.suite.turn if cell.interleaved else 1
    return (
        (warmup.ramp + plan.suite.duration) * switching
        + launches
        + plan.workloads[cell.workload].check_seconds
        + (settling if plan.workloads[cell.workload].writes else 0)
    )


def start_seconds(plan: Plan, cell: CellKey) -> float:
    return _warm_server_seconds(plan, cell) + (_SUMMARY_SECONDS if cell.repeat == 1 else 0)


def _warm_server_seconds(plan: Plan, cell: CellKey) -> float:
    """Restoring, starting and warming up a server for a cell."""
    load, warmup = plan.workloads[cell.workload], plan.suite.warmup
    data = load.dataset.estimated_bytes
    seconds = plan.contenders[cell.contender].engine.traits.start_seconds + data / _COPY_BYTES_PER_SECOND
    if plan.contenders[cell.contender].connected:  # INSERT is slower than LOAD DATA, and reading it back is quick
        seconds = load.dataset.load_seconds * (2 if load.writes or len(plan.workloads) > 1 else 0.1)
    seconds += data / _SCAN_BYTES_PER_SECOND if cell.buffer_pool_bytes >= data else 0
    return seconds + sum(
        length + _SYSBENCH_SECONDS
        for write, length in ((False, warmup.read), (True, warmup.write))
        if length and load.warmup(write)
    )


def _started(plan: Plan, cells: list[CellKey]) -> list[CellKey]:
    """Without those of servers that already run."""
    return [cell for cell in cells if not plan.contenders[cell.contender].connected]


def profiled(plan: Plan, cells: list[CellKey]) -> list[CellKey]:
    """Each point and contender is profiled once, and alone."""
    first = (cell for cell in _started(plan, cells) if plan.suite.profile and cell.repeat == 1)
    return [cell.model_copy(update={"interleaved": False}) for cell in first]


def measuring_seconds(plan: Plan, cells: list[CellKey], *, profiling: bool = False) -> float:
    starts = sum(start_seconds(plan, shared[0]) for shared in plan.by_start(cells))
    return starts + sum(cell_seconds(plan, cell, profiling=profiling) for cell in cells)


def snapshot_names(plan: Plan) -> dict[str, CellKey]:
    """The snapshots that the plan needs, each with a cell that uses it."""
    users = {(cell.contender, cell.workload): cell for cell in _started(plan, plan.own_cells)}
    return {
        snapshot_name(plan.contenders[contender], plan.workloads[workload].dataset.key): cell
        for (contender, workload), cell in users.items()
    }


def needs(plan: Plan, cells: list[CellKey], stored: Collection[str] = ()) -> Needs:
    """What running `cells` takes, given the names of the snapshots that are stored already."""
    suite, demand = plan.suite, plan.demand
    to_load = [cell for name, cell in snapshot_names(plan).items() if name not in stored]
    datasets = [plan.workloads[cell.workload].dataset for cell in to_load]
    seconds = measuring_seconds(plan, cells) + _REPORT_SECONDS
    seconds += measuring_seconds(plan, profiled(plan, plan.own_cells), profiling=True)
    seconds += sum(contender.engine.traits.start_seconds for contender in plan.contenders.values())
    seconds += sum(plan.contenders[cell.contender].engine.traits.initialise_seconds for cell in to_load)
    seconds += sum(dataset.load_seconds for dataset in datasets)

    clients = demand.threads * (_THREAD_BYTES + demand.statements_per_thread * _STATEMENT_BYTES)
    started = plan.by_set(_started(plan, plan.own_cells))
    sets = {(shared[0].buffer_pool_bytes, len(order.by_level(shared)[0])) for shared in started}
    memory = max((alive * (int(1.1 * pool) + _SERVER_BYTES + clients) for pool, alive in sets), default=clients)

    working = _EMPTY_SERVER_BYTES + max(load.dataset.estimated_bytes for load in plan.workloads.values())
    working += max(map(settings.disk_bytes, plan.contenders.values()))
    if any(load.writes for load in plan.workloads.values()):
        # Binary logs are purged before each level, so only the longest stretch of writing counts.
        longest = max(suite.warmup.write, suite.caps.warmup or 0, suite.warmup.ramp + suite.duration)
        working += longest * _BINLOG_BYTES_PER_SECOND
    disk = working * max((alive for _, alive in sets), default=0)
    disk += sum(dataset.estimated_bytes + 2 * _EMPTY_SERVER_BYTES for dataset in datasets)
    results = 8 * MIB + len(cells) * (suite.duration + 10) * _RESULT_BYTES_PER_SECOND
    results += len(cells) * _trials(plan) * (suite.duration + 100) * _TRIAL_BYTES_PER_SECOND
    pinned = [plan.contenders[entry.id] for entry in plan.pinned]
    return Needs(seconds, memory, disk, results, settings.open_files(demand, pinned))


def _backlog_seconds(plan: Plan, cell: CellKey) -> float:
    """Where purge has to read from disk, it takes about as long to catch up as the write warm-up ran."""
    load, warmup = plan.workloads[cell.workload], plan.suite.warmup
    on_disk = max(1 - cell.buffer_pool_bytes / max(load.dataset.estimated_bytes, 1), 0)
    return min(warmup.settle, warmup.write * on_disk) if load.writes else 0


def worst_seconds(plan: Plan, repeats: int, *, looks: bool) -> float:
    """The time for so many repeats if no snapshot is stored and nothing ends early. The plan needs two of its own.

    With `looks`, the verdicts are worked out after each repeat from the suite's own number on.
    """
    first, later = ([cell for cell in plan.cells if cell.repeat == repeat] for repeat in (1, 2))
    backlog = sum(_backlog_seconds(plan, cell) * (1 + _restarts(plan, cell)) for cell, *_ in plan.by_start(later))
    seconds = needs(plan, first).seconds + (repeats - 1) * measuring_seconds(plan, later)
    seconds += (repeats + 1 if plan.suite.profile else repeats) * backlog
    return seconds + ((repeats - plan.suite.repeats + 1) * _LOOK_SECONDS if looks else 0)
