import json

import pytest

from innobench.campaign import manifest
from innobench.campaign.directory import Directory
from innobench.campaign.stored import inspect, stored_campaign
from innobench.jobs.cluster import merge
from innobench.model.engine import Closure
from innobench.model.host import Host
from innobench.model.manifest import FORMAT
from innobench.results import checksums
from innobench.results.reader import open_campaign
from innobench.results.writer import Writer
from innobench.util import locks
from innobench.util.errors import InputError
from support.synthetic import write_campaign


@pytest.fixture
def root(tmp_path):
    write_campaign(tmp_path / "campaign", {"mysql-8.4.2": {1: [100, 110]}})
    return tmp_path / "campaign"


def edit(path, **changes):
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def test_a_damaged_cell_is_named_and_the_rest_is_kept(root):
    first, second = open_campaign(root).cells
    (root / "cells" / first.id / "cell.json").write_text("{")
    campaign = open_campaign(root)
    assert campaign.cells == [second]
    assert [key.id for key in campaign.missing] == [first.id]
    assert first.id in campaign.problems[0]


def test_nothing_outside_the_campaign_is_read(root, tmp_path):
    (tmp_path / "secret").write_text("secret")
    first, second = open_campaign(root).cells
    (root / "cells" / first.id / "sysbench.txt").unlink()
    (root / "cells" / first.id / "sysbench.txt").symlink_to(tmp_path / "secret")
    edit(root / "cells" / second.id / "cell.json", start="../..")
    campaign = open_campaign(root)
    assert campaign.text(first, "sysbench.txt") is None
    assert campaign.cells == [first]


@pytest.mark.parametrize(
    ("change", "message"), [({"format": FORMAT + 1}, "newer innobench"), ({"planned": 3}, "damaged")]
)
def test_an_unreadable_manifest_says_why(root, change, message):
    edit(root / "manifest.json", **change)
    with pytest.raises(InputError, match=message):
        open_campaign(root)


def test_a_published_cell_is_never_replaced(root):
    cell, writer = open_campaign(root).cells[0], Writer(root)
    before = (root / "cells" / cell.id / "sysbench.txt").read_bytes()
    with pytest.raises(OSError, match="not empty"):
        writer.publish_cell(writer.stage("again"), cell)
    assert (root / "cells" / cell.id / "sysbench.txt").read_bytes() == before


def test_amending_does_not_bless_a_changed_file(root):
    folder = next((root / "cells").iterdir())
    (folder / "sysbench.txt").write_text("changed")
    Writer(root).amend(folder, {"later.txt": "more"})
    sums = checksums.read(folder)
    assert sums["later.txt"] == checksums.digest(folder / "later.txt")
    assert sums["sysbench.txt"] != checksums.digest(folder / "sysbench.txt")


def test_a_folder_with_other_files_is_not_written_to(tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "source" / "thesis.tex").write_text("years of work")
    with pytest.raises(InputError, match="nothing is lost"):
        stored_campaign(tmp_path)


def test_other_pins_cannot_continue_a_campaign(root):
    stored = open_campaign(root).manifest
    moved = stored.contenders[0].model_copy(update={"closure": Closure(path="/nix/store/other", nar_hash="x")})
    assert manifest.continued(root, stored, stored) == stored
    with pytest.raises(InputError, match=r"mysql-8.4.2: was .*, is now /nix/store/other"):
        manifest.continued(root, stored, stored.model_copy(update={"contenders": [moved]}))


def test_another_disk_is_refused_and_other_tuning_is_noted(root):
    def on(**facts):
        host = Host(name="h", facts={"mount_point": "/nvme", "kernel": "6.1", **facts})
        return open_campaign(root).manifest.model_copy(update={"hosts": {"h": host}})

    with pytest.raises(InputError, match="mount_point: was /nvme, is now /"):
        manifest.continued(root, on(), on(mount_point="/"))
    assert manifest.continued(root, on(), on(kernel="6.2")).notes[-1].endswith("kernel was 6.1, and is 6.2.")


def test_continuing_drops_a_start_file_that_a_kill_left_unlisted(root):
    (start := root / "starts" / "cut").mkdir(parents=True)
    (start / "my.cnf").write_text("[mysqld]")
    Writer(root).checksum(start)
    (start / "status-after.txt").write_text("half")
    Directory(root, inspect(open_campaign(root), root))
    assert {path.name for path in start.iterdir()} == {"my.cnf", checksums.SUMS}


def test_a_running_shard_is_not_merged(root, tmp_path):
    with locks.campaign_lock(root), pytest.raises(InputError, match="still running"):
        merge.merge([root], tmp_path / "merged")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_that_an_editor_saved_again_are_still_read(root, encoding):
    cells = open_campaign(root).cells
    for path in (root / "manifest.json", *root.glob("cells/*/*")):
        path.write_text(path.read_text(), encoding=encoding, newline="\r\n")
    campaign = open_campaign(root)
    assert campaign.cells == cells and not campaign.failed and campaign.alteration
