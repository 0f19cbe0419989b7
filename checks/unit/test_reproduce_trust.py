"""A stranger's campaign runs nothing, and puts nothing in the store, unless the user agrees."""

import os
import pty
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from innobench import catalogue
from innobench.jobs.reproduce import binary_cache
from innobench.jobs.reproduce.original import open_original
from innobench.jobs.reproduce.rerun import HostChoices, check_choices
from innobench.jobs.reproduce.trust import Recipe
from innobench.model.manifest import Environment
from innobench.results.writer import Writer
from innobench.util.errors import InputError
from support.command import innobench
from support.shards import closure, write_shard

SUITE = {"workloads": ["oltp_read_write"], "tiers": ["64M"], "threads": [1], "contenders": [{"engine": "mysql-8.4"}]}


def with_file(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)
    Writer(root, durable=False).seal()
    return root


def foreign(root, own_source, cache=None):
    return " ".join(Recipe(open_original(root), SimpleNamespace(source=own_source), cache).foreign())


def test_only_this_innobenchs_own_code_needs_no_question(tmp_path):
    root = write_shard(tmp_path / "campaign", 1, suite=SUITE)
    own = shutil.copytree(root / "source", tmp_path / "own")
    assert foreign(root, own) == ""
    assert "unsigned programs" in foreign(root, own, cache=root / "nix-cache")
    assert "mine.lua" in foreign(with_file(root, "inputs/mine.lua", ""), own)
    assert "differs in engines/new.nix" in foreign(with_file(root, "source/engines/new.nix", ""), own)


@pytest.mark.parametrize("path", ["/tmp/x.cnf", "inputs/../cells/x.cnf", "source/x.cnf"])
def test_a_suite_cannot_reach_past_the_question(tmp_path, path):
    root = write_shard(tmp_path / "c", 1, suite=SUITE | {"contenders": [{"engine": "mysql-8.4", "my_cnf_file": path}]})
    with pytest.raises(InputError, match="outside its inputs"):
        foreign(root, root / "source")


@pytest.mark.parametrize(("answer", "runs"), [(None, False), (b"\n", False), (b"y\n", True)])
def test_nix_is_given_the_campaigns_source_only_after_a_yes(tmp_path, answer, runs):
    script = f"touch {tmp_path}/its-script-ran; exit 1"
    root = with_file(write_shard(tmp_path / "campaign", 1), "source/scripts/nix-mirror", script)
    (tmp_path / "nix").write_text(f"#!{catalogue.load().runner.shell}\ntouch {tmp_path}/ran; exit 1")
    (tmp_path / "nix").chmod(0o755)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer or b"")
    no_nix = {"INNOBENCH_GRAPH": "unused"}  # so that a missing store does not stop it first
    no_nix["PATH"] = f"{tmp_path}:{os.environ['PATH']}"
    done = innobench("reproduce", root, stdin=terminal if answer else subprocess.DEVNULL, env=no_nix, expect=2)
    for descriptor in (keyboard, terminal):
        os.close(descriptor)
    assert "would run with your privileges" in done.stderr
    assert (tmp_path / "ran").exists() == runs
    assert not (tmp_path / "its-script-ran").exists()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"origin": "import"}, "imported"),
        ({"environment": None}, "does not record the harness"),
        (
            {"environment": Environment(package_set="mirror", closures={"innobench": closure("x#attribute")})},
            "not a store path",
        ),
    ],
)
def test_a_campaign_that_cannot_be_reproduced_says_so(tmp_path, change, words):
    with pytest.raises(InputError, match=words):
        open_original(write_shard(tmp_path / "campaign", 1, **change))


def test_a_copy_of_the_original_is_not_its_reproduction(tmp_path):
    original = open_original(write_shard(tmp_path / "campaign", 1))
    for out, words in (
        (shutil.copytree(original.root, tmp_path / "copy"), "own measurements"),
        (original.root, "inside"),
    ):
        with pytest.raises(InputError, match=words):
            check_choices(original, out, HostChoices())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, None),
        ({"NarHash": "sha256-b"}, "another hash"),
        ({"NarHash": "sha256:?"}, "malformed"),
        ({"References": f"{'1' * 32}-glibc"}, "did not use"),
        ({"URL": "nar/../../outside"}, "not stored inside"),
        ({"URL": "nar/a.nar\nURL: nar/b.nar"}, "malformed"),
    ],
)
def test_a_cache_must_hold_just_what_the_manifest_records(tmp_path, change, words):
    path = closure("mysql").path
    fields = {"StorePath": path, "URL": "nar/a.nar.zst", "NarHash": "sha256-a", "References": ""} | change
    (tmp_path / f"{'0' * 32}.narinfo").write_text("".join(f"{name}: {value}\n" for name, value in fields.items()))
    faults = binary_cache.faults(tmp_path, SimpleNamespace(hashes={path: "sha256-a"}))
    assert words in faults[0] if words else faults == []
