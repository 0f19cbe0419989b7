import math
import random

import pytest

from innobench.jobs.overhead.table import HEADER, Figure, Interval95, in_turn, table_line
from support.command import innobench


def test_pairs_alternate():
    assert [side for number in range(3) for side in in_turn("a", "b", number)] == list("abbaab")


def test_intervals_of_pairs_cover_the_truth_while_the_host_drifts():
    draw, covered = random.Random(1), 0
    for _ in range(1000):
        host = [draw.uniform(300, 900) for _ in range(5)]
        above, below = ([speed * ratio * math.exp(draw.gauss(0, 0.02)) for speed in host] for ratio in (0.97, 1))
        low, high = Interval95.of_ratios(above, below).interval
        covered += low <= 0.97 <= high
    assert 930 <= covered <= 970


@pytest.mark.parametrize(
    ("estimate", "verdict"),
    [
        (Interval95(1.0, (0.9, 1.1)), "met"),
        (Interval95(1.0, (0.7, 1.1)), "undecided"),
        (Interval95(1.3, (1.1, 1.5)), "undecided"),
        (Interval95(1.4, (1.3, 1.5)), "missed"),
        (Interval95.of([0.7]), "missed"),
    ],
)
def test_a_verdict_needs_the_whole_interval(estimate, verdict):
    row = Figure("ratio", estimate, "3 pairs", least=0.8, most=1.2)
    assert (row.verdict, row.target) == (verdict, "0.800 to 1.200")
    assert table_line(row.cells()).count("|") == HEADER.splitlines()[1].count("|")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["thruput"], "Did you mean throughput?"), (["--duration", "0.5s"], "whole number of seconds")],
)
def test_bad_input_is_refused_before_anything_runs(arguments, words):
    assert words in innobench("overhead", *arguments, expect=2).stderr
