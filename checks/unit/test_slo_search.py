"""Latency targets, the rule that searches for a rate, and what the plan makes of them."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench import catalogue
from innobench.analysis.slo.rates import interval
from innobench.campaign import kinds
from innobench.campaign.forecast import budget, costs
from innobench.campaign.kinds import profile
from innobench.campaign.planning import make_plan
from innobench.model.latency_target import LatencyTarget
from innobench.stats.rate_search import MOST_TRIALS, bracket, next_rate
from innobench.util.errors import InputError
from support import queueing
from support.plans import SMALL, load_text, plan_of

TARGET = {"slo": "p99=20ms"}


def searched(lowest, highest, holds):
    votes = []
    while rate := next_rate(lowest, highest, votes):
        votes.append((rate, holds(rate, len(votes))))
    return votes


@pytest.mark.parametrize(
    ("text", "percent", "ms"),
    [("p99=20ms", 99, 20), (" P99.9 <= 0.5 S", 99.9, 500), ("p50<750us", 50, 0.75), ("p99.99=80µs", 99.99, 0.08)],
)
def test_targets_as_people_write_them(text, percent, ms):
    assert LatencyTarget.parse(text) == LatencyTarget(percent, ms)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("20ms", "like p99=20ms"),
        ("p99=20ms,p50=1ms", "not one latency target"),
        ("p99=20", "unit us, ms or s"),
        ("p999=1m", "p99.9; '1m' is not a time"),
        ("p100=1ms", "below 100"),
        ("p99=0ms", "from 1us"),
        ("p99=100s", "under 100s"),
    ],
)
def test_a_bad_target_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load_text(tmp_path, SMALL, keys={"slo": text})


NUMBERS = st.builds("{:.{}f}".format, st.floats(0, 120), st.integers(0, 10))


@given(st.builds("p{}={}{}".format, NUMBERS, NUMBERS, st.sampled_from(["us", "ms", "s"])) | st.text("p09.=<mus ,"))
def test_a_target_is_refused_or_reads_back_as_itself(text):
    try:
        target = LatencyTarget.parse(text)
    except ValueError:
        return
    assert LatencyTarget.parse(str(target)) == target
    assert target.fewest_transactions * (100 - target.percent) >= 99.99


@given(st.integers(1, 10**5), st.floats(1, 63), st.lists(st.booleans(), min_size=MOST_TRIALS))
def test_any_search_ends_within_its_limits_and_names_rates_that_it_saw(lowest, span, results):
    highest = round(lowest * span)
    votes = searched(lowest, highest, lambda _, place: results[place])
    assert 0 < len(votes) <= MOST_TRIALS
    assert all(lowest <= rate <= highest for rate, _ in votes)
    held, missed = bracket(votes)
    assert held is None or (held, True) in votes
    assert missed is None or ((missed, False) in votes and missed > (held or 0))


@pytest.mark.parametrize("limit", [25, 90, 333, 700, 990])
def test_honest_trials_close_in_on_the_limit(limit):
    held, missed = bracket(searched(20, 1250, lambda rate, _: rate <= limit))
    assert held <= limit < missed <= 1.06 * held


def test_a_search_stops_early_at_either_end():
    never, always = (searched(20, 1250, lambda *_, result=result: result) for result in (False, True))
    assert (bracket(never), bracket(always)) == ((None, 20), (1250, None))
    assert max(len(never), len(always)) < MOST_TRIALS


@pytest.mark.parametrize("stalled", range(3))
def test_later_trials_outvote_one_that_stalled(stalled):
    held, _ = bracket(searched(20, 1250, lambda rate, place: rate <= 900 and place != stalled))
    assert 0.9 * 900 <= held <= 900


def test_on_a_queue_with_a_known_answer_the_intervals_cover_it_and_stalls_mislead_less_than_in_a_bisection():
    target, random = LatencyTarget(99, 10), np.random.default_rng(5)
    truth = queueing.true_rate(1000, target)
    ours, plain = ([queueing.search(random, 1000, target, stalls=0.1, plain=p) for _ in range(90)] for p in (0, 1))
    errors, plain_errors = (np.log([one.held / truth for one in found]) for found in (ours, plain))
    assert abs(errors.mean()) < 0.05
    assert (errors**2).mean() < (plain_errors**2).mean() / 2
    intervals = [interval(ours[first : first + 3]) for first in range(0, 90, 3)]
    assert sum(low <= truth <= (high or math.inf) for _, low, high in intervals) >= 26


def test_a_target_excludes_rates_and_turns(tmp_path):
    with pytest.raises(InputError, match="either the target or the rates"):
        plan_of(tmp_path, keys={**TARGET, "rates": "100"})
    with pytest.raises(InputError, match="leave out --slo"):
        plan_of(tmp_path, keys={**TARGET, "interleave": True})
    assert not any(cell.interleaved for cell in plan_of(tmp_path, keys={**TARGET, "interleave": "auto"}).cells)


@pytest.mark.parametrize(("workload", "restarts"), [("oltp_read_write", 0), ("oltp_insert", MOST_TRIALS)])
def test_the_estimate_includes_the_trials_and_their_restarts(tmp_path, workload, restarts):
    plain, searching = (plan_of(tmp_path, keys={"workloads": workload, **keys}) for keys in ({}, TARGET))
    cell = plain.cells[-1]
    alone = kinds.kind_of(plain, cell).seconds(plain, cell)
    expected = (1 + MOST_TRIALS) * alone + restarts * costs.start_seconds(plain, cell)
    assert kinds.kind_of(searching, cell).seconds(searching, cell) == pytest.approx(expected)
    assert profile.KIND.seconds(searching, cell) == alone


def test_a_budget_leaves_time_for_the_trials(tmp_path):
    pins, seconds = catalogue.load(), 6 * 3600
    plan = make_plan(budget.fit(load_text(tmp_path, SMALL, keys=TARGET), pins, budget.Budget(seconds)), pins)
    assert seconds / 4 < len(plan.cells) * (1 + MOST_TRIALS) * plan.suite.duration < seconds
