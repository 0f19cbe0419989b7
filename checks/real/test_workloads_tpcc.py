"""The workload that is derived from TPC-C, on both families."""

import pytest

from innobench.load.sql import query
from innobench.load.workloads import tpcc
from innobench.util.units import MIB
from support.load import run, until
from support.servers import server

QUICK = {"commit_durability": "none", "binlog": "off"}
ADDED = "SELECT COUNT(*) FROM orders WHERE o_id > 3000"
FINGERPRINTS = set()


@pytest.fixture(scope="module", params=["mariadb-10.11", "mysql-8.4"])
def worked(request, tmp_path_factory):
    with server(request.param, workload="tpcc", dataset={"warehouses": 2}, pool=256 * MIB, settings=QUICK) as running:
        load = running.spec.create_workload()
        outcome = run(load, tmp_path_factory.mktemp("tpcc"), running.endpoint, threads=4, **until(3500))
        with running.endpoint.connect() as connection:
            yield load, running, outcome.run, connection


def one(connection, statement):
    return float(query(connection, statement)[0][0])


def test_both_families_hold_the_same_nine_tables(worked):
    _, running, _, connection = worked
    FINGERPRINTS.add(running.snapshot.fingerprint)
    assert len(FINGERPRINTS) == 1
    sizes = {"warehouse": 2, "district": 20, "customer": 60_000, "item": 100_000, "stock": 200_000}
    assert {table: one(connection, f"SELECT COUNT(*) FROM {table}") for table in sizes} == sizes
    assert len(query(connection, "SHOW TABLES")) == 9


def test_the_mix_the_rollbacks_and_the_remote_warehouses(worked):
    _, _, done, connection = worked
    counts = {name: figures["count"] for name, figures in done.types.items()}
    assert sum(counts.values()) == done.transactions
    for name, weight in {**tpcc.MIX.reads, **tpcc.MIX.writes}.items():
        assert abs(100 * counts[name] / done.transactions - weight) < weight**0.5 * 0.8
    assert 0 < 1 - one(connection, ADDED) / counts["new_order"] < 0.025
    assert 0.005 < one(connection, "SELECT AVG(ol_supply_w_id <> ol_w_id) FROM order_line WHERE ol_o_id > 3000") < 0.015
    assert 0.10 < one(connection, "SELECT AVG(h_c_w_id <> h_w_id) FROM history WHERE h_id > 60000") < 0.20
    assert one(connection, "SELECT COUNT(*) FROM history") == 60_000 + counts["payment"]
    assert one(connection, "SELECT SUM(c_delivery_cnt) FROM customer") == 10 * counts["delivery"]
    # Drawn evenly, hardly any of 200,000 rows would be ordered five times.
    assert one(connection, "SELECT MAX(s_order_cnt) FROM stock") > 5


def test_the_books_balance(worked):
    load, _, _, connection = worked
    assert load.check(connection) == []
    ordered = one(connection, "SELECT SUM(ol_quantity) FROM order_line WHERE ol_o_id > 3000")
    assert one(connection, "SELECT SUM(s_ytd) FROM stock WHERE s_quantity BETWEEN 10 AND 100") == ordered
    delivered = one(connection, "SELECT SUM(ol_amount) FROM order_line WHERE ol_delivery_d IS NOT NULL")
    assert one(connection, "SELECT SUM(c_balance + c_ytd_payment) FROM customer") == delivered


DAMAGE = [
    (1, "UPDATE district SET d_ytd = d_ytd + 0.01 WHERE d_w_id = 2 AND d_id = 3"),
    (2, "UPDATE district SET d_next_o_id = d_next_o_id + 1 WHERE d_w_id = 1 AND d_id = 7"),
    (2, "DELETE FROM new_order ORDER BY no_w_id DESC, no_d_id DESC, no_o_id DESC LIMIT 1"),
    (3, "DELETE FROM new_order WHERE no_w_id = 1 AND no_d_id = 2 AND no_o_id = 2990"),
    (4, "DELETE FROM order_line LIMIT 1"),
]


@pytest.mark.parametrize(("number", "damage"), DAMAGE, ids=range(len(DAMAGE)))
def test_each_consistency_condition_notices_its_damage(worked, number, damage):
    load, _, _, connection = worked
    query(connection, "BEGIN")
    query(connection, damage)
    broken = load.check(connection)
    connection.rollback()
    assert [line.partition(" (")[0] for line in broken] == [f"consistency condition {number}"]
    assert "broken by 1 row" in broken[0]


def test_a_district_with_no_new_order_is_consistent(worked):
    load, _, _, connection = worked
    query(connection, "BEGIN")
    query(connection, "DELETE FROM new_order WHERE no_d_id = 1")
    broken = load.check(connection)
    connection.rollback()
    assert broken == []
