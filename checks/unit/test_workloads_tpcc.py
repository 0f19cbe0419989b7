"""The workload that is derived from TPC-C, against the rules of the specification. No server is needed."""

from collections import Counter
from itertools import chain, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from innobench.load.datasets.supplier import Supplier
from innobench.report import markdown
from innobench.util.errors import InputError
from support.command import export
from support.load import workload
from support.printed import closing_table
from support.reports import document, rows
from support.synthetic import write_campaign

SEEDS = st.integers(0, 2**31 - 1)


def first_rows(dataset, name, count):
    table = next(one for one in dataset.tables() if one.name == name)
    lines = islice(chain.from_iterable(table.batches()), count)
    return [dict(zip(table.columns, line.decode().split("\t"), strict=True)) for line in lines]


@settings(max_examples=3)
@given(SEEDS)
def test_a_district_is_filled_as_the_specification_says(seed):
    dataset = Supplier(1, seed)
    customers, orders = first_rows(dataset, "customer", 3000), first_rows(dataset, "orders", 3000)
    assert len({one["c_last"] for one in customers[:1000]}) == 1000
    assert customers[371]["c_last"] == "PRICALLYOUGHT"
    assert 180 < sum(one["c_credit"] == "BC" for one in customers) < 420
    assert all(300 <= len(one["c_data"]) <= 500 and one["c_zip"].endswith("11111") for one in customers)
    assert sorted(int(one["o_c_id"]) for one in orders) == list(range(1, 3001))
    assert [one["o_carrier_id"] == "\\N" for one in orders] == [False] * 2100 + [True] * 900
    stated = {one["o_id"]: int(one["o_ol_cnt"]) for one in orders}
    lines = first_rows(dataset, "order_line", sum(stated.values()))
    assert Counter(one["ol_o_id"] for one in lines) == stated
    assert set(stated.values()) == set(range(5, 16))
    assert all((one["ol_amount"] == "0.00") == (int(one["ol_o_id"]) <= 2100) for one in lines)
    stock = first_rows(dataset, "stock", 3000)
    assert 180 < sum("ORIGINAL" in one["s_data"] for one in stock) < 420
    assert all(len(one["s_dist_10"]) == 24 and 10 <= int(one["s_quantity"]) <= 100 for one in stock)


@given(SEEDS)
def test_the_constants_of_nurand_are_allowed(seed):
    dataset = Supplier(1, seed)
    run = dataset.run_constants
    assert abs(run["name_constant"] - dataset.name_constant) in set(range(65, 120)) - {96, 112}
    assert run["name_constant"] <= 255 and run["customer_constant"] <= 1023 and run["item_constant"] <= 8191


def test_the_seed_decides_the_rows():
    one, same, other = (first_rows(Supplier(2, seed), "district", 20) for seed in (1, 1, 2))
    assert one == same != other


def test_warehouses_size_it_or_else_the_size_of_the_data():
    assert workload("tpcc", {"warehouses": 7, "size": "1G"}).options["warehouses"] == "7"
    assert abs(workload("tpcc", {"size": "24G"}).dataset.estimated_bytes / 2**30 - 24) < 0.1
    assert workload("tpcc", {}).options["warehouses"] == "1"


def test_its_read_warm_up_writes_nothing_and_a_distribution_is_refused():
    reads = workload("tpcc").warmup(write=False).options
    assert [reads[name] for name in ("new_order", "payment", "delivery", "stock_level")] == ["0", "0", "0", "4"]
    with pytest.raises(InputError, match="pareto would have no effect"):
        workload("tpcc", distribution="pareto")


def test_new_orders_per_minute_are_reported_under_no_other_name(tmp_path):
    campaign = write_campaign(tmp_path, {"mysql-8.4.2": {4: [100]}})
    with next(tmp_path.glob("cells/*/sysbench.txt")).open("a") as log:
        log.write("transaction type new_order: count=450 retries=0 tps=45.00\n")
    assert export(tmp_path)[0]["new_orders_per_min"] == "2700.0"
    table, report = closing_table(campaign), document(campaign)
    assert "2,700" in table and "derived from TPC-C" in table
    assert "2,700" in rows(report, "new-orders")["mysql-8.4.2"].values()
    assert "tpm" not in (table + markdown.render(report, "figures")[0]).lower()
