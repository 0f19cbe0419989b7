"""`innobench engines`, on the real catalogue."""

import json

import pytest

from innobench import catalogue
from innobench.catalogue import added
from support.command import invoke
from support.pins import needs_x86, pins_of


def table_of(*options):
    lines = invoke("engines", *options).stdout.splitlines()
    assert all(len(line) <= 80 or len(line.split()) == 1 for line in lines), "only an address may be longer"
    return [line.split() for line in lines[1 : [*lines, ""].index("")]]


def test_each_series_has_one_row_with_the_engine_that_a_request_gives():
    known = catalogue.load()
    rows = {row[0]: row[1:] for row in table_of()}
    assert rows.keys() == {pin.engine.series for pin in known.pins}
    for series, row in rows.items():
        available = [pin for pin in known.pins if pin.engine.series == series and pin.available]
        assert row[0] == (known.resolve(series).id if available else "none")
        assert len(available) < 2 or row[3] == str(len(available) - 1)


def test_the_rest_is_shown_on_request():
    pins = catalogue.load().pins
    assert sorted(row[0] for row in table_of("--all")) == sorted(pin.engine.id for pin in pins)
    shown = [row[0] for row in table_of("--series", "MySQL 8.0")]
    assert sorted(shown) == sorted(pin.engine.id for pin in pins if pin.engine.series == "mysql-8.0")
    listed = json.loads(invoke("engines", "--series", "mysql-8.0", "--json").stdout)
    assert [entry["id"] for entry in listed] == shown
    assert [entry["id"] for entry in listed if entry["default"]] == [catalogue.load().resolve("mysql-8.0").id]


def test_a_long_name_of_the_users_fits_too(tmp_path, monkeypatch):
    monkeypatch.setenv("INNOBENCH_ENGINES", str(tmp_path))
    name = "n" * 40
    added.write(pins_of(f"mariadb-10.3.39-{name}:added")[0].changed(name=name))
    for options in ([], ["--all"], ["--series", "mariadb-10.3"]):
        table_of(*options)
        assert f"mariadb-10.3.39-{name}" in invoke("engines", *options).stdout


def test_a_misspelt_series_gets_the_nearest():
    assert "Did you mean mariadb-12.3?" in str(invoke("engines", "--series", "maraidb-12.3").exception)


CURRENT = {"mysql": "8.0 8.4 9.7", "mariadb": "11.4 11.8 12.3", "percona": "8.0 8.4 9.7"}


@pytest.mark.parametrize("series", [f"{family}-{number}" for family in CURRENT for number in CURRENT[family].split()])
@needs_x86
def test_a_current_series_has_a_binary_of_its_vendor(series):
    known = catalogue.load()
    pins = [pin for pin in known.pins if pin.engine.series == series and pin.engine.origin == "vendor"]
    assert pins and all((pin.sha256 or pin.sha512) and pin.engine.version in pin.url for pin in pins)
    assert known.package_set == "mirror" or not any(pin.reason for pin in pins)


@needs_x86
def test_every_engine_that_has_run_is_available_on_both_package_sets_and_nixpkgs_keeps_its_series():
    known = catalogue.load()
    tested = [pin.engine for pin in known.pins if pin.engine.origin in ("debian", "conda-forge")]
    assert len(tested) > 22
    assert all(known.resolve(f"{engine.family}-{engine.version}-{engine.origin}") == engine for engine in tested)
    for series in ("mariadb-10.11", "mysql-8.0", "mysql-8.4"):
        assert (known.resolve(series).origin == "nixpkgs") == (known.package_set == "nixpkgs")
