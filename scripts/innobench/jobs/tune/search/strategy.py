"""A search from its first round to its proof, within a budget."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from innobench.analysis.compare.judge import verdict_of
from innobench.jobs.tune.search.exploring import MOST_CANDIDATES, Standing
from innobench.jobs.tune.search.gains import Gain, gain_of
from innobench.jobs.tune.search.model import Bench, Changes, Round, Step, seconds_spent
from innobench.jobs.tune.search.pruning import Pruning
from innobench.jobs.tune.search.space import Space

FEWEST_PROOF_PAIRS, _USUAL_PROOF_PAIRS, _MOST_PROOF_PAIRS = 4, 6, 30
_MOST_PROOF_SHARE, _MOST_PRUNING_SHARE = 0.45, 0.25
_PRUNING_PAIRS = 6
# The proof aims at an interval of this share of the gain. It takes this many times its pairs if the time is there.
_PRECISION, _SPARE_PAIRS = 0.4, 1.5


@dataclass(frozen=True)
class Found:
    """`winner` was set against the start in `proof`, which gave `gain`. `gains` has what each of its changes gives.

    `course` has the seconds that were spent and the expected ratio of the present best, after each round of the search.
    `undecided` has the expected ratio of each change that was neither kept nor shown to be useless.
    """

    standing: Standing
    course: list[tuple[float, float]]
    winner: Changes
    gains: dict[str, Gain]
    proof: Round | None = None
    gain: Gain | None = None
    undecided: Mapping[Step, float] = field(default_factory=dict)

    @property
    def problem(self) -> str:
        """What went wrong with the winner in its proof. One such run is enough to refuse it."""
        return next((run.problem for run in (self.proof.runs if self.proof else ()) if run.changes and run.problem), "")

    def is_proved(self, margin: float) -> bool:
        if not self.gain or self.problem or self.gain.low <= 1:
            return False
        low, high = math.log(self.gain.low), math.log(self.gain.high)
        return verdict_of((high + low) / 2, (high - low) / 2, -math.log1p(-margin)) == "faster"


@dataclass(frozen=True)
class Search:
    """It makes the same choices whenever the bench gives the same rounds, which is how it continues."""

    space: Space
    bench: Bench
    budget: float
    seed: int
    tell: Callable[[Standing], None] = lambda _: None

    def _pair_seconds(self, winner: Changes) -> float:
        return 2 * self.bench.run_seconds([{}, winner], in_turns=self.space.take_turns(self.bench, [{}, winner]))

    def _wanted_pairs(self, standing: Standing, winner: Changes) -> float:
        expected = sum(standing.effect(option, value) for option, value in winner.items())
        noise = standing.effects.noise[int(self.space.take_turns(self.bench, [{}, winner]))]
        wanted = 2 * (2.2 * noise / (_PRECISION * expected)) ** 2 if winner else 0
        return float(min(max(wanted, _USUAL_PROOF_PAIRS), _MOST_PROOF_PAIRS))

    def _proof_begins(self, standing: Standing) -> float:
        """A small gain needs a long proof, and a search for more is of no use if that is left unproved."""
        pair = self._pair_seconds(standing.best)
        wanted = min(self._wanted_pairs(standing, standing.best) * pair, _MOST_PROOF_SHARE * self.budget)
        return self.budget - max(wanted, FEWEST_PROOF_PAIRS * pair)

    def _pruning_begins(self, standing: Standing) -> float:
        runs = (len(standing.best) + 1) * _PRUNING_PAIRS if len(standing.best) > 1 else 0
        seconds = runs * self.bench.run_seconds([standing.best], in_turns=False)
        return self._proof_begins(standing) - min(seconds, _MOST_PRUNING_SHARE * self.budget)

    def _explore(self, standing: Standing) -> bool:
        """One more round, unless there is nothing to learn or no time. There is always time for a first one."""
        left = self._pruning_begins(standing) - seconds_spent(self.bench)
        for most in range(MOST_CANDIDATES, 0, -1):
            stage, candidates = standing.next_round(most, np.random.default_rng([self.seed, len(self.bench.rounds)]))
            if not candidates:
                break
            in_turns = self.space.take_turns(self.bench, configurations := [standing.best, *candidates])
            is_least = most == 1 and not any(standing.runs.values()) and len(self.bench.rounds) < 2
            if is_least or len(configurations) * self.bench.run_seconds(configurations, in_turns=in_turns) <= left:
                self.bench.measure(stage, configurations, 1, in_turns=in_turns)
                return True
        return False

    def _proof_pairs(self, standing: Standing, winner: Changes) -> int:
        """They are settled beforehand. To stop when the result looks good would spoil its interval."""
        affordable = (self.budget - seconds_spent(self.bench)) / self._pair_seconds(winner)
        return int(
            max(
                min(_SPARE_PAIRS * self._wanted_pairs(standing, winner), _MOST_PROOF_PAIRS, affordable),
                FEWEST_PROOF_PAIRS,
            )
        )

    def run(self) -> Found:
        standing, course = Standing(self.space, self.bench), [(0.0, 1.0)]
        while self._explore(standing):
            self.tell(standing := Standing(self.space, self.bench))
            course.append((seconds_spent(self.bench), math.exp(standing.gain)))
        (pruning := Pruning(standing, self.bench)).run(self._proof_begins(standing))
        last = Standing(self.space, self.bench)
        undecided = last.undecided([*pruning.winner, *pruning.useless])
        if not (winner := pruning.winner):
            return Found(last, course, {}, {}, undecided=undecided)
        in_turns = self.space.take_turns(self.bench, [{}, winner])
        pairs = self._proof_pairs(standing, winner)
        proof = self.bench.measure("proof", [{}, winner], pairs, in_turns=in_turns)
        starts = {run.block: run for run in proof.runs if not run.changes}
        gain = gain_of([(run, starts[run.block]) for run in proof.runs if run.changes])
        gains = dict.fromkeys(winner, gain) if gain and len(winner) == 1 else pruning.gains
        return Found(last, course, winner, gains, proof, gain, undecided)
