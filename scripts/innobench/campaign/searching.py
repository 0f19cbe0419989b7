"""The trials that follow a cell, in search of the highest rate that holds a latency target."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from innobench.campaign.context import Context
from innobench.campaign.measuring import MeasuredServer
from innobench.model.cell import Cell
from innobench.model.latency_target import LatencyTarget
from innobench.results.trials import RateTrial, trial_file
from innobench.stats.rate_search import Vote, bracket, next_rate


class RateSearch:
    """Each trial's output goes into the cell's staged folder. `cell` fails if a trial breaks an invariant."""

    def __init__(self, context: Context, cell: Cell, target: LatencyTarget, staged: Path) -> None:
        self._context = context
        self._target = target
        self._staged = staged
        self._votes: list[Vote] = []
        self.cell = cell

    def run(self, lowest: int, highest: int, ready: Callable[[], AbstractContextManager[MeasuredServer]]) -> None:
        """`ready` gives the server for each trial."""
        while self.cell.status == "ok" and (rate := next_rate(lowest, highest, self._votes)):
            with ready() as server:
                self._try(server, rate)

    def _try(self, server: MeasuredServer, rate: int) -> None:
        progress, key = self._context.progress, self.cell.model_copy(update={"rate": rate})
        outcome = server.try_rate(key, self._staged / trial_file(len(self._votes) + 1))
        trial = RateTrial.of(outcome.run, rate, self._target)
        self._votes.append((rate, trial.held))
        for note in outcome.notes:
            progress.warn_once(note)
        self.cell = self.cell.model_copy(update={"notes": list(dict.fromkeys([*self.cell.notes, *outcome.notes]))})
        if cause := outcome.cause if outcome.status == "failed" else server.breach():
            self.cell = self.cell.model_copy(update={"status": "failed", "cause": f"{cause}, in a trial at {rate}/s"})
            return
        latency = f", {self._target.percentile} {trial.latency_ms:g} ms" if trial.latency_ms else ""
        progress.result(f"{self._context.title(key)}: {trial.result}{latency}")

    @property
    def summary(self) -> str:
        if not self._votes:
            return f"too few transactions to search for {self._target}"
        held = bracket(self._votes).held
        return f"{self._target} holds up to {held:,}/s" if held else f"{self._target} holds at no rate"
