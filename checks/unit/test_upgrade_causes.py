"""Errors, in the servers' own words, and other answers get the cause and the remedy that fit them, or none."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.jobs.upgrade.findings.causes import Cause, of_difference, of_error
from innobench.model.engine import Engine
from innobench.privacy.messages import server_message, shown_fingerprint
from innobench.privacy.statements import words_of


def engine(name):
    family, version = name.split("-")
    return Engine(id=name, family=family, version=version, origin="vendor")


MYSQL_5_7, MYSQL_8, MYSQL_8_4, MYSQL_9 = (
    engine(f"mysql-{number}") for number in ("5.7.44", "8.0.33", "8.4.2", "9.7.4")
)
MARIADB, PERCONA = engine("mariadb-11.8.9"), engine("percona-8.4.7")
MARIADB_12 = engine("mariadb-12.3.4")


def near(text):
    return f"You have an error in your SQL syntax; check the manual for the right syntax to use near '{text}' at line 1"


def explained(candidate, statement, code, message):
    query = shown_fingerprint(statement)
    masked = str(server_message(code, message, words_of(query), statement=statement))
    return masked, of_error(code, masked, query, candidate)


MODE = "Variable 'sql_mode' can't be set to the value of 'NO_AUTO_CREATE_USER'"
LATITUDE = (
    "Latitude 4711.000000 is out of range in function st_geomfromtext. It must be within [-90.000000, 90.000000]."
)
DEPRECATED = "'&&' is deprecated and will be removed in a future release. Please use AND instead"
# The engine, the statement, the error, what the masked message still says, the cause, and a part of the remedy.
ERRORS = [
    (
        MYSQL_8,
        "SELECT ENCRYPT('Zebedee')",
        1305,
        "FUNCTION a.ENCRYPT does not exist",
        "ENCRYPT",
        "function encrypt",
        "SHA2",
    ),
    (PERCONA, "SELECT AsText(g)", 1305, "FUNCTION a.AsText does not exist", "AsText", "function astext", "ST_ASTEXT"),
    (MYSQL_9, "SELECT MD5('Zebedee')", 1046, "No database selected", "database", "function md5", "INSTALL COMPONENT"),
    (MYSQL_8, "SELECT PASSWORD('Zebedee')", 1064, near("('Zebedee')"), "(?)", "function password", "ALTER USER"),
    (
        MYSQL_8,
        "SELECT @@tx_isolation",
        1193,
        "Unknown system variable 'tx_isolation'",
        "tx_",
        "variable tx_isolation",
        "transaction_isolation",
    ),
    (MYSQL_8, "SET sql_mode='NO_AUTO_CREATE_USER'", 1231, MODE, MODE, "sql_mode NO_AUTO_CREATE_USER", "Remove"),
    (
        MYSQL_8,
        "",
        1273,
        "Unknown collation: 'utf8mb4_uca1400_ai_ci'",
        "uca1400",
        "collation utf8mb4_uca1400_ai_ci",
        "utf8mb4_0900_ai_ci",
    ),
    (
        MYSQL_8,
        "",
        1109,
        "Unknown table 'INNODB_LOCKS' in information_schema",
        "INNODB_LOCKS",
        "table information_schema.innodb_locks",
        "data_locks",
    ),
    (MYSQL_8, "SELECT k FROM t GROUP BY k DESC", 1064, near("DESC"), "desc", "GROUP BY DESC", "ORDER BY"),
    (MYSQL_8, r"SELECT \N, 'Zebedee'", 1064, near(r"\N, 'Zebedee'"), r"\N", r"\N", "NULL"),
    (MYSQL_8_4, "SHOW SLAVE STATUS", 1064, near("SLAVE STATUS"), "slave status", "SHOW SLAVE STATUS", "REPLICA"),
    (
        MYSQL_8_4,
        "GRANT SET_USER_ID ON *.* TO zebedee",
        1149,
        "You have an error",
        "error",
        "SET_USER_ID",
        "SET_ANY_DEFINER",
    ),
    (MARIADB, "SELECT j->>'$.Zebedee'", 1064, near(">>'$.Zebedee'"), ">>", "operator ->", "JSON_UNQUOTE"),
    (MYSQL_8, "SELECT d = ''", 1525, "Incorrect DATE value: ''", "''", "empty date", "IS NULL"),
    (MYSQL_8, "SELECT d = '4711-00-00'", 1525, "Incorrect DATE value: '4711-00-00'", "-00-00", "zero date", "NO_ZERO"),
    (MYSQL_8, "SELECT d = 'Zebedee'", 1525, "Incorrect DATE value: 'Zebedee'", "DATE", "invalid date", "YYYY"),
    (MYSQL_8, "", 3617, LATITUDE, "[-90.000000, 90.000000]", "order of latitude and longitude", "axis-order"),
    (
        MYSQL_9,
        "UPDATE IGNORE t SET k=(SELECT k FROM u)",
        1242,
        "Subquery returns more than 1 row",
        "1 row",
        "IGNORE with a subquery of several rows",
        "LIMIT 1",
    ),
    (
        MARIADB,
        "",
        1153,
        "Got a packet bigger than 'max_allowed_packet' bytes",
        "packet",
        "max_allowed_packet",
        "my.cnf",
    ),
    (MYSQL_8, "SELECT 1 && 1", 1287, DEPRECATED, "&&", "deprecated &&", "Use AND"),
    (MYSQL_8, "SELECT 1", -1, "no answer", "no answer", "", "EXPLAIN"),
    (MYSQL_8, "SELECT 1", -2, "crashed", "crashed", "", "error.log"),
]


@pytest.mark.parametrize("case", ERRORS, ids=lambda case: case[5] or str(case[2]))
def test_an_error_keeps_its_diagnosis_and_gets_a_remedy_without_its_values(case):
    *error, kept, name, advice = case
    masked, cause = explained(*error)
    assert kept in masked
    assert cause.name == name and advice in cause.remedy
    assert not any(value in f"{masked} {cause}".lower() for value in ("zebedee", "4711"))


@pytest.mark.parametrize(
    "error",
    [
        (MYSQL_8, "CALL encrypt()", 1305, "PROCEDURE shop.encrypt does not exist"),
        (MYSQL_8, "SELECT * FROM encrypt", 1146, "Table 'shop.encrypt' doesn't exist"),
        (MYSQL_8, "SELECT rank FROM t GROUP BY k ORDER BY k DESC", 1064, near("FROM t GROUP BY k ORDER BY k DESC")),
        (MARIADB, "SHOW SLAVE STATUS x", 1064, near("x")),
        (MYSQL_8, "SELECT j->'$.a' manual", 1064, near("manual")),
        (MYSQL_9, "SELECT (SELECT k FROM t)", 1242, "Subquery returns more than 1 row"),
        (MYSQL_8, "SELECT 1", 4025, "another error than MariaDB's"),
    ],
    ids=lambda error: error[1],
)
def test_an_unknown_cause_is_not_guessed(error):
    assert explained(*error)[1] == Cause("", "")


DROP_KEY = ("ALTER TABLE t DROP FOREIGN KEY t_ibfk_1", 1091, "Can't DROP FOREIGN KEY `t_ibfk_1`; check that it exists")
SAME_KEY = "CREATE TABLE t (id INT, CONSTRAINT `1` FOREIGN KEY (id) REFERENCES p (id))"
ERRNO_121 = 'Can\'t create table `shop`.`t` (errno: 121 "Duplicate key on write or update")'
EVENTS = "CREATE TRIGGER a BEFORE INSERT OR UPDATE ON t FOR EACH ROW SET @a = b"
COMPRESSED = "CREATE TABLE t (b BLOB /*!50633 COLUMN_FORMAT COMPRESSED */)"
DICTIONARY = "/*!50633 CREATE COMPRESSION_DICTIONARY words('a') */"


@pytest.mark.parametrize(
    ("error", "lacking", "other", "name"),
    [
        (DROP_KEY, MARIADB_12, MARIADB, "generated name of a foreign key"),
        ((SAME_KEY, 1005, ERRNO_121), MARIADB, MARIADB_12, "foreign keys with one name"),
        (
            (SAME_KEY, 1826, "Duplicate foreign key constraint name '1'"),
            PERCONA,
            MARIADB_12,
            "foreign keys with one name",
        ),
        ((EVENTS, 1064, near("OR UPDATE ON t FOR EACH ROW")), MARIADB, MARIADB_12, "trigger on several events"),
        ((COMPRESSED, 1064, near("COMPRESSED */)")), MYSQL_8_4, PERCONA, "compressed column"),
        ((DICTIONARY, 1064, near("COMPRESSION_DICTIONARY words('a') */")), MARIADB, PERCONA, "compressed column"),
        (("LOCK TABLES FOR BACKUP", 1064, near("FOR BACKUP")), MYSQL_8_4, PERCONA, "LOCK TABLES FOR BACKUP"),
        (("SELECT * FROM SEQUENCE_TABLE(3) AS s", 1064, near("(3) AS s")), MYSQL_8_4, PERCONA, "SEQUENCE_TABLE"),
    ],
)
def test_a_cause_of_one_series_or_family_is_given_only_where_it_holds(error, lacking, other, name):
    assert [explained(candidate, *error)[1].name for candidate in (lacking, other)] == [name, ""]


def test_big_tables_has_a_successor_on_mariadb_12():
    _, cause = explained(MARIADB_12, "SET big_tables = 1", 1193, "Unknown system variable 'big_tables'")
    assert "tmp_memory_table_size" in cause.remedy


def test_a_function_that_the_engine_has_built_in_or_never_had_is_taken_for_a_stored_one():
    for name in ("encrypt", "price_of"):
        _, cause = explained(MARIADB, f"SELECT {name}(1)", 1305, f"FUNCTION shop.{name} does not exist")
        assert "stored function" in cause.remedy


@given(
    st.sampled_from([*(case[2] for case in ERRORS), 1146, 1452, 1681, 3819]),
    st.lists(st.sampled_from([*(case[3] for case in ERRORS), "'", "\\", "`", "\n", "{", "é"]), max_size=3),
    st.text(),
)
def test_any_message_gives_a_remedy_with_each_name(code, parts, query):
    cause = of_error(code, "".join(parts), query, MYSQL_9)
    assert cause.remedy or not cause.name


@pytest.mark.parametrize(
    ("query", "types", "current", "candidate", "name"),
    [
        ("select id from t where j=json_object(?, ?)", (), MYSQL_8, MARIADB, "JSON as text"),
        ("select id from t where j=json_object(?, ?)", (), MYSQL_8, MYSQL_8_4, ""),
        ("insert into t values(?+)", ("datetime",), MYSQL_8, MARIADB, "fractions of a second"),
        ("insert into t values(?+)", ("datetime",), MYSQL_5_7, MYSQL_8, "explicit_defaults_for_timestamp"),
        ("insert into t values(?+)", ("datetime",), MYSQL_8, PERCONA, ""),
        ("insert into t values(?+)", ("integer",), MYSQL_8, MARIADB, ""),
        ("select s regexp ?", ("integer",), MYSQL_5_7, MYSQL_8, "REGEXP library"),
        ("select s regexp ?", ("integer",), MYSQL_8, MYSQL_9, ""),
        ("select a | b", ("integer",), MYSQL_5_7, MYSQL_8, "bit operation on binary strings"),
        ("select a || b, j->>?", ("integer",), MYSQL_5_7, MYSQL_8, ""),
        ("select st_distance(a, b)", ("double",), MYSQL_8, MARIADB, "geographic coordinates"),
        ("select s from t order by s", ("text",), MYSQL_5_7, MYSQL_8, "default collation"),
        ("select s from t order by s", (), MYSQL_5_7, MYSQL_8, ""),
        ("explain select ?", (), MYSQL_8_4, MYSQL_9, "format of EXPLAIN"),
    ],
)
def test_other_values_get_a_cause_only_where_the_two_engines_differ_in_it(query, types, current, candidate, name):
    cause = of_difference(query, types, current, candidate)
    assert (cause.name, bool(cause.remedy)) == (name, bool(name))
