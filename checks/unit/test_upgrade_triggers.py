"""Triggers that fire on several events, which MariaDB has from 12.0 on."""

from types import SimpleNamespace

import pytest

from innobench.jobs.upgrade.check.objects import calls
from innobench.jobs.upgrade.check.schema import Program, Schema, Table

DEFINITION = b"CREATE TRIGGER stamp BEFORE INSERT OR UPDATE ON orders FOR EACH ROW SET NEW.total = 0"
TRIGGER = Program("trigger", "shop", "stamp", DEFINITION, table="orders", event="INSERT,UPDATE")
SCHEMA = Schema([Table("shop", "orders", "InnoDB")], [TRIGGER])


@pytest.mark.parametrize(
    ("statement", "fires"),
    [("INSERT INTO orders VALUES (1)", True), ("UPDATE orders SET total = 1", True), ("DELETE FROM orders", False)],
)
def test_a_write_reaches_a_trigger_through_any_of_its_events(statement, fires):
    assert (TRIGGER in SCHEMA.reach(statement, "shop").programs) == fires


def test_a_trigger_is_tried_with_each_of_its_events(monkeypatch):
    writes = SimpleNamespace(insert=lambda: [b"INSERT"], update=lambda: [b"UPDATE"], delete=lambda: [b"DELETE"])
    monkeypatch.setattr(calls, "Writes", lambda *_: writes)
    trials = calls._Trials(SimpleNamespace(current=SimpleNamespace(schema=SCHEMA, admin=None)))
    assert [trial.statements for trial in trials.of_program(TRIGGER)] == [[b"INSERT"], [b"UPDATE"]]
