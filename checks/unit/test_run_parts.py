import errno
import os
import shutil
import threading
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from innobench.model.contender import Contender
from innobench.model.engine import Closure, Engine
from innobench.results import marks
from innobench.server import error_log, space, verification
from innobench.server.storage import Snapshot, Storage
from innobench.util import locks
from innobench.util.errors import HostError, InputError

BUILD = SimpleNamespace(closure=Closure(path="/nix/store/a", nar_hash="x"))


@pytest.fixture
def storage(tmp_path):
    storage = Storage(tmp_path)
    with storage.in_use(), storage.server_folder() as folder:
        (folder / "data" / "#innodb_redo").mkdir(parents=True)
        (folder / "data" / "table.ibd").write_bytes(os.urandom(4096) * 2500)
        (folder / "data" / "#innodb_redo" / "#ib_redo7_tmp").write_bytes(bytes(100))
        storage.keep("name", BUILD, folder, Snapshot(fingerprint="rows"))
    return storage


def test_a_restored_copy_is_whole_private_and_without_spare_redo(storage):
    [original] = storage.root.glob("snapshots/*/data/table.ibd")
    with storage.server_folder() as folder:
        storage.restore("name", BUILD, folder)
        copy = folder / "data" / "table.ibd"
        assert copy.read_bytes() == original.read_bytes()
        assert not copy.samefile(original)
        assert not list((folder / "data" / "#innodb_redo").iterdir())
        assert folder.stat().st_mode & 0o077 == 0
    assert not folder.exists()


def test_a_snapshot_serves_only_its_own_build_and_only_while_whole(storage):
    assert storage.find("name", SimpleNamespace(closure=Closure(path="/nix/store/b", nar_hash="x"))) is None
    assert storage.find("name", BUILD).fingerprint == "rows"
    next(storage.root.glob("snapshots/*/data/table.ibd")).write_bytes(b"cut")
    assert storage.find("name", BUILD) is None
    assert storage.names() == []


def test_a_snapshot_is_read_whole_so_that_no_damage_to_its_bytes_or_its_record_passes(storage, monkeypatch):
    [record], said = storage.root.glob("snapshots/*/snapshot.json"), []
    shutil.copytree(record.parent, storage.root / "whole")
    record.write_text(record.read_text().replace("rows", "ruin"))
    assert Storage(storage.root, said.append).find("name", BUILD) is None
    assert "is damaged" in said[0]

    (storage.root / "whole").rename(record.parent)
    # As when a disk fails, and the file system knows of no write.
    monkeypatch.setattr("innobench.server.storage._stamps", lambda _: [])
    assert storage.find("name", BUILD)
    with (record.parent / "data/table.ibd").open("r+b") as file:
        file.write(bytes(8))
    assert storage.find("name", BUILD)
    assert storage.find("name", BUILD, read_again=True) is None


@pytest.mark.parametrize("writes", [True, False])
def test_only_a_server_that_does_not_write_gets_a_reflink(storage, monkeypatch, writes):
    clones = []
    monkeypatch.setattr("innobench.server.copying.fcntl.ioctl", lambda *arguments: clones.append(arguments))
    with storage.server_folder() as folder:
        storage.restore("name", BUILD, folder, writes=writes)
    assert bool(clones) != writes


def test_clean_waits_for_campaigns_and_then_frees_everything(storage):
    with storage.in_use(), pytest.raises(HostError, match="is using"):
        storage.clean()
    assert storage.clean(dry_run=True).freed == storage.clean().freed != {}
    assert storage.names() == []


def test_only_abandoned_server_folders_are_swept(storage):
    marks.make_marked(abandoned := storage.root / "servers" / "old")
    (theirs := storage.root / "servers" / "0123456789ab" / "tmp").mkdir(parents=True)
    with storage.server_folder() as folder, storage.in_use():
        assert folder.exists() and theirs.exists()
        assert not abandoned.exists()


def test_clean_leaves_a_users_copy_of_a_snapshot_and_a_link_to_one(storage):
    [snapshot] = storage.root.glob("snapshots/*")
    copy = shutil.copytree(snapshot, snapshot.with_name("backup"))
    elsewhere = shutil.copytree(snapshot, storage.root / "disk" / snapshot.name)
    (storage.root / "servers" / snapshot.name).symlink_to(elsewhere)
    (snapshot / "link").symlink_to(elsewhere)
    cleaned = storage.clean()
    assert list(cleaned.freed) == [f"snapshots/{snapshot.name}"] and not snapshot.exists()
    assert list(cleaned.left) == [f"servers/{snapshot.name}", "snapshots/backup"]
    assert (copy / "data/table.ibd").exists() and (elsewhere / "data/table.ibd").exists()


def test_a_snapshot_without_a_mark_is_used_and_is_freed_if_it_holds_just_what_its_record_lists(storage):
    [snapshot] = storage.root.glob("snapshots/*")
    (snapshot / marks.MARK).unlink()
    name = "mysql-8.4_0123456789abcdef"
    snapshot = snapshot.rename(snapshot.with_name(snapshot.name.replace("name", name)))
    assert storage.find(name, BUILD).fingerprint == "rows"
    (snapshot / "notes.txt").write_text("mine")
    assert list(storage.clean().left) == [f"snapshots/{snapshot.name}"]
    (snapshot / "notes.txt").unlink()
    assert storage.clean().freed and not snapshot.exists()


def test_a_damaged_snapshot_behind_a_link_is_neither_removed_nor_used(storage):
    [snapshot] = storage.root.glob("snapshots/*")
    snapshot.symlink_to(moved := snapshot.rename(storage.root / "moved"))
    (moved / "data/table.ibd").write_bytes(b"cut")
    with pytest.raises(HostError, match="is a link"):
        storage.find("name", BUILD)
    assert (moved / "data/table.ibd").exists()


def test_two_campaigns_cannot_share_a_directory(tmp_path):
    with locks.campaign_lock(tmp_path), pytest.raises(InputError, match="another campaign"):
        locks.campaign_lock(tmp_path).__enter__()


def test_a_second_campaign_waits_for_the_host_and_says_for_whom():
    events, waiting = [], threading.Event()

    def second():
        with locks.host_lock("second", lambda message: (events.append(message), waiting.set())):
            events.append("second runs")

    with locks.host_lock("first", print), locks.host_lock("first", pytest.fail):
        (thread := threading.Thread(target=second)).start()
        assert waiting.wait(60)
        events.append("first ends")
    thread.join()
    assert events[0].endswith(": first")
    assert events[1:] == ["first ends", "second runs"]


@pytest.mark.parametrize("reported", ["8.4.3", "8.4.2-MariaDB", "nothing"])
def test_the_wrong_version_is_fatal(reported):
    entry = Contender(id="a", label="a", engine=Engine(id="mysql-8.4.2", family="mysql", version="8.4.2", origin="x"))
    verification.check_version(entry, "8.4.2-log")
    with pytest.raises(InputError, match=f"reports {reported}"):
        verification.check_version(entry, reported)


@pytest.mark.parametrize(("log", "advised"), [("[ERROR] InnoDB: bad page size", True), ("Killed", False)])
def test_a_failed_start_blames_the_settings_only_if_the_server_logged_an_error(log, advised):
    engine = Engine(id="mysql-8.4.2", family="mysql", version="8.4.2", origin="x")
    fault = error_log.server_fault("it did not start", log)
    error = verification.explain_failure(Contender(id="a", label="a", engine=engine, isolation="bwrap"), fault)
    assert log in str(error)
    assert ("Change the setting" in str(error)) == advised


def test_the_telling_lines_are_the_first_errors():
    log = "[Note] starting\n[ERROR] unknown variable 'x=1'\n[ERROR] Aborting\n[Note] done\n"
    assert error_log.telling_lines(log) == ["[ERROR] unknown variable 'x=1'"]
    assert error_log.telling_lines("no\nmarks\n") == ["no", "marks"]


@pytest.mark.parametrize(("code", "log"), [(-9, ""), (137, ""), (1, "Container x terminated by signal KILL.")])
def test_a_kill_reads_the_same_in_every_isolation(code, log):
    assert error_log.ending(code, log) == "was killed by SIGKILL"
    assert error_log.ending(1, "") == "exited with code 1"


def test_a_log_can_tell_of_a_full_disk(tmp_path):
    space.check(tmp_path, "[Note] error 280 is not it")
    with pytest.raises(HostError, match="is full"):
        space.check(tmp_path, "[ERROR] InnoDB: Operating system error number 28 in a file operation.")


@pytest.mark.parametrize(("full", "option"), [("data", "--data-dir"), ("results", "--out"), ("tmp", "TMPDIR")])
def test_a_failed_write_names_the_disk_that_is_full(tmp_path, monkeypatch, full, option):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    monkeypatch.setattr(space, "free_bytes", lambda path: 0 if path.name == full else 2**40)
    inner = space.watching(tmp_path / "data") if full == "data" else nullcontext()
    with pytest.raises(HostError) as raised, space.watching(tmp_path / "results", "--out"), inner:
        raise OSError(errno.ENOSPC, "No space left on device")
    assert raised.value.cause == f"the disk that holds {tmp_path / full} is full"
    assert option in raised.value.details[0]
