"""The search. Each candidate runs beside both ends, and the answer is confirmed on fresh measurements."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

from innobench.jobs.bisect.evidence import ROUNDS, Change, Evidence, Measure
from innobench.util.errors import InputError
from innobench.util.record import Record

# One release is the answer if it brings at least this share of the whole change.
MOST = 0.7

Kind = Literal["found", "range", "gradual", "noisy", "unchanged"]


class TriedRelease(Record):
    """One release that was tried. `change` is against the good engine."""

    engine: str
    side: Literal["good", "bad", "between", "unclear", "skipped"]
    change: Change | None = None
    cause: str = ""


class Bisection(Record):
    """The change lies after `last_good`, up to and including `first_bad`. Only "found" makes them neighbours."""

    kind: Kind
    last_good: str
    first_bad: str
    whole: Change
    step: Change | None = None
    steps: list[TriedRelease] = []


@dataclass
class Search:
    """`releases` runs from the good engine to the bad one."""

    releases: Sequence[str]
    measure: Measure
    margin: float = 0.05
    resolution: float = 0
    skip: Collection[str] = ()
    tell: Callable[[TriedRelease], None] = lambda _step: None
    steps: list[TriedRelease] = field(default_factory=list)

    def run(self) -> Bisection:
        good, bad = self.releases[0], self.releases[-1]
        bound = -math.log1p(-self.margin)
        ends = self._gather(
            "ends", [good, bad], lambda seen: (change := seen.change(good, bad)).shown or change.within(bound)
        )
        whole = ends.change(good, bad)
        if whole.within(bound) or not whole.shown:
            kind: Kind = "unchanged" if whole.within(bound) else "noisy"
            return Bisection(kind=kind, last_good=good, first_bad=bad, whole=whole)
        if len(self.releases) == 2:
            return Bisection(kind="found", last_good=good, first_bad=bad, whole=whole, step=whole)
        suspects = list(self.releases)
        while len(suspects) > 2:
            middle = len(suspects) // 2
            step, is_bad = self._try(suspects[middle], whole)
            self.steps.append(step)
            self.tell(step)
            if step.side == "skipped":
                del suspects[middle]
            else:
                suspects = suspects[: middle + 1] if is_bad else suspects[middle:]
        return self._confirm(suspects[0], suspects[1], whole)

    def _gather(self, name: str, engines: Sequence[str], settled: Callable[[Evidence], bool]) -> Evidence:
        seen = Evidence(engines, self.resolution)
        for number in range(1, ROUNDS + 1):
            seen.blocks += self.measure(f"{name}-{number}", list(dict.fromkeys(engines)))
            if settled(seen):
                break
        return seen

    def _try(self, engine: str, whole: Change) -> tuple[TriedRelease, bool]:
        """Where a release stands, and whether it is nearer to the bad end."""
        good, bad = self.releases[0], self.releases[-1]

        def past_halfway(seen: Evidence) -> Change:
            return seen.contrast((1, engine), (-0.5, good), (-0.5, bad))

        def in_between(seen: Evidence) -> bool:
            parts = seen.change(good, engine), seen.change(engine, bad)
            return all(part.towards(whole) and part.size / whole.size > 1 - MOST for part in parts)

        if engine in self.skip:
            return TriedRelease(engine=engine, side="skipped", cause="left out by --skip"), False
        try:
            seen = self._gather(engine, [good, engine, bad], lambda seen: past_halfway(seen).shown or in_between(seen))
        except InputError as error:
            if error.engine != engine:
                raise
            return TriedRelease(engine=engine, side="skipped", cause=error.cause), False
        lean, change = past_halfway(seen), seen.change(good, engine)
        is_bad = lean.size * whole.size > 0
        if in_between(seen) or not lean.shown:
            return TriedRelease(engine=engine, side="between" if in_between(seen) else "unclear", change=change), is_bad
        return TriedRelease(engine=engine, side="bad" if is_bad else "good", change=change), is_bad

    def _confirm(self, before: str, after: str, first_whole: Change) -> Bisection:
        """The search chose these neighbours for looking different, so its own data would overstate their step."""
        good, bad = self.releases[0], self.releases[-1]
        kind: Kind = "range"
        whole = step = first_whole
        if (before, after) != (good, bad):
            seen = self._gather(
                "confirm", [good, before, after, bad], lambda seen: self._kind(seen, first_whole) != "noisy"
            )
            kind, whole, step = self._kind(seen, first_whole), seen.change(good, bad), seen.change(before, after)
        if kind == "found" and self.releases.index(after) - self.releases.index(before) > 1:
            kind = "range"
        # Without a release that stood between the ends, a missing step more likely means a wrong turn.
        if kind == "gradual" and not step.towards(whole) and all(tried.side != "between" for tried in self.steps):
            kind = "noisy"
        if kind in ("gradual", "noisy"):
            before, after = good, bad
        return Bisection(
            kind=kind,
            last_good=before,
            first_bad=after,
            whole=whole,
            step=step if kind in ("found", "range") else None,
            steps=sorted(self.steps, key=lambda step: self.releases.index(step.engine)),
        )

    @staticmethod
    def _kind(seen: Evidence, whole: Change) -> Kind:
        """Is the neighbours' step shown to be over half of the change, or shown to be less than most of it?"""
        good, before, after, bad = seen.engines

        def beyond(share: float) -> Change:
            return seen.contrast((1, after), (-1, before), (-share, bad), (share, good))

        most = beyond(MOST)
        if most.size * whole.size > 0:
            return "found" if beyond(0.5).towards(whole) and seen.change(before, after).towards(whole) else "noisy"
        return "gradual" if beyond(1).shown and (most.shown or beyond(0).towards(whole)) else "noisy"
