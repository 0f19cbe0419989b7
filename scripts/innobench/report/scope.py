"""Which choices of the page's filters show a part of the report."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from innobench.report.points import Experiment, ReportContender, ReportPoint

# Among tiers it is "All", and among baselines the one that the report was written with.
NO_CHOICE = -1


@dataclass(frozen=True)
class Scope:
    """A part shows if each filter is on one of its values, or it has none. Tiers are bytes, and the rest indexes."""

    experiments: tuple[int, ...] = ()
    tiers: tuple[int, ...] = ()
    contenders: tuple[int, ...] = ()
    baselines: tuple[int, ...] = ()

    def __and__(self, other: "Scope") -> "Scope":
        """With the other's values for the filters on which this one is silent."""
        return Scope(*(ours or theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def at_first(self) -> bool:
        """Whether it shows before the reader has chosen anything, and so in Markdown."""
        return all(NO_CHOICE in values for values in (self.tiers, self.baselines) if values)


def at_tiers(*pools: int) -> Scope:
    return Scope(tiers=(NO_CHOICE, *pools) if pools else ())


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
