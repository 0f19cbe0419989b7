"""The job for each cell of a plan."""

from collections.abc import Mapping
from functools import cache

from innobench.engine import Build
from innobench.plan.planner import Plan
from innobench.results.model import CellKey
from innobench.server.local_host import Node
from innobench.server.protocols import Job


class Jobs:
    """Making one sends the engines and the user's files to the server's host."""

    def __init__(self, plan: Plan, builds: Mapping[str, Build], node: Node) -> None:
        for build in builds.values():
            node.receive_engine(build)
        self._plan = plan
        self._builds = builds
        self._suite = plan.suite.relocated(cache(node.receive_file))
        self._specs = dict(zip(plan.workloads, self._suite.workloads, strict=True))

    def of(self, cell: CellKey, *, profiling: bool = False) -> Job:
        contender = self._plan.contenders[cell.contender]
        if profiling:
            contender = contender.model_copy(update={"tolerate": [*contender.tolerate, "performance_schema"]})
        return Job(
            contender=contender,
            build=self._builds[contender.engine.id],
            workload=self._specs[cell.workload],
            dataset=self._suite.dataset,
            distribution=self._suite.distribution,
            seed=self._suite.seed,
            pool_bytes=cell.buffer_pool_bytes,
            demand=self._plan.demand,
            profiling=profiling,
        )
