"""`merge` on made-up shards."""

import pytest

from innobench.jobs.cluster.merge import merge
from innobench.results.verify import verify
from innobench.util.errors import InputError
from support.command import innobench
from support.shards import PLANNED, contenders, write_shard


@pytest.fixture
def first(tmp_path):
    return write_shard(tmp_path / "1", 1)


def test_shards_join_into_the_same_bytes_in_any_order(first, tmp_path):
    second = write_shard(tmp_path / "2", 2, seal=False)
    merged = merge([first, second], tmp_path / "a")
    merge([second, first, second], tmp_path / "b")
    assert [cell.id for cell in merged.cells] == [key.id for key in PLANNED]
    assert (merged.manifest.shard, list(merged.manifest.hosts)) == (None, ["node1", "node2"])
    assert verify(tmp_path / "a") == verify(tmp_path / "b")
    assert verify(tmp_path / "a").sealed and not verify(tmp_path / "a").changes


def test_missing_blocks_are_named_and_can_be_added_later(first, tmp_path):
    done = innobench("merge", first, "--out", tmp_path / "all", expect=1)
    assert done.stdout == "missing oltp_read_write, 64M pool, repeat 2: 4 of 4 cells\n"
    assert not merge([write_shard(tmp_path / "2", 2)], tmp_path / "all").missing


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"suite": {"duration": 2, "dataset": {"rows": 5}}}, "different suites\n  dataset.rows: 1000 against 5"),
        ({"seed": 2}, "seed: 1 against 2"),
        ({"contenders": contenders("b")}, "different builds\n  /nix/store/.*-mysql: sha256-a against sha256-b"),
        ({"planned": PLANNED[::-1]}, "different plans"),
        ({"fingerprint": "other"}, "different rows"),
        ({"origin": "import"}, "imported"),
    ],
)
def test_shards_of_another_campaign_are_refused_before_anything_is_written(first, tmp_path, change, words):
    with pytest.raises(InputError, match=words):
        merge([first, write_shard(tmp_path / "2", 2, **change)], tmp_path / "all")
    assert not (tmp_path / "all").exists()


def test_an_altered_shard_is_not_given_fresh_checksums(first, tmp_path):
    (first / "README.md").write_text("the author's notes")
    assert not (merge([first], tmp_path / "fine").root / "README.md").exists()
    (first / "source/flake.nix").write_text("other")
    with pytest.raises(InputError, match=r"changed source/flake\.nix"):
        merge([first], tmp_path / "all")


def test_nobody_chooses_between_two_measurements(first, tmp_path):
    with pytest.raises(InputError, match="was run twice"):
        merge([first, write_shard(tmp_path / "again", 1, raw=" faster")], tmp_path / "all")


def test_a_failed_cell_gives_way_to_its_retry_and_stays_visible(first, tmp_path):
    failing = write_shard(tmp_path / "failing", 1, failed=["old_t1_r1"])
    merge([failing], tmp_path / "all")
    for _ in range(2):
        merged = merge([failing, first], tmp_path / "all")
    assert {cell.status for cell in merged.cells} == {"ok"}
    assert [path.name for path in (merged.root / "attempts").iterdir()] == ["old_t1_r1.1"]
    assert not verify(merged.root).changes


def test_a_block_split_between_hosts_is_noted(tmp_path):
    halves = [write_shard(tmp_path / name, 1, host=name, cells=[f"{name}_t1_r1"]) for name in ("old", "new")]
    assert "ran on new and old" in merge(halves, tmp_path / "all").manifest.notes[0]


def test_the_target_is_never_someone_elses_directory(first, tmp_path):
    for out, words in ((tmp_path, "is not a campaign"), (first, "lies in the shard")):
        with pytest.raises(InputError, match=words):
            merge([first], out)
    with pytest.raises(InputError, match="different suites"):
        merge([first], write_shard(tmp_path / "other", 2, seed=7))
