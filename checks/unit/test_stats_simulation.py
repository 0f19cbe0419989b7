"""The error rates that docs/statistics.md promises. benchmarks/verdicts.py measures them more finely."""

import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import stdtrit

from innobench.analysis.compare.judge import Design, judge
from innobench.stats.power import detectable_difference
from innobench.stats.risk import headline_risk, share_of_look
from innobench.suite import files
from support.simulation import (
    World,
    advice_that_held,
    false_verdicts,
    gate_outcomes,
    points_called_slower,
    points_shown_lower,
)

WORLDS = {
    "fixed": World(),
    "shared restarts": World(tiers=1, levels=8, shared=0.9),
    "unpaired": World(paired=False),
    "adaptive": World(tiers=1, cap=6),
    "noisy point": World(rough=5),
    "noisy baseline": World(contenders=6, shaky=3, shaky_one=0),
    "lost cells": World(contenders=3, repeats=4, lost=0.1),
}


@pytest.mark.parametrize("world", WORLDS.values(), ids=list(WORLDS))
def test_identical_contenders_rarely_get_a_verdict(world):
    """At a true rate of 4%, one seed in 10,000 would exceed this bound."""
    assert false_verdicts(world.campaigns(300)) <= 0.09


def test_ten_contenders_show_a_fifth_lost_in_three_repeats():
    world = World(levels=8, contenders=10, noise=0.01, up_to=0.04)
    assert points_called_slower(world.campaigns(60, loss=0.2)) > 0.83


@pytest.mark.parametrize("loss", [0, 0.1])
def test_a_campaign_of_the_size_that_was_named_mostly_settles_it(loss):
    assert advice_that_held(World(tiers=1, levels=2, repeats=4), 150, loss)[0] > 0.75


def test_the_gate_suite_catches_a_tenth_lost_at_its_smallest_size():
    suite = tomllib.loads(files.shipped()["gate"].read_text())
    repeats = min(table["repeats"] for table in (suite, *suite["sizes"].values()))
    world = World(tiers=1, levels=len(suite["threads"]), repeats=repeats, shared=1)
    outcomes = gate_outcomes(world.campaigns(200, loss=0.1))
    assert repeats >= 10
    assert outcomes["failed"] >= 0.9
    assert outcomes["passed"] == 0


@pytest.mark.parametrize(
    "world",
    [World(), World(tiers=1, levels=2, repeats=12), World(repeats=5, contenders=4, noise=0.03, up_to=0.07)],
    ids=["3 repeats", "12 repeats", "unequal noise"],
)
def test_the_difference_that_plan_prints_is_detected(world):
    loss = detectable_difference(0.05, world.repeats, world.tiers * world.levels, world.contenders, tiers=world.tiers)
    assert 0.7 < points_shown_lower(world.campaigns(300, loss), slice(1, None, world.levels)) < 0.96


@pytest.mark.parametrize(("repeats", "contenders"), [(1, 2), (3, 1)])
def test_nothing_is_detectable_without_repeats_or_a_rival(repeats, contenders):
    assert detectable_difference(0.05, repeats, 9, contenders) is None


@given(st.integers(2, 20), st.integers(0, 50))
def test_the_looks_spend_the_risk_once(first, more):
    looks = range(first, first + more + 1)
    assert sum(share_of_look(look, first, looks[-1]) for look in looks) == pytest.approx(1)
    assert sum(share_of_look(look, first, None) for look in looks) < 1


def judged(ours, theirs, tiers, metric="tps", **design):
    return judge(np.exp([theirs, ours]), np.array(tiers), metric, Design(**design), blocks=True)[0]


NOISE = np.array([0.05, -0.05, 0.0])


def test_one_point_gets_the_paired_t_interval():
    drift = np.array([[0.0, 1.0, 2.0]])
    result = judged(drift + NOISE, drift, [0]).points[0]
    assert np.log(result.high) == pytest.approx(stdtrit(2, 1 - headline_risk(2) / 2) * 0.05 / 3**0.5)


def test_levels_of_one_start_are_no_replicates():
    alone = judged(np.array([NOISE]), np.zeros((1, 3)), [0])
    together = judged(np.tile(NOISE, (8, 1)), np.zeros((8, 3)), [0] * 8)
    apart = judged(np.tile(NOISE, (8, 1)), np.zeros((8, 3)), range(8))
    assert together.headline.high == pytest.approx(alone.headline.high)
    assert apart.headline.high < 1.04 < alone.headline.high
    assert apart.points[0].high < 1.2 < 1.7 < together.points[0].high


def test_a_noisy_tier_does_not_pool_with_quiet_ones():
    ours = np.array([np.roll(NOISE, row) * (0.02 if row < 6 else 4) for row in range(9)])
    results = judged(ours, np.zeros((9, 3)), [0, 0, 0, 1, 1, 1, 2, 2, 2]).points
    assert [result.verdict for result in results] == ["equivalent"] * 6 + ["inconclusive"] * 3


def test_adaptive_intervals_pay_for_their_looks():
    ours, theirs = np.array([NOISE]), np.zeros((1, 3))
    assert judged(ours, theirs, [0], looks=(3, 10)).headline.high > 1.1 * judged(ours, theirs, [0]).headline.high


def test_latencies_in_neighbouring_buckets_are_not_a_difference():
    result = judged(np.full((1, 5), np.log(1.018)), np.zeros((1, 5)), [0], "p95_ms", margin=0.01).headline
    assert result.verdict == "inconclusive"


def test_the_repeats_that_are_named_settle_the_verdict():
    needed = judged(np.array([np.tile(NOISE, 2)]) - 0.04, np.zeros((1, 6)), [0]).headline.repeats_needed
    enough, few = (np.array([np.resize(NOISE, count)]) - 0.04 for count in (needed, needed // 3))
    assert judged(enough, 0 * enough, [0]).headline.verdict == "slower"
    assert judged(few, 0 * few, [0]).headline.verdict == "inconclusive"


@given(st.integers(0, 10**6), st.booleans(), st.floats(-0.3, 0.3))
def test_swapping_sides_mirrors_every_result_whatever_is_missing(seed, blocks, gain):
    random = np.random.default_rng(seed)
    one, other = np.where(random.random((2, 4, 4)) < 0.3, np.nan, np.exp(random.normal(0, 0.02, (2, 4, 4))))
    one *= np.exp(gain)
    tiers = np.array([0, 0, 1, 1])
    there, back = (
        judge(np.array(sides), tiers, "tps", Design(), blocks=blocks)[0] for sides in ((one, other), (other, one))
    )
    for result, mirror in zip((there.headline, *there.points), (back.headline, *back.points), strict=True):
        if result or mirror:
            assert result.ratio * mirror.ratio == pytest.approx(1)
            assert mirror.verdict == {"faster": "slower", "slower": "faster"}.get(result.verdict, result.verdict)
            assert result.low is None or result.low <= result.ratio <= result.high
