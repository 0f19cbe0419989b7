import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from innobench import catalogue
from innobench.campaign.forecast import budget, describe, estimate
from innobench.campaign.forecast.budget import Budget
from innobench.campaign.kinds.alone import Alone
from innobench.campaign.kinds.turns import Turns
from innobench.campaign.manifest import stored_suite
from innobench.campaign.planning import make_plan
from innobench.stats.power import detectable_difference
from innobench.suite import files, loader
from innobench.suite.saved import save_suite
from innobench.util.errors import InputError
from innobench.util.units import parse_duration
from support.command import innobench
from support.plans import SMALL, load_text, plan_of

PINS = catalogue.load()
HOUR = 3600


def chosen_of(name, size=None, **keys):
    return loader.load(name, size, loader.Overrides(keys=keys, engines="mariadb-10.11,mysql-8.4"))


def planned(chosen, given):
    return make_plan(budget.fit(chosen, PINS, given), PINS)


def shown(*options):
    return json.loads(innobench("plan", *options, "--json").stdout)


@st.composite
def requests(draw):
    """A suite with options, and a budget that is enough for it."""
    name = draw(st.sampled_from(["rw-local", "ro-local", "gate", "orders"]))
    optional = {
        "repeats": st.integers(2, 6),
        "duration": st.integers(1, 600),
        "adaptive": st.booleans(),
        "profile": st.booleans(),
        "rates": st.just("50,400"),
    }
    keys = draw(st.fixed_dictionaries({"threads": st.sampled_from(["4", "1,256"])}, optional=optional))
    chosen = chosen_of(name, draw(st.sampled_from(loader.SIZES)), **keys)
    given = Budget(0, "repeats" in keys, "duration" in keys, draw(st.none() | st.integers(1, 2)))
    return chosen, replace(given, seconds=budget.least_seconds(chosen, PINS, given) * draw(st.floats(1, 30)))


@settings(max_examples=40, deadline=None)
@given(requests())
def test_the_worst_case_fits_and_only_the_timing_changes(request):
    chosen, given = request
    fitted = budget.fit(chosen, PINS, given)
    suite, stated = fitted.suite, chosen.suite
    longest = replace(fitted, suite=suite.model_copy(update={"repeats": suite.most_repeats}))
    shards = [(index + 1, given.shards) for index in range(given.shards)] if given.shards else [None]
    for shard in shards:
        plan = make_plan(longest, PINS, shard=shard)
        assert estimate.needs(plan, plan.own_cells).seconds <= given.seconds * (1 - budget.RESERVE) + 1e-6
    timing = {"repeats": True, "duration": True, "caps": True, "demonstration": True}
    timing |= {"warmup": {"read", "write", "ramp"}}
    assert suite.model_dump(exclude=timing) == stated.model_dump(exclude=timing)
    assert suite.repeats == stated.repeats if given.fixed_repeats else suite.repeats >= 2
    assert suite.duration == stated.duration if given.fixed_duration else suite.duration >= 1


@settings(max_examples=25, deadline=None)
@given(requests(), st.floats(1, 3))
def test_more_time_never_detects_less(request, factor):
    chosen, given = request
    less, more = (planned(chosen, replace(given, seconds=given.seconds * times)) for times in (1, factor))
    assert more.suite.most_repeats >= less.suite.most_repeats
    assert describe.detectable(more) <= describe.detectable(less)


@pytest.mark.parametrize("name", files.shipped())
@pytest.mark.parametrize("size", ["quick", "full"])
def test_the_least_time_that_a_refusal_names_works(name, size):
    chosen = loader.load(name, size)
    with pytest.raises(InputError, match="too small") as refusal:
        budget.fit(chosen, PINS, Budget(1))
    least = parse_duration(re.search(r"--budget (\w+),", str(refusal.value))[1])
    assert budget.fit(chosen, PINS, Budget(least)).suite.repeats == 2
    with pytest.raises(InputError, match="too small"):
        budget.fit(chosen, PINS, Budget(least - 61))


def test_time_goes_into_repeats_first_and_then_into_longer_runs():
    chosen = chosen_of("rw-local", "full")
    little, more, ample = (budget.fit(chosen, PINS, Budget(hours * HOUR)).suite for hours in (6, 18, 400))
    assert more.repeats >= 3 * little.repeats and more.duration < 1.5 * little.duration
    assert ample.repeats > more.repeats and ample.duration > chosen.suite.duration
    assert ample.warmup == chosen.suite.warmup


@pytest.mark.parametrize(("keys", "seconds"), [({}, 3), ({"threads": "1024"}, 64), ({"rates": "20,500"}, 50)])
def test_many_threads_and_low_rates_need_longer_runs(tmp_path, keys, seconds):
    text = SMALL + "[dataset]\ntables = 4\nrows = 500_000\n"
    chosen = load_text(tmp_path, text, keys=keys)
    least = budget.least_seconds(chosen, PINS, Budget(0))
    assert budget.fit(chosen, PINS, Budget(least)).suite.duration == seconds


@pytest.mark.parametrize("hours", [12, 24, 48])
def test_no_shard_is_left_idle(hours):
    assert budget.fit(chosen_of("rw-local", "full"), PINS, Budget(hours * HOUR, shards=8)).suite.repeats % 8 == 0


def test_a_phase_that_the_suite_leaves_out_stays_out():
    warmup = budget.fit(chosen_of("gate", "smoke"), PINS, Budget(HOUR)).suite.warmup
    assert (warmup.read, warmup.write, warmup.ramp) == (0, 0, 0)


@pytest.mark.parametrize(("seconds", "demonstration"), [(600, True), (12 * HOUR, False)])
def test_the_stored_suite_gives_the_same_campaign_without_the_budget(tmp_path, seconds, demonstration):
    plan = planned(chosen_of("gate", "full", adaptive=True), Budget(seconds))
    path, _ = save_suite(tmp_path, plan.chosen.name, plan.chosen.size, stored_suite(plan.suite))
    again = make_plan(loader.load(path, "full"), PINS)
    assert (again.cells, again.suite) == (plan.cells, plan.suite)
    assert again.chosen.demonstration == plan.chosen.demonstration == demonstration


def test_plan_says_what_was_chosen_and_what_that_detects():
    document = shown("rw-local", "--budget", "10m", "--duration", "3s")
    assert document["estimate"]["seconds"] < document["budget_seconds"] == 600
    assert document["suite"]["duration"] == 3
    text = innobench("plan", "rw-local", "--budget", "10m", "--duration", "3s").stdout
    assert f"budget     10m: {document['suite']['repeats']} repeats of 3s; " in text
    assert f"about {document['detectable_difference']:.0%} at " in text


def test_three_minutes_are_enough_for_the_default_suite():
    assert budget.fit(loader.load("rw-local"), PINS, Budget(180)).suite.repeats >= 2


@pytest.mark.parametrize("time", ["1h", "8h", "2d"])
def test_hours_on_a_demonstration_name_a_better_command_that_works(time):
    document = shown("rw-local", "--budget", time)
    assert document["demonstration"]
    better = re.search(r"--size full[^.]*(?:\.\d[^.]*)*", document["notes"][-1])[0].split()
    assert not shown("rw-local", "--budget", time, *better)["demonstration"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--budget", "soon", "--set", "x"], ["--budget: 'soon' is not a duration", "--set x is not"]),
        (["--budget", "0"], ["too small", "fewer --tiers or --threads"]),
        (["--budget", "5m", "--duration", "1m"], ["2 repeats of 1m", "leave out --duration"]),
    ],
)
def test_a_budget_that_cannot_work_is_bad_input(options, words):
    done = innobench("plan", "rw-local", *options, expect=2)
    assert all(word in done.stderr for word in words)


def test_each_method_has_its_own_figure(tmp_path):
    keys = {"tiers": "1/12,4/3", "repeats": 5, "dataset": {"tables": 4, "rows": 200_000}}
    alone, mixed, turns = (plan_of(tmp_path, keys=keys | {"interleave": how}) for how in (False, "auto", True))
    assert describe.detectable(turns) < describe.detectable(alone) / 2
    losses = describe.detectable_by_method(mixed)
    assert losses[Turns.noise] < losses[Alone.noise] == describe.detectable(mixed)
    text = describe.as_text(mixed, estimate.needs(mixed, mixed.cells))
    assert f"{losses[Turns.noise]:.0%} at a point with turns" in text
    assert f"{losses[Alone.noise]:.0%} at any other point" in text


@pytest.mark.parametrize("name", ["rw-local", "ro-local", "rw-network", "ro-network", "as-deployed"])
def test_the_full_size_finds_a_tenth_in_less_time_than_three_runs_of_the_study(name):
    full = make_plan(loader.load(name, "full"), PINS)
    study = make_plan(loader.load(name, "full", loader.Overrides(keys={"repeats": 3, "duration": "15m"})), PINS)
    assert estimate.needs(full, full.cells).seconds <= estimate.needs(study, study.cells).seconds
    assert not any(cell.interleaved for cell in full.cells)
    points = len({cell.point for cell in full.cells})
    assert detectable_difference(0.025, full.suite.repeats, points, 10, tiers=len(full.pools)) <= 0.1
