"""Taking out of the winner each change that does not earn its place."""

import math

from innobench.jobs.tune.search.effects import LEAST_GAIN
from innobench.jobs.tune.search.exploring import MOST_CANDIDATES, Standing
from innobench.jobs.tune.search.gains import Gain, Pair, gain_of
from innobench.jobs.tune.search.model import Bench, Changes, seconds_spent, without

_REPEATS, _MOST_PAIRS = 2, 16
# The search chose its changes by these same runs, so there an effect must be this many errors above zero.
# The lower number does for a large one that is likely as well, since to lose that costs more than an idle line.
_SURE_IN_SEARCH, _SURE_IF_LARGE = 3, 2
_LARGE, _LIKELY = 0.2, 0.95


class Pruning:
    """The winner is set against itself without one change at a time. `gains` has what each change that stays gives.

    `useless` are the options that their runs took out. Others may go for lack of time.
    """

    def __init__(self, standing: Standing, bench: Bench) -> None:
        self._standing, self._space, self._bench = standing, standing.space, bench
        self.winner: Changes = dict(standing.best)
        self.gains: dict[str, Gain] = {}
        self.useless: list[str] = []
        self._pairs: dict[str, list[Pair]] = {option: [] for option in self.winner}

    def _in_turns(self, option: str) -> bool:
        return self._space.take_turns(self._bench, [self.winner, without(self.winner, option)])

    def _gain(self, option: str, *, of_this_winner: bool = False) -> Gain | None:
        pairs = [pair for pair in self._pairs[option] if pair[0].changes == self.winner or not of_this_winner]
        return gain_of(pairs, float(self._standing.effects.noise[int(self._in_turns(option))]))

    def _judge(self, option: str) -> None:
        """Where two changes do the same, neither shows an effect until the other is gone."""
        for gain in filter(None, (self._gain(option), self._gain(option, of_this_winner=True))):
            if gain.low > 1 and gain.ratio > 1 + LEAST_GAIN:
                self.gains.setdefault(option, gain)

    def _judge_by_all_runs(self) -> None:
        """For the changes that there was no time to decide."""
        standing = Standing(self._space, self._bench)
        effects = standing.effects
        seen, errors, chances = map(self._space.by_step, (effects.seen, effects.error, effects.chance))
        for option in [option for option in self.winner if option not in self.gains]:
            path = self._space.path(option, self.winner[option])
            effect, error = sum(seen[step] for step in path), math.hypot(*(errors[step] for step in path))
            is_large = effect > _LARGE and min(chances[step] for step in path) > _LIKELY
            if effect > max((_SURE_IF_LARGE if is_large else _SURE_IN_SEARCH) * error, LEAST_GAIN):
                ratio, low, high = (math.exp(effect + errors_off * error) for errors_off in (0, -2, 2))
                self.gains[option] = Gain(ratio=ratio, low=low, high=high, repeats=int(standing.runs[path[-1]]))

    def _is_hopeless(self, option: str) -> bool:
        if len(self._pairs[option]) >= _MOST_PAIRS:
            return True
        gain = self._gain(option, of_this_winner=True)
        if not gain or gain.repeats < _REPEATS:
            return False
        return gain.high < 1 + 2 * LEAST_GAIN or (gain.repeats >= 2 * _REPEATS and gain.ratio < 1)

    def _take_out_weakest(self, options: list[str]) -> None:
        if options:
            self.useless.append(min(options, key=lambda option: self._standing.effect(option, self.winner[option])))
            del self.winner[self.useless[-1]]

    def run(self, until: float) -> None:
        """`until` is in seconds of the bench. A single change needs none of this, since the proof is about it alone."""
        while len(self.winner) > 1 and (undecided := [option for option in self.winner if option not in self.gains]):
            undecided.sort(key=lambda option: (len(self._pairs[option]), not self._in_turns(option)))
            in_turns = self._in_turns(undecided[0])
            options = [option for option in undecided if self._in_turns(option) == in_turns][:MOST_CANDIDATES]
            configurations = [self.winner, *(without(self.winner, option) for option in options)]
            cost = len(configurations) * self._bench.run_seconds(configurations, in_turns=in_turns)
            if (repeats := min(int((until - seconds_spent(self._bench)) / cost), _REPEATS)) < 1:
                break
            runs = self._bench.measure("pruning", configurations, repeats, in_turns=in_turns).runs
            references = {run.block: run for run in runs if run.changes == self.winner}
            for option, reduced in zip(options, configurations[1:], strict=True):
                self._pairs[option] += [(references[run.block], run) for run in runs if run.changes == reduced]
                self._judge(option)
            broken = all(run.problem for run in references.values())
            undecided = [option for option in undecided if option not in self.gains]
            self._take_out_weakest([option for option in undecided if broken or self._is_hopeless(option)])
        if len(self.winner) > 1:
            self._judge_by_all_runs()
            strongest = max(self.winner, key=lambda option: self._standing.effect(option, self.winner[option]))
            self.winner = {option: self.winner[option] for option in self.gains or [strongest]}
