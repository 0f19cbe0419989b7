"""Continuing and merging after the checkout has changed, as after `git pull`."""

import re
import subprocess
from pathlib import Path

import pytest

from innobench.results.reader import open_campaign
from support.command import export, innobench
from support.flake import copy_of_flake, nix_mirror
from support.plans import brief_suite


def append(path, text):
    path.write_text(path.read_text() + text)


@pytest.fixture
def checkout(tmp_path):
    flake = copy_of_flake(tmp_path / "checkout")
    (flake / ".gitignore").write_text("/results\n")
    # A harness of its own, which the test may delete from the store.
    append(flake / "scripts/innobench/__init__.py", f"# {tmp_path}\n")
    for command in (["init", "--quiet"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-qm."]):
        subprocess.run(["git", *command], cwd=flake, check=True)
    return flake


def test_only_a_change_of_the_code_blocks_and_the_refusal_gives_the_command(checkout, tmp_path):
    arguments = ["run", *brief_suite(tmp_path, repeats=2), "--shard"]
    first, second = (["--out", f"results/it's {number}"] for number in (1, 2))
    out = checkout / first[1]
    nix_mirror(checkout, "run", ".", "--", *arguments, "1/2", *first)
    for name in ("README.md", "docs/method.md", "checks/unit/test_units.py", ".ci/run"):
        append(checkout / name, "# changed\n")
    nix_mirror(checkout, "run", ".", "--", *arguments, "2/2", *second)
    innobench("merge", out, checkout / second[1], "--out", tmp_path / "merged")

    append(checkout / "scripts/innobench/util/units.py", "# changed\n")
    harness = open_campaign(out).manifest.closures["innobench"].path
    for program in (harness, f"path:{out}/source"):
        refusal = nix_mirror(checkout, "run", ".", "--", *arguments, "1/2", *first, expect=2).stderr
        assert "scripts/innobench/util/units.py" in refusal
        command = re.search(r"To continue with the recorded one, run:\n(.*)", refusal)[1]
        assert (harness in command) == (program == harness)
        done = subprocess.run(["sh", "-c", command], cwd=checkout, capture_output=True, text=True)
        assert done.returncode == 0 and "continuing: 1 cells are there" in done.stderr, done.stderr
        if program == harness:
            innobench("clean")
            subprocess.run(["nix-store", "--delete", *referrers(harness)], check=True, capture_output=True)
            assert not Path(harness).exists()
    assert {row["status"] for row in export(tmp_path / "merged")} == {"ok"}


def referrers(path):
    return subprocess.check_output(["nix-store", "--query", "--referrers-closure", path], text=True).split()
