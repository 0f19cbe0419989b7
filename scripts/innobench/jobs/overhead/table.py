"""Figures with their intervals and targets, and the table that shows them."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

Side = TypeVar("Side")


def in_turn(first: Side, second: Side, number: int) -> tuple[Side, Side]:
    """A pair's two sides, swapped in every other pair, so that a drifting host favours neither."""
    return (second, first) if number % 2 else (first, second)


@dataclass(frozen=True)
class Interval95:
    """A value with its 95% interval, which a single sample does not have."""

    value: float
    interval: tuple[float, float] | None = None

    @classmethod
    def of(cls, samples: Sequence[float]) -> Self:
        """The geometric mean with Student's interval: every figure here is a ratio, or varies by a factor."""
        from scipy.special import stdtrit

        logs = [math.log(max(sample, 1e-9)) for sample in samples]
        mean = statistics.fmean(logs)
        if len(logs) < 2:
            return cls(math.exp(mean))
        half = float(stdtrit(len(logs) - 1, 0.975)) * statistics.stdev(logs) / math.sqrt(len(logs))
        return cls(math.exp(mean), (math.exp(mean - half), math.exp(min(mean + half, 700))))

    @classmethod
    def of_ratios(cls, above: Sequence[float], below: Sequence[float]) -> Self:
        return cls.of([a / max(b, 1e-9) for a, b in zip(above, below, strict=True)])


@dataclass(frozen=True)
class Figure:
    """`basis` says what was measured. A row with neither bound is there for information."""

    name: str
    estimate: Interval95
    basis: str
    least: float = -math.inf
    most: float = math.inf
    form: str = "{:.3f}"

    @property
    def target(self) -> str:
        least, most = (self.form.format(bound) if math.isfinite(bound) else "" for bound in (self.least, self.most))
        if least and most:
            return f"{least} to {most}"
        return f"at least {least}" if least else f"at most {most}" if most else "none"

    @property
    def verdict(self) -> str:
        if self.target == "none":
            return ""
        low, high = self.estimate.interval or (self.estimate.value, self.estimate.value)
        if self.least <= low and high <= self.most:
            return "met"
        if high < self.least or low > self.most:
            return "missed"
        return "undecided"

    def cells(self) -> list[str]:
        interval = " to ".join(map(self.form.format, self.estimate.interval or ()))
        return [self.name, self.form.format(self.estimate.value), interval, self.target, self.verdict, self.basis]


def table_line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cells) + " |"


_TITLES = ["Figure", "Measured", "95% interval", "Target", "Verdict", "From"]
HEADER = table_line(_TITLES) + "\n" + "|---" * len(_TITLES) + "|"
