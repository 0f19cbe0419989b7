"""Which pin a request gives, and what Nix's answers are taken to mean."""

import base64
import json
import re
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.catalogue import Catalogue, Unavailable, store
from innobench.catalogue.closures import closure_in, graph_of, sri
from innobench.catalogue.pins import checked_name, choose
from innobench.server.host.checks.limits import SYSCTLS
from innobench.util.errors import InputError
from support.pins import pins_of

ROOT = Path(__file__).parents[2]
AVAILABLE = ["mariadb-10.11.18", "mysql-9.6.0", "mysql-8.4.2", "mysql-8.4.0", "mysql-8.0.33", "percona-8.0.45-36"]
UNAVAILABLE = ["mariadb-12.3.2", "mysql-8.4.8"]


@pytest.fixture
def known(tmp_path, monkeypatch):
    monkeypatch.setenv("INNOBENCH_ENGINES", str(tmp_path))
    pins = [
        {"id": name, "family": name.split("-")[0], "version": name.split("-", 1)[1], "origin": "test", "reason": reason}
        for names, reason in ((AVAILABLE, None), (UNAVAILABLE, "no mirror has it"))
        for name in names
    ]
    unused = dict.fromkeys(["package_set", "source", "harness", "tools", "shell"], "unused")
    return Catalogue(unused | {"pins": pins, "kernels": {}})


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("mysql-8.4", "mysql-8.4.2"),
        ("mysql-8.4.0", "mysql-8.4.0"),
        ("mysql-8", "mysql-8.4.2"),
        (" MySQL 8.0 ", "mysql-8.0.33"),
        ("mysql8.0", "mysql-8.0.33"),
        ("mariadb_10.11", "mariadb-10.11.18"),
        ("mariadb", "mariadb-10.11.18"),
        ("Percona Server 8.0.45", "percona-8.0.45-36"),
        ("percona-server-8.0.45-36", "percona-8.0.45-36"),
    ],
)
def test_a_request_gives_the_first_available_pin(known, request_, expected):
    assert known.resolve(request_).id == expected


@pytest.mark.parametrize("request_", ["mysql-8.0.3", "mariadb-10.1", "mysql-8.4.1", "percona-8.0.45-3", "", "my"])
def test_part_of_a_number_matches_nothing(known, request_):
    with pytest.raises(InputError, match="there is no engine"):
        known.resolve(request_)


def test_an_unavailable_version_is_not_replaced(known):
    with pytest.raises(Unavailable, match=r"no mirror has it\n.*mysql-8\.4\.2"):
        known.resolve("mysql-8.4.8")


def test_a_misspelling_gets_the_nearest_name(known):
    with pytest.raises(InputError, match=r"Did you mean mariadb-10\.11\?"):
        known.resolve("maraidb-10.11")


@given(
    st.lists(st.sampled_from(["mysql", "mariadb", *"-_. 0148"])).map("".join)
    | st.builds("mysql-8.{}.{}".format, st.integers(0, 4), st.integers(0, 40))
)
def test_any_request_gives_an_error_or_the_numbers_asked_for(known, request_):
    try:
        engine = known.resolve(request_)
    except InputError:
        return
    asked = [int(number) for number in re.findall(r"\d+", request_)]
    assert engine.id in AVAILABLE
    assert list(engine.release[: len(asked)]) == asked


def test_releases_between_two_keep_their_direction(known):
    old, new = known.resolve("mysql-8.0"), known.resolve("mysql-9.6")
    assert [engine.version for engine in known.between(old, new)] == ["8.0.33", "8.4.0", "8.4.2", "9.6.0"]
    assert known.between(new, old) == known.between(old, new)[::-1]
    with pytest.raises(InputError, match="different families"):
        known.between(old, known.resolve("mariadb"))


@pytest.mark.parametrize("name", ["Debian", "source", "vendor", "nixpkgs", "conda-forge", "a..b"])
def test_a_users_build_cannot_have_a_name_that_would_give_another_engine(name):
    with pytest.raises(InputError, match="cannot name an engine"):
        checked_name(name)


def test_an_id_goes_before_a_release_with_its_origin():
    pins = pins_of("mariadb-10.11.18:debian mariadb-10.11.18-debian:added")
    assert choose("mariadb-10.11.18-debian", pins) == pins[1]
    assert choose("mariadb-10.11.18-debian", pins[:1]) == pins[0]


def test_a_damaged_pin_of_the_user_is_named(known, tmp_path):
    (tmp_path / "mine.json").write_text("{")
    with pytest.raises(InputError, match=r"mine\.json"):
        known.resolve("mysql")


def test_engines_that_are_handed_over_need_no_pin(known, tmp_path, monkeypatch):
    (tmp_path / "engine.json").write_text('{"family": "mysql", "version": "8.4.8"}')
    monkeypatch.setenv("INNOBENCH_ENGINES", str(tmp_path / "none"))
    monkeypatch.setenv("INNOBENCH_FLAKE_ENGINES", json.dumps({"My_Server": str(tmp_path)}))
    monkeypatch.setenv("INNOBENCH_BUILT", json.dumps(dict.fromkeys(["mysql-8.4.8", "mysql-8.4.8-x"], str(tmp_path))))
    requests = ["My_Server", "mysql-8.4.8", "mysql-8.4.8-x", "mysql-8.4"]
    assert [(known.resolve(request).id, known.resolve(request).origin) for request in requests] == [
        ("mysql-8.4.8-my-server", "added"),
        ("mysql-8.4.8", "test"),
        ("mysql-8.4.8-x", "added"),
        ("mysql-8.4.2", "test"),
    ]


@pytest.mark.parametrize("heading", ["error: builder for '{}' failed with exit code 1;", "error: Cannot build '{}'."])
def test_a_failed_compilation_gives_its_cause_and_its_log(heading):
    recipe = f"/nix/store/{'a' * 32}-mysql-9.6.0-compiled.drv"
    said = f"{heading.format(recipe)}\n   > make: *** Error 2\n   > innobench: it does not compile: a.cc:1: error: no\n"
    script = "import sys; sys.exit(sys.argv[1])"
    with pytest.raises(InputError, match=rf"does not compile: a\.cc:1: error: no\n.*--read-log {recipe}$"):
        store.call([sys.executable, "-c", script, said])


def test_each_spelling_of_a_hash_means_the_same():
    empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    expected = "sha256-" + base64.b64encode(bytes.fromhex(empty)).decode()
    assert {sri(empty), sri("sha256:0mdqa9w1p6cmli6976v4wi0sw9r4p5prkj7lzfd1877wk11c9c73"), sri(expected)} == {expected}


def test_a_closure_is_read_from_a_table_or_a_list():
    graph = {
        "/a": {"narHash": "sha256-a", "references": ["/a", "/b"]},
        "/b": {"narHash": "sha256-b", "references": []},
        "/c": {"narHash": "sha256-c", "references": ["/a"]},
    }
    closure = closure_in(graph, "/a")
    assert closure.requisites == {"/a": "sha256-a", "/b": "sha256-b"}
    assert closure_in([{"path": path, **entry} for path, entry in graph.items()], "/a") == closure
    closures = [closure_in(graph, "/c"), closure]
    assert [closure_in(graph_of(closures), path) for path in ("/c", "/a")] == closures


def test_the_locks_are_the_wanted_ones_and_hold_no_address():
    wanted = tomllib.loads((ROOT / "modules/mirror/wanted.toml").read_text())
    wanted |= wanted.pop("engines") | wanted.pop("sources")
    locks = {path.stem: path.read_text() for path in (ROOT / "modules/mirror/locks").rglob("*.json")}
    assert locks.keys() == wanted.keys()
    for name, text in locks.items():
        assert "://" not in text
        locked = {package["name"] for package in json.loads(text)["packages"]}
        asked = wanted[name].get("packages") or [wanted[name].get("server") or wanted[name]["source"]]
        assert {re.split("[=<]", specification)[0] for specification in asked} <= locked, name


def test_the_nixos_module_meets_the_doctors_limits():
    values = dict(re.findall(r'"([a-z0-9_.-]+)" = (\d+);', (ROOT / "modules/bench-host.nix").read_text()))
    for check in SYSCTLS:
        assert check.name == "fs.file-max" or int(values[check.name]) >= check.enough
