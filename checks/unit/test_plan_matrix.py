import json
from collections import Counter
from dataclasses import replace
from itertools import groupby, product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from innobench import catalogue
from innobench.campaign import fit
from innobench.campaign.forecast import describe, estimate
from innobench.campaign.planning import make_plan
from innobench.model.cell import Point
from innobench.model.host import Host
from innobench.plan import order, shards
from innobench.server.protocols import Survey
from innobench.suite import files, loader
from innobench.suite.schema import MAX_REPEATS, Suite
from innobench.suite.values import LONGEST_LINE
from innobench.util.errors import HostError, InputError
from innobench.util.units import GIB, MIB
from support.command import innobench
from support.plans import SMALL, batches, plan_of


def matrix(contenders, tiers, repeats, seed):
    cells = [
        order.cell_key(
            Point(scenario="rw-local", workload="w", buffer_pool_bytes=tier * MIB, threads=threads),
            "t",
            f"c{who}",
            repeat,
        )
        for who, tier, repeat, threads in product(range(contenders), range(1, tiers + 1), range(1, repeats + 1), (8, 1))
    ]
    return order.in_order(cells, seed)


SHAPES = st.tuples(st.integers(1, 4), st.integers(1, 3), st.integers(1, 5), st.integers(0, 99))


@given(SHAPES)
def test_blocks_and_sittings_are_never_split(shape):
    contenders, tiers, repeats, _ = shape
    cells = matrix(*shape)
    assert len({cell.id for cell in cells}) == contenders * tiers * repeats * 2
    assert len(list(groupby(cells, lambda cell: cell.block))) == tiers * repeats
    assert all([cell.threads for cell in shared] == [1, 8] for shared in batches(cells, drains=False))
    assert [[cell] for cell in cells] == batches(cells, drains=True)


@given(SHAPES)
def test_more_repeats_leave_the_earlier_order_alone(shape):
    contenders, tiers, repeats, seed = shape
    cells = matrix(*shape)
    assert matrix(contenders, tiers, repeats + 1, seed)[: len(cells)] == cells


def test_no_contender_goes_first_more_often():
    cells = matrix(3, 3, 100, 1)
    first = Counter(next(block).contender for _, block in groupby(cells, lambda cell: cell.block))
    assert len(first) == 3
    assert all(75 <= count <= 125 for count in first.values())
    assert matrix(3, 3, 3, 1) != matrix(3, 3, 3, 2)


@given(SHAPES, st.integers(1, 6))
def test_shards_hold_whole_blocks_and_spread_each_tier(shape, count):
    _, tiers, repeats, _ = shape
    assume(count <= tiers * repeats)
    cells = matrix(*shape)
    shares = [shards.cells_of(cells, index, count) for index in range(1, count + 1)]
    assert sorted(cell.id for share in shares for cell in share) == sorted(cell.id for cell in cells)
    assert sum(len({cell.block for cell in share}) for share in shares) == tiers * repeats
    hosts_by_tier = Counter(pool for share in shares for pool in {cell.buffer_pool_bytes for cell in share})
    assert set(hosts_by_tier.values()) == {min(count, repeats)}
    assert all(shares)


@pytest.mark.parametrize("text", ["0/2", "3/2", "1", "a/b"])
def test_a_bad_shard_is_refused(text):
    with pytest.raises(InputError, match="I/N"):
        shards.parse(text)


@pytest.mark.parametrize("size", loader.SIZES)
@pytest.mark.parametrize("name", files.shipped())
def test_every_shipped_suite_can_be_planned(name, size):
    plan = make_plan(loader.load(name, size), catalogue.load())
    assert estimate.needs(plan, plan.cells).seconds > len(plan.cells) * plan.suite.duration
    assert all("[mysqld]" in text for text in plan.configs().values())


def test_labels_cannot_leave_the_campaign_or_collide(tmp_path):
    text = SMALL.replace('10.11"', '10.11"\nlabel = "../../x; rm"') + 'label = "x rm"\n'
    plan = plan_of(tmp_path, text)
    assert list(plan.contenders) == ["x-rm", "x-rm-2"]
    assert not any("x; rm" in config for config in plan.configs().values())


def test_one_engine_can_enter_twice(tmp_path):
    first, second = plan_of(tmp_path, engines="mysql-8.4,mysql-8.4").entered
    assert (first.label, second.label) == (f"{first.engine.id} #1", f"{first.engine.id} #2")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"repeats": 1000, "threads": list(range(1, 60))}, "the limit is 50,000"),
        ({"tiers": ["2G", "2147483649"]}, "both come to a buffer pool of 2G"),
        ({"baseline": "mysql-8.3"}, "Did you mean mysql-8.4"),
    ],
)
def test_an_impossible_plan_is_refused(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        plan_of(tmp_path, keys=keys)


def test_a_campaign_that_cannot_fit_is_refused_with_the_numbers(tmp_path):
    plan = plan_of(tmp_path)
    needs = estimate.needs(plan, plan.cells)

    def check(memory, disk):
        host = Host(name="tiny", memory_bytes=memory, facts={"free_bytes": disk})
        survey = Survey(host=host, data_dir=tmp_path, snapshots=[])
        fit.check(plan, needs, survey, tmp_path, host_is_ours=False)

    check(needs.memory_bytes, needs.disk_bytes)
    with pytest.raises(HostError, match=r"(?s)memory, for a pool of 2G.*1G is installed.*of disk.*3G is free"):
        check(GIB, 3 * GIB)


def test_stored_snapshots_need_neither_time_nor_disk(tmp_path):
    plan = plan_of(tmp_path)
    cold, warm = (estimate.needs(plan, plan.cells, stored) for stored in ((), estimate.snapshot_names(plan)))
    assert warm.seconds < cold.seconds
    assert warm.disk_bytes < cold.disk_bytes


def test_plan_prints_json_and_writes_every_config(tmp_path):
    plan = json.loads(innobench("plan", "rw-local", "--json", "--threads", "1,2", "--configs", tmp_path).stdout)
    assert len(plan["cells"]) == 2 * 3 * 2 * 5
    assert len(list(tmp_path.glob("*.cnf"))) == 2 * 3
    assert plan["demonstration"]


@pytest.mark.parametrize(("instances", "advised"), [(16, True), (1, False)])
def test_too_few_open_files_name_the_setting_that_multiplies_them(tmp_path, instances, advised):
    plan = plan_of(tmp_path, settings={"table_open_cache_instances": instances})
    host = Host(name="small", facts={"open_files_hard": 100})
    survey = Survey(host=host, data_dir=tmp_path, snapshots=[])
    with pytest.raises(HostError, match="the hard limit is 100") as refusal:
        fit.check(plan, estimate.needs(plan, plan.cells), survey, tmp_path, host_is_ours=False)
    assert ("--set table_open_cache_instances=1" in str(refusal.value)) == advised


def test_a_chosen_part_is_described_as_itself(tmp_path):
    whole = plan_of(tmp_path)
    small = min(whole.pools.values())
    chosen = [cell for cell in whole.cells if (cell.threads, cell.buffer_pool_bytes, cell.repeat) == (16, small, 1)]
    part = replace(whole, only=frozenset([chosen[0].id]))
    text = describe.as_text(part, needs := estimate.needs(part, part.own_cells))
    assert text.count("  contender ") == 1 and "threads    16\n" in text and "2G" not in text
    assert "1 of 16, " in text and "1 repeat," in text
    assert needs.memory_bytes < estimate.needs(whole, whole.cells).memory_bytes


def test_a_plan_stays_a_valid_suite_at_the_limits_of_labels_and_repeats(tmp_path):
    contender = {"engine": "mysql-8.0.1", "label": "x" * LONGEST_LINE, "stand_ins": ["mysql-8.4"]}
    keys = {"contenders": [contender], "repeats": MAX_REPEATS - 1, "adaptive": True}
    suite = plan_of(tmp_path, keys=keys).suite
    assert Suite.model_validate(suite.model_dump(mode="json")) == suite
    assert " (as mysql-8.4" in suite.contenders[0].label
    assert suite.caps.repeats == MAX_REPEATS
