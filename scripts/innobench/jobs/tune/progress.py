"""What the user sees of a search: a line for each round, in place of one for each cell."""

import time
from collections.abc import Callable

from innobench.campaign.progress import Progress
from innobench.model.cell import Cell
from innobench.util.units import format_duration

# What every round would say again.
_ROUTINE = (
    "getting ",
    "trying KVM ",
    "isolation: ",
    "results go to ",
    "checking ",
    "copying ",
    "warning: `innobench doctor`",
)


class SearchProgress(Progress):
    def __init__(self, label: str, budget: float) -> None:
        super().__init__()
        self._label, self._budget, self._stage, self._origin = label, budget, "", time.monotonic()

    def begin(self, stage: str, spent: float) -> None:
        self._stage, self._origin = stage, time.monotonic() - spent

    def say(self, message: str) -> None:
        if not message.removeprefix(self._counter()).startswith(_ROUTINE):
            super().say(message)

    def finished(self, cell: Cell, label: str, title: Callable[..., str], outcome: str, *, last: bool) -> None:
        """The line of its round tells what came of it."""

    def of_round(self, spent: float, text: str) -> None:
        super().say(f"[{format_duration(spent)} of {format_duration(self._budget)}] {self._label}: {text}")

    def _counter(self) -> str:
        spent = format_duration(time.monotonic() - self._origin)
        return f"[{spent} of {format_duration(self._budget)}] {self._label}, {self._stage}: "
