"""What no log reaches, on a move from MariaDB to MySQL."""

from contextlib import closing

import pytest

from innobench.jobs.upgrade.check import objects
from innobench.jobs.upgrade.check.schema import Schema
from innobench.jobs.upgrade.check.wire import Wire
from support.pairs import pair_on, said_of

DUMP = r"""
CREATE DATABASE shop COLLATE utf8mb4_general_ci;
USE shop;
SET NAMES utf8mb4 COLLATE utf8mb4_general_ci, sql_mode = '';
CREATE TABLE sale (id INT PRIMARY KEY, code VARCHAR(9) UNIQUE, amount INT, day DATE, twice INT AS (amount * 2));
INSERT INTO sale (id, code, amount, day) VALUES (7, 'it''s', 5, '2024-03-03');
CREATE TABLE audit (note VARCHAR(40), kind ENUM('a', 'b'), place POINT, CHECK (note != ''));
CREATE TABLE old (`rank` INT, born DATE DEFAULT '0000-00-00', seen DATETIME, fine DATE);
INSERT INTO old VALUES (1, '2020-01-01', '2020-00-00', '2000-10-10');
CREATE TABLE tag (name VARCHAR(9) /*M! COLLATE utf8mb4_unicode_ci */);
INSERT INTO tag VALUES ('it''s');
CREATE TABLE large (n INT, place POINT);
INSERT INTO large (n) WITH RECURSIVE d (n) AS (SELECT 0 UNION SELECT n + 1 FROM d WHERE n < 100)
  SELECT a.n * 101 + b.n FROM d AS a, d AS b;
CREATE VIEW long_list AS SELECT n, place FROM large;
CREATE VIEW totals AS SELECT day, SUM(amount) AS total FROM sale GROUP BY day;
DELIMITER ;;
CREATE PROCEDURE sound(IN amount INT, INOUT day DATE, OUT total DECIMAL(9, 2), IN wanted VARCHAR(9))
main: BEGIN
  DECLARE done, n INT DEFAULT 0;
  DECLARE c CURSOR FOR SELECT id FROM sale WHERE sale.day > day - INTERVAL 1 day AND code = wanted LIMIT n, amount;
  DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = 1;
  CREATE TEMPORARY TABLE picked (id INT, area INT, KEY area (area)) SELECT id FROM sale WHERE sale.amount > amount;
  UPDATE sale SET amount = amount + 1, day = day WHERE code REGEXP wanted OR code REGEXP @pattern;
  SELECT SUM(id), MAX(area) INTO total, n FROM picked;
  DROP TEMPORARY TABLE picked;
END;;
CREATE PROCEDURE branches(a INT)
BEGIN
  DECLARE s TEXT DEFAULT ENCODE('hunter2', 'k');
  DECLARE c CURSOR FOR SELECT X(place), Y(place) FROM audit;
  DECLARE EXIT HANDLER FOR SQLEXCEPTION SET s = DECODE(s, 'k');
  IF a < 0 AND NVL(a, 0) THEN SELECT id FROM sale WHERE day = '';
  ELSEIF a < 0 THEN SELECT id FROM sale WHERE code REGEXP '[[:<:]]hunter2';
  ELSE SET sql_mode = 'NO_AUTO_CREATE_USER'; END IF;
  WHILE a < 0 DO SELECT SQL_CALC_FOUND_ROWS id FROM sale; SELECT name FROM mysql.proc; END WHILE;
END;;
CREATE PROCEDURE temporary_tables() BEGIN
  CREATE TEMPORARY TABLE sale (other INT);
  SELECT 1 FROM sale AS a, sale AS b WHERE a.other;
  SELECT CHR(65) FROM made_by_the_application;
END;;
CREATE PROCEDURE mixed(s VARCHAR(9) CHARSET utf8mb4 COLLATE utf8mb4_unicode_ci) BEGIN
  DECLARE other VARCHAR(9);
  SELECT 1 FROM tag WHERE name = s;
  SELECT 1 FROM sale WHERE code = other;
END;;
CREATE PROCEDURE dynamic_sql(tail TEXT) BEGIN
  SET @s = 'SELECT rank FROM old WHERE born = NVL2(1, NULL, ''hunter2'')'; PREPARE s FROM @s;
  SET @t = CONCAT('SELECT 1 FROM ', tail); PREPARE s FROM @t;
END;;
CREATE PROCEDURE refused() BEGIN
  DELETE FROM sale RETURNING id;
  SELECT LENGTHB('hunter2'), JSON_VALUE(code, '$.a'), LAST_VALUE(id) OVER (), PASSWORD(code) FROM sale;
END;;
CREATE PROCEDURE caller() CALL refused();;
CREATE PROCEDURE setting() SET GLOBAL max_connections = 77;;
CREATE PROCEDURE indirect() CALL setting();;
CREATE FUNCTION is_uuid(s TEXT) RETURNS INT DETERMINISTIC RETURN LENGTH(s) = 36;;
CREATE FUNCTION field_of(s TEXT) RETURNS TEXT DETERMINISTIC RETURN JSON_EXTRACT(s, '$.a');;
CREATE TRIGGER added AFTER INSERT ON sale FOR EACH ROW INSERT INTO audit (note) VALUES (CONCAT('+', NEW.code));;
CREATE TRIGGER changed AFTER UPDATE ON sale FOR EACH ROW INSERT INTO audit (note) VALUES (CONCAT('=', OLD.code));;
CREATE TRIGGER erased AFTER DELETE ON audit FOR EACH ROW UPDATE old SET `rank` = X(OLD.place) + 1;;
CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DISABLE DO INSERT INTO audit (note) VALUES (ADD_MONTHS('2024-01-31', 1));;
"""


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with pair_on(tmp_path_factory.mktemp("objects"), DUMP, "mariadb-10.11", "mysql-8.4") as pair:
        yield pair


def state_of(pair):
    for side in (pair.current, pair.candidate):
        schema = Schema.read(side.admin, pair.databases)
        yield schema.programs, side.admin.texts("SELECT @@sql_mode, @@max_connections, DATABASE()")
        yield [(str(table), side.admin.rows(f"SELECT * FROM {table.quoted}")) for table in schema.tables]


@pytest.fixture(scope="module")
def checked(pair):
    before = list(state_of(pair))
    checked = objects.check(pair)
    assert list(state_of(pair)) == before
    return checked


@pytest.mark.parametrize(
    ("subject", "faults"),
    [
        ("procedure shop.branches", ["encode", ".x ", ".y ", "decode", "nvl", "1525", "3685", "1231", "mysql.proc"]),
        ("procedure shop.temporary_tables", ["1137", "chr"]),
        ("procedure shop.mixed", ["1267"]),
        ("procedure shop.dynamic_sql", ["rank", "nvl2"]),
        ("procedure shop.refused", ["lengthb", "password()"]),
        ("trigger shop.erased", [".x "]),
        ("event shop.nightly", ["add_months"]),
    ],
)
def test_each_fault_of_a_program_is_found_once(checked, subject, faults):
    errors = said_of(checked.findings, subject, blocks=True)
    assert len(errors) == len(faults)
    assert all(fault in error for fault, error in zip(faults, errors, strict=True)), errors


def test_a_sound_program_and_one_that_only_calls_a_missing_one_have_no_finding(checked):
    sound = ("procedure shop.sound", "procedure shop.caller", "view shop.totals", "trigger shop.added")
    assert not [finding for finding in checked.findings if set(sound) & set(finding.subjects)]


@pytest.mark.parametrize(
    ("subject", "words"),
    [
        ("procedure shop.branches", "sql_calc_found_rows"),
        ("column shop.old.rank", "backticks"),
        ("column shop.old.born", "the default is a zero date"),
        ("column shop.old.seen", "rows hold dates with zeros"),
        ("function shop.is_uuid", "its own is_uuid"),
    ],
)
def test_what_still_works_does_not_block(checked, subject, words):
    [error] = said_of(checked.findings, subject, blocks=False)
    assert words in error
    assert not said_of(checked.findings, "column shop.old.fine", blocks=False)


def test_what_could_not_be_checked_is_said(checked):
    partly, dynamic = checked.limits
    assert partly.startswith("4 statements in procedure shop.temporary_tables, procedure shop.caller, ")
    assert "at run time in procedure shop.dynamic_sql could" in dynamic


def test_no_value_of_a_body_is_shown(checked):
    assert "hunter2" in "".join(finding.example.literal for finding in checked.findings)
    assert "hunter2" not in repr(checked)


@pytest.mark.parametrize("side", ["current", "candidate"])
def test_an_engine_has_no_finding_against_itself(pair, side):
    assert not objects.check(pair._replace(current=getattr(pair, side), candidate=getattr(pair, side))).findings


def rows_after(trial, side, query):
    for statement in trial.as_admin:
        side.admin.rows(statement)
    with closing(Wire(side.login)) as wire:
        wire.use(trial.database)
        for statement in (b"START TRANSACTION", *trial.statements):
            wire.rows(statement)
        return wire.texts(query)


def test_trials_run_all_that_stays_in_the_data(pair, checked):
    trials = {trial.subject.replace("shop.", ""): trial for trial in reversed(list(objects.trials(pair)))}
    notes = "SELECT note FROM audit"
    expected = {
        "table sale": ("SELECT id, twice FROM sale ORDER BY id", [("7", "10"), ("8", "10")]),
        "table audit": ("SELECT kind FROM audit", [("a",)]),
        "trigger added": (notes, [("+z9",)]),
        "trigger changed": (notes, [("=it's",)]),
        "trigger erased": ("SELECT `rank` FROM old", [("2",)]),
        "event nightly": (notes, [("2024-02-29",)]),
        "procedure sound": ("SELECT @out_2, amount FROM sale", [("2024-03-03", "6")]),
    }
    for subject, (query, rows) in expected.items():
        assert rows_after(trials[subject], pair.current, query) == rows, subject
    assert rows_after(trials["trigger changed"], pair.candidate, notes) == [("=it's",)]
    assert trials["procedure mixed"].statements == [b"CALL `shop`.`mixed`(_utf8mb4 X'69742773')"]
    assert trials["function field_of"].statements == [b"""SELECT `shop`.`field_of`('{"a": 1}') AS result"""]
    assert pair.candidate.admin.texts(*trials["view long_list"].statements) == [(str(n),) for n in range(1000)]
    assert {"view totals", "function is_uuid"} <= set(trials)
    assert not {"procedure setting", "procedure indirect", "procedure dynamic_sql", "procedure refused"} & set(trials)
