"""Statements and messages lose their values, and keep their diagnosis."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.jobs.upgrade.older.query_check import Answer
from innobench.load.logs.units import QueryLog
from innobench.privacy.failures import masked_failure, masked_output, masked_sysbench_log
from innobench.privacy.messages import server_message, shown_fingerprint
from innobench.privacy.statements import without_accounts_or_hints, words_of
from innobench.server.error_log import telling_lines
from support.query_logs import saved

NAMES = words_of("insert into people (id, name) values(?+)")
PIECES = ["Zebedee", "4711", "'", '"', "`", " ", "\\", "\n", "(", ".", "@", "é", " for ", " at row ", "id", " table "]
TEMPLATES = [
    (1062, "Duplicate entry '{}' for key 'people.name'"),
    (1292, "Truncated incorrect DOUBLE value: '{}'"),
    (1292, "Incorrect date value: '{}' for column `shop`.`people`.`born` at row 1"),
    (1411, "Incorrect datetime value: '{}' for function str_to_date"),
    (1064, "You have an error in your SQL syntax near '{}' at line 1"),
    (1690, "BIGINT value is out of range in '({} * `people`.`id`)'"),
    (1054, "Unknown column '{}' in 'where clause'"),
    (1060, "Duplicate column name '{}'"),
    (1231, "Variable 'sql_mode' can't be set to the value of '{}'"),
    (1449, "The user specified as a definer ('{0}'@'{0}') does not exist"),
    (3140, "Invalid JSON text: \"{}\" at position 0 in value for column 'people.doc'."),
    (1644, "{}"),
    (30001, "{}"),
]


def masked(code, message, **facts):
    return str(server_message(code, message, NAMES, **facts))


@given(st.sampled_from(TEMPLATES), st.lists(st.sampled_from(PIECES), max_size=12), st.booleans())
def test_no_value_gets_through_whatever_quotes_it_holds_and_wherever_it_is_cut(template, pieces, long):
    code, text = template
    shown = masked(code, text.format("".join(pieces) + "Zebedee " * 80 * long)[:500]).lower()
    assert "zebedee" not in shown and "4711" not in shown


@pytest.mark.parametrize(
    "message",
    [
        "Variable 'sql_mode' can't be set to the value of 'NO_AUTO_CREATE_USER'",
        "Variable 'optimizer_switch' can't be set to the value of 'extended_keys=on'",
        "Incorrect DATE value: ''",
        "Incorrect datetime value: '0000-00-00 00:00:00' for column 'born' at row 12",
        "Incorrect date value: '0000-00-00' for column `shop`.`people`.`born` at row 1",
        "Data too long for column 'nickname' at row 1",
        "Unknown column 'people.name' in 'field list'",
        "Cannot add or update a child row: a foreign key constraint fails (`shop`.`t2`, CONSTRAINT `t2_ibfk_1`)",
        "The used storage engine can't index column 'body'",
    ],
)
def test_what_holds_no_value_stays_as_it_is(message):
    assert masked(1054 if message.startswith("Unknown") else 1292, message) == message


@pytest.mark.parametrize(
    ("code", "message", "shown"),
    [
        (1062, "Duplicate entry 'a@b.org' for key 'people.mail'", "Duplicate entry '?' for key 'people.mail'"),
        (1292, "Incorrect date value: '1987-00-05'", "Incorrect date value: '????-00-??'"),
        (1526, "Table has no partition for value 4711", "Table has no partition for value ?"),
        (1142, "DROP denied to user 'ann'@'db1' for table 't'", "DROP denied to user '?' for table 't'"),
        (3128, "Unresolved name `people`@`ann` `bob` for hint", "Unresolved name `people`@`?` `?` for hint"),
        (1298, "Unknown time zone: 'Europe/Berlin'", "Unknown time zone: 'Europe/Berlin'"),
        (1064, "... near 'name = 'Ann', id = 'cut in the mi' at line 3", "syntax error near 'name=?, id=?'"),
    ],
)
def test_the_rest_of_a_message_stays_readable(code, message, shown):
    assert masked(code, message) == shown


def test_a_stored_program_can_raise_any_text_under_a_number_of_the_server():
    assert masked(1146, "Zebedee owes 4711", signalled=True) == "a stored program raised this"


def test_an_unknown_column_is_named_unless_the_statement_has_it_as_a_value():
    message = "Unknown column 'zebedee' in 'field list'"
    assert masked(1054, message, statement="SELECT f()") == message
    assert "zebedee" not in str(server_message(1054, message, {"call", "p"}, statement="CALL p()"))
    assert "zebedee" not in masked(1054, message, statement='SELECT "Zebedee"')


@pytest.mark.parametrize(
    ("statement", "shown"),
    [
        ("CREATE USER ann@db1 IDENTIFIED WITH sha256_password", "create user ? identified with sha256_password"),
        ("GRANT SELECT ON `shop`.* TO `ann`@`10.0.0.%`, bob", "grant select on `shop`.* to ?, ?"),
        ("GRANT PROXY ON ann TO bob", "grant proxy on ? to ?"),
        ("SELECT 1; DROP ROLE élodie; SELECT a", "select ?; drop role ?; select a"),
        ("CREATE DEFINER=`ann`@`%` VIEW v AS SELECT a", "create definer=? view v as select a"),
        ("SELECT /*+ INDEX(t ann) for bob@x.org */ a FROM t", "select /*+ index(t ?) ? */ a from t"),
        ("SELECT a FROM 2024_t WHERE b=4711or c=\u201cAnn B\u201d", "select a from 2024_t where b=? or c=?"),
        ("UPDATE users SET role = 1, password = @a, `grant` = 2", "update users set role=?, password=@a, `grant`=?"),
        ("SELECT a INTO@b FROM grants WHERE c = @@session.d", "select a into@b from grants where c=@@session.d"),
    ],
)
def test_accounts_and_hints_leave_a_fingerprint_and_nothing_else_does(statement, shown):
    assert shown_fingerprint(statement) == shown == without_accounts_or_hints(shown)


def test_statements_that_print_masked_or_alike_are_all_run(tmp_path):
    hints = "SET_VAR(sort_buffer_size=1048576)", "QB_NAME(first)", "QB_NAME(second)", "don't ask bob@x.org"
    sent = [*(f"SELECT /*+ {hint} */ a FROM t" for hint in hints), "CREATE DEFINER=ann@db1 VIEW v AS SELECT a FROM t"]
    found = list(QueryLog((saved(tmp_path, *sent),), ("shop",)).statements())
    assert [statement.entry.text.decode() for statement in found] == sent
    assert len({statement.of.id for statement in found}) == 5 and str(found[1].of.query) == str(found[2].of.query)


def test_an_imported_log_loses_its_values_logins_and_folders_once():
    shown = masked_sysbench_log(
        "mysql -u zebedee -h zebedee.example\r\n/home/zebedee/bin/sysbench /home/zebedee/oltp_insert.lua run\r\n"
        "FATAL: query() returned error 1062 (Duplicate entry 'Zebedee' for key 'a') for query 'DO 4711'\r\n"
    )
    assert "zebedee" not in shown.lower() and "4711" not in shown and masked_sysbench_log(shown) == shown
    assert "/oltp_insert.lua run\r\n" in shown and "for key 'a'" in shown and shown.count("\r\n") == 3


def test_an_answer_prints_masked_in_every_way_and_is_stored_whole():
    error = "Duplicate entry 'Zebedee' for key 'name'"
    answer = Answer(number=1, query="select ?", text="SELECT 'Zebedee'", code=1062, error=error, first_rows=["Zebedee"])
    assert "Zebedee" not in f"{answer} {answer!r} {answer.text} {answer.error!s} {answer.first_rows}"
    assert answer.model_dump_json().count("Zebedee") == 3


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("query() returned error 1062 (Duplicate entry 'Zebedee' for key 'a') for query 'DO 4711'", "for key 'a'"),
        ("query() returned error 1062 (Duplicate entry 'Zebedee 4711", "Duplicate entry"),
        ("failed: a.lua:3: SQL error, errno = 1366, state = '22007': Incorrect value: 'Zebedee'", "Incorrect value"),
        ("failed: a.lua:3: no mail for Zebedee", "a.lua:3"),
        ("failed: a.lua:3: attempt to index a nil value", "nil value"),
        ("a broken invariant: 1 of a: broken by 2 rows, such as name=Zebedee", "by 2 rows"),
    ],
)
def test_the_cause_of_a_failed_cell_loses_its_values_once(line, kept):
    shown = masked_failure(line)
    assert kept in shown and "Zebedee" not in shown and "4711" not in shown and masked_failure(shown) == shown


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("FATAL: row Zebedee", "FATAL: ?"),
        ("Zebedee owes 4711", "?"),
        ("FATAL: `thread_run' function failed: Zebedee", "FATAL: `thread_run' function failed: ?"),
        ("FATAL: `init' function failed: a.lua:3: Zebedee", "FATAL: `init' function failed: a.lua:3: ?"),
        ("FATAL: a.lua:3: attempt to index a nil value", "FATAL: a.lua:3: attempt to index a nil value"),
        ("FATAL: error 1040: Too many connections", "FATAL: error 1040: Too many connections"),
    ],
)
def test_of_a_scripts_output_only_the_words_of_sysbench_are_shown(line, shown):
    assert masked_output(line) == shown


def test_a_deprecated_delimiter_is_named_without_its_date():
    message = "Delimiter '.' in position 4 in datetime value '{}' at row 1 is deprecated. Prefer the standard '-'."
    assert masked(4095, message.format("1987.03.05")) == message.format("?")


def test_the_last_lines_of_an_error_log_quote_no_statement():
    log = "2026-01-01 [Warning] Unsafe. Statement: INSERT INTO t\nVALUES ('Zebedee')\n2026-01-01 [Note] Ready\n"
    assert telling_lines(log) == ["2026-01-01 [Warning] Unsafe. Statement: ?", "2026-01-01 [Note] Ready"]


def test_a_value_in_the_label_that_a_view_gives_an_expression_is_hidden():
    shown = without_accounts_or_hints("select f(?) as `f('Zebedee')`, a+? as `a+4111`, `price (net)`, `line 2` from t")
    assert shown == "select f(?) as `?`, a+? as `?`, `price (net)`, `line 2` from t"
