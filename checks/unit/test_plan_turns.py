"""Which cells take turns, what that needs of the host, and which servers are then alive together."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench import catalogue
from innobench.campaign import fit
from innobench.campaign.forecast import estimate
from innobench.campaign.kinds.turns import without_turns
from innobench.campaign.planning import make_plan
from innobench.model.cell import Point
from innobench.model.host import Host
from innobench.plan import order
from innobench.server.protocols import Survey
from innobench.suite import loader
from innobench.util.errors import HostError, InputError
from support.command import innobench
from support.plans import batches, plan_of

IN_MEMORY = {"tiers": ["4/3"]}


def methods(plan):
    return {cell.interleaved for cell in plan.cells}


def shipped(name, size, **keys):
    return make_plan(loader.load(name, size, loader.Overrides(keys)), catalogue.load())


def test_gates_and_quick_sizes_take_turns_and_studies_do_not():
    assert all(methods(shipped("gate", size)) == {True} for size in loader.SIZES)
    quick = {(cell.tier, cell.interleaved) for cell in shipped("rw-local", "quick").cells}
    assert quick == {("1/4", True), ("1/2", True), ("4/3", True)}
    assert methods(shipped("rw-local", "quick", tiers=["1/12"])) == {False}
    assert methods(shipped("rw-local", "smoke", tiers=["1/4"], interleave="auto")) == {False}
    for name, size in (("rw-local", "full"), ("percona-2026", "full"), ("rw-network", "quick")):
        assert methods(shipped(name, size)) == {False}


def test_a_suite_that_does_not_ask_for_turns_gets_none(tmp_path):
    assert methods(plan_of(tmp_path, keys=IN_MEMORY)) == {False}


@pytest.mark.parametrize(("flag", "expected"), [("--interleave", True), ("--no-interleave", False)])
def test_the_flag_wins_over_the_suite_at_every_tier(flag, expected):
    plan = json.loads(innobench("plan", "rw-local", flag, "--json").stdout)
    assert {cell["interleaved"] for cell in plan["cells"]} == {plan["suite"]["interleave"]} == {expected}


def test_a_fixed_rate_is_measured_alone_or_refused():
    assert methods(shipped("gate", "quick", rates=[100])) == {False}
    with pytest.raises(InputError, match=r"(?s)fixed rate.*--no-interleave"):
        shipped("gate", "quick", rates=[100], interleave=True)


@pytest.mark.parametrize(
    ("own", "reason"),
    [
        ({"settings": {"thread_pool": "on"}}, "timer"),
        ({"my_cnf": {"thread-handling": "pool-of-threads"}}, "timer"),
        ({"my_cnf": {"thread-handling": "one-thread-per-connection"}}, None),
        ({"settings": {"commit_durability": "write"}}, "sync at commit"),
        ({"settings": {"binlog_sync": 0}}, "sync at commit"),
        ({"settings": {"binlog": "off"}}, "sync at commit"),
        ({"my_cnf": {"innodb-flush-log-at-trx-commit": 0}}, "sync at commit"),
        ({"my_cnf": {"skip-log-bin": True}}, "sync at commit"),
        ({"my_cnf": {"innodb-flush-log-at-trx-commit": 1, "sync_binlog": 1}}, None),
    ],
)
def test_settings_that_turns_distort_get_turns_only_when_asked(own, reason):
    contenders = [{"engine": "mysql-8.4"}, {"engine": "mariadb-10.11", **own}]
    auto, asked = (shipped("gate", "quick", contenders=contenders, interleave=value) for value in ("auto", True))
    assert (methods(auto), methods(asked)) == ({not reason}, {True})
    for plan in (auto, asked):
        said = [word for word in ("timer", "sync at commit") if any(word in note for note in plan.notes)]
        assert said == ([reason] if reason else [])


def test_contenders_that_all_skip_the_sync_take_turns():
    assert methods(shipped("gate", "quick", settings={"commit_durability": "none", "binlog": "off"})) == {True}


def test_one_contender_has_nobody_to_take_turns_with(tmp_path):
    assert methods(plan_of(tmp_path, keys={"interleave": True}, engines="mysql-8.4")) == {False}


def test_a_value_that_is_no_choice_names_the_choices(tmp_path):
    with pytest.raises(InputError, match='true, false or "auto"'):
        plan_of(tmp_path, keys={"interleave": "sometimes"})


@pytest.mark.parametrize("resource", ["memory", "disk"])
def test_a_small_host_gives_up_turns_unless_they_were_asked_for(tmp_path, resource):
    auto, asked = (plan_of(tmp_path, keys={**IN_MEMORY, "interleave": value}) for value in ("auto", True))
    alone, together = (estimate.needs(plan, plan.cells) for plan in (without_turns(auto), auto))
    assert together.memory_bytes == 2 * alone.memory_bytes

    def survey(memory, disk):
        return Survey(host=Host(name="small", memory_bytes=memory, facts={"free_bytes": disk}), data_dir=tmp_path)

    assert fit.with_room(auto, survey(together.memory_bytes, together.disk_bytes), host_is_ours=False) is auto
    small = survey(*(getattr(alone if name == resource else together, f"{name}_bytes") for name in ("memory", "disk")))
    fitted = fit.with_room(auto, small, host_is_ours=False)
    assert methods(fitted) == {fitted.suite.interleave} == {False}
    assert f"of {resource}" in fitted.remarks[-1]
    assert fit.with_room(asked, small, host_is_ours=False) is asked
    with pytest.raises(HostError, match="--no-interleave"):
        fit.check(asked, together, small, tmp_path, host_is_ours=False)


@given(st.data(), st.integers(0, 2**31), st.booleans(), st.booleans())
def test_any_cells_that_are_left_fall_into_sets_and_levels(data, seed, interleaved, drains):
    points = [
        Point(scenario="rw-local", workload="w", buffer_pool_bytes=pool, threads=threads)
        for pool in (2**20, 2**21)
        for threads in (1, 8)
    ]
    keys = [
        order.cell_key(one, "t", name, n).changed(interleaved=interleaved)
        for one in points
        for name in "abc"
        for n in (1, 2)
    ]
    left = order.in_order(data.draw(st.sets(st.sampled_from(keys))), seed)
    sets = batches(left, drains=drains)
    assert sorted(cell.id for own in sets for cell in own) == sorted(cell.id for cell in left)
    for own in sets:
        levels = order.by_level(own)
        assert len({cell.block for cell in own}) == 1
        assert [level[0].threads for level in levels] == sorted({cell.threads for cell in own})
        assert len(levels) == 1 or not drains
        for level in levels:
            alike = {cell for cell in left if (cell.point, cell.repeat) == (level[0].point, level[0].repeat)}
            assert set(level) == (alike if interleaved else {level[0]})
