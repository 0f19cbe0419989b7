"""What side-by-side measurements say about a few releases."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from innobench.analysis.compare.model import ratio_figure
from innobench.stats.estimate import by_point
from innobench.stats.risk import RISK
from innobench.util.record import Record

# A question that stays open is measured again, and each look takes an equal share of the risk.
ROUNDS = 3

Block = Mapping[str, float]
# Measures engines in the same blocks. The name tells one campaign from another.
# If there is no result, it raises an InputError whose `engine` is the one at fault, if that is known.
Measure = Callable[[str, Sequence[str]], list[Block]]


class Change(Record):
    """A change in logarithms, with the half width of its interval. That is None without two blocks."""

    size: float
    half_width: float | None

    @property
    def shown(self) -> bool:
        return self.half_width is not None and abs(self.size) > self.half_width

    def within(self, bound: float) -> bool:
        return self.half_width is not None and abs(self.size) + self.half_width <= bound

    def towards(self, other: "Change") -> bool:
        """Whether this change is shown, and goes the same way as the other."""
        return self.shown and self.size * other.size > 0

    def __str__(self) -> str:
        ratio = f"×{math.exp(self.size):.3f}"
        if self.half_width is None:
            return ratio
        low, high = (math.exp(min(self.size + sign * self.half_width, 700)) for sign in (-1, 1))
        return f"{ratio} ({ratio_figure(low)} to {ratio_figure(high)})"


@dataclass
class Evidence:
    """Blocks that each hold all of `engines`. `resolution` is the smallest change that the metric can show."""

    engines: Sequence[str]
    resolution: float = 0
    blocks: list[Block] = field(default_factory=list)

    def gather(self, measure: Measure, name: str, settled: Callable[["Evidence"], bool]) -> "Evidence":
        for number in range(1, ROUNDS + 1):
            self.blocks += measure(f"{name}-{number}", list(dict.fromkeys(self.engines)))
            if settled(self):
                break
        return self

    def contrast(self, *terms: tuple[float, str]) -> Change:
        """A weighted sum of logarithms within each block, so that drift of the host cancels."""
        row = [sum(weight * math.log(block[engine]) for weight, engine in terms) for block in self.blocks]
        estimate = by_point(np.array([row]), np.zeros(1, dtype=np.int64))
        half = float(estimate.half_width(RISK / ROUNDS)[0])
        return Change(size=estimate.mean[0], half_width=max(half, self.resolution) if math.isfinite(half) else None)

    def change(self, before: str, after: str) -> Change:
        return self.contrast((1, after), (-1, before))
