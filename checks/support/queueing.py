"""A queue whose highest rate within a latency target is known, and searches on it.

With one server, and arrivals and service at random, latency is exponential with the mean 1 / (capacity - rate).
"""

import math

import numpy as np

from innobench.results.sysbench import Run, Summary
from innobench.results.trials import RateTrial, rate_limits
from innobench.stats.rate_search import MOST_TRIALS, Bracket, bracket, next_rate


def true_rate(capacity, target):
    return capacity + 1000 * math.log(1 - target.percent / 100) / target.ms


def queue_run(random, capacity, rate, seconds, stall=0.0):
    """What sysbench would report. The server stands still for `stall` seconds in the middle."""
    arrivals = np.sort(random.uniform(0, seconds, random.poisson(rate * seconds)))
    service = random.exponential(1 / capacity, len(arrivals))
    service[len(service) // 2] += stall
    work = np.cumsum(service)
    ends = work + np.maximum.accumulate(arrivals - (work - service))
    latencies = 1000 * (ends - arrivals)[ends <= seconds]
    buckets, counts = np.unique(np.round(np.log(latencies) / 0.018), return_counts=True)
    histogram = tuple(zip(np.exp(buckets * 0.018).tolist(), counts.tolist(), strict=True))
    return Run(summary=Summary(len(latencies), len(latencies) / seconds, seconds=seconds), histogram=histogram)


def search(random, capacity, target, *, seconds=10, stalls=0.0, plain=False):
    """One restart's bracket. `stalls` is the share of trials that meet one. `plain` bisection believes them all."""
    made = random.poisson(capacity * seconds)
    lowest, highest = rate_limits(Run(summary=Summary(made, made / seconds)), target, seconds)

    def holds(rate):
        stall = seconds / 10 if random.random() < stalls else 0
        return RateTrial.of(queue_run(random, capacity, rate, seconds, stall), rate, target).held

    if plain:
        for _ in range(MOST_TRIALS):
            middle = (lowest + highest) // 2
            lowest, highest = (middle, highest) if holds(middle) else (lowest, middle)
        return Bracket(lowest, highest)
    answers = []
    while rate := next_rate(lowest, highest, answers):
        answers.append((rate, holds(rate)))
    return bracket(answers)
