"""scripts/nix-mirror, with the real Nix and the machine's real package clients."""

import json
import os
import subprocess

import pytest

from innobench import catalogue
from support import stand_in
from support.flake import copy_of_flake, edit_lock, nix_mirror, path_without
from support.website import serving

MYSQL, MARIADB = '.#engines."mysql-8.4"', '.#engines."mariadb-10.11"'
LOCKED = [("engines/mysql-8.4.2", "libzlib", MYSQL), ("engines/mariadb-10.11", "libaio1", MARIADB)]


@pytest.fixture
def flake(tmp_path):
    return copy_of_flake(tmp_path / "my flake")


def without(tmp_path, *programs):
    return {"PATH": str(path_without(tmp_path / "bin", *programs)), "MAMBA_EXE": "", "CONDA_EXE": ""}


def test_a_git_flake_runs_from_anywhere_and_a_second_call_fetches_nothing(tmp_path):
    flake = copy_of_flake(tmp_path / "repository")
    for command in ("init -q", "add -A", "-c user.name=test -c user.email=test@localhost commit -qm test"):
        subprocess.run(["git", *command.split()], cwd=flake, check=True)
    arguments = ["run", f"git+file://{flake}#bench-rw-local", "--", "--help"]
    assert "--size" in nix_mirror(flake, *arguments, cwd="/").stdout
    again = nix_mirror(flake, *arguments, cwd="/", env=without(tmp_path, "apt-get", "micromamba", "mamba", "conda"))
    assert again.stderr == ""


def test_a_copy_of_the_source_builds_the_same_harness_and_keeps_its_lock_file(flake):
    before = (flake / "flake.lock").read_bytes()
    done = nix_mirror(flake, "build")
    assert (flake / "result").readlink() == catalogue.load().harness
    assert "lock file" not in done.stderr
    assert "nix-mirror refresh" in nix_mirror(flake, "flake", "update", expect=2).stderr
    assert (flake / "flake.lock").read_bytes() == before


@pytest.mark.parametrize(("lock", "package", "engine"), LOCKED)
def test_a_wrong_hash_is_fatal(flake, lock, package, engine):
    edit_lock(flake, lock, package, sha256="0" * 64)
    message = nix_mirror(flake, "build", engine, expect=2).stderr
    assert f"does not have the hash that the lock {lock} pins" in message
    assert not (flake / "result").exists()


@pytest.mark.parametrize(("lock", "package", "engine"), LOCKED)
def test_a_dropped_pin_names_the_command_that_mends_it(flake, lock, package, engine):
    edit_lock(flake, lock, package, sha256="0" * 64, version="0.0.1")
    message = nix_mirror(flake, "build", engine, expect=2).stderr
    name = lock.removeprefix("engines/")
    assert f"no longer has {package} 0.0.1," in message and f"scripts/nix-mirror refresh {name}" in message
    assert f"{name}: rewritten" in nix_mirror(flake, "refresh", name).stderr
    packages = json.loads((flake / f"modules/mirror/locks/{lock}.json").read_text())["packages"]
    assert next(entry for entry in packages if entry["name"] == package)["version"] != "0.0.1"


@pytest.mark.parametrize(("locked", "client"), [(LOCKED[0], "micromamba"), (LOCKED[1], "apt-get")])
def test_a_missing_client_is_named_where_nixpkgs_cannot_be_had(flake, tmp_path, locked, client):
    lock, package, engine = locked
    (tmp_path / "nixpkgs").mkdir()
    stand_in.lock_to(flake, tmp_path / "nixpkgs")
    edit_lock(flake, lock, package, sha256="0" * 64)
    message = nix_mirror(flake, "build", engine, expect=2, env=without(tmp_path, client, "mamba", "conda")).stderr
    assert f"no {client}, and Nix cannot get one from nixpkgs" in message
    assert message.count("error:") == 1


def test_a_mirror_without_the_suite_is_told_from_one_that_cannot_be_reached(flake, tmp_path):
    lock, package, engine = LOCKED[1]
    edit_lock(flake, lock, package, sha256="0" * 64)
    with serving(tmp_path / "site") as site:
        for address, cause in (
            (site, "does not have that suite"),
            (site.replace("http:", "https:"), "network and proxy"),
        ):
            env = {"INNOBENCH_DEBIAN_MIRROR": address, "INNOBENCH_MIRROR_CACHE": str(tmp_path / "cache")}
            message = nix_mirror(flake, "build", engine, expect=2, env=env).stderr
            assert cause in message and "no longer has" not in message


def test_rebuilding_gives_the_same_bytes(flake):
    targets = [".#default", ".#tools", MYSQL, f"{MYSQL}.tree", MARIADB, f"{MARIADB}.tree"]
    nix_mirror(flake, "build", "--no-link", *targets)
    assert nix_mirror(flake, "build", "--no-link", "--rebuild", *targets).stderr.count("checking outputs") == 6


def test_the_development_shell_has_the_checkers_and_the_catalogue(flake):
    script = "ruff --version && python -m mypy --version && python -m innobench engines"
    assert "mariadb-10.11" in nix_mirror(flake, "develop", "--command", "bash", "-ec", script).stdout


@pytest.mark.skipif(os.geteuid() != 0, reason="becoming another user needs root")
def test_a_user_who_is_not_root_builds_and_runs_from_an_empty_store(scratch):
    home = scratch / "nobody"
    flake = copy_of_flake(home / "flake")
    os.chown(home, 65534, 65534)
    user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    env = {"HOME": str(home), "XDG_DATA_HOME": "", "NIX_CONFIG": "", "TMPDIR": str(home)}
    env |= {"INNOBENCH_MIRROR_CACHE": "", "XDG_CACHE_HOME": str(home / ".cache")}
    done = nix_mirror(flake, "run", MARIADB, "--", "--no-defaults", "--version", prefix=user, env=env)
    assert "MariaDB" in done.stdout
    assert "a store of your own" in done.stderr
    assert list(home.glob(".local/share/innobench/store/nix/store/*-mariadb-10.11.*/engine.json"))
