"""Which engine a contender gets when its own cannot be had."""

from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench import catalogue
from innobench.campaign.planning import make_plan, without_engines
from innobench.suite import files, loader
from innobench.util.errors import InputError
from support.plans import SMALL, plan_of


def with_contenders(*entries):
    return SMALL + "".join(f"[[contenders]]\n{entry}\n" for entry in entries)


def test_a_stand_in_or_an_absence_is_said(tmp_path):
    text = SMALL.replace('"mysql-8.4"', '"mysql-5.0"\nlabel = "Old"\nstand_ins = ["mariadb-5.3", "mysql-8.4"]')
    plan = plan_of(tmp_path, text + '[[contenders]]\nengine = "mysql-5.1"\noptional = true\n')
    stand_in = plan.entered[1].engine.id
    assert [entry.label for entry in plan.entered[1:]] == [f"Old (as {stand_in})"]
    assert f"{stand_in} stands in for mysql-5.0" in plan.notes[0]
    assert "mysql-5.1 is left out" in plan.notes[1]


@pytest.mark.parametrize(
    "typed", ["msyql-8.4", "mysql-84", "mysql-8.44", "mysql-8,4", "mariadb-10.111", "mariadb-8.4", "pached"]
)
@pytest.mark.parametrize(
    "entry",
    [
        'engine = "{}"\noptional = true',
        'engine = "{}"\nstand_ins = ["mysql-8.4"]',
        'engine = "mysql-8.4"\nstand_ins = ["{}"]',
    ],
)
def test_a_misspelt_engine_is_an_error_whatever_covers_it(tmp_path, entry, typed):
    with pytest.raises(InputError, match=f"there is no engine {typed}"):
        plan_of(tmp_path, with_contenders(entry.format(typed)))


def test_every_misspelling_is_named_at_once(tmp_path):
    text = with_contenders('engine = "msyql-8.4"\nstand_ins = ["maraidb-10.11"]')
    with pytest.raises(InputError, match=r"(?s)msyql-8.4.*mean mysql-8.4.*maraidb-10.11.*mean mariadb-10.11"):
        plan_of(tmp_path, text)


@pytest.mark.parametrize("name", ["mariadb-10.0", "MySQL 8.1.0", "mysql-26.7", "percona-5.6.51-91.0", "mariadb-13.0"])
def test_a_real_release_without_a_pin_may_be_optional(tmp_path, name):
    plan = plan_of(tmp_path, with_contenders(f'engine = "{name}"\noptional = true'))
    assert len(plan.entered) == 2 and "is left out" in plan.notes[0]


@pytest.mark.parametrize(
    ("keys", "objection"), [("", "is a contender already"), ('settings.binlog = "innodb"', "cannot honour binlog")]
)
def test_an_optional_contender_takes_no_stand_in_that_is_of_no_use(tmp_path, keys, objection):
    entry = f'engine = "mariadb-12.3.1"\nstand_ins = ["mariadb-10.11"]\noptional = true\n{keys}'
    plan = plan_of(tmp_path, with_contenders(entry))
    assert len(plan.entered) == 2 and objection in plan.notes[0]


def test_a_series_that_fails_to_build_does_not_become_another_release_unasked(tmp_path):
    plan = plan_of(tmp_path)
    assert without_engines(plan, {plan.entered[1].engine.id: "no space"}, catalogue.load()) is plan


def test_an_engine_has_the_same_stand_ins_in_every_shipped_suite():
    stand_ins = defaultdict(set)
    for name in files.shipped():
        for size in loader.SIZES:
            for spec in loader.load(name, size).suite.contenders:
                stand_ins[spec.engine].add(tuple(spec.stand_ins))
    assert stand_ins["mariadb-12.1.2"]
    assert {engine: lists for engine, lists in stand_ins.items() if len(lists) > 1} == {}


@given(st.sampled_from(["rw-local", "percona-2026", "mariadb-2026", "versions-2014"]), st.data())
def test_whichever_builds_fail_a_study_says_so_and_runs_none_of_them(name, data):
    known = catalogue.load()
    plan = make_plan(loader.load(name, "smoke" if name != "rw-local" else "full"), known)
    for _ in range(3):
        failed = data.draw(st.sampled_from([entry.engine.id for entry in plan.entered]))
        before, plan = plan, without_engines(plan, {failed: "it broke"}, known)
        assert (f"The build of {failed} ended with: it broke" in plan.notes) == (plan is not before)
        assert not plan.unbuilt.keys() & {entry.engine.id for entry in plan.entered}
        assert {cell.contender for cell in plan.cells} == plan.contenders.keys()
        assert len(plan.entered) >= sum(not spec.optional for spec in plan.chosen.suite.contenders)
