"""Datasets and workloads on a real server of each family."""

import itertools
from contextlib import ExitStack

import pytest

from innobench.load.datasets.sbtest import Sbtest
from innobench.load.sql import query
from innobench.load.workloads import orders
from innobench.util.errors import InputError, RunFault
from support.load import run, script, until, workload
from support.servers import server

DUMP = r"""/*!40101 SET NAMES utf8mb4 */;
CREATE DATABASE elsewhere; USE elsewhere;
CREATE TABLE `odd ``name` (
  id INT PRIMARY KEY, word VARCHAR(20) CHARACTER SET latin1, emoji TEXT, raw BLOB, share FLOAT, tiny DOUBLE,
  price DECIMAL(8, 2), doc JSON, flags BIT(4), made TIMESTAMP DEFAULT CURRENT_TIMESTAMP, KEY (word)
) DEFAULT CHARSET = utf8mb4;
INSERT INTO `odd ``name` VALUES
  (1, 'é; it\'s 100%', '🙂', 0x00FF, 0.1, 1e-20, 9.5, '{"b":1,  "a":2}', b'101', DEFAULT),
  (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, DEFAULT);
CREATE TABLE accounts (id INT PRIMARY KEY, cents INT NOT NULL);
INSERT INTO accounts VALUES (1, 50), (2, 50);
DELIMITER ;;
CREATE DEFINER=`gone`@`%` PROCEDURE move(amount INT) BEGIN
  UPDATE accounts SET cents = cents + IF(id = 1, amount, -amount); END;;
"""

_databases = itertools.count()


@pytest.fixture(scope="module")
def servers():
    keys = {"settings": {"commit_durability": "none", "binlog": "off", "collation": "utf8mb4_general_ci"}}
    with ExitStack() as stack:
        yield [stack.enter_context(server(engine, **keys)) for engine in ("mariadb-10.11", "mysql-8.4")]


def loaded(running, dataset):
    """Root's login to a new database that holds the dataset, and its fingerprint."""
    name = f"case{next(_databases)}"
    with running.admin.connect() as connection:
        query(connection, "SET GLOBAL local_infile = 1")
        query(connection, f"CREATE DATABASE {name}")
    endpoint = running.admin.model_copy(update={"database": name})
    return endpoint, dataset.load(endpoint, 2)


def test_both_families_hold_the_same_rows_and_one_changed_digit_shows(servers):
    dataset = Sbtest(2, 1500, 1)
    (first, fingerprint), (second, same) = (loaded(running, dataset) for running in servers)
    assert fingerprint == same == dataset.fingerprint(first)
    dataset.scan(second)
    with second.connect() as connection:
        query(connection, "UPDATE sbtest2 SET k = k + 1 WHERE id = 1500")
    assert dataset.fingerprint(second) != fingerprint


def test_a_load_that_stores_other_rows_fails(servers, monkeypatch):
    monkeypatch.setattr(Sbtest, "_batches", lambda *_: iter([[b"1\t1\t" + b"9" * 121 + b"\tpad"]]))
    with pytest.raises(RunFault, match="does not hold the rows that were sent"):
        loaded(servers[0], Sbtest(1, 1, 1))


def test_a_dump_and_a_script_of_ones_own(servers, tmp_path):
    (tmp_path / "dump.sql").write_text(DUMP, encoding="utf-8")
    (tmp_path / "helper.lua").write_text("return { move = function(n) return 'CALL move(' .. n .. ')' end }")
    (tmp_path / "own.lua").write_text("""
        sysbench.cmdline.options = { amount = { "cents", 1 } }
        function event()
           sysbench.sql.driver():connect():query(require("helper").move(sysbench.opt.amount))
           return true
        end""")
    spec = {
        "script": tmp_path / "own.lua",
        "modules": [tmp_path / "helper.lua"],
        "options": {"amount": 70},
        "invariants": [
            "SELECT SUM(cents) FROM accounts HAVING SUM(cents) <> 100",
            "SELECT * FROM accounts WHERE cents < 0",
        ],
    }
    load = workload(spec, {"dump": tmp_path / "dump.sql"})
    copies = [loaded(running, load.dataset) for running in servers]
    assert copies[0][1] == copies[1][1]
    for endpoint, fingerprint in copies:
        load.dataset.scan(endpoint)
        run(load, tmp_path, endpoint, threads=1, seconds=60)
        assert load.dataset.fingerprint(endpoint) != fingerprint
        with endpoint.connect() as connection:
            assert load.check(connection) == ["invariant 2 of own: broken by 1 row, such as id=2, cents=-20"]


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("CREATE TABLE t (a INT);\n\nINSERT INTO u VALUES (1);", r"(?s)dump.sql:3: .*Error 1146"),
        ("-- all one comment\rCREATE TABLE t (a INT);\r", "creates no table"),
    ],
)
def test_a_dump_that_does_not_load_says_why(servers, tmp_path, sql, said):
    (tmp_path / "dump.sql").write_text(sql)
    with pytest.raises(InputError, match=said):
        loaded(servers[0], workload({"script": tmp_path / "dump.sql"}, {"dump": tmp_path / "dump.sql"}).dataset)


def test_retried_errors_are_counted(servers, tmp_path):
    conflicts = """function event()
        tries = (tries or 0) + 1
        if tries > 3 then return true end
        con = con or sysbench.sql.driver():connect()
        con:query("SIGNAL SQLSTATE '40001' SET MYSQL_ERRNO = " .. ({ 1213, 1020, 1205 })[tries])
    end"""
    outcome = run(script(tmp_path, conflicts), tmp_path, servers[0].endpoint, threads=1, seconds=60)
    assert outcome.run.summary.errors == 3
    assert outcome.run.errors_per_s > 0


@pytest.fixture(scope="module", params=[0, 1], ids=["mariadb", "mysql"])
def shop(request, servers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    load = workload({"name": "orders", "options": {"cancel": 8, "sales_report": 8, "place_order": 40}}, {"size": "1M"})
    endpoint, _ = loaded(servers[request.param], load.dataset)
    return load, endpoint, run(load, folder, endpoint, threads=8, **until(500))


def test_orders_reports_each_type_and_keeps_its_books(shop):
    load, endpoint, outcome = shop
    assert set(outcome.run.types) == {*orders.READS, *orders.WRITES}
    assert sum(figures["count"] for figures in outcome.run.types.values()) == outcome.run.transactions
    with endpoint.connect() as connection:
        assert load.check(connection) == []
        [(placed,)] = query(connection, "SELECT COUNT(*) FROM orders WHERE id > %s", load.dataset.orders)
    assert placed == outcome.run.types["place_order"]["count"]


DAMAGE = [
    "UPDATE order_lines SET price = price + 1 ORDER BY order_id DESC LIMIT 1",
    "DELETE FROM payments ORDER BY order_id DESC LIMIT 1",
    "UPDATE customers SET owes = owes + 1 WHERE id = 7",
    "UPDATE tills SET cash = cash - 1 WHERE id = 3",
    "UPDATE stock SET on_hand = on_hand + 1 LIMIT 1",
    "UPDATE stock SET reserved = reserved + 1 LIMIT 1",
    "UPDATE stock SET reserved = on_hand + 1 LIMIT 1",
    "DELETE FROM orders ORDER BY id DESC LIMIT 1",
]


@pytest.mark.parametrize(("rule", "damage"), [*zip(orders.INVARIANTS, DAMAGE, strict=True)], ids=range(len(DAMAGE)))
def test_each_invariant_notices_its_damage(shop, rule, damage):
    load, endpoint, _ = shop
    with endpoint.connect() as connection:
        for statement in ("SET foreign_key_checks = 0", "BEGIN", damage):
            query(connection, statement)
        broken = load.check(connection)
        connection.rollback()
    assert any(line.startswith(f"{rule}: broken by") for line in broken)
