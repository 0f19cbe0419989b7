"""Whatever starts a server or loads the host waits for a campaign."""

import json
from types import SimpleNamespace

import pytest

from innobench.util import locks
from innobench.util.errors import HostError
from support.command import invoke
from support.plans import brief_suite
from support.query_logs import saved


class WaitedError(Exception):
    pass


@pytest.fixture(autouse=True)
def impatient(tmp_path, monkeypatch):
    def sleep(_seconds):
        raise WaitedError

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INNOBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("INNOBENCH_HOST_LOCK", str(tmp_path / "lock"))
    monkeypatch.setattr(locks, "time", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr("innobench.server.isolation.choice.Isolations.settle", lambda *_: "none")


@pytest.mark.parametrize(
    "line",
    [
        "upgrade --dump dump.sql --queries log --engines mariadb-10.11,mysql-8.4",
        "shell mariadb-10.11",
        "run brief.json --size smoke",
        "overhead",
        "doctor --strict",
        "plan rw-local --build",
        "engines build mysql-8.4",
        "engines add .",
    ],
)
def test_it_waits_for_a_campaign_before_it_starts_or_builds_anything(tmp_path, line):
    (tmp_path / "dump.sql").write_text("CREATE TABLE t (id INT);\n")
    saved(tmp_path, "SELECT id FROM t").rename(tmp_path / "log")
    (tmp_path / "mine.lua").write_text("function prepare() end\nfunction event() end\n")
    brief_suite(tmp_path, workloads=[{"name": "mine", "script": "mine.lua", "prepare": True}])
    with locks.host_lock("the campaign", pytest.fail):
        done = invoke(*line.split())
    assert isinstance(done.exception, WaitedError), repr(done.exception)
    assert ": the campaign" in done.output and not any(tmp_path.glob("cache/*/*"))


def test_doctor_leaves_the_disk_alone_beside_a_campaign_and_says_so(monkeypatch):
    monkeypatch.setattr("innobench.cli.doctor._nix_and_isolation", lambda *_: [])
    with locks.host_lock("the campaign", pytest.fail):
        said = invoke("doctor", "--json").output
    assert "The disk is not probed, since this host is in use: the campaign" in said
    assert json.loads(said[said.index("{") : said.rindex("}") + 1])["facts"].get("fsync_ms") is None


def test_shells_run_side_by_side_and_a_campaign_waits_for_them():
    first, second = (locks.host_lock(name, pytest.fail, shared=True) for name in ("a shell", "another shell"))
    with first, second, pytest.raises(WaitedError):
        locks.host_lock("the campaign", print).__enter__()


def test_a_users_file_is_not_taken_for_the_lock(tmp_path):
    (tmp_path / "lock").write_text("[mysqld]\n")
    with pytest.raises(HostError, match="did not write"):
        locks.host_lock("the campaign", print).__enter__()
    assert (tmp_path / "lock").read_text() == "[mysqld]\n"
