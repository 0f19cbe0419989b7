"""Grouping a log into transactions."""

from hypothesis import given
from hypothesis import strategies as st

from innobench.load.logs.units import QueryLog, units
from innobench.util.grouping import grouped
from support.query_logs import Sent, saved

WORDS = [b"BEGIN", b"COMMIT", b"ROLLBACK", b"SELECT 1", b"DELETE FROM t", b"SET autocommit = 0", b"LOCK TABLES t READ"]


def logged(folder, *statements, databases=("shop",)):
    return list(QueryLog((saved(folder, *statements),), databases).statements())


def texts(statements):
    return [one.entry.text.decode() for one in statements]


@given(
    st.lists(st.builds(Sent, st.integers(1, 3), st.sampled_from(WORDS), st.just("shop"), st.floats(0, 5)), min_size=1)
)
def test_each_connection_keeps_all_its_statements_in_order(tmp_path_factory, sent):
    statements = logged(tmp_path_factory.mktemp("log"), *sent)
    found = list(units(statements))
    replayed = [one for unit in found for one in unit.statements]
    assert grouped(replayed, lambda one: one.entry.connection) == grouped(statements, lambda one: one.entry.connection)
    assert len(replayed) == len(sent)
    # A unit that waited for a later one would never run.
    assert all(unit.after <= place for place, unit in enumerate(found))


def test_a_transaction_is_one_unit_however_it_begins(tmp_path):
    manual = ["SET autocommit = 0", "DELETE FROM t", "SELECT 2", "COMMIT", "DELETE FROM u"]
    found = list(units(logged(tmp_path, "BEGIN", Sent(2, b"SELECT 1"), "DELETE FROM t", "COMMIT", *manual)))
    assert [texts(unit.statements) for unit in found] == [
        *(["SELECT 1"], ["BEGIN", "DELETE FROM t", "COMMIT"]),
        *(manual[:1], manual[1:4], manual[4:]),
    ]
    assert [unit.unfinished for unit in found] == [False] * 4 + [True]


def test_only_statements_on_the_dataset_are_run(tmp_path):
    sent = [Sent(1, b"SELECT a FROM t"), Sent(2, b"SELECT b FROM u", "crm"), Sent(2, b"SELECT c FROM shop.t", "crm")]
    assert texts(logged(tmp_path, *sent, "SHUTDOWN")) == ["SELECT a FROM t", "SELECT c FROM shop.t"]
    renamed = logged(tmp_path, *sent[:1], databases=("copy",))
    assert [one.database for one in renamed] == ["copy"]


def test_autocommit_is_read_as_the_server_reads_it(tmp_path):
    said = {"@@session.autocommit := 'OFF'": False, "AUTOCOMMIT = DEFAULT": True, "@autocommit = 0": None}
    statements = logged(tmp_path, *(f"SET {text}" for text in said))
    assert [statement.autocommit for statement in statements] == list(said.values())
