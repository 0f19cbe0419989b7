"""The generators, without a server."""

import re
import tracemalloc
import zlib
from collections import Counter
from itertools import chain, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.load.datasets.fingerprint import Tally, digest
from innobench.load.datasets.sbtest import Sbtest
from innobench.load.datasets.shop import Shop


def rows_of(dataset):
    return {table.name: list(chain.from_iterable(table.batches())) for table in dataset.tables()}


@given(st.integers(1, 2100), st.integers(0, 2**31))
def test_sbtest_rows_have_the_shapes_of_sysbench(rows, seed):
    lines = rows_of(Sbtest(1, rows, seed))["sbtest1"]
    shapes = [re.fullmatch(rb"(\d+)\t(\d+)\t\d{11}(-\d{11}){9}\t\d{11}(-\d{11}){4}", line) for line in lines]
    assert [int(shape[1]) for shape in shapes] == list(range(1, rows + 1))
    assert all(1 <= int(shape[2]) <= rows for shape in shapes)


def test_values_differ_between_rows_tables_and_seeds_and_digits_are_even():
    lines = [line for seed in (1, 2) for table in rows_of(Sbtest(2, 2500, seed)).values() for line in table]
    texts = {line.split(b"\t")[2] for line in lines}
    assert len(texts) == 10_000
    digits = Counter(b"".join(texts).replace(b"-", b""))
    assert len(digits) == 10
    assert max(digits.values()) < 1.1 * min(digits.values())


@pytest.mark.parametrize(
    ("dataset", "known"),
    [(Sbtest(2, 1500, 1), "4e4cce13f5fb60ed2d00379de4f9fea7"), (Shop(200, 1), "7af5dce20e1d31ad98052cb723378c29")],
)
def test_a_seed_keeps_its_rows(dataset, known):
    """If this must change, raise GENERATOR with it: old snapshots and results hold other rows."""
    tallies = {name: Tally(len(lines), sum(map(zlib.crc32, lines))) for name, lines in rows_of(dataset).items()}
    assert (dataset.key["generator"], digest(tallies)) == (1, known)


@pytest.mark.parametrize("dataset", [Sbtest(1, 2 * 10**9, 1), Shop(10**8, 1)])
def test_a_huge_dataset_comes_in_small_batches(dataset):
    tracemalloc.start()
    try:
        sizes = [sum(map(len, lines)) for table in dataset.tables() for lines in islice(table.batches(), 1)]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert max(sizes) < 2**20
    assert peak < 16 * 2**20


def test_the_history_of_the_shop_balances():
    tables = {name: [line.split(b"\t") for line in lines] for name, lines in rows_of(Shop(300, 7)).items()}
    prices = {product: price for product, _, _, price, _ in tables["products"]}
    totals = Counter()
    for order, _, product, quantity, price in tables["order_lines"]:
        assert price == prices[product]
        totals[order] += int(quantity) * int(price)
    assert totals == {order[0]: int(order[4]) for order in tables["orders"]}
    shipped = {order[0]: order[4] for order in tables["orders"] if order[3] == b"shipped"}
    assert shipped == {order: amount for order, _, amount, _ in tables["payments"]}
    assert 0 < len(shipped) < len(totals)
