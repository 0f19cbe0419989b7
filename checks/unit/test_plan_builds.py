"""Which build a contender gets when the suite asks for a kind, and what a full study takes from its host."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench import settings
from innobench.campaign.planning import make_plan
from innobench.catalogue import Catalogue, Unavailable, added
from innobench.catalogue.pins import Input, Pin
from innobench.model.engine import Engine
from innobench.settings.known.file_io import ON_SIMULATED_IO
from innobench.suite import loader
from innobench.util.errors import InputError
from support.contenders import written

ORIGINS = {
    "mariadb-10.11.14": "nixpkgs",
    "mysql-8.4.8": "nixpkgs",
    "mysql-9.5.0": "conda-forge",
    "mysql-8.4.11": "vendor",
    "mysql-5.7.44": "vendor",
    "mariadb-10.11.16": "source",
    "mysql-9.6.0": "source",
    "mysql-8.4.9": "source",
    "mysql-8.4.8-source": "source",
}


def engine(name, origin):
    return Engine(id=name, family=name.split("-")[0], version=name.split("-")[1], origin=origin)


@pytest.fixture
def known(tmp_path, monkeypatch):
    monkeypatch.setenv("INNOBENCH_ENGINES", str(tmp_path))
    for name, kind in {"tuned": "directory", "patch": "source"}.items():
        files = Input(name="files", hash="", kind=kind)
        added.write(Pin(engine=engine(f"mysql-9.5.0-{name}", "added"), name=name, input=files))
    pins = [engine(*entry).model_dump() for entry in ORIGINS.items()]
    return Catalogue(json.loads(Path(os.environ["INNOBENCH_CATALOGUE"]).read_text()) | {"pins": pins})


def plan(known, suite="rw-local", size="full", engines="mariadb-10.11,mysql-8.4.8", builds=None, **options):
    overrides = loader.Overrides(keys={"builds": builds} if builds else {}, engines=engines)
    return make_plan(loader.load(suite, size, overrides), known, **options)


def ids(made):
    return [entry.engine.id for entry in made.entered]


@pytest.mark.parametrize(
    ("request_", "builds", "expected"),
    [
        ("mysql-8.4", "any", "mysql-8.4.8"),
        ("mysql-8.4", "native-aio", "mysql-8.4.11"),
        ("mysql-8.4.8", "native-aio", "mysql-8.4.8-source"),
        ("mysql-8.4", "source", "mysql-8.4.9"),
        ("mariadb", "native-aio", "mariadb-10.11.16"),
        ("mysql-9.5", "native-aio", "mysql-9.5.0"),
        ("tuned", "native-aio", "mysql-9.5.0-tuned"),
        ("patch", "source", "mysql-9.5.0-patch"),
    ],
)
def test_the_kind_of_build_decides_among_the_pins_that_match(known, request_, builds, expected):
    assert known.resolve(request_, builds=builds).id == expected


@pytest.mark.parametrize("request_", ["mysql-5.7", "tuned"])
def test_source_is_never_replaced_by_a_binary(known, request_):
    with pytest.raises(Unavailable, match=rf"no source for {request_}.*\n.*mysql-9\.6\.0"):
        known.resolve(request_, builds="source")


def test_a_binary_is_not_offered_for_source_that_is_unavailable(known):
    with pytest.raises(Unavailable, match=r"\n  mysql-8\.4\.9 is available,"):
        known.resolve("mysql-8.4.8", builds="source", unbuilt=["mysql-8.4.8-source"])


@given(st.sampled_from(list(ORIGINS)), st.sampled_from(["any", "native-aio", "source"]))
def test_no_kind_of_build_changes_an_exact_version(known, request_, builds):
    try:
        assert known.resolve(request_, builds=builds).version == request_.split("-")[1]
    except Unavailable:
        assert builds == "source"


def test_a_full_study_runs_on_libaio_and_says_what_it_compiles(known):
    made = plan(known)
    assert [entry.settings["async_io"] for entry in made.contenders.values()] == ["libaio", "libaio"]
    assert any(note.endswith("mariadb-10.11.16 and mysql-8.4.8-source.") for note in made.notes)
    assert ON_SIMULATED_IO not in made.notes


@pytest.mark.parametrize("change", [{"size": "quick"}, {"builds": " Any"}, {"suite": "gate"}])
def test_other_plans_compile_nothing_and_say_what_that_costs(known, change):
    made = plan(known, **change)
    assert ids(made) == ["mariadb-10.11.14", "mysql-8.4.8"]
    assert ON_SIMULATED_IO in made.notes


def test_a_preferred_build_that_fails_gives_way_to_another_and_the_stored_suite_keeps_that(known):
    made = plan(known, unbuilt={"mysql-8.4.8-source": "it does not compile"})
    assert ids(made)[1] == "mysql-8.4.8"
    assert ids(make_plan(loader.Chosen("again", "", made.suite), known)) == ids(made)


def test_a_misspelt_kind_is_named(known):
    with pytest.raises(InputError, match=r"builds.*Did you mean source\?"):
        plan(known, builds="sources")


def test_bisect_compiles_only_a_series_without_a_binary(known):
    between = known.between(known.resolve("mysql-5.7"), engine("mysql-9.7.0", "vendor"))
    assert [one.version for one in between] == ["5.7.44", "8.4.8", "8.4.11", "9.5.0", "9.6.0", "9.7.0"]


@pytest.mark.parametrize("suite", ["rw-local", "ro-network", "orders", "tpcc"])
def test_a_fair_full_suite_takes_io_capacity_from_the_disk(known, suite):
    made = plan(known, suite)
    assert made.wants_probe
    assert not any("innodb_io_capacity" in text for text in made.configs().values())
    for contender in settings.agree(made.entered, probed_iops=18_000)[0]:
        assert [written(contender)[f"innodb_io_capacity{end}"] for end in ("", "_max")] == ["9000", "18000"]


@pytest.mark.parametrize("suite", ["gate", "as-deployed", "mariadb-2013", "mariadb-2026", "percona-2026"])
def test_a_suite_with_its_own_io_capacity_keeps_it(known, suite):
    assert not plan(known, suite).wants_probe


def test_shards_of_a_full_study_assume_one_disk_and_say_so(known):
    made = plan(known, shard=(1, 2))
    assert {entry.settings["io_capacity"] for entry in made.contenders.values()} == {2500}
    assert any("assume 5000 IOPS" in note for note in made.notes)
