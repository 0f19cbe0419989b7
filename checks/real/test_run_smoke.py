"""A reduced real benchmark on each default engine."""

import csv
import json
import re
import shutil

import pytest

from innobench.results import sysbench
from innobench.results.reader import open_campaign
from support.command import export, innobench
from support.plans import brief_suite
from support.servers import ISOLATION


@pytest.fixture(scope="module")
def campaign(smoke_campaign):
    return open_campaign(smoke_campaign)


def test_both_families_have_valid_cells_in_every_tier(campaign):
    rows = export(campaign.root)
    assert len(rows) == len(campaign.manifest.planned) == 8
    assert len({(row["family"], row["buffer_pool_bytes"]) for row in rows}) == 4
    for row in rows:
        assert (row["status"], row["scenario"], row["isolation"]) == ("ok", "rw-local", ISOLATION)
        assert float(row["tps"]) > 0
        assert float(row["p95_ms"]) > 0
        # A read-write transaction is 20 statements, and a retried one adds a few.
        assert 20 <= round(float(row["qps"]) / float(row["tps"]), 1) < 22
    [fingerprint] = {row["dataset_fingerprint"] for row in rows}
    assert fingerprint


def test_each_cell_has_intervals_a_histogram_and_telemetry(campaign):
    for cell in campaign.cells:
        run = sysbench.parse(campaign.text(cell, "sysbench.txt"))
        assert run.threads == cell.threads
        assert run.series
        assert run.percentile(50) <= run.percentile(99)
        first, *_, last = csv.DictReader(campaign.text(cell, "system.csv").splitlines())
        assert float(last["server_cpu_s"]) > float(first["server_cpu_s"])
        assert float(last["client_cpu_s"]) > 0
        first, *_, last = csv.DictReader(campaign.text(cell, "status.csv").splitlines())
        assert float(last["com_commit"]) - float(first["com_commit"]) == run.transactions


def test_each_start_keeps_its_evidence(campaign):
    assert len(campaign.starts) == 4
    for start in campaign.starts.values():
        variables = campaign.table(start, "variables.txt")
        assert int(variables["innodb_buffer_pool_size"]) == start.buffer_pool_bytes
        assert variables["version"].startswith(campaign.contenders[start.contender].engine.version)
        before, after = (campaign.table(start, f"status-{when}.txt") for when in ("before", "after"))
        assert int(after["com_commit"]) > int(before["com_commit"])
        assert "ready for connections" in campaign.text(start, "error.log")
        assert "# The End" in campaign.text(start, "pt-mysql-summary.txt")
        read, write = (sysbench.parse(campaign.text(start, f"warmup-{kind}.txt")) for kind in ("read", "write"))
        assert read.summary.writes == 0 < write.summary.writes


def test_the_campaign_is_sealed_fair_and_reported(campaign):
    innobench("verify", campaign.root)
    innobench("audit", campaign.root)
    assert (campaign.root / "source" / "flake.lock").is_file()
    assert "demonstration" in (campaign.root / "report.html").read_text()


def test_planned_configs_are_the_ones_that_ran(campaign, tmp_path):
    plan = json.loads(innobench("plan", "rw-local", "--size", "smoke", "--json", "--configs", tmp_path).stdout)
    assert [cell["id"] for cell in plan["cells"]] == [cell.id for cell in sorted(campaign.cells, key=lambda c: c.began)]
    ran = {campaign.text(start, "my.cnf") for start in campaign.starts.values()}
    assert ran == {path.read_text() for path in tmp_path.iterdir()}


def test_running_again_changes_nothing_and_another_suite_is_refused(campaign, tmp_path):
    copy = shutil.copytree(campaign.root, tmp_path / "copy")
    again = ["run", "rw-local", "--size", "smoke", "--isolation", ISOLATION, "--out", copy]
    refusal = innobench(*again, "--duration", "3s", expect=2).stderr
    assert "duration: was 2, is now 3" in refusal
    done = innobench(*again)
    assert "0 are to go" in done.stderr
    *_, answer = done.stdout.split("\n\n")
    assert answer.splitlines()[-1] == str(copy / "report.html")
    assert "than mariadb" in " ".join(answer.split()) and "\nNext: " in answer
    assert "\x1b" not in done.stdout + done.stderr
    assert (copy / "SHA256SUMS").read_text() == (campaign.root / "SHA256SUMS").read_text()


def test_read_only_cells_write_nothing(tmp_path):
    suite = brief_suite(tmp_path, extends="ro-local", warmup={"read": 1, "write": 1, "ramp": 0})
    innobench("run", *suite, "--isolation", ISOLATION, "--out", tmp_path / "out")
    campaign = open_campaign(tmp_path / "out")
    [cell], [start] = campaign.cells, campaign.starts.values()
    assert (cell.scenario, cell.status) == ("ro-local", "ok")
    assert campaign.table(start, "status-after.txt")["com_update"] == "0"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("innodb_log_files_in_group=2", r"mariadb-10\.11.* innodb_log_files_in_group"),
        (
            "default_storage_engine=nonesuch",
            r"(?s)rejects default_storage_engine.*unsupported storage engine: nonesuch",
        ),
    ],
)
def test_a_bad_option_stops_the_campaign_before_it_begins(tmp_path, option, message):
    arguments = [*brief_suite(tmp_path), "--isolation", ISOLATION, "--my-cnf", option, "--out", tmp_path / "out"]
    assert re.search(message, innobench("run", *arguments, expect=2).stderr.partition("error: ")[2])
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "rw-local", "--engines", "mysq-8.4"], "mysql-8.4"),
        (["run", "rw-local", "--tiers", "64T"], "of memory, for a pool of 64T"),
        (["run", "rw-local", "--set", "tls"], "NAME=VALUE"),
        (["run", "rw-network"], "--server USER@HOST"),
        (["rum"], "Did you mean run?"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, arguments, message):
    assert message in innobench(*arguments, expect=2, cwd=tmp_path).stderr.partition("error: ")[2]
    assert not list(tmp_path.iterdir())
