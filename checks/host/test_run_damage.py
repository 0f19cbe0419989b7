"""Damage to a real campaign's files and snapshots is reported or repaired, and never sealed in."""

import os
import shutil

import pytest

from innobench.results.reader import open_campaign
from support.command import export, innobench
from support.plans import brief_suite
from support.watching import Watched


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    suite = brief_suite(folder, threads=[1, 2])
    innobench("run", *suite, "--out", folder / "out")
    return suite, folder / "out"


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished[1], tmp_path / "out")


@pytest.fixture
def again(finished, out):
    return lambda *options, expect: innobench("run", *finished[0], "--out", out, *options, expect=expect)


def test_a_campaign_whose_source_is_damaged_is_not_continued(out, again):
    (out / "source/flake.lock").unlink()
    seal = (out / "SHA256SUMS").read_text()
    assert "removed source/flake.lock" in again("--retry-failed", expect=1).stderr
    assert (out / "SHA256SUMS").read_text() == seal
    assert "source/flake.lock" in innobench("verify", out, expect=1).stdout


def test_a_damaged_cell_is_reported_and_measured_again_on_request(out, again):
    damaged, whole = open_campaign(out).cells
    log = out / "cells" / damaged.id / "sysbench.txt"
    log.write_text(edited := log.read_text().replace("transactions: ", "transactions: 9").replace("9 ", "9"))
    done = again(expect=1)
    assert f"changed cells/{damaged.id}/sysbench.txt" in done.stderr and "--retry-failed" in done.stderr
    assert "it is damaged" in " ".join(done.stdout.split()) and "it is damaged" in (out / "report.html").read_text()
    innobench("verify", out, expect=1)

    again("--retry-failed", expect=0)
    campaign = open_campaign(out)
    assert [cell.attempt for cell in campaign.cells] == [2, 1] and campaign.cells[1] == whole
    assert (out / "attempts" / f"{damaged.id}.1" / "sysbench.txt").read_text() == edited
    assert any("was found damaged" in note for note in campaign.manifest.notes)
    innobench("verify", out)


def test_damage_while_a_campaign_runs_is_not_sealed_in(tmp_path):
    with Watched("run", *brief_suite(tmp_path, duration=2), "--out", tmp_path / "out") as run:
        run.until("measuring")
        (tmp_path / "out/source/flake.lock").unlink()
        assert run.finish() == 1, run.output
    assert "removed source/flake.lock" in run.output
    innobench("verify", tmp_path / "out", expect=1)


def overwrite_pages(data_dir):
    """The size and the time of the file stay as they were."""
    [table] = data_dir.glob("snapshots/*/data/sbtest/sbtest1.ibd")
    before = table.stat()
    with table.open("r+b") as file:
        file.seek(3 * 16384)
        file.write(b"damaged!" * 8192)
    os.utime(table, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_damaged_snapshot_is_loaded_again_and_costs_no_attempt(tmp_path, scratch):
    data_dir = scratch / "damaged-snapshot"
    arguments = ["run", *brief_suite(tmp_path, repeats=2, duration=2), "--data-dir", data_dir]
    with Watched(*arguments, "--out", tmp_path / "during") as run:
        run.until("repeat 1, 2 threads: measuring")
        overwrite_pages(data_dir)
        assert run.finish() == 0, run.output
    overwrite_pages(data_dir)
    done = innobench(*arguments, "--repeats", 1, "--out", tmp_path / "before")
    for said, out in ((run.output, tmp_path / "during"), (done.stderr, tmp_path / "before")):
        assert said.count("is damaged, so it is loaded again") == 1
        assert {row["status"] for row in export(out)} == {"ok"} and not (out / "attempts").exists()


def test_the_data_may_lie_in_a_folder_of_the_results(tmp_path, scratch):
    out = scratch / "with-data"
    arguments = ["run", *brief_suite(tmp_path), "--out", out, "--data-dir"]
    assert "would mix with the results" in innobench(*arguments, out, expect=2).stderr
    assert not out.exists()
    innobench(*arguments, out / "big/disk", "--my-cnf", "no_such_option=1", expect=2)
    innobench(*arguments, out / "big/disk")
    assert any(out.glob("big/disk/snapshots/*"))
    innobench("verify", out)
    assert "continuing" in innobench(*arguments, out / "big/disk").stderr
