"""The built catalogue: its tools need nothing of the caller, and its engines are what their pins say."""

import json
import subprocess

import pytest

from innobench import catalogue
from support.command import innobench

TOOLS = ["bwrap", "cp", "iostat", "mpstat", "mysql", "openssl", "prlimit", "pt-mysql-summary", "setpriv", "sysbench"]
STUDIED = """mariadb-10.11.16 mariadb-11.4.10 mariadb-11.8.6 mariadb-12.1.2 mariadb-12.3.2 mysql-5.7.44 mysql-8.0.45
mysql-8.4.8 mysql-9.6.0 percona-5.7.44-48 percona-8.0.45-36 percona-8.4.7-7"""


@pytest.mark.parametrize("name", [*TOOLS, "systemd-nspawn", "taskset", "vmstat"])
def test_a_tool_runs_with_an_empty_environment(name):
    option = {"iostat": "-V", "mpstat": "-V", "openssl": "version"}.get(name, "--version")
    done = subprocess.run([catalogue.load().tool(name), option], env={}, capture_output=True, text=True, check=True)
    assert any(character.isdigit() for character in done.stdout)


def test_the_catalogue_has_every_version_of_the_studies():
    listed = json.loads(innobench("engines", "--json").stdout)
    ids = [entry["id"] for entry in listed]
    assert set(STUDIED.split()) <= set(ids)
    assert len(ids) == len(set(ids))
    assert all(entry["available"] == (entry["reason"] is None) for entry in listed)


def test_a_built_engine_is_described_with_its_closure():
    builds = json.loads(innobench("engines", "build", "mariadb-10.11", "mysql-8.4").stdout)
    for build in builds:
        assert build["facts"]["banner"].startswith(build["engine"]["version"])
        assert build["basedir"] in build["closure"]["requisites"]
        assert all(digest.startswith("sha256-") for digest in build["closure"]["requisites"].values())
    assert "io_uring" in builds[0]["facts"]["aio"]
