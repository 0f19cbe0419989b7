"""Folders and archives, which may be damaged or a stranger's."""

import gzip
import io
import os
import random
import shutil
import tarfile
from pathlib import Path

import pytest

from innobench.jobs.importer import source as sources
from innobench.util.errors import InputError
from support.foreign import import_source, noted, write_files
from support.synthetic import sysbench_log

TOLD = {"engine": ["mysql-8.4.8"], "tier": ["2G"]}
LOGS = {f"{threads}.log": sysbench_log(threads, threads=threads) for threads in (1, 2, 4)}


def write_tar(path, members):
    with tarfile.open(path, "w:" + path.suffix.removeprefix(".tar").lstrip(".")) as archive:
        for name, content in members:
            member = tarfile.TarInfo(name)
            if isinstance(content, os.PathLike):
                member.type, member.linkname, content = tarfile.SYMTYPE, str(content), b""
            content = content if isinstance(content, bytes) else content.encode()
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def listed(folder):
    return sorted(path.name for path in folder.iterdir())


def parts(campaign):
    return [line for line in (campaign.root / "SHA256SUMS").read_text().splitlines() if " cells/" in line]


@pytest.mark.parametrize("kind", ["tar", "gztar", "xztar", "zip"])
def test_an_archive_gives_the_same_cells_as_its_folder(tmp_path, kind):
    folder = write_files(tmp_path / "logs", LOGS)
    archive = tmp_path / shutil.make_archive(tmp_path / "packed", kind, folder)
    unpacked, packed = (import_source(one, tmp_path / f"{one.name}.out", **TOLD)[0] for one in (folder, archive))
    assert parts(packed) == parts(unpacked)
    assert len(parts(packed)) == 3


def test_the_same_logs_give_the_same_bytes_also_in_an_existing_folder(tmp_path):
    folder = write_files(tmp_path / "logs", LOGS)
    (tmp_path / "b").mkdir()
    first, second = (import_source(folder, tmp_path / name, **TOLD)[0].root for name in ("a", "b"))
    assert (first / "SHA256SUMS").read_bytes() == (second / "SHA256SUMS").read_bytes()
    assert listed(first) == listed(second)


@pytest.mark.parametrize("suffix", [".tar", ".tar.gz", ".tar.xz"])
def test_a_cut_off_archive_keeps_what_came_before_the_cut(tmp_path, suffix):
    archive = write_tar(tmp_path / f"logs{suffix}", [*LOGS.items(), ("z.bin", random.Random(1).randbytes(100_000))])
    archive.write_bytes(archive.read_bytes()[:-30_000])
    _, cells, notes = import_source(archive, tmp_path / "out", **TOLD)
    assert list(cells["tps"]) == [1, 2, 4]
    assert noted(notes, archive.name, "cut off or damaged after 4.log")


def test_an_archive_cut_between_two_members_is_noticed(tmp_path):
    archive = write_tar(tmp_path / "logs.tar", LOGS.items())
    with tarfile.open(archive) as whole:
        end = whole.getmember("4.log").offset
    archive.write_bytes(archive.read_bytes()[:end])
    assert noted(import_source(archive, tmp_path / "out", **TOLD)[2], "logs.tar", "after 2.log")


def test_an_archive_neither_writes_nor_reads_outside(tmp_path):
    secret = write_files(tmp_path, {"secret": "password"}) / "secret"
    members = [("../../1.log", LOGS["1.log"]), (f"{tmp_path}/2.log", LOGS["2.log"]), ("my.cnf", secret)]
    campaign, cells, notes = import_source(write_tar(tmp_path / "a.tar", members), tmp_path / "out", **TOLD)
    assert (list(cells["tps"]), campaign.starts) == ([1, 2], {})
    assert listed(tmp_path) == ["a.tar", "out", "secret"]
    assert noted(notes, "my.cnf", "not a regular file")


def test_links_pipes_odd_names_and_huge_files_in_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "FILE_LIMIT", 10_000)
    files = {**LOGS, os.fsdecode(b"\xff\n.log"): sysbench_log(8, threads=8), "big.log": sysbench_log(9, seconds=200)}
    folder = write_files(tmp_path / "logs", files)
    (folder / "my.cnf").symlink_to(write_files(tmp_path, {"secret": "password"}) / "secret")
    os.mkfifo(folder / "pipe.log")
    campaign, cells, notes = import_source(folder, tmp_path / "out", **TOLD)
    assert (list(cells["tps"]), campaign.starts) == ([1, 2, 4, 8], {})
    assert all(noted(notes, name, "left out") for name in ("my.cnf", "pipe.log", "big.log"))


@pytest.mark.parametrize(
    ("files", "source", "out", "message"),
    [
        ({}, "absent", "out", "does not exist"),
        ({"logs/notes.txt": "hello"}, "logs", "out", "holds no sysbench run"),
        ({"logs.tar.xz": "<html>"}, "logs.tar.xz", "out", "cannot be read as an archive"),
        ({"logs/1.log": LOGS["1.log"], "out/mine": "x"}, "logs", "out", "already exists"),
        ({"logs/manifest.json": "{}", "logs/cells/a": "x"}, "logs", "out", "already a campaign"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, files, source, out, message):
    before = sorted(write_files(tmp_path, files).rglob("*"))
    with pytest.raises(InputError, match=message):
        import_source(tmp_path / source, tmp_path / out, **TOLD)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("kind", ["tar.xz", "zip", "packed files", "packed files in a tar", "hard links"])
def test_a_source_that_unpacks_beyond_the_limit_is_refused(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("innobench.util.unpacking.LEAST_ALLOWED", 2**22)
    monkeypatch.setattr("innobench.util.unpacking.MOST_EXPANSION", 2)
    members = {f"{number}.log": bytes(2**20) for number in range(5)}
    packed = {f"{name}.gz": gzip.compress(content) for name, content in members.items()}
    if kind == "zip":
        source = Path(shutil.make_archive(tmp_path / "bomb", "zip", write_files(tmp_path / "files", members)))
    elif kind == "packed files":
        source = write_files(tmp_path / "files", packed)
    elif kind == "hard links":
        first = write_files(tmp_path / "files", {"first.log": bytes(2**20)}) / "first.log"
        for name in members:
            first.with_name(name).hardlink_to(first)
        source = Path(shutil.make_archive(tmp_path / "bomb", "gztar", first.parent))
    else:
        source = write_tar(tmp_path / "bomb.tar.xz", (members if kind == "tar.xz" else packed).items())
    with pytest.raises(InputError, match="unpacks to more than 4M"):
        import_source(source, tmp_path / "out", **TOLD)
    assert not (tmp_path / "out").exists() and not any(tmp_path.glob(".innobench*"))
