"""All contenders of a block are alive at once, and take short turns. Each is stopped in the turns of the others."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from innobench.campaign import leaving_turns
from innobench.campaign.context import Context
from innobench.campaign.directory import write_files
from innobench.campaign.forecast import costs
from innobench.campaign.kind import Kind, Noise
from innobench.campaign.open_cell import OpenCell, Result
from innobench.campaign.server_set import ServerSet
from innobench.campaign.warm_server import WarmServer
from innobench.load import turns
from innobench.load.outcome import SysbenchOutcome, judge
from innobench.load.process import SysbenchProcess
from innobench.model.cell import CellKey
from innobench.model.manifest import LeftTurns, Manifest
from innobench.plan.order import draw
from innobench.plan.plan import Plan
from innobench.plan.server_spec import ServerSpec
from innobench.server.pausing import CannotPause
from innobench.settings import against_turns
from innobench.stats.turns import suit_pool
from innobench.suite.schema import SMALLEST_GROUP
from innobench.util.errors import InputError, RunFault
from innobench.util.text import listing
from innobench.util.units import exact_size

_SWITCH_SECONDS = 0.002


def _on_own_pools(plan: Plan, consequence: str) -> list[str]:
    """A remark that names the contenders whose own buffer pool is too small for turns."""
    data = max(load.dataset.estimated_bytes for load in plan.workloads.values())
    small = (
        f"{contender.label} has {exact_size(contender.pool_bytes)}"
        for contender in plan.entered
        if contender.pool_bytes and not suit_pool(contender.pool_bytes, data)
    )
    return [f"{consequence}: {named}."] if (named := listing(small)) else []


def _tiers_with_turns(plan: Plan, remarks: list[str]) -> set[tuple[str, str]]:
    """The pairs of workload and tier."""
    suite, pools = plan.suite, plan.pools
    if suite.interleave is True and (suite.rates or suite.slo):
        raise InputError(
            "contenders cannot take turns at a fixed rate",
            "sysbench would queue up transactions while it is stopped, and begin each turn with a burst.",
            f"Add --no-interleave, or leave out {'the rates' if suite.rates else '--slo, which tries fixed rates'}.",
        )
    if suite.interleave is True and suite.catch_up:
        raise InputError("contenders cannot take turns with catch_up, since timers go on", "Add --no-interleave.")
    if not suite.interleave or suite.rates or suite.slo or suite.catch_up or len(plan.entered) < 2:
        return set()
    proven = {
        (name, tier)
        for (name, tier), pool in pools.items()
        if suit_pool(min(plan.pools_at(pool)), plan.workloads[name].dataset.estimated_bytes)
    }
    reasons = against_turns(plan.entered)
    if suite.interleave == "auto":
        if not suite.network:
            remarks += _on_own_pools(plan, "Contenders run alone where a pool is too small for turns")
        if suite.network or not proven:
            return set()
        if reasons:
            remarks.append(" ".join(["Each contender runs alone.", *reasons]))
        return set() if reasons else proven
    if doubtful := list(dict.fromkeys(tier for name, tier in pools if (name, tier) not in proven)):
        remarks.append(f"Turns are not known to give the ratios of runs alone at tier {listing(doubtful)}.")
    remarks += _on_own_pools(plan, "Turns are not known to give the ratios of runs alone with so small a pool")
    remarks += reasons
    return set(pools)


def without_turns(plan: Plan) -> Plan:
    return replace(
        plan,
        chosen=replace(plan.chosen, suite=plan.chosen.suite.changed(interleave=False)),
        suite=plan.suite.changed(interleave=False),
        cells=[cell.changed(interleaved=False) for cell in plan.cells],
    )


def _may_leave(plan: Plan) -> bool:
    """Not if the user insists on turns. Nor in a part of a campaign, since all repeats of a point need one method."""
    return plan.suite.interleave == "auto" and plan.whole


def _judged(cell: OpenCell, process: SysbenchProcess) -> SysbenchOutcome:
    plan = cell.server.context.plan
    workload, threads, seconds = plan.workloads[cell.key.workload], cell.key.threads, plan.suite.duration
    return judge(process.text(), process.observed, workload, threads=threads, seconds=seconds, rate=None, measured=True)


def _connect(cell: OpenCell, stack: ExitStack) -> SysbenchProcess:
    """Its sysbench, stopped. Recording begins once the threads have connected, since no turn covers that time."""
    client, key = cell.server.client, cell.key
    process = stack.enter_context(
        turns.waiting(
            client.sysbench,
            client.unchanged(client.context.plan.workloads[key.workload]),
            client.endpoint,
            threads=key.threads,
            seconds=client.context.plan.suite.duration,
            seed=client.seed(key, cell.output),
            output=cell.output,
        )
    )
    if not process.await_threads():
        list(process.intervals())
        _judged(cell, process)
        raise RunFault("sysbench ended before its threads had started")
    process.program.pause()
    process.observed.began = time.time()
    cell.start_recording(stack, pausable=True)(process.pid)
    return process


class Turns(Kind):
    together = True
    opt_out = "--no-interleave"
    format = 2
    noise = Noise("interleaved", 0.02, "a point with turns")

    def arrange(self, plan: Plan) -> Plan:
        remarks: list[str] = []
        tiers = _tiers_with_turns(plan, remarks)
        cells = [cell.changed(interleaved=True) if (cell.workload, cell.tier) in tiers else cell for cell in plan.cells]
        return replace(plan, cells=cells).remarking(*remarks)

    def takes(self, plan: Plan, cell: CellKey) -> bool:
        return cell.interleaved

    def lighter(self, plan: Plan, lack: str) -> Plan:
        if not any(cell.interleaved for cell in plan.own_cells):
            return plan
        # Shards must all have the same groups, and the values of a sweep are each set against all others.
        may_split = plan.whole and not any(contender.sweep for contender in plan.entered)
        if may_split and (size := max(map(len, plan.groups))) > SMALLEST_GROUP:
            return plan.in_groups_of(size - 1)
        if plan.suite.interleave != "auto":
            return plan
        whole = plan.in_groups_of(None) if may_split else plan
        return without_turns(whole).remarking(
            f"Each contender runs alone, which is noisier. Taking turns needs {lack}."
        )

    def continuing(self, plan: Plan, stored: Manifest) -> Plan:
        if stored.suite.group_size and stored.suite.group_size < (plan.suite.group_size or math.inf):
            plan = plan.in_groups_of(stored.suite.group_size)
        if plan.suite.interleave == "auto" and not stored.suite.interleave:
            return without_turns(plan)
        return replace(plan, cells=leaving_turns.alone_at(plan.cells, stored.left_turns)) if stored.left_turns else plan

    def describe(self, plan: Plan, cells: list[CellKey]) -> list[tuple[str, str]]:
        tiers = {cell.tier for cell in cells if cell.interleaved}
        named = listing(tier for tier in plan.suite.tiers if tier in tiers)
        where = "" if all(cell.interleaved for cell in cells) else f" at {named}"
        return [("method", f"contenders take turns{where}, so the figures are for comparing them")] if tiers else []

    def seconds(self, plan: Plan, cell: CellKey) -> float:
        return costs.run_seconds(plan, cell, plan.suite.duration, stretch=1 + _SWITCH_SECONDS / plan.suite.turn)

    def server_spec(self, plan: Plan, spec: ServerSpec, role: str) -> ServerSpec:
        return spec.changed(pausing=True)

    def review(self, context: Context, record: Manifest, cells: list[CellKey]) -> Manifest:
        points = dict.fromkeys(cell.point for cell in cells)
        # A round of a search has too few repeats to tell a stall from a hiccup, so its ratios are corrected instead.
        is_open = _may_leave(context.plan) and not context.exploring
        left = leaving_turns.doubted(context, record, points) if is_open else []
        return leaving_turns.leave(context, record, left) if left else record

    def give_way(self, context: Context, record: Manifest, refusal: InputError) -> Manifest:
        if not (isinstance(refusal, CannotPause) and _may_leave(context.plan)):
            raise refusal
        points = dict.fromkeys(cell.point for cell in record.planned if cell.interleaved)
        return leaving_turns.leave(context, record, [LeftTurns(point=point, reason=refusal.cause) for point in points])

    @contextmanager
    def awake(self, server: WarmServer) -> Iterator[None]:
        server.resume()
        yield
        server.pause()

    @contextmanager
    def _attending(self, servers: ServerSet, key: CellKey) -> Iterator[None]:
        with servers.attending(key) as server, self.awake(server):
            yield

    def measure(self, servers: ServerSet, keys: list[CellKey]) -> list[Result]:
        cells, results = [], []
        for key in keys:
            with self._attending(servers, key):
                cells.append(servers.begin(key))
        self._take_turns(servers, cells)
        for cell in cells:
            with self._attending(servers, cell.key):
                results.append(cell.conclude(partners=[key.contender for key in keys if key is not cell.key]))
        return results

    def _load(self, servers: ServerSet, cell: OpenCell, stack: ExitStack) -> turns.Load:
        awake = partial(self._attending, servers, cell.key)
        with awake():
            process = _connect(cell, stack)
        return turns.Load(process, awake, lambda ended: cell.stop_recording(_judged(cell, ended)))

    def _take_turns(self, servers: ServerSet, cells: list[OpenCell]) -> None:
        context, suite, first = servers.context, servers.context.plan.suite, cells[0].key
        checked = 0

        def each_round(seconds: float) -> None:
            nonlocal checked
            if int(seconds) > checked:
                checked = int(seconds)
                context.progress.live(checked, suite.whole_duration)
                for cell in cells:
                    with servers.attending(cell.key) as server:
                        server.client.check()

        with ExitStack() as stack:
            loads = [self._load(servers, cell, stack) for cell in cells]
            context.progress.step(f"{context.title(first, contender=False)}: taking turns", minor=True)
            turn = turns.turn_length(suite.turn, first.threads)
            seed = draw(suite.seed, "turns", *first.block, first.threads)
            turns.take_turns(loads, seconds=suite.duration, turn=turn, seed=seed, each_round=each_round)
        for cell, load in zip(cells, loads, strict=True):
            write_files(cell.folder, {"turns.csv": load.as_csv()})


KIND = Turns()
