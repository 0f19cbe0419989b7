"""`verify` on sealed, killed and hostile campaigns."""

import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.results import checksums
from innobench.results.verify import verify
from innobench.results.writer import Writer
from innobench.util.errors import InputError
from support.command import innobench
from support.shards import write_shard

CELL = "cells/old_t1_r1"


@pytest.fixture
def root(tmp_path):
    return write_shard(tmp_path / "campaign", 1)


def changes(root, **options):
    return {(change.kind, change.path) for change in verify(root, **options).changes}


def test_any_flipped_bit_is_found(root):
    @given(st.sampled_from(checksums.files_under(root)), st.integers(min_value=0), st.integers(0, 7))
    def flip(path, place, bit):
        damaged = bytearray(original := path.read_bytes())
        damaged[place % len(damaged)] ^= 1 << bit
        path.write_bytes(damaged)
        found = changes(root)
        path.write_bytes(original)
        assert found if path.name == "SHA256SUMS" else found == {("changed", path.relative_to(root).as_posix())}

    flip()
    assert not changes(root)


def test_the_command_names_each_kind_of_change_and_ignores_reports(root):
    (root / "report.html").write_text("made later")
    (root / CELL / "sysbench.txt").write_text("faster")
    (root / "source" / "extra.nix").write_text("")
    (root / "starts/new_r1/my.cnf").unlink()
    assert innobench("verify", root, expect=1).stdout.splitlines() == [
        f"changed {CELL}/sysbench.txt",
        "added   source/extra.nix",
        "removed starts/new_r1/my.cnf",
    ]


def test_whole_cells_cannot_come_or_go_or_bring_new_checksums(root):
    shutil.move(root / "cells/new_t1_r1", root / "cells/other")
    (root / CELL / "sysbench.txt").write_text("faster")
    Writer(root).checksum(root / CELL)
    (root / ".staging").rmdir()
    assert changes(root) == {
        ("removed", "cells/new_t1_r1/SHA256SUMS"),
        ("added", "cells/other/SHA256SUMS"),
        ("changed", f"{CELL}/SHA256SUMS"),
    }


def test_a_published_digest_exposes_resealing_and_unsealing(root):
    digest = verify(root).digest
    assert not changes(root, digest=digest.upper())
    writer = Writer(root)
    writer.write("manifest.json", "{}")
    assert changes(root, digest=digest) == {("changed", "manifest.json")}
    writer.seal()
    assert changes(root, digest=digest) == {("changed", "SHA256SUMS")}


def test_a_campaign_killed_before_its_seal_is_checked_as_far_as_it_can_be(tmp_path):
    root = write_shard(tmp_path / "killed", 1, seal=False)
    (root / ".staging" / "half-written").write_text("")
    result = verify(root)
    assert (result.sealed, result.changes, result.checked) == (False, [], 12)
    assert result.unchecked == ["manifest.json", "schema.json", "source/flake.nix"]
    (root / CELL / "sysbench.txt").write_text("faster")
    assert changes(root) == {("changed", f"{CELL}/sysbench.txt")}


def test_a_campaign_killed_after_resuming_keeps_its_old_checksums(root, tmp_path):
    Writer(root).write("manifest.json", "{}")
    shutil.move(write_shard(tmp_path / "later", 2) / "cells/old_t1_r2", root / "cells")
    assert not changes(root)
    (root / "source/flake.nix").write_text("other")
    assert changes(root) == {("changed", "source/flake.nix")}


def test_a_finished_campaign_must_have_its_checksums(root):
    (root / "SHA256SUMS").unlink()
    (root / CELL / "SHA256SUMS").unlink()
    assert changes(root) == {("removed", "SHA256SUMS"), ("removed", f"{CELL}/SHA256SUMS")}


def test_links_pipes_and_outside_names_are_never_opened(root, tmp_path):
    outside = shutil.move(root / CELL / "sysbench.txt", tmp_path / "outside")
    (root / CELL / "sysbench.txt").symlink_to(outside)
    os.mkfifo(root / "pipe")
    with (root / "SHA256SUMS").open("a") as sums:
        sums.write(f"{checksums.digest(outside)}  ../outside\n")
    assert changes(root) == {("changed", f"{CELL}/sysbench.txt"), ("added", "pipe"), ("removed", "../outside")}


def test_other_directories_are_refused(tmp_path):
    with pytest.raises(InputError, match="not a result directory"):
        verify(tmp_path / "absent")
