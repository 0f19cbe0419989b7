"""`--engines A..B`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.catalogue.ranges import in_range
from innobench.util.errors import InputError
from support.command import invoke
from support.pins import needs_x86, pins_of
from support.plans import SMALL, plan_of

PINS = pins_of(
    """
    mysql-8.4.9:nixpkgs mysql-8.0.45:nixpkgs mysql-8.4.13:vendor mysql-8.0.45-vendor:vendor mysql-8.0.46:vendor
    mysql-8.0.44:vendor mysql-8.4.2:conda-forge mysql-8.2.0:conda-forge mysql-8.0.22:conda-forge
    mysql-8.0.19:conda-forge mysql-8.4.8:source mysql-8.0.45-source:source mysql-9.1.0:source mysql-8.0.30-mine:added
    mariadb-10.11.18:debian
    """,
    unavailable="mysql-8.0.21:conda-forge",
)


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("mysql-8.0.19..mysql-8.0.44", "8.0.19 8.0.22 8.0.44"),
        ("MySQL 8.0.19 .. 8.0.22", "8.0.19 8.0.22"),
        ("mysql-8.2..mysql-8.4", "8.2.0 8.4.2 8.4.9 8.4.13"),
        ("mysql-8.4..mysql-8.4", "8.4.2 8.4.9 8.4.13"),
        ("mysql-8.4.9..8.4", "8.4.9 8.4.13"),
        ("mysql-8.4..8.2", "8.4.13 8.4.9 8.4.2 8.2.0"),
        ("mysql-8.4.13..9", "8.4.13 9.1.0"),
        ("mysql-8.0.44..8.0.46", "8.0.44 8.0.45-vendor 8.0.46"),
        ("mysql-8.0.22..8.0.46", "8.0.22 8.0.44 8.0.45 8.0.46"),
        ("mysql-8.0.46..8.0.22", "8.0.46 8.0.45 8.0.44 8.0.22"),
        ("mysql-8.0.22..8.0.22", "8.0.22"),
    ],
)
def test_a_range_has_each_available_release(request_, expected):
    assert [engine.id.removeprefix("mysql-") for engine in in_range(request_, PINS)] == expected.split()


def test_a_range_of_compiled_builds_has_no_binary():
    found = in_range("mysql-8.0..mysql-9.1", PINS, "source")
    assert [engine.id for engine in found] == ["mysql-8.0.45-source", "mysql-8.4.8", "mysql-9.1.0"]


def test_native_aio_prefers_a_binary_with_libaio_and_compiles_nothing_for_it():
    found = in_range("mysql-8.0.45..8.4.9", PINS, "native-aio")
    assert [engine.id for engine in found] == [
        f"mysql-{name}" for name in ("8.0.45-vendor", "8.0.46", "8.2.0", "8.4.2", "8.4.9")
    ]


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ("mysql-8.0..", "Write both ends"),
        ("..mysql-8.0", "Write both ends"),
        ("mysql-8.0..8.2..8.4", "Write both ends"),
        ("mysql-8.0..mariadb-10.11", "different families"),
        ("mysql-8.0.21..8.4", "mysql-8.0.21 is unavailable"),
        ("mysql-8.0.23..8.4", "Nearest: 8.0.22 and 8.0.30"),
        ("mysql-8.0..8.5", "there is no engine mysql-8.5"),
    ],
)
def test_a_wrong_range_is_refused(request_, cause):
    with pytest.raises(InputError, match=cause):
        in_range(request_, PINS)


BINARIES = [pin.engine for pin in PINS if pin.available and pin.engine.origin in ("nixpkgs", "vendor", "conda-forge")]


@given(st.sampled_from(BINARIES), st.sampled_from(BINARIES))
def test_no_binary_release_between_two_is_left_out_or_repeated(first, last):
    found = in_range(f"{first.id}..{last.id}", PINS)
    low, high = sorted([first.release, last.release])
    inner = sorted({engine.release for engine in BINARIES if low < engine.release < high}, reverse=first.release > low)
    assert (found[0], found[-1]) == (first, last)
    assert in_range(f"{last.id}..{first.id}", PINS) == found[::-1]
    assert [engine.release for engine in found[1:-1]] == inner


def planned(folder, engine, label="", **overrides):
    """Each contender's label, and whether it has the settings of the suite's one entry."""
    entry = (
        f'[[contenders]]\nengine = "{engine}"\nmy_cnf = {{ sort_buffer_size = "1M" }}\n{label and f"label = {label!r}"}'
    )
    plan = plan_of(folder, SMALL.partition("[[contenders]]")[0] + entry, **overrides)
    found = {contender.label: "sort_buffer_size" in contender.my_cnf for contender in plan.contenders.values()}
    return {label.replace("mysql-8.0.", ""): has for label, has in found.items()}, plan.suite.baseline


@needs_x86
@pytest.mark.parametrize(
    ("engine", "label", "engines", "expected"),
    [
        ("mysql-8.0.20..8.0.22", "", None, {"20": True, "21": True, "22": True}),
        ("mysql-8.0.20..8.0.21", "Old", "old,mysql-8.0.22", {"Old 20": True, "Old 21": True, "22": False}),
        ("mysql-8.0.20..8.0.22", "", "mysql-8.0.21", {"21": True}),
        ("mysql-8.0.20..8.0.22", "Old", "mysql-8.0.19..8.0.20", {"19": False, "Old 20": True}),
        ("mysql-8.0.21", "", "mysql-8.0.20..8.0.22", {"20": False, "21": True, "22": False}),
        ("mysql-8.0.23..8.0.24", "", "mysql-8.0.20", {"20": False}),
    ],
)
def test_a_release_keeps_its_settings_whether_it_is_named_alone_or_in_a_range(
    tmp_path, engine, label, engines, expected
):
    assert planned(tmp_path, engine, label, engines=engines)[0] == expected


@needs_x86
def test_the_label_of_a_range_names_its_first_release_as_the_baseline(tmp_path):
    chosen = {"engines": "mysql-8.0.19,old", "keys": {"baseline": "old"}}
    assert planned(tmp_path, "mysql-8.0.20..8.0.21", "Old", **chosen)[1] == "Old mysql-8.0.20"


@needs_x86
def test_a_plan_compiles_no_release_of_a_range_for_the_sake_of_libaio(tmp_path):
    plan = plan_of(tmp_path, engines="mysql-9.5..9.6", keys={"builds": "native-aio"})
    assert [contender.engine.origin for contender in plan.contenders.values()] == ["conda-forge"] * 2


@pytest.mark.parametrize("command", ["shell {}", "engines build {}", "bisect mysql-8.4 {}"])
def test_a_command_that_takes_one_engine_refuses_a_range(command):
    refusal = invoke(*command.format("mysql-8.0.20..8.0.22").split()).exception
    assert isinstance(refusal, InputError) and "Name one release" in str(refusal)
