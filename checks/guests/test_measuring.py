"""Each kind of measurement, and each kind of input, works in a guest as it does on any host."""

import json

from innobench import catalogue
from innobench.results.reader import open_campaign
from support import empty_store, vms
from support.command import export, in_process, innobench
from support.empty_store import folder

__all__ = ["folder"]

DUMP = "CREATE TABLE notes (id INT PRIMARY KEY, text VARCHAR(20)); INSERT INTO notes VALUES (1, 'a'), (2, 'b');\n"
QUERIES = "SELECT text FROM notes WHERE id = 1;\nUPDATE notes SET text = 'c' WHERE id = 2;\n" * 20


def statuses(campaign):
    return [row["status"] for row in export(campaign)]


def test_two_kernels_take_turns_and_are_reproduced_from_an_archive_alone(folder):
    options = "--kernels=6.1,6.12", "--interleave", "--set=tls=on", "--server-cpus=0", "--client-cpus=1"
    vms.run(vms.vm_suite(folder), out := folder / "out", *options)
    releases = sorted(row["kernel"] for row in export(out))
    assert statuses(out) == ["ok"] * 2 and releases[0].startswith("6.1.") and releases[1].startswith("6.12.")
    assert "The kernel was" in in_process("audit", out).stdout

    innobench("archive", out, "--out", archive := folder / "archive")
    copy, reproduce = (archive / "nix-cache/README.txt").read_text().splitlines()[-2:]
    machine = empty_store.EmptyStore(folder / "machine")
    machine.run("sh", "-c", copy, cwd=archive)
    done = machine.run(reproduce.split()[0], "reproduce", archive, "--yes", "--json", "--out", folder / "again")
    assert [identity["differences"] for identity in json.loads(done.stdout)["identities"]] == [[]] * 4
    assert sorted(row["kernel"] for row in export(folder / "again")) == releases


def test_a_guest_runs_beside_a_container(tmp_path):
    contenders = [{"engine": "mariadb-10.11", "label": "plain"}, {"engine": "mariadb-10.11", "kernel": "6.12"}]
    vms.run(vms.vm_suite(tmp_path, isolation=None, contenders=contenders), out := tmp_path / "out")
    [host] = open_campaign(out).manifest.hosts.values()
    kernels = {row["isolation"] == "vm": row["kernel"] for row in export(out)}
    assert statuses(out) == ["ok"] * 2 and kernels[False] == host.facts.kernel
    assert kernels[True].startswith(catalogue.load().kernels["6.12"])


def test_a_replica_follows_its_source(tmp_path):
    vms.run(vms.vm_suite(tmp_path, extends="replica", duration=10, rates=[3]), tmp_path / "out")
    [row] = export(tmp_path / "out")
    assert row["status"] == "ok" and float(row["replica_apply_tps"]) > 0


def test_a_schema_changes_under_load(tmp_path):
    suite = vms.vm_suite(tmp_path, extends="alter", duration=10, rates=[3])
    vms.run(suite, tmp_path / "out", "--workloads=add-column")
    assert [(row["status"], row["algorithm"]) for row in export(tmp_path / "out")] == [("ok", "instant")]


def test_a_dump_and_a_query_log_are_checked_and_replayed(tmp_path):
    (tmp_path / "dump.sql").write_text(DUMP)
    (tmp_path / "queries.sql").write_text(QUERIES)
    contenders = [{"engine": "mariadb-10.11", "label": label} for label in "ab"]
    keys = {"dataset": {"dump": "dump.sql"}, "workloads": [{"queries": "queries.sql"}], "contenders": contenders}
    done = vms.run(vms.vm_suite(tmp_path, **keys), tmp_path / "out", expect=None)
    assert done.returncode in (0, 3) and statuses(tmp_path / "out") == ["ok"] * 2, done.stderr
