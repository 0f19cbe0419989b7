"""Choosing the configurations of each round: first all options at once, then those that still may matter."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from innobench.jobs.tune.search.effects import LEAST_GAIN, Effects
from innobench.jobs.tune.search.failures import Failures
from innobench.jobs.tune.search.model import Bench, Changes, Stage, Step, without
from innobench.jobs.tune.search.space import Space
from innobench.util.grouping import grouped

MOST_CANDIDATES = 7
# Runs with a step, before it counts as screened.
SCREENED = 3
# A step with less at stake is settled, and with less for all steps together the search ends.
_SETTLED, _ALL_SETTLED = 0.0003, 0.004
# Until less than this is at stake for the repairs, rounds are about them alone.
_REPAIRS_SETTLED = 0.015
# A repair does no harm, and to leave it out would hide other effects. So it is taken on weaker evidence.
_LIKELY, _WORTH_A_REPAIR = 0.5, 0.04
# Runs that are far better than the rest can pass for outliers. What may be so large is taken, and further runs decide.
_WORTH_A_CHANCE = 0.1
_DRAFTS = 30


class Standing:
    """What is known after the bench's rounds. `best` is the present best, and `gain` its expected logarithm."""

    def __init__(self, space: Space, bench: Bench) -> None:
        self.space, self._bench = space, bench
        self.effects, self.failures = Effects(space, bench.rounds), Failures.of(space, bench.rounds)
        sound = [run.changes for measured in bench.rounds for run in measured.runs if run.figure]
        self.runs = space.by_step(space.table(sound).sum(axis=0))
        self.mean, self._chance = space.by_step(self.effects.mean), space.by_step(self.effects.chance)
        self._at_stake = space.by_step(self.effects.at_stake)
        self.best = self._best()
        self.gain = sum(self.mean[step] for step in space.taken(self.best))

    def effect(self, option: str, value: str) -> float:
        return sum(self.mean[step] for step in self.space.path(option, value))

    def undecided(self, decided: Collection[str]) -> dict[Step, float]:
        """The expected ratio of the most promising value of each other option. A value that never ran has none."""
        steps = (step for step in self.space.steps if self.runs[step] and step not in self.failures.refused)
        ratios = {step: math.exp(self.effect(step.option, step.value)) for step in steps if step.option not in decided}
        leading = (max(own, key=ratios.__getitem__) for own in grouped(ratios, lambda step: step.option).values())
        return {step: ratios[step] for step in leading}

    def _best(self) -> Changes:
        def holds(step: Step) -> bool:
            is_likely = self._chance[step] > _LIKELY and self.mean[step] > LEAST_GAIN
            worth = _WORTH_A_REPAIR if step.outlook == "repair" else _WORTH_A_CHANCE
            return bool(self.runs[step]) and (is_likely or self.mean[step] > worth)

        likely = [step for step in self.space.steps if all(map(holds, self.space.path(step.option, step.value)))]
        best: Changes = {}
        for step in sorted(likely, key=lambda step: -self.effect(step.option, step.value)):
            if step.option not in best and self._bench.allows(best | {step.option: step.value}):
                best[step.option] = step.value
        return best

    def _open(self) -> list[Step]:
        """Those next to the present best about which there is more to learn."""
        taken, barred = set(self.space.taken(self.best)), {*self.failures.refused, *self.failures.doubted}
        return [
            step
            for step in self.space.steps
            if step not in barred
            and taken.issuperset(self.space.path(step.option, step.value)[:-1])
            and (self.runs[step] < SCREENED or self._at_stake[step] > _SETTLED)
            and self._bench.allows(self.best | {step.option: step.value})
        ]

    def _worth(self, steps: Sequence[Step]) -> float:
        return sum(max(self._at_stake[step], _ALL_SETTLED if self.runs[step] < SCREENED else 0) for step in steps)

    def _to_vary(self, steps: list[Step]) -> list[Step]:
        """Repairs come first. Turns are so much more precise that what can take them is settled there."""
        repairs = [step for step in steps if step.outlook == "repair"]
        if any(not self.runs[step] for step in repairs):
            return repairs
        in_turns = [step for step in steps if not step.alone and self._bench.allows_turns(self.best)]
        if self._worth([step for step in repairs if step in in_turns]) > _REPAIRS_SETTLED / 2:
            return in_turns
        if self._worth(repairs) > _REPAIRS_SETTLED:
            return repairs
        alone = [step for step in steps if step not in in_turns]
        return in_turns if self._worth(in_turns) >= self._worth(alone) else alone

    def next_round(self, most: int, draws: np.random.Generator) -> tuple[Stage, list[Changes]]:
        """Up to `most` candidates to set beside the present best, or none if there is nothing left to learn."""
        if doubted := self.failures.doubted[:most]:
            return "screening", [self.best | {step.option: step.value} for step in doubted]
        if self._worth(steps := self._open()) < _ALL_SETTLED:
            return "searching", []
        steps = self._to_vary(steps)
        drafts = [self._draft(steps, min(most, len(steps) + 1), draws) for _ in range(_DRAFTS)]
        unscreened = any(self.runs[step] < SCREENED and not step.after for step in steps)
        return "screening" if unscreened else "searching", max(drafts, key=self._information)

    def _draft(self, steps: Sequence[Step], size: int, draws: np.random.Generator) -> list[Changes]:
        """Each step is in about half of the candidates. Repairs are in more, and the first candidate has them all."""
        candidates, taken = [dict(self.best) for _ in range(size)], set(self.space.taken(self.best))
        shuffled = sorted((steps[place] for place in draws.permutation(len(steps))), key=lambda step: len(step.after))
        for option, own in grouped(shuffled, lambda step: step.option).items():
            hand = [self.best.get(option)]
            for step in own:
                before = step.after[-1] if step.after else None
                hand += [before] if step in taken else [step.value]
                hand += [step.value] * (2 - (step in taken)) * (step.outlook == "repair")
            dealt = [hand[-1 - place % len(hand)] for place in range(size)]
            order = draws.permutation(size).tolist()
            if own[-1].outlook == "repair" and own[-1] not in taken:
                order.sort(key=bool)
            for place, value in zip(order, dealt, strict=True):
                changed = without(candidates[place], option) | ({} if value is None else {option: value})
                candidates[place] = changed if self._bench.allows(changed) else candidates[place]
        return [changes for changes in candidates if changes != self.best]

    def _information(self, candidates: Sequence[Changes]) -> float:
        table = self.space.table([self.best, *candidates])
        table -= table.mean(axis=0)
        noise = self.effects.noise[int(self.space.take_turns(self._bench, [self.best, *candidates]))]
        return float(np.linalg.slogdet(np.eye(len(table)) + table @ self.effects.covariance @ table.T / noise**2)[1])
