"""Finding changes, in seeded simulations. benchmarks/history.py has larger ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.jobs.history.changes import history_of
from innobench.jobs.history.steps import find_steps, odd_ones
from support.nights import METRICS, in_memory, simulated


def history(figures):
    return history_of(in_memory(figures), METRICS[: figures.shape[1]])


def nights_of(figures):
    return [int(change.campaign) for change in history(figures).changes]


@pytest.mark.parametrize("keys", [{}, {"shape": (2, 2)}, {"nights": 10}])
def test_noise_alone_seldom_shows_a_change(keys):
    random = np.random.default_rng(1)
    assert np.mean([bool(nights_of(simulated(random, **keys))) for _ in range(200)]) <= 0.05


def test_a_step_of_five_percent_is_placed_within_one_night():
    random = np.random.default_rng(1)
    found = [(at, nights_of(simulated(random, step_at=at))) for at in random.integers(10, 91, 300)]
    assert np.mean([len(nights) == 1 and abs(nights[0] - at) <= 1 for at, nights in found]) >= 0.9


def test_one_bad_night_is_no_change_unless_it_is_the_newest():
    figures = simulated(np.random.default_rng(1), nights=40)
    figures[20] *= 0.7
    assert (history(figures).changes, history(figures).odd) == ([], ["20"])
    newest = history(figures[:21])
    assert newest.newest_is_worse and newest.changes[0].campaigns_since == 1


def test_a_loss_that_was_mended_ends_for_the_better():
    figures = simulated(np.random.default_rng(1), nights=60)
    figures[30:34] *= 0.85
    found = history(figures)
    assert [(one.campaign, one.worse) for one in found.changes] == [("30", True), ("34", False)]
    assert not found.newest_is_worse


def test_changes_that_cancel_between_points_are_found_at_each():
    figures = simulated(np.random.default_rng(1), shape=(1, 2))
    figures[50:, 0] *= [1.2, 1 / 1.2]
    found = history(figures)
    assert [(one.campaign, one.worse, len(one.points)) for one in found.changes] == [("50", False, 1), ("50", True, 1)]
    assert found.newest_is_worse


SERIES = st.lists(st.floats(-3, 3) | st.sampled_from([0.0, 0.018, np.nan]), max_size=30).map(np.array)


@given(SERIES)
def test_any_series_gives_ordered_steps_at_real_values(series):
    assert np.isfinite(series[odd_ones(series, 0.01)]).all()
    steps = find_steps(series, risk=0.05, least_step=0.01)
    assert [one.first for one in steps] == sorted({one.first for one in steps})
    assert all(0 < one.earliest <= one.first <= one.latest and np.isfinite(series[one.first]) for one in steps)


@given(st.integers(3, 50), st.integers(3, 50), st.floats(0.1, 2) | st.floats(-2, -0.1))
def test_a_step_without_noise_is_found_exactly(before, after, size):
    [step] = find_steps(np.repeat([1, 1 + size], [before, after]), risk=0.01, least_step=0.01)
    assert (step.earliest, step.first, step.latest) == (before,) * 3
