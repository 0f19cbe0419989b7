"""Each contender has a replica. Its lag is measured under the cell's load, and its speed on a prepared log."""

from collections.abc import Hashable
from contextlib import AbstractContextManager
from dataclasses import replace

from innobench.campaign.context import Context
from innobench.campaign.drills.course import Course
from innobench.campaign.drills.drill import Drill, failed, own, talking
from innobench.campaign.drills.replica_pair import ReplicaPair, StoppedError, replicating
from innobench.campaign.forecast import costs
from innobench.campaign.kind import Kind
from innobench.campaign.open_cell import OpenCell, Result, failed_cell
from innobench.campaign.server_set import ServerSet
from innobench.campaign.warm_server import BINARY_LOG_BYTES
from innobench.model.cell import CellKey
from innobench.plan.plan import Plan
from innobench.plan.server_spec import ServerSpec
from innobench.results.drills import OF_REPLICA, SOURCE_LOG, Replicated
from innobench.results.writer import to_json
from innobench.server.deployment import PRIMARY, REPLICA, Deployment
from innobench.settings.intent import agree
from innobench.settings.known.binlog import BINLOG
from innobench.settings.model import Target
from innobench.suite.schema import Suite
from innobench.util.errors import InputError

# Each beat is a commit, so a long run has no more of them than its 99th percentile needs.
_BEAT_SECONDS, _MOST_BEATS = 0.025, 2000


def _as_replica(spec: ServerSpec, suite: Suite) -> ServerSpec:
    contender, own_keys = spec.contender, suite.replica
    changed = contender.changed(
        settings=contender.settings | own_keys.settings, my_cnf=contender.my_cnf | own_keys.my_cnf
    )
    [agreed], _ = agree([changed], probed_iops=suite.probed_iops)
    return spec.changed(contender=agreed, cpus=own_keys.cpus)


def _prepare_log(course: Course, pair: ReplicaPair) -> tuple[dict[int, int], str]:
    """Returns how many transactions lie before each beat in the log, and a cause if the load does not count."""
    pair.replication.stop("SQL_THREAD")
    course.step("writing a log at full speed")
    before: dict[int, int] = {}
    with course.load(SOURCE_LOG, seconds=course.cell.server.context.plan.suite.whole_duration) as load:
        load.go_on(each_tick=lambda: before.update({pair.heartbeat.beat(): load.gauge.finished()}), tick=0.25)
        outcome = load.end()
        before[pair.heartbeat.beat()] = load.gauge.finished()
    pair.receive_all()
    return before, outcome.cause


def _apply(course: Course, pair: ReplicaPair, before: dict[int, int]) -> tuple[float, float]:
    """Returns when the replica began and ended."""
    server, last, applied = course.cell.server, max(before), [0]
    course.step("applying that log")
    server.primary.settle(server.context.plan.suite.warmup.settle)
    pair.replication.start("SQL_THREAD")
    course.sample("applied", 0)

    def note(beat: int) -> None:
        if (count := before.get(min(beat, last), 0)) > applied[0]:
            course.sample("applied", count)
            applied[0] = count

    pair.catch_up(note)
    return course.samples["applied"][0][0], course.samples["applied"][-1][0]


def _shares_cpus(cell: OpenCell, pair: ReplicaPair) -> bool:
    context, theirs = cell.server.context, set(own(pair.replica).cpus())
    clients = cell.server.client.sysbench.cpus
    with_client = context.host.shared_with_client and not (clients and theirs.isdisjoint(clients))
    return with_client or not theirs.isdisjoint(own(cell.server.primary).cpus())


def _drill(cell: OpenCell, pair: ReplicaPair) -> Result:
    course, plan = Course(cell), cell.server.context.plan
    pair.replica.start_recording(plan.suite.whole_duration)
    with pair.heartbeat.timing(max(_BEAT_SECONDS, plan.suite.duration / _MOST_BEATS)):
        counts = course.measure()
    pair.catch_up()
    if not counts:
        pair.replica.stop_recording(abort=True)
        return cell.conclude()
    beats = [(course.clock(sent), round(seen - sent, 4)) for sent, seen in pair.heartbeat.timed]
    before, cause = _prepare_log(course, pair)
    applying_at, applied_at = _apply(course, pair, before)
    course.keep_recording(pair.replica, OF_REPLICA)
    course.step("comparing the rows")
    tables, unequal = pair.compare_rows(plan.workloads[cell.key.workload].dataset.databases)
    found = Replicated(
        beats=[beat for beat in beats if 0 <= beat[0] <= plan.suite.whole_duration],
        applying_at=applying_at,
        applied_at=applied_at,
        tables=tables,
        shares_cpus=_shares_cpus(cell, pair),
    )
    course.keep(found.FILE, to_json(found))
    result = cell.conclude()
    if cause or unequal:
        return failed(result, cause or unequal)
    speed = max(before.values()) / (applied_at - applying_at)
    return replace(result, summary=f"{result.summary}, and its replica applies {speed:,.1f} TPS")


class Replica(Drill):
    name = "replica"
    roles = (PRIMARY, REPLICA)

    def require(self, plan: Plan) -> None:
        for contender in plan.entered:
            if BINLOG.wanted(Target(contender)) == "off":
                raise InputError(
                    f"{contender.label} has no binary log, so it can have no replica", 'Set binlog = "file".'
                )

    def describe(self, plan: Plan, cells: list[CellKey]) -> list[tuple[str, str]]:
        return [("drill", "each server has a replica; after each run it applies a log that was written at full speed")]

    def seconds(self, plan: Plan, cell: CellKey) -> float:
        """The replica is taken to need as long as its source."""
        rows = plan.workloads[cell.workload].dataset.load_seconds / 4
        return 2 * costs.run_seconds(plan, cell) + plan.suite.duration + rows

    def result_bytes(self, plan: Plan) -> int:
        return 5 * costs.result_bytes(plan)

    def least_duration(self, plan: Plan) -> float:
        return 4

    def start_of(self, plan: Plan, cell: CellKey) -> Hashable:
        return Kind.start_of(self, plan, cell)

    def server_spec(self, plan: Plan, spec: ServerSpec, role: str) -> ServerSpec:
        spec = super().server_spec(plan, spec, role)
        return _as_replica(spec, plan.suite) if role == REPLICA else spec

    def joined(self, context: Context, deployment: Deployment) -> AbstractContextManager[object]:
        return replicating(context, deployment)

    def measure(self, servers: ServerSet, keys: list[CellKey]) -> list[Result]:
        [key], pair = keys, servers.members[keys[0].contender].joined
        assert isinstance(pair, ReplicaPair)
        with servers.attending(key) as server, talking(server.deployment):
            try:
                pair.catch_up()
                pair.replica.purge_binary_logs(BINARY_LOG_BYTES)
                pair.replica.settle(servers.context.plan.suite.warmup.settle)
                cell = servers.begin(key)
                return [_drill(cell, pair)]
            except StoppedError as stop:
                return [Result(failed_cell(servers.context, key, server.start).changed(cause=str(stop)), "")]


KIND = Replica()
