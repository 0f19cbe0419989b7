"""What was asked: one point of a suite, the engines to tune, and the limits."""

from dataclasses import dataclass
from pathlib import Path

from innobench.campaign.planning import make_plan
from innobench.campaign.run import Location
from innobench.catalogue import Catalogue
from innobench.jobs.tune.option_file import UserFile
from innobench.jobs.tune.options.wishes import Wishes
from innobench.plan.plan import Plan
from innobench.suite.loader import Chosen
from innobench.suite.schema import ContenderSpec, Suite
from innobench.util.units import parse_percent


@dataclass(frozen=True)
class Subject:
    """One engine with its starting configuration. `file` is None if that comes from the suite's settings.

    `given` has the options that the start has beyond its file, and that the tuned file therefore needs too.
    `files_pool` is the buffer pool that the file keeps, if --tier has another measured.
    """

    id: str
    label: str
    spec: ContenderSpec
    file: UserFile | None
    given: dict[str, str]
    files_pool: int | None = None


@dataclass(frozen=True)
class Job:
    """`suite` has one point, and its own contenders do not count."""

    suite: Suite
    size: str
    subjects: list[Subject]
    wishes: Wishes
    memory_bytes: int
    budget: float
    takes_turns: bool
    catalogue: Catalogue
    location: Location
    out: Path

    @property
    def metric(self) -> str:
        return "slo_rate" if self.suite.slo else "tps"

    @property
    def margin(self) -> float:
        return parse_percent(self.suite.margin)

    def plan(self, name: str, suite: Suite, contenders: list[ContenderSpec]) -> Plan:
        """The first contender is the baseline, and its pool names the tier."""
        suite = suite.changed(contenders=contenders, tiers=[contenders[0].buffer_pool])
        return make_plan(Chosen(name, self.size, suite), self.catalogue, remote=bool(self.location.server))
