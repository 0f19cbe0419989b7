"""The guarantees of each back end, seen from outside while a campaign runs."""

import os
import signal
from pathlib import Path

import pytest

from innobench.results.reader import open_campaign
from support.command import export, in_process, innobench
from support.plans import brief_suite, light_suite
from support.watching import SERVERS, Watched

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="nspawn and mount namespaces need root")

CONFLICTING = "[mysqld]\nmax_allowed_packet = 7340032\nnonesuch = 1\n[client]\nport = 1\nhost = 127.0.0.9\n"
WITH_OVERLAID_ETC = 'mount -t overlay overlay -o "lowerdir=$1:/etc" /etc && shift && exec "$@"'


def mapped_files(process):
    lines = Path(f"/proc/{process.pid}/maps").read_text().splitlines()
    return {fields[5] for line in lines if len(fields := line.split(maxsplit=5)) == 6 and fields[5].startswith("/")}


@pytest.mark.parametrize("isolation", ["nspawn", "bwrap", "none"])
def test_nothing_of_the_host_reaches_the_server_or_sysbench(tmp_path, isolation):
    for name in ("etc/my.cnf", "etc/mysql/my.cnf", "home/.my.cnf"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(CONFLICTING)
    suite = light_suite(tmp_path, duration=3, contenders=[{"engine": "mariadb-10.11"}, {"engine": "mysql-8.4"}])
    with Watched(
        *("run", *suite, "--isolation", isolation, "--out", tmp_path / "out"),
        prefix=["unshare", "--mount", "sh", "-c", WITH_OVERLAID_ETC, "sh", tmp_path / "etc"],
        env={"HOME": str(tmp_path / "home"), "MYSQL_HOME": str(tmp_path / "etc"), "INHERITED": "1"},
    ) as run:
        for _ in range(2):
            run.until(r"measuring 1/3s, [\d,]+ TPS")
            server, client = run.child(*SERVERS), run.child("sysbench")
            assert Path(f"/proc/{run.process.pid}/root/etc/my.cnf").read_text() == CONFLICTING
            assert 0 not in server.uids()
            for process in (server, client):
                files = mapped_files(process)
                assert any("libc.so" in name for name in files)
                assert not [
                    name for name in files if not name.startswith("/nix/store/") and not name.endswith("(deleted)")
                ]
                assert not {"INHERITED", "MYSQL_HOME"} & set(process.environ())
            assert not any("password" in word for process in run.descendants() for word in process.cmdline())
            assert Path(f"/proc/{server.pid}/root/etc/my.cnf").exists() == (isolation == "none")
        assert run.finish() == 0, run.output
        run.assert_nothing_left()
    campaign = open_campaign(tmp_path / "out")
    assert [(row["status"], row["isolation"]) for row in export(campaign.root)] == [("ok", isolation)] * 2
    assert all(campaign.table(s, "variables.txt")["max_allowed_packet"] != "7340032" for s in campaign.starts.values())


@pytest.mark.parametrize("isolation", ["nspawn", "bwrap", "none"])
def test_nothing_outlives_a_killed_harness(tmp_path, isolation):
    with Watched("run", *brief_suite(tmp_path, duration=600), "--isolation", isolation, "--out", tmp_path / "o") as run:
        run.until("measuring 1/")
        names = {process.name() for process in run.descendants()}
        assert {"sysbench", "iostat", "vmstat", "mpstat"} < names
        run.process.send_signal(signal.SIGKILL)
        run.assert_nothing_left()


def test_cpu_sets_reach_both_sides(tmp_path):
    if len(cpus := sorted(os.sched_getaffinity(0))) < 2:
        pytest.skip("this needs two CPUs")
    options = ["--server-cpus", cpus[0], "--client-cpus", cpus[-1], "--out", tmp_path / "out"]
    with Watched("run", *brief_suite(tmp_path, duration=600), *options) as run:
        run.until("measuring 1/")
        assert run.child(*SERVERS).cpu_affinity() == cpus[:1]
        assert run.child("sysbench").cpu_affinity() == cpus[-1:]


def test_contenders_can_differ_in_isolation(tmp_path):
    suite = brief_suite(tmp_path, extends="isolation-overhead", contenders=None)
    table = innobench("run", *suite, "--out", tmp_path / "out").stdout
    rows = export(tmp_path / "out")
    # A virtual machine joins them only where KVM boots a guest.
    left_out = [note for note in open_campaign(tmp_path / "out").manifest.notes if note.startswith("vm is left out")]
    assert sorted((row["contender"], row["isolation"], row["status"], row["emulated"]) for row in rows) == [
        (name, name, "ok", "False") for name in ("bwrap", "none", "nspawn", *([] if left_out else ["vm"]))
    ]
    assert "nspawn" in table
    in_process("audit", tmp_path / "out")
