"""Which choices of the page's filters show a part of the report."""

from collections.abc import Iterable
from dataclasses import dataclass

from innobench.report.points import Experiment, ReportContender, ReportPoint

# Among tiers it is "All", and among baselines the one that the report was written with.
NO_CHOICE = -1
# With this choice, each point shows the metric that decides it.
FIRST_METRIC = "tps"


@dataclass(frozen=True)
class Scope:
    """A part shows if each filter is on one of its values, or it has none. Tiers are bytes, and metrics are keys.

    The rest are indexes. It also needs every contender of `all_of` in view, and one of `without` hidden.
    """

    experiments: tuple[int, ...] = ()
    tiers: tuple[int, ...] = ()
    contenders: tuple[int, ...] = ()
    baselines: tuple[int, ...] = ()
    metrics: tuple[str, ...] = ()
    all_of: tuple[int, ...] = ()
    without: tuple[int, ...] = ()

    def __and__(self, other: "Scope") -> "Scope":
        """With the other's values for the filters on which this one is silent."""
        return Scope(**{name: ours or getattr(other, name) for name, ours in vars(self).items()})

    @property
    def at_first(self) -> bool:
        """Whether it shows before the reader has chosen anything, and so in Markdown."""
        if self.without or (self.metrics and FIRST_METRIC not in self.metrics):
            return False
        return all(NO_CHOICE in values for values in (self.tiers, self.baselines) if values)


def at_tiers(*pools: int) -> Scope:
    return Scope(tiers=(NO_CHOICE, *pools) if pools else ())


def by_tier(pools: Iterable[int]) -> list[tuple[list[int], Scope]]:
    """What each choice of the tier filter leaves of these pools, and when that is. "All" comes first."""
    if len(every := sorted(set(pools))) < 2:
        return [(every, at_tiers(*every))] if every else []
    return [(every, Scope(tiers=(NO_CHOICE,))), *(([pool], Scope(tiers=(pool,))) for pool in every)]


def within(
    experiment: Experiment | None = None, pool: int | None = None, contender: ReportContender | None = None
) -> Scope:
    return Scope(
        (experiment.index,) if experiment else (),
        () if pool is None else (NO_CHOICE, pool),
        (contender.index,) if contender else (),
    )


def covering(points: Iterable[ReportPoint]) -> Scope:
    places = [(point.experiment.index, point.pool, point.contender.index) for point in points]
    experiments, pools, contenders = (tuple(sorted({place[part] for place in places})) for part in range(3))
    return Scope(experiments, contenders=contenders) & at_tiers(*pools)
