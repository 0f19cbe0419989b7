"""A campaign's profiles, and what one contender spends for each transaction beyond another."""

import csv
import math
import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import ValidationError

from innobench.model.cell import CellKey
from innobench.results import sysbench
from innobench.results.reader import Campaign

MOST_DEPTH = 80
MOST_LETTERS = 120
# telemetry/waits.py keeps this many of each kind.
_STORED_WAITS = 20
# As telemetry/stacks.py words it in notes.txt.
_SAMPLING = re.compile(r"CPU time, at ([1-9]\d{0,5}) Hz(?:, over ([1-9]\d{0,6}) s in the middle)?")

Stack = tuple[str, ...]
Part = TypeVar("Part")


class Wait(NamedTuple):
    kind: str
    event: str
    times: int
    seconds: float


@dataclass(frozen=True)
class Profile:
    """A stack begins with its thread's name. `run` is the sysbench run that was profiled."""

    key: CellKey
    stacks: Counter[Stack]
    waits: list[Wait]
    notes: str
    run: sysbench.Run

    @property
    def sample_us(self) -> float | None:
        """The CPU time that one sample stands for in each transaction, if that is known."""
        if not (found := _SAMPLING.search(self.notes)) or not self.stacks:
            return None
        transactions: float = self.run.transactions or 0
        if found[2]:
            series, window = self.run.series.tps, int(found[2])
            middle = series[max(len(series) - window, 0) // 2 :][:window]
            transactions = window * (statistics.fmean(middle) if middle else self.run.tps or 0)
        return 1e6 / int(found[1]) / transactions if transactions else None


class Shift(NamedTuple):
    """Microseconds for each transaction, on the baseline and on the contender. `error` is that of the sampling."""

    before: float
    after: float
    error: float = 0

    @property
    def change(self) -> float:
        return self.after - self.before

    def beyond(self, errors: float) -> bool:
        return abs(self.change) > errors * self.error


def read_stacks(folded: str) -> Counter[Stack]:
    """From lines of `outer;inner;leaf count`. Others are passed over."""
    stacks: Counter[Stack] = Counter()
    for line in folded.splitlines():
        stack, _, samples = line.strip().rpartition(" ")
        if stack and samples.isdecimal() and len(samples) < 16 and int(samples):
            stacks[tuple(name[:MOST_LETTERS] for name in stack.split(";"))] += int(samples)
    return stacks


def paths_of(stack: Stack) -> list[Stack]:
    """The path from the root to each of its frames that a flame graph draws."""
    return [stack[:depth] for depth in range(min(len(stack), MOST_DEPTH) + 1)]


def _waits(text: str) -> Iterator[Wait]:
    for line in text.splitlines():
        try:
            kind, event, times, seconds = next(csv.reader([line]))
            if 0 < int(times) < 2**64 and math.isfinite(float(seconds)):
                yield Wait(kind, event[:200], int(times), float(seconds))
        except (ValueError, csv.Error):
            continue


def read_profile(campaign: Campaign, folder: Path) -> Profile | None:
    """None if it does not say which contender and point it is of."""
    cell, stacks, waits, notes, log = (
        campaign.read(folder / name) or ""
        for name in ("cell.json", "stacks.folded", "waits.csv", "notes.txt", "sysbench.txt")
    )
    try:
        key = CellKey.model_validate_json(cell)
    except ValidationError:
        return None
    found = Profile(key, read_stacks(stacks), list(_waits(waits)), notes[:2000].strip(), sysbench.parse(log))
    return found if key.contender in campaign.contenders else None


class CpuChange:
    """Between two profiles that have a `sample_us`. Threads' names are left out, since families name them unalike."""

    def __init__(self, baseline: Profile, contender: Profile) -> None:
        self._profiles = baseline, contender
        self._weights = baseline.sample_us or 0, contender.sample_us or 0

    def _shift(self, before: int, after: int) -> Shift:
        old, new = self._weights
        return Shift(before * old, after * new, math.sqrt(max(before, 1) * old**2 + max(after, 1) * new**2))

    def _by(self, parts: Callable[[Stack], Iterable[Part]]) -> dict[Part, Shift]:
        """A stack's samples count for each of its parts."""
        before, after = Counter[Part](), Counter[Part]()
        for profile, counts in zip(self._profiles, (before, after), strict=True):
            for stack, samples in profile.stacks.items():
                for part in parts(stack[1:] or stack):
                    counts[part] += samples
        return {part: self._shift(before[part], after[part]) for part in {**before, **after}}

    @property
    def total(self) -> Shift:
        return self._shift(*(profile.stacks.total() for profile in self._profiles))

    def in_functions(self) -> dict[str, Shift]:
        """The time in each function's own code."""
        return self._by(lambda stack: stack[-1:])

    def under_functions(self) -> dict[str, Shift]:
        """With all that each function calls."""
        return self._by(dict.fromkeys)

    def under_stacks(self) -> dict[Stack, Shift]:
        """For each frame of a flame graph, by its path from the root."""
        return self._by(paths_of)


def _wait_us(profile: Profile) -> Mapping[str, float]:
    return {wait.event: 1e6 * wait.seconds / (profile.run.transactions or 1) for wait in profile.waits}


def _most_unlisted(profile: Profile, kind: str) -> float:
    """Only the longest waits are stored, so one that is absent may be nearly as long as the last of those."""
    listed = [_wait_us(profile)[wait.event] for wait in profile.waits if wait.kind == kind]
    return min(listed) if len(listed) >= _STORED_WAITS else 0


def wait_changes(baseline: Profile, contender: Profile) -> dict[str, Shift]:
    """Of the kinds that both have. A wait that one side does not list has 0 there, and an `error` that bounds it."""
    sides = baseline, contender
    if not all(side.run.transactions for side in sides):
        return {}
    shared = {wait.kind for wait in baseline.waits} & {wait.kind for wait in contender.waits}
    before, after = map(_wait_us, sides)
    return {
        wait.event: Shift(
            before.get(wait.event, 0),
            after.get(wait.event, 0),
            sum(_most_unlisted(side, wait.kind) for side in sides if wait.event not in _wait_us(side)),
        )
        for wait in (*baseline.waits, *contender.waits)
        if wait.kind in shared
    }
