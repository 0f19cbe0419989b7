"""Fingerprints, and what a statement does."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.sqltext.beyond import beyond_data
from innobench.sqltext.comparable import varies
from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.kinds import kind_of

strings = st.builds(
    lambda quote, pieces: quote + "".join(pieces).replace("Q", quote) + quote,
    st.sampled_from("'\""),
    st.lists(st.sampled_from(["Zebedee", "\\Q", "QQ", "\\\\", "`", "/*", "*/", "-- ", "#", "\n", "é", "7", " "])),
)
values = strings | st.sampled_from(["7", "-7.5", "7e-7", ".7", "0x7F", "x'7F'", "_binary'7'", "N'7'", "NULL"])


def of(text):
    return fingerprint(text.encode())


@given(values, st.lists(values, min_size=1, max_size=4), st.sampled_from([" ", "\n\t", " /* Zebedee */ ", " -- 7\n"]))
def test_values_and_comments_do_not_reach_the_fingerprint(value, listed, gap):
    text = f"SELECT a1{gap}FROM `T 2` WHERE b = {value} AND c IN ({', '.join(listed)})"
    assert of(text) == "select a1 from `T 2` where b=? and c in(?+)"


def test_a_broken_statement_is_not_taken_for_a_sound_one_that_came_before():
    assert of("SELECT a") != of("SELECT a\n;'b")


def test_rows_of_an_insert_are_one_class_and_a_broken_quote_shows_nothing():
    assert of("INSERT INTO t VALUES (1, 'a')") == of("insert into t values (2,'b'), (3, NULL)")
    assert "brien" not in of("SELECT 1 FROM t WHERE a = 'O'Brien' AND b = 'Zebedee'").lower()


@pytest.mark.parametrize(
    "text",
    [
        "SET GLOBAL read_only = 1",
        "set @a = 1, @@global.read_only = 1",
        "/*!80000 SET PERSIST sync_binlog = 0 */",
        "/* x */ GRANT ALL ON *.* TO a",
        "ALTER USER a IDENTIFIED BY 'b'",
        "SELECT a FROM t INTO OUTFILE '/tmp/a'",
        "SELECT a--/**/b FROM t INTO OUTFILE '/tmp/a'",
        "SELECT $A$ INTO OUTFILE '/tmp/a' FROM $a$",
        "/*! SET /*+ a */ */ GLOBAL read_only = 1",
        "SET sql_log_bin=!1",
        "UPDATE t, sys.sys_config SET value = 1",
        "UPDATE t window, mysql.user SET a = 1",
        "CALL sys.ps_truncate_all_tables(0)",
        "CREATE FUNCTION mysql.f() RETURNS INT RETURN 1",
        "SELECT LOAD_FILE('/etc/passwd')",
        "LOAD DATA LOCAL INFILE 'a' INTO TABLE t",
        "CHANGE REPLICATION SOURCE TO SOURCE_HOST = 'a'",
        "START SLAVE",
        "shutdown",
        "KILL 5",
        "SELECT 1; SHUTDOWN",
        "DROP DATABASE shop",
        "UPDATE `mysql`.user SET a = 1",
        "INSTALL PLUGIN a SONAME 'a.so'",
        "SET STATEMENT max_statement_time = 1 FOR FLUSH TABLES",
        "CREATE PROCEDURE p() BEGIN SET GLOBAL read_only = 1; END",
        "CREATE TABLE t (a INT) ENGINE = FEDERATED CONNECTION = 'a'",
    ],
)
def test_what_reaches_beyond_the_data_is_skipped(text):
    assert beyond_data(of(text))


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("SELECT 'SET GLOBAL a = 1', `shutdown`, outfile_name FROM grants", "read"),
        ("(SELECT 1) UNION (SELECT 2)", "read"),
        ("SELECT user FROM mysql.user", "read"),
        ("WITH old AS (SELECT 1) DELETE FROM t", "write"),
        ("UPDATE users SET password = 'a', global = 1", "write"),
        ("CALL p()", "write"),
        ("UPDATE systems sys SET sys.a = sys.format_bytes(1)", "write"),
        ("DELETE FROM t WHERE a IN (SELECT table_name FROM information_schema.tables)", "write"),
        ("SET NAMES utf8mb4", "session"),
        ("START TRANSACTION READ ONLY", "begin"),
        ("ROLLBACK TO SAVEPOINT a", "locking"),
        ("ALTER TABLE user ADD role INT", "definition"),
    ],
)
def test_what_stays_within_the_data_is_run(text, kind):
    assert (kind_of(of(text)), beyond_data(of(text))) == (kind, "")


def test_only_the_function_varies_and_not_a_column_of_that_name():
    assert varies(of("SELECT UUID()")) and not varies(of("SELECT t.uuid, version, 'RAND()' FROM t"))
