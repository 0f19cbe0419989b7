"""A campaign under equal settings, on a dump that has ways of its own."""

from support.command import export, innobench
from support.plans import brief_suite
from support.servers import ISOLATION

DUMP = """\
CREATE DATABASE shop;
USE shop
CREATE TABLE item (id INT PRIMARY KEY, /*!50705 place POINT, */ name VARCHAR(20)) DEFAULT CHARSET = latin1;
CREATE TABLE old_item (id INT) ENGINE = MyISAM;
source rows.sql
CREATE VIEW named AS SELECT id FROM shop.item WHERE name = 'é';
"""
SCRIPT = """
function thread_init() connection = sysbench.sql.driver():connect() end
function event() assert(connection:query_row("SELECT COUNT(*) FROM named") == "1") end
"""


def test_it_loads_as_it_is_and_its_ways_are_pointed_out(tmp_path):
    files = {"dump.sql": DUMP, "rows.sql": "INSERT INTO item (id, name) VALUES (1, 'é');", "own.lua": SCRIPT}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    keys = {"workloads": [{"script": "own.lua", "writes": False}], "dataset": {"dump": "dump.sql"}, "repeats": 1}
    both = [{"engine": "mariadb-10.11"}, {"engine": "mysql-8.4"}]
    done = innobench(
        "run", *brief_suite(tmp_path, contenders=both, isolation=ISOLATION, **keys), "--out", tmp_path / "out"
    )
    assert [row["status"] for row in export(tmp_path / "out")] == ["ok", "ok"]
    for text in (done.stderr, innobench("audit", tmp_path / "out").stdout, (tmp_path / "out/report.html").read_text()):
        said = " ".join(text.split())
        assert "1 MyISAM table: shop.old_item" in said and "latin1_swedish_ci" in said and "item.place" in said
