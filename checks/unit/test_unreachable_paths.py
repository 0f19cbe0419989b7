"""A path that cannot be looked at is an error, and never counts as absent.

Root may look anywhere, so a name that is too long stands in for a folder without permissions.
"""

import pytest

from innobench.util.paths import exists, is_dir, is_file
from support.command import innobench
from support.synthetic import write_campaign

TOO_LONG = "x" * 300


@pytest.fixture
def campaign(tmp_path):
    return write_campaign(tmp_path / "campaign", {"mysql-8.0.33": {4: [100, 101]}, "mysql-8.4.2": {4: [150, 151]}})


def test_only_what_is_not_there_is_absent(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    assert [test(tmp_path) for test in (exists, is_file, is_dir)] == [True, False, True]
    assert [test(tmp_path / "file") for test in (exists, is_file, is_dir)] == [True, True, False]
    for test in (exists, is_file, is_dir):
        assert not any(test(tmp_path / name) for name in ("absent", "file/below", "loop", "null\0"))
        with pytest.raises(OSError, match="too long"):
            test(tmp_path / TOO_LONG)


@pytest.mark.parametrize("command", ["verify", "export", "plan"])
def test_a_command_gives_the_cause(tmp_path, command):
    assert "File name too long" in innobench(command, tmp_path / TOO_LONG, expect=2).stderr


def test_no_verdict_is_given_without_a_cell_that_is_out_of_reach(campaign):
    record = next(campaign.root.glob("cells/*/cell.json"))
    record.unlink()
    record.symlink_to(TOO_LONG)
    assert "File name too long" in innobench("compare", campaign.root, expect=2).stderr


def test_accepted_losses_that_are_out_of_reach_are_not_taken_for_none(campaign, tmp_path):
    said = innobench("history", campaign.root, "--accepted", tmp_path / TOO_LONG, "--format", "json", expect=2).stderr
    assert "File name too long" in said
