"""A campaign with an engine whose build really fails."""

import json
import shutil

import pytest

from innobench import catalogue
from innobench.campaign.planning import make_plan
from innobench.jobs.cluster.submission import Submission
from innobench.results.reader import open_campaign
from innobench.suite import loader
from support.command import export, innobench
from support.flake import build_or_skip
from support.plans import brief_suite

STOCK = {"engine": "mariadb-10.11"}


@pytest.fixture
def pin(cache, tmp_path, monkeypatch):
    """The file of an added engine called `patched`, and its text. As it is now, Nix cannot find the engine's files."""
    monkeypatch.setenv("INNOBENCH_ENGINES", str(tmp_path / "pins"))
    innobench("engines", "add", build_or_skip("mariadb-10.11", cache / "roots").basedir, "--name", "patched")
    [path] = (tmp_path / "pins").glob("*.json")
    whole = path.read_text()
    lost = {"name": "engine-tarball", "hash": f"sha256-{'A' * 43}=", "kind": "tarball"}
    path.write_text(json.dumps({**json.loads(whole), "input": lost}))
    return path, whole


def test_it_is_replaced_or_left_out_and_stays_so_when_the_campaign_continues(pin, tmp_path):
    contenders = [
        {"engine": "patched", "label": "Mine", "optional": True},
        STOCK,
        {"engine": "patched", "stand_ins": ["mysql-8.4"]},
    ]
    arguments = ["run", *brief_suite(tmp_path, contenders=contenders, baseline="Mine"), "--out", tmp_path / "out"]
    said = innobench(*arguments).stderr
    manifest = open_campaign(tmp_path / "out").manifest
    mariadb, mysql = (entry.engine.id for entry in manifest.contenders)
    assert list(manifest.unbuilt) == [pin[0].stem]
    for note in (
        "Mine is left out: patched failed to build.",
        f"{mysql} stands in for patched, which failed to build.",
        f"The baseline is {mariadb}, since Mine is left out.",
    ):
        assert note in manifest.notes and note in said

    pin[0].write_text(pin[1])
    shutil.rmtree(next(tmp_path.glob("out/cells/*")))
    innobench(*arguments)
    assert sorted((row["engine"], row["status"]) for row in export(tmp_path / "out")) == [
        (mariadb, "ok"),
        (mysql, "ok"),
    ]


def test_a_contender_that_must_run_stops_the_campaign_with_the_builders_error(pin, tmp_path):
    suite = brief_suite(tmp_path, contenders=[STOCK, {"engine": "patched"}])
    assert "add-this-again" in innobench("run", *suite, "--out", tmp_path / "out", expect=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_campaign_that_began_with_the_engine_does_not_go_on_without_it(pin, tmp_path):
    broken = pin[0].read_text()
    pin[0].write_text(pin[1])
    contenders = [STOCK, {"engine": "patched", "optional": True}]
    arguments = ["run", *brief_suite(tmp_path, contenders=contenders), "--out", tmp_path / "out"]
    innobench(*arguments)
    pin[0].write_text(broken)
    assert "add-this-again" in innobench(*arguments, expect=2).stderr


def test_a_submission_does_without_it_and_stays_so_when_submitted_again(pin, tmp_path):
    suite, _, size = brief_suite(tmp_path, contenders=[STOCK, {"engine": "patched", "optional": True}])
    (tmp_path / "out.shards").mkdir()
    for _ in range(2):
        known = catalogue.load()
        submission = Submission(
            make_plan(loader.load(str(suite), size), known, shard=(1, 1)), known, tmp_path / "out", 1
        )
        submission.check()
        submission.prepare(print)
        assert list(json.loads((submission.folder / "engines.json").read_text())) == [known.resolve("mariadb-10.11").id]
        assert "patched is left out: patched failed to build." in submission.plan.notes
        pin[0].write_text(pin[1])
