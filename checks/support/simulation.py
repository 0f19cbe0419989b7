"""Seeded campaigns with restart noise, judged by the code that `compare` uses."""

from dataclasses import dataclass

import numpy as np

from innobench.analysis.compare.gate import outcome_of
from innobench.analysis.compare.judge import Design, judge


@dataclass(frozen=True)
class World:
    """`noise` is one measurement's standard deviation, and `shared` the share of its variance that a restart gives
    to all thread levels alike. `rough` multiplies the noise of the first point. `cap` makes the campaign adaptive.
    """

    tiers: int = 3
    levels: int = 3
    repeats: int = 3
    contenders: int = 2
    cap: int | None = None
    noise: float = 0.05
    shared: float = 0.5
    rough: float = 1
    heavy_tails: bool = False
    paired: bool = True

    def draw(self, random):
        """Values by contender, point and repeat. The host also drifts from block to block, alike for all in it."""
        shape = (self.contenders, self.tiers, self.levels, self.cap or self.repeats)

        def errors(size):
            return random.standard_t(4, size) / 2**0.5 if self.heavy_tails else random.standard_normal(size)

        logs = self.shared**0.5 * errors((*shape[:2], 1, shape[3])) + (1 - self.shared) ** 0.5 * errors(shape)
        logs[:, 0, 0] *= self.rough
        logs += self.paired * random.standard_normal((1, self.tiers, 1, shape[3]))
        return np.exp(self.noise * logs).reshape(self.contenders, -1, shape[3])

    def campaign(self, random, loss=0.0):
        """The final verdicts of each rival, by metric. Latency is drawn apart, the worst case for false verdicts."""
        tps, latency = self.draw(random), self.draw(random)
        tps[1:] *= 1 - loss
        design = Design(0.05, self.contenders, self.cap and (self.repeats, self.cap))
        tiers = np.repeat(np.arange(self.tiers), self.levels)
        counts = np.full(len(tiers), self.repeats)

        def look(values, metric):
            seen = np.where(np.arange(values.shape[2]) < counts[:, None], values, np.nan)
            return [judge(rival, seen[0], tiers, metric, design, blocks=self.paired) for rival in seen[1:]]

        while True:
            rivals = look(tps, "tps")
            undecided = np.any([[point.verdict == "inconclusive" for point in rival.points] for rival in rivals], 0)
            more = undecided & (counts < tps.shape[2])
            if not more.any():
                return {"tps": rivals, "p95_ms": look(latency, "p95_ms")}
            counts += more

    def campaigns(self, count, loss=0.0, seed=1):
        random = np.random.default_rng(seed)
        return [self.campaign(random, loss) for _ in range(count)]


def false_verdicts(campaigns):
    """The share of campaigns of identical contenders with any "faster" or "slower", at a point or in a headline."""
    return np.mean(
        [
            any(
                result.verdict in ("faster", "slower")
                for rivals in campaign.values()
                for rival in rivals
                for result in (rival.headline, *rival.points)
            )
            for campaign in campaigns
        ]
    )


def gate_outcomes(campaigns, margin=0.05):
    found = [outcome_of(each["tps"][0].headline, each["tps"][0].points, "tps", margin) for each in campaigns]
    return {outcome: found.count(outcome) / len(found) for outcome in ("failed", "passed", "undecided")}


def points_shown_lower(campaigns):
    return np.mean([point.high < 1 for each in campaigns for point in each["tps"][0].points])
