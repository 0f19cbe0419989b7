"""A plan that can run: its engines are built, and its servers that already run have been logged in to."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from innobench.load.sql import Endpoint
from innobench.model.cell import CellKey
from innobench.model.contender import Contender
from innobench.model.engine import Build
from innobench.plan.plan import Plan
from innobench.plan.server_spec import ServerSpec
from innobench.server.running.login import logins
from innobench.util.errors import InputError
from innobench.util.text import listing


@dataclass(frozen=True, kw_only=True)
class ReadyPlan(Plan):
    """`builds` are by engine, and `logins` by label."""

    builds: Mapping[str, Build]
    logins: Mapping[str, Endpoint]

    def server_spec(self, first: CellKey, *more: CellKey) -> ServerSpec:
        """The server on which these cells of one contender and tier run."""
        contender, specs = (
            self.contenders[first.contender],
            dict(zip(self.workloads, self.suite.workloads, strict=True)),
        )
        others = dict.fromkeys(cell.workload for cell in more if cell.workload != first.workload)
        if any(self.workloads[name].dataset.key != self.workloads[first.workload].dataset.key for name in others):
            raise InputError(f"{listing([first.workload, *others])} have different data, so they cannot share a start")
        return ServerSpec(
            contender=contender,
            pinned=self.builds[contender.engine.id] if contender.can.restart else None,
            login=self.logins.get(contender.label),
            workload=specs[first.workload],
            other_workloads=[specs[name] for name in others],
            dataset=self.suite.dataset,
            distribution=self.suite.distribution,
            seed=self.suite.seed,
            pool_bytes=contender.pool_at(first.buffer_pool_bytes),
            demand=self.demand,
            count_instructions=self.suite.instructions,
        )


def make_ready(plan: Plan, builds: Mapping[str, Build], isolation: str, probed_iops: int | None = None) -> ReadyPlan:
    """Add what only the built engines and the server's host can tell."""

    def built(contender: Contender) -> Contender:
        build = builds[contender.engine.id]
        return contender.changed(closure=build.closure, build=build.facts, isolation=contender.isolation or isolation)

    parts = {part.name: getattr(plan, part.name) for part in fields(Plan)}
    parts["entered"] = [built(contender) if contender.can.restart else contender for contender in plan.entered]
    parts["suite"] = plan.suite.changed(probed_iops=probed_iops) if plan.wants_probe else plan.suite
    return ReadyPlan(**parts, builds=builds, logins=logins(plan.suite))
