"""A real campaign in result format 1, which every release must open. The archive is never rewritten.

It is `rw-local --size smoke --repeats 2`, without its report, and with `source/` cut to the flake and the suites.
"""

import csv
import io
import json
import re
import shutil
import tarfile
from pathlib import Path
from statistics import geometric_mean

import pytest

from innobench import api
from innobench.jobs.reproduce.original import open_original
from innobench.results.reader import open_campaign
from innobench.suite import loader
from innobench.suite.saved import save_suite
from support.command import export, in_process, innobench

ARCHIVE = Path(__file__).parents[1] / "fixtures/format-1.tar.xz"
OLD, NEW = "mariadb-10.11.18", "mysql-8.4.2"
COLUMNS = {
    "cells": """scenario workload contender engine family version isolation host buffer_pool_bytes threads repeat status
        tps qps p95_ms errors_per_s dataset_fingerprint cell contender_id tier rate seconds avg_ms p50_ms p99_ms max_ms
        printed_percentile printed_percentile_ms steadiness stopped cause client_host source notes server_cpu_ms_per_tx
        client_cpu_ms_per_tx host_cpu_ms_per_tx context_switches_per_tx disk_reads_per_tx disk_writes_per_tx
        disk_read_bytes_per_tx disk_write_bytes_per_tx bottleneck flags""",
    "samples": """cell scenario workload contender buffer_pool_bytes threads rate repeat second tps qps latency_ms
        latency_percentile errors_per_s stall""",
    "telemetry": """cell scenario workload contender buffer_pool_bytes threads rate repeat side source metric second
        value""",
    "transactions": """cell scenario workload contender buffer_pool_bytes threads rate repeat type count retries tps
        avg_ms p50_ms p95_ms p99_ms max_ms""",
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder / "format-1"


@pytest.fixture(scope="module")
def printed(stored):
    """Each cell's TPS as sysbench printed it, read without innobench."""
    line = re.compile(r"transactions: +\d+ +\(([\d.]+) per sec")
    found = {path.parent.name: float(line.search(path.read_text())[1]) for path in stored.glob("cells/*/sysbench.txt")}
    assert len(found) == 16
    return found


def test_verify_finds_it_whole_and_notices_a_change(stored, tmp_path):
    assert "240 files match, none changed" in innobench("verify", stored).stderr
    changed = next(shutil.copytree(stored, tmp_path / "copy").glob("starts/*/my.cnf"))
    changed.write_text("[mysqld]\n")
    assert f"{changed.parent.name}/my.cnf" in innobench("verify", tmp_path / "copy", expect=1).stdout


def test_export_gives_what_sysbench_printed(stored, printed):
    assert {row["cell"]: float(row["tps"]) for row in export(stored) if row["status"] == "ok"} == printed


@pytest.mark.parametrize("table", COLUMNS)
def test_a_table_keeps_its_columns_in_the_export_and_the_api(stored, printed, table):
    exported = csv.DictReader(io.StringIO(in_process("export", stored, "--table", table).stdout))
    frame = getattr(api.load(stored), table)()
    assert set(COLUMNS[table].split()) <= set(exported.fieldnames) & set(frame.columns)
    assert (
        {row["cell"] for row in exported} == set(frame["cell"]) == (set() if table == "transactions" else set(printed))
    )


def test_audit_reads_the_servers_variables(stored):
    text = in_process("audit", stored).stdout
    assert "redo_capacity=32M" in text and "The builds differ" in text
    assert re.search(r"binlog_statement_text was on for mariadb.*\s+had\s+no\s+such\s+setting", text, re.DOTALL)


def test_compare_gives_the_ratio_of_what_sysbench_printed(stored, printed):
    old, new = (geometric_mean(tps for cell, tps in printed.items() if engine in cell) for engine in (OLD, NEW))
    headlines = json.loads(in_process("compare", stored, "--format", "json").stdout)["headlines"]
    [throughput] = [headline for headline in headlines if headline["metric"] == "tps"]
    assert (throughput["baseline"], throughput["contender"]) == (OLD, NEW)
    assert throughput["ratio"] == pytest.approx(new / old)


def test_replay_reads_every_series(stored, printed):
    assert {row["cell"] for row in csv.DictReader(io.StringIO(in_process("replay", stored).stdout))} == set(printed)


@pytest.mark.parametrize(("kind", "name"), [("html", "report.html"), ("markdown", "report.md")])
def test_report_holds_both_contenders(stored, tmp_path, kind, name):
    in_process("report", stored, "--format", kind, "--out", tmp_path / name)
    text = (tmp_path / name).read_text()
    assert OLD in text and NEW in text and "inconclusive" in text


def test_merge_keeps_every_cell(stored, tmp_path):
    in_process("merge", stored, "--out", tmp_path / "merged")
    assert export(tmp_path / "merged") == export(stored)


def test_reproduce_and_archive_find_the_record_of_what_ran(stored, printed):
    original = open_original(stored)
    assert set(original.engines) == {OLD, NEW}
    assert {cell.id for cell in original.fixed_cells} == set(printed)


def test_its_resolved_suite_and_its_suite_files_still_load(stored, tmp_path):
    manifest = open_campaign(stored).manifest
    path, *_ = save_suite(tmp_path, manifest.name, manifest.size, manifest.suite)
    assert loader.load(path, manifest.size).suite.repeats == 2
    files = list(stored.glob("source/suites/*.toml"))
    assert len(files) == 13
    for file in files:
        assert all(loader.load(str(file), size).suite.workloads for size in ("smoke", "quick", "full"))


def test_the_api_gives_the_manifest_as_it_is_stored(stored):
    manifest, document = api.load(stored).manifest, json.loads((stored / "manifest.json").read_text())
    assert json.dumps(manifest.suite) == json.dumps(document["suite"])
    assert {name: host.facts for name, host in manifest.hosts.items()} == {
        name: host["facts"] for name, host in document["hosts"].items()
    }
    assert manifest.planned[0].scenario == dict(manifest.planned[0])["scenario"] == "rw-local"
    added = {"unbuilt": True, "known_settings": True, "left_turns": True, "planned": {"__all__": {"interleaved"}}}
    added["conditions"] = added["groups"] = True
    added["contenders"] = {"__all__": {"connected", "sweep", "pool_bytes", "kernel", "vm"}}
    for own in (manifest, open_campaign(stored).manifest):
        assert own.model_dump(mode="json", exclude=added) == document
