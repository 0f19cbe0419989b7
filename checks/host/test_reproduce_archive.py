"""A campaign by another innobench, rebuilt from its source, and reproduced from an archive in an empty store."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from innobench import catalogue
from innobench.results import checksums
from innobench.results.reader import open_campaign
from support import empty_store
from support.command import innobench
from support.empty_store import folder
from support.plans import CLAIM

__all__ = ["folder"]

# An uncommitted change that shows in every my.cnf, so that only that very harness can reproduce the campaign.
CHANGE = """
_render = render
def render(*arguments):
    return _render(*arguments) + "# by another innobench\\n"
"""


@pytest.fixture(scope="module")
def original(folder):
    own = catalogue.load()
    source = shutil.copytree(own.source, folder / "checkout", symlinks=True)
    with (source / "scripts/innobench/settings/__init__.py").open("a") as module:
        module.write(CHANGE)
    nix = catalogue.Nix(own.package_set, source, own.runner.shell)
    harness = nix.build(nix.installable("default"), folder / "harness")
    (folder / "claim.toml").write_text(CLAIM)
    run = [harness / "bin/innobench", "run", folder / "claim.toml", "--out", folder / "original"]
    done = subprocess.run(run, env={"PATH": empty_store.PATH} | _own_places(folder), capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    shutil.rmtree(source)
    return folder / "original"


def _own_places(folder):
    return {"HOME": str(folder), "INNOBENCH_CACHE": str(folder / "cache"), "INNOBENCH_HOST_LOCK": str(folder / "lock")}


@pytest.fixture(scope="module")
def archive(original, folder):
    innobench("archive", original, "--out", folder / "archive")
    (folder / "else where").mkdir()
    return (folder / "archive").rename(folder / "else where" / "moved")


@pytest.fixture(scope="module")
def machine(archive, folder):
    """The empty store, after the first command of the archive's own instructions, with the harness that it gives."""
    copy, reproduce = (archive / "nix-cache/README.txt").read_text().splitlines()[-2:]
    machine = empty_store.EmptyStore(folder / "machine")
    assert machine.run("sh", "-c", "ls /nix; ip route").stdout == ""
    machine.run("sh", "-c", copy, cwd=archive)
    return machine, reproduce.split()[0]


@contextmanager
def flipped(path, *, resummed=None):
    """One flipped bit and, if a folder is named, checksums made to match, as someone who meant it would."""
    kept = {file: file.read_bytes() for file in (path, *([resummed / "SHA256SUMS"] if resummed else []))}
    damaged, before = bytearray(kept[path]), checksums.digest(path)
    damaged[len(damaged) // 2] ^= 1
    path.write_bytes(damaged)
    if resummed:
        sums = resummed / "SHA256SUMS"
        sums.write_text(sums.read_text().replace(before, checksums.digest(path)))
    try:
        yield
    finally:
        for file, content in kept.items():
            file.write_bytes(content)


def engine_path(campaign):
    return Path(open_campaign(campaign).manifest.contenders[0].closure.path)


def test_a_campaign_of_this_innobench_is_confirmed_without_a_question(smoke_campaign):
    done = innobench("reproduce", smoke_campaign, "--check-only", stdin=subprocess.DEVNULL)
    assert [line.split("(")[0].split()[-1] for line in done.stdout.splitlines()] == ["identical"] * 3


def test_a_campaign_is_run_again_from_one_file(smoke_campaign, tmp_path):
    innobench("archive", smoke_campaign, "--no-programs", "--out", tmp_path / "study.tar.gz")
    options = "--threads=4", "--tiers=4/3", "--json", "--out", tmp_path / "again"
    done = innobench("reproduce", tmp_path / "study.tar.gz", *options, stdin=subprocess.DEVNULL, expect=None)
    assert done.stdout, done.stderr
    assert [found["differences"] for found in json.loads(done.stdout)["identities"]] == [[]] * 4
    assert {cell.status for cell in open_campaign(tmp_path / "again").cells} == {"ok"}


def test_another_innobench_is_rebuilt_from_the_campaigns_source_but_only_with_consent(original, folder):
    harness = (folder / "harness").readlink()
    for root in (folder / "harness", *(folder / "cache/roots").glob("innobench*")):
        root.unlink()
    catalogue.load().runner.run("store", "delete", harness)
    assert "--check-only" in innobench("archive", original, "--out", folder / "never", expect=2).stderr

    refused = innobench("reproduce", original, "--check-only", stdin=subprocess.DEVNULL, expect=2)
    assert "differs in scripts/innobench/settings/__init__.py" in refused.stderr and "--yes" in refused.stderr
    assert not harness.exists()

    outcome = json.loads(innobench("reproduce", original, "--check-only", "--yes", "--json").stdout)
    assert harness.exists()
    assert [(found["subject"], found["differences"]) for found in outcome["identities"]] == [
        ("closures", []),
        ("my.cnf", []),
        ("cell order", []),
    ]


def test_a_flipped_byte_in_a_raw_file_is_caught(archive, machine):
    machine, program = machine
    raw = next(archive.glob("cells/*/sysbench.txt"))
    with flipped(raw):
        assert innobench("verify", archive, expect=1).stdout == f"changed {raw.relative_to(archive)}\n"
        assert f"changed {raw.relative_to(archive)}" in machine.run(program, "reproduce", archive, expect=1).stderr


def test_a_flipped_byte_in_an_archived_closure_is_caught(archive, machine, folder):
    machine, program = machine
    cache, engine = archive / "nix-cache", engine_path(archive)
    entry = (cache / f"{engine.name[:32]}.narinfo").read_text()
    nar = cache / entry.split("URL: ")[1].split()[0]
    with flipped(nar):
        assert innobench("verify", archive, expect=1).stdout == f"changed {nar.relative_to(archive)}\n"
    with flipped(nar, resummed=cache):
        done = machine.run(program, "reproduce", archive, "--yes", "--check-only", expect=1)
    assert "is damaged" in done.stderr
    assert not machine.holds(engine)


def test_an_archive_is_reproduced_in_an_empty_store_with_no_network(archive, machine, folder):
    machine, program = machine
    assert "unsigned programs" in machine.run(program, "reproduce", archive, expect=2).stderr
    options = "--yes", "--json", "--threads=2", "--out", folder / "again"
    done = machine.run(program, "reproduce", archive, *options, expect=None)
    assert done.stdout, done.stderr
    outcome = json.loads(done.stdout)
    assert [found["subject"] for found in outcome["identities"]] == ["closures", "my.cnf", "cell order", "dataset"]
    assert all(found["compared"] >= 2 and not found["differences"] for found in outcome["identities"])

    again = open_campaign(folder / "again")
    assert [cell.id for cell in again.cells] == [cell.id for cell in open_campaign(archive).cells if cell.threads == 2]
    assert all(again.text(start, "my.cnf").endswith("another innobench\n") for start in again.starts.values())
    # Whether a ratio holds is up to this machine's noise, so only the judging is checked.
    (ratio,) = outcome["ratios"]
    assert ratio["low"] < ratio["rerun"]["ratio"] / ratio["original"]["ratio"] < ratio["high"]
    assert done.returncode == (ratio["outcome"] == "differs")


def test_a_flipped_byte_in_the_store_is_caught(archive, machine):
    machine, program = machine
    engine = engine_path(archive)
    if not machine.holds(engine):
        machine.run(program, "reproduce", archive, "--yes", "--check-only")
    with flipped(machine.store / engine.name / "engine.json"):
        done = machine.run(program, "reproduce", archive, "--yes", "--check-only", expect=1)
        packing = machine.run(program, "archive", archive, "--out", archive.with_name("again"), expect=1)
    assert f"{engine} was modified" in done.stderr and f"{engine} was modified" in packing.stderr
