"""Which isolation root gets where nspawn cannot work: with today's nspawn on cgroup v1, and in a container."""

import os
import re
import shlex
import subprocess

import pytest

from innobench import catalogue
from innobench.results.reader import open_campaign
from innobench.server.isolation import BACKENDS
from innobench.server.isolation.probe import probe
from support import forky
from support.command import command, isolations
from support.plans import brief_suite

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="nspawn and mount namespaces need root")

BOTH = [{"engine": "mariadb-10.11"}, {"engine": "mysql-8.4"}]
# A host with cgroup v1 or the hybrid has a tmpfs there.
CGROUP_1 = "{ [ ! -e /sys/fs/cgroup/cgroup.controllers ] || mount -t tmpfs tmpfs /sys/fs/cgroup; }"
CGROUP_2 = "mount -t cgroup2 none /sys/fs/cgroup"
CONTAINER = "mount -t tmpfs tmpfs /run && : >/run/.containerenv"


@pytest.fixture(scope="module")
def new_nspawn(scratch):
    """The shell command that puts it in the place of the pinned one."""
    program = forky.unpack(scratch / "new-nspawn", forky.NSPAWN, ["systemd-nspawn"]) / "systemd-nspawn"
    assert int(subprocess.run([program, "--version"], capture_output=True, check=True).stdout.split()[1]) >= 258
    return f"mount --bind {program} {catalogue.load().tool('systemd-nspawn').resolve()}"


def on_host(set_up, line, expect=0):
    env = {name: value for name, value in os.environ.items() if not name.startswith("SUDO")}
    script = ["unshare", "--mount", "sh", "-c", f"{set_up} && {line}"]
    done = subprocess.run(script, env=env, capture_output=True, text=True, timeout=900, check=False)
    assert done.returncode == expect, done.stderr
    return done


def innobench(*arguments):
    return shlex.join(map(str, [*command(), *arguments]))


@pytest.mark.parametrize("name", BACKENDS)
def test_a_probe_always_passes_where_the_isolation_works_and_leaves_nothing(name, scratch, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert [probe(catalogue.load(), scratch / "not-yet", name) for _ in range(20)] == [None] * 20
    assert not list(tmp_path.iterdir()) and not (scratch / "not-yet").exists()


def test_new_nspawn_gives_way_to_bwrap_on_cgroup_1(new_nspawn, tmp_path):
    done = on_host(f"{new_nspawn} && {CGROUP_1}", innobench("run", *brief_suite(tmp_path), "--out", tmp_path / "out"))
    why = "bwrap, since nspawn needs cgroup v2, which this host does not use"
    assert f"isolation: {why}\n" in done.stderr
    assert isolations(tmp_path / "out") == [("ok", "bwrap")]
    [host] = open_campaign(tmp_path / "out").manifest.hosts.values()
    assert [finding.state for finding in host.findings if finding.check == "isolation"] == [why]


def test_the_command_that_its_refusal_prints_works(new_nspawn, tmp_path):
    host = f"{new_nspawn} && {CGROUP_1}"
    line = innobench("run", *brief_suite(tmp_path), "--isolation", "nspawn", "--out", tmp_path / "it's out")
    refusal = on_host(host, line, expect=2).stderr
    assert "getting" not in refusal and "Or use --isolation bwrap" in refusal
    on_host(host, re.search(r"^ +(unshare .*)", refusal, re.MULTILINE)[1])
    assert isolations(tmp_path / "it's out") == [("ok", "nspawn")]
    doctor = on_host(host, innobench("doctor", "--no-probe", "--isolation", "nspawn")).stdout
    assert re.search(r"warn +isolation +nspawn needs cgroup v2.*\n +\$ unshare", doctor)


def test_new_nspawn_runs_both_families_on_cgroup_2(new_nspawn, tmp_path):
    line = innobench("run", *brief_suite(tmp_path, contenders=BOTH), "--out", tmp_path / "out")
    assert "isolation: nspawn, the first choice\n" in on_host(f"{new_nspawn} && {CGROUP_2}", line).stderr
    assert isolations(tmp_path / "out") == [("ok", "nspawn")] * 2


def test_root_in_a_container_runs_with_no_isolation(tmp_path):
    line = "setpriv --bounding-set=-sys_admin " + innobench("run", *brief_suite(tmp_path), "--out", tmp_path / "out")
    assert "docker run --privileged" in on_host(CONTAINER, f"{line} --isolation nspawn", expect=2).stderr
    assert re.search(
        "isolation: none, since nspawn .* container, and bwrap .* container", on_host(CONTAINER, line).stderr
    )
    assert isolations(tmp_path / "out") == [("ok", "none")]


def test_root_with_no_other_user_is_told_that_nothing_works(tmp_path):
    line = innobench("run", *brief_suite(tmp_path), "--out", tmp_path / "out")
    refusal = on_host("true", f"unshare --user --map-root-user {line}", expect=2).stderr
    assert "no isolation works on this host" in refusal and "as an ordinary user" in refusal
