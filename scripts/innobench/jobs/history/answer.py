"""The losses that stand and the results that are missing, less what the user has accepted."""

import math
import os
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from innobench.analysis.metrics import METRICS
from innobench.jobs.history import losses, missing
from innobench.jobs.history.accepted import Accepted
from innobench.jobs.history.errors import MoreErrors, more_errors
from innobench.jobs.history.levels import Levels
from innobench.jobs.history.lineage import Lineage
from innobench.jobs.history.losses import Drop
from innobench.jobs.history.model import Acceptance, Loss, Missing, Place, PlaceLoss, Retirement
from innobench.jobs.history.reading import PastCampaign
from innobench.report import words
from innobench.util.grouping import grouped
from innobench.util.text import listing


@dataclass
class HistoryAnswer:
    """`followed` has the levels of each contender and metric, with their jumps found."""

    campaigns: Sequence[PastCampaign]
    followed: dict[Lineage, list[Levels]]
    baseline: Lineage | None
    accepted: Accepted
    asked: Sequence[str]
    notes: list[str] = field(default_factory=list)

    @cached_property
    def names(self) -> list[str]:
        """Each campaign's folder, without what all their paths share. It does not depend on the current folder."""
        paths = [campaign.path or campaign.folder for campaign in self.campaigns]
        shared = os.path.commonpath([os.path.dirname(path) for path in paths])  # noqa: PTH120 (only text)
        return [path.removeprefix(shared).lstrip("/") for path in paths]

    def _index(self, name: str) -> int | None:
        paths = (f"/{campaign.path or campaign.folder}" for campaign in self.campaigns)
        found = [at for at, path in enumerate(paths) if path.endswith(f"/{name}")]
        return found[0] if len(found) == 1 else None

    def _is_called(self, lineage: Lineage, label: str, at: int) -> bool:
        """By the label that it had in that campaign, or has today."""
        had = [appearance.contender.label for index, appearance in lineage.appearances.items() if index <= at]
        return label in (lineage.label, *had[-1:])

    def _retirement(self, lineage: Lineage, place: Place) -> Retirement | None:
        """It ends as soon as the point is measured again."""
        indexes = lineage.planned[place]
        for entry in self.accepted.retired:
            if (after := self._index(entry.after)) is None or indexes[-1] > after:
                continue
            named = not entry.contender or self._is_called(lineage, entry.contender, after)
            if named and entry.point in ("", place.key) and indexes[-1] < len(self.campaigns) - 1:
                return entry
        return None

    def _acceptance(self, lineage: Lineage, metric: str, loss: Drop | MoreErrors) -> Acceptance | None:
        for entry in reversed(self.accepted.loss):
            ends = [at for name in (entry.since, entry.through or entry.since) if (at := self._index(name)) is not None]
            named = ends and self._is_called(lineage, entry.contender, ends[0])
            if named and metric in (entry.metrics or [metric]) and loss.is_within(ends[0], ends[-1]):
                return entry
        return None

    @cached_property
    def _series(self) -> int:
        return max(sum(len(levels.places) for found in self.followed.values() for levels in found), 1)

    def _drops(self, lineage: Lineage) -> Iterator[Drop]:
        risk = losses.RISK / self._series
        for levels in self.followed[lineage]:
            alone = Levels.of(lineage, levels.metric, None, len(self.campaigns)) if levels.cuts else levels
            found = losses.drops(levels, alone, risk)
            if lineage is not self.baseline:
                yield from found
                continue
            others = (other for series in self.followed.values() for other in series if other.relative)
            ratios = [series for other in others for series in losses.series_of(other, risk)]
            real = [drop for drop in found if losses.spared_another(drop, ratios)]
            yield from real
            self.notes += self._slower_host([drop for drop in found if drop.shown and drop not in real])

    def _slower_host(self, found: Sequence[Drop]) -> Iterator[str]:
        for first, same in list(grouped(found, lambda drop: drop.step.first).items())[-1:]:
            series = same[0].series
            change = words.change(math.exp(-series.sign * statistics.fmean(drop.size for drop in same)))
            yield (
                f"Since {self.campaigns[first].folder}, the baseline's own {METRICS[series.levels.metric].name} is "
                f"{change}, and the ratios did not rise. That is taken for a slower host. --no-baseline counts it."
            )

    def _at_points(self, lineage: Lineage) -> Iterator[tuple[tuple[int, str, bool], PlaceLoss, Drop | MoreErrors]]:
        for drop in self._drops(lineage):
            at_point = PlaceLoss(point=drop.series.place, ratio=math.exp(-drop.series.sign * drop.size))
            yield (drop.step.first, drop.series.levels.metric, drop.shown), at_point, drop
        for more in more_errors(lineage, self._series):
            at_point = PlaceLoss(point=more.place, share=more.rise.share, share_before=more.rise.other_share)
            yield (more.first, more.rise.kind, more.rise.clear), at_point, more

    def losses(self) -> Iterator[Loss]:
        for lineage in self.followed:
            found = [
                (*key, self._acceptance(lineage, key[1], loss), at_point)
                for key, at_point, loss in self._at_points(lineage)
                if not self._retirement(lineage, at_point.point)
            ]
            for same in grouped(sorted(found, key=lambda row: row[0]), lambda row: (*row[:3], id(row[3]))).values():
                first, metric, shown, acceptance, _ = same[0]
                label = lineage.appearances[min(at for at in lineage.appearances if at >= first)].contender.label
                yield Loss(
                    id=f"{label}@{self.names[first]}",
                    contender=lineage.label,
                    metric=metric,
                    campaign=self.campaigns[first].folder,
                    date=self.campaigns[first].date,
                    shown=shown,
                    points=[row[-1] for row in same],
                    accepted=acceptance,
                )

    def missing(self) -> Iterator[Missing]:
        """The baseline's lost cells are told by themselves, and its other lacks are those of the rest."""
        for lineage, followed in self.followed.items():
            is_baseline = lineage is self.baseline
            lacks = missing.lacks(lineage, followed, None if is_baseline else self.baseline, self.campaigns, self.asked)
            found = [
                (lack, self._retirement(lineage, lack.place))
                for lack in lacks
                if lack.kind == "lost" or not is_baseline
            ]
            gone = missing.is_overdue(list(lineage.appearances), len(self.campaigns))
            for same in grouped(found, lambda pair: (pair[0].kind, pair[0].reason, id(pair[1]))).values():
                (_, kind, reason), retirement = same[0]
                places = [lack.place for lack, _ in same]
                ids = [lineage.label] if gone else [place.key for place in places]
                yield Missing(
                    contender=lineage.label,
                    kind=kind,
                    reason=reason.strip(),
                    points=places,
                    everywhere=len(places) == len(lineage.planned),
                    ids=ids if kind == "dropped" else [],
                    retired=retirement,
                )

    def not_in_newest(self) -> Iterator[str]:
        """Those that are not overdue, but that the newest campaign says nothing about."""
        newest = len(self.campaigns) - 1
        labels = [
            lineage.label
            for lineage in self.followed
            if any(at[-1] < newest and not missing.is_overdue(at, newest + 1) for at in lineage.planned.values())
        ]
        if labels:
            yield f"The newest campaign does not plan all points of {listing(labels, 3)}. Earlier ones speak for them."
