"""What was under way when the turns of a run ended, as load/workloads/lua/stops.lua prints it."""

import re
from dataclasses import dataclass

_MS = r"-?\d{1,15}\.\d{3}"
_SPANS = re.compile(
    rf"^ *(transactions|silences), stopped once: ms_before=({_MS}) ms_after=({_MS}) ms_noise=({_MS})\r?\n"
    rf" *\1, stopped more often .*\):((?: \d{{1,15}}:{_MS})*)\r?\n",
    re.ASCII | re.MULTILINE,
)


@dataclass(frozen=True)
class Spans:
    """Sums over stretches of time that a stop interrupted, in milliseconds.

    Those with one stop had run for `before` at that stop, and ran for `after` when they went on. `noise` is the root
    of the sum of their squared differences. Those with more stops were `stopped` for so long, by the power of two that
    their own length had reached.
    """

    before: float
    after: float
    noise: float
    stopped: dict[int, float]


@dataclass(frozen=True)
class Stops:
    """`silences` are the stretches in which no thread finished a transaction."""

    transactions: Spans
    silences: Spans


def parse_stops(text: str) -> Stops | None:
    """None for a run that took no turns, or did not record this."""
    found = {}
    for name, before, after, noise, buckets in _SPANS.findall(text):
        stopped = {int(length): float(ms) for length, ms in (bucket.split(":") for bucket in buckets.split())}
        found[name] = Spans(float(before), float(after), float(noise), stopped)
    return Stops(**found) if len(found) == 2 else None
