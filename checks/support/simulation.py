"""Seeded campaigns with restart noise, judged by the code that `compare` uses."""

from dataclasses import dataclass, replace

import numpy as np

from innobench.analysis.compare.gate import outcome_of
from innobench.analysis.compare.judge import Design, judge

OTHER_METRICS = ("p95_ms", "p99_ms", "server_cpu_ms_per_tx", "server_instructions_per_tx")


@dataclass(frozen=True)
class World:
    """`noise` is one measurement's standard deviation, and `shared` the share of its variance that a restart gives
    to all thread levels alike. With `up_to`, the noise rises evenly over the levels of each start to that figure.

    `rough` multiplies the noise of the first `rough_points` points, and `shaky` that of the contender at the place
    `shaky_one`. `drift` is the host's, as a multiple of `noise`. `lost` is the share of cells that fail.
    `cap` makes the campaign adaptive.
    """

    tiers: int = 3
    levels: int = 3
    repeats: int = 3
    contenders: int = 2
    cap: int | None = None
    noise: float = 0.05
    shared: float = 0.5
    up_to: float | None = None
    rough: float = 1
    rough_points: int = 1
    shaky: float = 1
    shaky_one: int = 1
    drift: float = 1
    lost: float = 0
    metrics: int = 2
    heavy_tails: bool = False
    paired: bool = True

    def draw(self, random):
        """Values by contender, point and repeat. The host also drifts from block to block, alike for all in it."""
        shape = (self.contenders, self.tiers, self.levels, self.cap or self.repeats)

        def errors(size):
            return random.standard_t(4, size) / 2**0.5 if self.heavy_tails else random.standard_normal(size)

        logs = self.shared**0.5 * errors((*shape[:2], 1, shape[3])) + (1 - self.shared) ** 0.5 * errors(shape)
        logs *= np.linspace(1, (self.up_to or self.noise) / self.noise, self.levels)[:, None]
        logs[:, 0, : self.rough_points] *= self.rough
        logs[self.shaky_one] *= self.shaky
        logs += self.paired * self.drift * random.standard_normal((1, self.tiers, 1, shape[3]))
        logs[random.random(shape) < self.lost] = np.nan
        return np.exp(self.noise * logs).reshape(self.contenders, -1, shape[3])

    def campaign(self, random, loss=0.0, *, advise=False):
        """The final verdicts of each rival, by metric. Each is drawn apart, the worst case for false verdicts."""
        tps, *others = (self.draw(random) for _ in range(self.metrics))
        tps[1:] *= 1 - loss
        design = Design(0.05, self.contenders, self.cap and (self.repeats, self.cap), self.metrics, advise=advise)
        tiers = np.repeat(np.arange(self.tiers), self.levels)
        counts = np.full(len(tiers), self.repeats)

        def look(values, metric):
            seen = np.where(np.arange(values.shape[2]) < counts[:, None], values, np.nan)
            return judge(seen, tiers, metric, design, blocks=self.paired)

        while True:
            rivals = look(tps, "tps")
            undecided = np.any([[is_open(point) for point in rival.points] for rival in rivals], 0)
            more = undecided & (counts < tps.shape[2])
            if not more.any():
                return {"tps": rivals} | {
                    name: look(own, name) for name, own in zip(OTHER_METRICS, others, strict=False)
                }
            counts += more

    def campaigns(self, count, loss=0.0, seed=1, *, advise=False):
        random = np.random.default_rng(seed)
        return [self.campaign(random, loss, advise=advise) for _ in range(count)]


def is_open(result):
    return result is not None and result.verdict == "inconclusive"


def false_verdicts(campaigns):
    """The share of campaigns of identical contenders with any "faster" or "slower", at a point or in a headline."""
    return np.mean(
        [
            any(
                result and result.verdict in ("faster", "slower")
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


def points_of(campaigns):
    return [point for each in campaigns for rival in each["tps"] for point in rival.points]


def points_shown_lower(campaigns, levels):
    return np.mean([point.high < 1 for each in campaigns for rival in each["tps"] for point in rival.points[levels]])


def points_called_slower(campaigns):
    return np.mean([point.verdict == "slower" for point in points_of(campaigns)])


def half_widths(campaigns):
    """The median half width, in logarithms, of the headlines and of the points."""
    headlines = [rival.headline for each in campaigns for rival in each["tps"]]
    return [np.median([np.log(one.high / one.ratio) for one in own]) for own in (headlines, points_of(campaigns))]


def advice_that_held(world, count, loss, seed=1):
    """How often a new campaign of the size that an inconclusive result named gave a verdict there, and the median size.

    Each campaign is asked about one result: its headline and its points take turns.
    """
    random, held, sizes = np.random.default_rng(seed), [], []
    for number in range(count):
        first = world.campaign(random, loss, advise=True)["tps"][0]
        place = number % (len(first.points) + 1)
        if needed := (first.headline, *first.points)[place].repeats_needed:
            again = replace(world, repeats=needed).campaign(random, loss)["tps"][0]
            held.append(not is_open((again.headline, *again.points)[place]))
            sizes.append(needed)
    return np.mean(held), np.median(sizes)
