"""A latency target, such as `p99=20ms`."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

_NUMBER = r"(\d{1,9}(?:\.\d{1,9})?|\.\d{1,9})"
_PERCENTILE = re.compile(rf"p{_NUMBER}", re.ASCII)
_LATENCY = re.compile(rf"{_NUMBER}\s*(us|ms|s)", re.ASCII)
_MILLISECONDS = {"us": Decimal("0.001"), "ms": Decimal(1), "s": Decimal(1000)}
# The last bucket of sysbench's histogram also holds every longer latency.
CLIPPED_MS = 100_000.0
_FIRST_BUCKET_MS = 0.001
_FEWEST_TRANSACTIONS = 20


def _digits(number: float) -> str:
    return f"{number:.9f}".rstrip("0").removesuffix(".")


@dataclass(frozen=True)
class LatencyTarget:
    """`percent` of all transactions are to take at most `ms`."""

    percent: float
    ms: float

    @classmethod
    def parse(cls, value: object) -> Self:
        text = re.sub("[µμ]", "u", str(value).lower())
        parts = [part.strip() for part in re.split("<=|=|<", text)]
        if len(parts) != 2:
            raise ValueError(f"{value!r} is not one latency target; write it like p99=20ms")
        percentile, latency = _PERCENTILE.fullmatch(parts[0]), _LATENCY.fullmatch(parts[1])
        percent = float(percentile[1]) if percentile else 0
        ms = float(round(Decimal(latency[1]) * _MILLISECONDS[latency[2]], 9)) if latency else 0
        problems = []
        if not 0 < percent < 100:
            problems.append(f"{parts[0]!r} is not a percentile above 0 and below 100, such as p95 or p99.9")
        if not latency:
            problems.append(f"{parts[1]!r} is not a time with the unit us, ms or s, such as 20ms")
        elif not _FIRST_BUCKET_MS <= ms < CLIPPED_MS:
            problems.append(
                f"sysbench measures from 1us to under {CLIPPED_MS / 1000:g}s, and {parts[1]} is outside that"
            )
        if problems:
            raise ValueError("; ".join(problems))
        return cls(percent, ms)

    def __str__(self) -> str:
        return f"{self.percentile}={_digits(self.ms)}ms"

    @property
    def percentile(self) -> str:
        return f"p{_digits(self.percent)}"

    @property
    def words(self) -> str:
        return f"{self.percentile} within {_digits(self.ms)} ms"

    @property
    def fewest_transactions(self) -> int:
        """With fewer, the percentile is just the slowest transaction."""
        return max(math.ceil(100 / (100 - Decimal(_digits(self.percent)))), _FEWEST_TRANSACTIONS)


def normal_target(value: object) -> str:
    """One spelling for each target, so that equal ones compare equal."""
    return str(LatencyTarget.parse(value))
