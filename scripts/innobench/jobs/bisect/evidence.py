"""What side-by-side measurements say about a few releases."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from innobench.analysis.compare.model import ratio_figure
from innobench.stats.estimate import of_sample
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

    @property
    def ratios(self) -> tuple[float, float | None, float | None]:
        """The change as a ratio, and the bounds of that."""
        if self.half_width is None:
            return math.exp(self.size), None, None
        low, high = (math.exp(min(self.size + sign * self.half_width, 700)) for sign in (-1, 1))
        return math.exp(self.size), low, high

    def __str__(self) -> str:
        ratio, low, high = self.ratios
        bounds = "" if low is None or high is None else f" ({ratio_figure(low)} to {ratio_figure(high)})"
        return f"×{ratio:.3f}{bounds}"


@dataclass
class Evidence:
    """Blocks that each hold all of `engines`. `resolution` is the smallest change that the metric can show."""

    engines: Sequence[str]
    resolution: float = 0
    blocks: list[Block] = field(default_factory=list)

    def contrast(self, *terms: tuple[float, str]) -> Change:
        """A weighted sum of logarithms within each block, so that drift of the host cancels."""
        row = [sum(weight * math.log(block[engine]) for weight, engine in terms) for block in self.blocks]
        estimate = of_sample(np.array(row))
        half = float(estimate.half_width(RISK / ROUNDS)[0])
        return Change(size=estimate.mean[0], half_width=max(half, self.resolution) if math.isfinite(half) else None)

    def change(self, before: str, after: str) -> Change:
        return self.contrast((1, after), (-1, before))
