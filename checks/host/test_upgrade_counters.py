"""AUTO_INCREMENT between MySQL 5.7, which keeps it only in memory, and 8.4."""

from support.flake import build_or_skip
from support.pairs import check_of

DUMP = """
CREATE DATABASE shop; USE shop;
CREATE TABLE sale (id INT PRIMARY KEY AUTO_INCREMENT, kind INT) AUTO_INCREMENT = 1000;
CREATE TABLE line (sale INT, FOREIGN KEY (sale) REFERENCES sale (id));
CREATE TABLE item (id INT PRIMARY KEY AUTO_INCREMENT, kind INT); INSERT INTO item VALUES (1, 1), (2, 2);
CREATE TABLE kinds (id INT PRIMARY KEY AUTO_INCREMENT, kind INT);
"""
ALIKE = [
    "INSERT INTO sale (kind) VALUES (1)",
    "INSERT INTO line VALUES (1000)",
    "UPDATE item SET id = 100 WHERE id = 2",
]
GROUPED = "INSERT INTO kinds (kind) SELECT -kind AS other FROM item GROUP BY other"
AFTER_UPDATE = "INSERT INTO item (kind) VALUES (3)"
TIMESTAMP = "CREATE TABLE stamped (moment TIMESTAMP)"
TRIGGER = "CREATE DEFINER = app@localhost TRIGGER counted BEFORE INSERT ON line FOR EACH ROW SET @lines = 1"


def test_the_dump_decides_the_next_value_and_other_values_are_told(tmp_path, cache):
    build_or_skip("mysql-5.7", cache / "roots")
    moved = check_of(tmp_path, DUMP, [*ALIKE, GROUPED, AFTER_UPDATE, TIMESTAMP, TRIGGER], "mysql-5.7", "mysql-8.4")
    assert {moved.status(text) for text in (*ALIKE, TRIGGER)} == {"ok"} and not moved.findings(ALIKE[0], blocks=False)
    assert [finding.cause for finding in moved.findings(AFTER_UPDATE, blocks=False)] == ["other AUTO_INCREMENT values"]
    causes = {finding.cause for finding in moved.obstacles}
    assert causes == {"GROUP BY does not sort", "explicit_defaults_for_timestamp"}
