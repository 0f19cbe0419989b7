"""Slips on the command line get a message, and never another meaning or a traceback."""

import os

import pytest

from innobench.load.sql import Endpoint
from support.command import innobench, invoke
from support.plans import SMALL
from support.synthetic import write_campaign

LATIN_1 = os.fsdecode(b"caf\xe9")


def test_every_name_that_is_set_twice_is_refused_at_once():
    twice = ["--set", "io_capacity=200", "--set", "IO-capacity=400", "--my-cnf", "a=1", "--my-cnf", "a=2"]
    error = str(invoke("plan", "rw-local", *twice).exception)
    assert "--set IO-capacity is given twice, as 200 and as 400" in error and "--my-cnf a is given twice" in error
    assert invoke("plan", "rw-local", *["--set", "io_capacity=200"] * 2).exit_code == 0


@pytest.mark.parametrize("server", ["mysql://app:secret@db/shop", "jdbc:mariadb://db:3306", "app:secret@db", "a b"])
def test_plan_refuses_a_server_that_run_would_refuse_and_shows_no_password(server):
    error = str(invoke("plan", "rw-network", "--server", server).exception)
    assert "is not an SSH target" in error and "secret" not in error


def test_paths_that_are_not_utf_8_work(tmp_path):
    (tmp_path / f"{LATIN_1}.toml").write_text(SMALL)
    assert innobench("plan", tmp_path / f"{LATIN_1}.toml").stdout.startswith("caf?: A test")
    campaign = write_campaign(tmp_path / LATIN_1, {"mysql-8.4.2": {1: [100]}})
    innobench("report", campaign.root, "--out", tmp_path / f"{LATIN_1}.md")
    assert "caf%E9-figures/" in (tmp_path / f"{LATIN_1}.md").read_text()


def test_no_login_leads_to_a_default_socket_or_port():
    with pytest.raises(ValueError, match="no port"):
        Endpoint(user="root", password="").connect()
    assert Endpoint(host="localhost", port=5, user="a", password="").address == {"host": "127.0.0.1", "port": "5"}
