"""The search of `tune`, on made-up servers whose true speed is known."""

from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from innobench.jobs.tune.answer import Promising
from innobench.jobs.tune.coverage import Coverage
from innobench.jobs.tune.search.exploring import Standing
from innobench.jobs.tune.search.failures import Failures
from innobench.jobs.tune.search.gains import gain_of
from innobench.jobs.tune.search.model import Round, Run, Step, seconds_spent, without
from innobench.jobs.tune.search.pruning import Pruning
from innobench.jobs.tune.search.space import Space
from innobench.jobs.tune.search.strategy import Found
from support.tuning_simulation import MARGIN, RUN_SECONDS, Server, outcome, random_search, search, server

BUDGET = 15 * 60


def searches(count, **kind):
    return [outcome(bench := server(seed, **kind), search(bench, BUDGET, seed)) for seed in range(count)]


def test_a_gain_is_seldom_claimed_where_there_is_none():
    assert sum(result.claimed for result in searches(40)) <= 2


def test_bottlenecks_that_hide_each_other_are_mended_better_than_by_chance():
    kind = {"repairs": [1.5, 2, 3], "hiding": True}
    ours = searches(20, **kind)
    by_chance = [outcome(bench := server(seed, **kind), random_search(bench, BUDGET)) for seed in range(20)]
    assert fmean(result.reached for result in ours) > 0.9 > fmean(result.reached for result in by_chance)
    assert sum(result.covered for result in ours) >= 16
    assert sum(result.idle_changes for result in ours) <= 4


@settings(max_examples=8, deadline=None)
@given(st.integers(0, 2**30), st.integers(150, 900))
def test_any_search_keeps_its_budget_takes_only_valid_turns_and_proves_last(seed, budget):
    bench = server(seed, repairs=[1.5, 2], guesses=[1.2])
    found = search(bench, budget, seed)
    assert seconds_spent(bench) <= budget + 2 * RUN_SECONDS[False]
    for measured in (measured for measured in bench.rounds if measured.in_turns):
        differing = {
            name for run in measured.runs for name, _ in run.changes.items() ^ measured.runs[0].changes.items()
        }
        assert not any(map(bench.space.is_alone, differing))
    proofs = [measured for measured in bench.rounds if measured.stage == "proof"]
    assert proofs == bench.rounds[-1:] * bool(found.winner)
    assert all(run.changes in ({}, found.winner) for proof in proofs for run in proof.runs)
    assert found.gains.keys() == found.winner.keys()


def test_a_clear_gain_stays_although_there_is_no_time_to_prune():
    steps = [Step(name, "1", outlook="repair") for name in ("large", "larger", "harmful")]
    bench = Server(Space(steps), dict(zip(steps, np.log([1.5, 2, 0.9]), strict=True)), np.random.default_rng(0))
    everything = {step.option: "1" for step in steps}
    bench.measure("screening", [everything, *(without(everything, name) for name in everything)], 6, in_turns=True)
    (standing := Standing(bench.space, bench)).best = everything
    (pruning := Pruning(standing, bench)).run(until=0)
    assert pruning.winner.keys() == {"large", "larger"}
    assert all(gain.low > 1 for gain in pruning.gains.values())


def test_repairs_that_can_take_turns_are_settled_there():
    steps = [Step("timer", "1", outlook="repair", alone=True), *(Step(name, "1", outlook="repair") for name in "abc")]
    bench = Server(Space(steps), dict.fromkeys(steps[1:3], 0.07), np.random.default_rng(0))
    assert search(bench, 300).winner.keys() == {"a", "b"}
    assert [measured.in_turns for measured in bench.rounds[:2]] == [False, True]


def test_the_same_rounds_give_the_same_choices():
    first, again = server(3, repairs=[2]), server(3, repairs=[2])
    assert search(first, 400).winner == search(again, 400).winner
    assert first.rounds == again.rounds


def test_a_value_that_crashes_is_found_and_the_search_goes_on():
    bench = server(1, repairs=[2])
    [mistake] = (step for step, effect in bench.effects.items() if effect > 0)
    bench.crashing = tuple(step for step in bench.space.steps if step.outlook == "repair" and step != mistake)[:2]
    found = search(bench, BUDGET)
    assert found.standing.failures.refused == dict.fromkeys(bench.crashing, "the server crashed")
    assert found.is_proved(MARGIN) and found.winner.keys() == {mistake.option}


def test_only_a_step_that_never_ran_well_is_blamed():
    a, b, c = steps = [Step(name, "1") for name in "abc"]

    def failures(*runs):
        return Failures.of(Space(steps), [Round(stage="screening", in_turns=False, runs=list(runs), seconds=1)])

    broken = Run(changes=dict.fromkeys("abc", "1"), block=1, problem="no start")
    assert failures(broken) == Failures({}, [a, b, c])
    assert failures(broken.changed(blamed=["b"])) == Failures({b: "no start"}, [])
    assert failures(broken, Run(changes={"a": "1", "b": "1"}, block=1, figure=1)) == Failures({c: "no start"}, [])


class EitherWillDo(Server):
    def speed(self, changes):
        return 2 if changes else 1


@pytest.mark.parametrize("seed", range(3))
def test_of_two_changes_that_do_the_same_one_stays(seed):
    bench = EitherWillDo(Space([Step(name, "1", outlook="repair") for name in "ab"]), {}, np.random.default_rng(seed))
    found = search(bench, BUDGET)
    assert len(found.winner) == 1 and found.is_proved(MARGIN)


def test_every_one_of_many_values_is_tried():
    steps = [Step("option", str(value), outlook="asked") for value in range(12)]
    bench = Server(Space(steps), {steps[0]: 0.5}, np.random.default_rng(0))
    found = search(bench, BUDGET)
    assert found.winner == {"option": "0"} and all(found.standing.runs.values())


def pairs(ours, theirs):
    def run(figure, steady, block):
        return Run(changes={}, block=block, figure=figure * (1 + block / 1000), steady=steady * (1 + block / 1000))

    return [(run(*ours, block), run(*theirs, 0)) for block in range(4)]


def test_neither_putting_work_off_nor_doing_it_early_is_a_gain():
    assert gain_of(pairs((130, 100), (100, 100))).ratio == pytest.approx(1, abs=0.01)
    assert gain_of(pairs((100, 100), (100, 70))).ratio == pytest.approx(1, abs=0.01)
    assert gain_of(pairs((150, 130), (100, 100))).low > 1.28
    assert gain_of(pairs((150, 130), (100, 100))[:1]) is None


def test_a_winner_that_fails_once_or_gains_less_than_the_margin_is_not_proved():
    def found(figure, *runs):
        proof = Round(stage="proof", in_turns=False, runs=list(runs), seconds=1)
        return Found(None, [], {"a": "1"}, {}, proof, gain_of(pairs((figure, figure), (100, 100))))

    assert found(150).is_proved(MARGIN) and not found(102).is_proved(MARGIN)
    assert not found(150, Run(changes={"a": "1"}, block=1, problem="it crashed")).is_proved(MARGIN)


def test_nothing_better_is_no_answer_if_much_was_untried_or_noise_could_hide_much():
    tried = list("abcd")
    assert Coverage(tried, ["e"], [], [], 0.1).is_enough
    assert not Coverage(tried, ["e", "f"], [], [], 0.1).is_enough
    assert not Coverage(tried, [], [], [], 0.4).is_enough
    assert not Coverage(tried, [], [], [Promising(option="a", value="1", ratio=1.5)], 0.1).is_enough


def test_runs_that_are_far_better_than_expected_are_not_taken_for_outliers():
    steps = [Step(f"option_{number}", "1") for number in range(12)]
    for seed in range(20):
        bench = Server(space := Space(steps), {steps[0]: np.log(3)}, np.random.default_rng(seed))
        halves = [{step.option: "1" for step in steps[1:] if bench.draws.random() < 0.5} for _ in range(8)]
        bench.measure("screening", [*halves[:4], *(half | {"option_0": "1"} for half in halves[4:])], 1, in_turns=True)
        assert "option_0" in Standing(space, bench).best


def test_huge_gains_are_kept_or_named_however_short_the_budget():
    kept = 0
    for seed in range(20):
        steps = [Step(name, "1", outlook="asked", alone=name != "small") for name in ("large", "huge", "small")]
        effects = dict(zip(steps, np.log([2, 3, 1.05]), strict=True))
        found = search(Server(Space(steps), effects, np.random.default_rng(seed)), 170, seed)
        named = {step.option for step, ratio in found.undecided.items() if ratio > 1 + 2 * MARGIN}
        assert "huge" in found.winner.keys() | named
        kept += found.is_proved(MARGIN) and found.winner.keys() >= {"large", "huge"}
    assert kept >= 15
