"""`history`, and `export` of several campaigns, on stored campaigns."""

import csv
import io
import json

import pytest

from innobench.model.engine import Closure
from innobench.util.errors import InputError
from support.command import innobench, invoke
from support.nights import date_of, write_night
from support.synthetic import contender

BASE = contender("mysql-8.4.2")


def head(night, **fields):
    """It has a new label each night."""
    return contender(f"mysql-9.0.{night}", origin="added", build={"revision": f"{night:012}" + "f" * 28}, **fields)


def history(*arguments, expect=0):
    done = invoke("history", *arguments, "--json")
    assert done.exit_code == expect, done.exception or done.output
    return json.loads(done.stdout)


def changes(found, metric="tps"):
    own = (one for one in found["changes"] if one["metric"] == metric)
    return [(one["campaign"].rpartition("-")[2], round(one["ratio"], 2)) for one in own]


@pytest.fixture(scope="module")
def nightly(tmp_path_factory):
    """The host gets slower in night 4, and the new build in night 8."""
    root = tmp_path_factory.mktemp("nights")
    for night in range(12):
        host = 1000 if night < 4 else 700
        write_night(root, night, [(BASE, host), (head(night), host * (1 if night < 8 else 0.9))], threads=(4, 16))
    return root


def test_with_a_fixed_baseline_it_follows_the_ratio(nightly):
    found = history(*sorted(nightly.iterdir(), reverse=True), expect=1)
    assert [one["date"] for one in found["campaigns"]] == list(map(date_of, range(12)))
    assert (found["baseline"], changes(found), changes(found, "p95_ms")) == (BASE.label, [("8", 0.9)], [("8", 1.11)])
    change = found["changes"][0]
    assert change["campaign"] == str(nightly / "night-8") and change["coincides"] == []
    assert change["build_after"] == "mysql-9.0.8, revision 000000000008"
    assert history(*(nightly / f"night-{night}" for night in range(8)))["changes"] == []


def test_own_figures_show_the_host_too(nightly):
    found = history(nightly, "--no-baseline", "--metrics", "tps", expect=1)
    assert changes(found) == [("4", 0.7), ("4", 0.7), ("8", 0.9)]
    found = history(nightly, "--baseline", "mysql-9.0.11", "--metrics", "tps", expect=1)
    assert changes(found) == [] and [loss["id"] for loss in found["losses"] if loss["shown"]] == ["mysql-9.0.8@night-8"]


def test_the_text_the_page_and_the_figures_for_the_github_action(nightly, tmp_path):
    said = " ".join(innobench("history", nightly, expect=1, cwd=tmp_path).stdout.split())
    assert "night-8 (2026-03-09): mysql-9.0.11 got worse: throughput −10" in said
    assert "The newest change is for the worse." in said
    assert "revision 000000000007" in (tmp_path / "history.html").read_text()
    entries = json.loads(invoke("history", nightly, "--format", "github-action-benchmark").stdout)
    assert [(round(one["value"], 1), one["unit"]) for one in entries] == [(0.9, "ratio to the baseline")] * 2
    earlier = json.loads(invoke("history", nightly / "night-3", "--format", "github-action-benchmark").stdout)
    assert len({one["name"] for one in (*entries, *earlier)}) == 2


@pytest.mark.parametrize(
    ("kind", "words", "later"),
    [
        ("host", "bench1 → bench2", {"cell": {"host": "bench2"}}),
        ("suite", "duration (60 → 5)", {"suite": {"duration": 5, "key_of_a_later_release": 1}}),
        ("settings", "innodb_io_capacity (200 → 100)", {"cell": {"variables": {"innodb_io_capacity": "100"}}}),
        ("settings", "doublewrite (not set → True)", {"who": contender("mysql-8.4.2", settings={"doublewrite": True})}),
    ],
)
def test_it_names_what_else_changed_then(tmp_path, kind, words, later):
    for night in range(10):
        keys = {"who": BASE, "suite": {"duration": 60}, "cell": {"variables": {"innodb_io_capacity": "200"}}}
        keys |= later if night >= 5 else {}
        write_night(tmp_path, night, [(keys.pop("who"), 1000 if night < 5 else 1200)], **keys)
    [event] = history(tmp_path)["changes"][0]["coincides"]
    assert event["kind"] == kind and words in event["text"] and "later_release" not in event["text"]


def test_a_new_baseline_is_no_change(tmp_path):
    for night in range(12):
        base = contender("mysql-8.4.2", closure=Closure(path=f"/nix/store/{night // 6}", nar_hash=""))
        write_night(tmp_path, night, [(base, 1000 if night < 6 else 1300), (head(night), 1000)])
    found = history(tmp_path)
    assert found["changes"] == [] and [one["kind"] for one in found["events"]] == ["baseline"]


def test_without_dates_the_order_is_as_given_and_lost_nights_are_gaps(tmp_path):
    speeds = [1000, 1000, None, 1000, 1000, 800, 800, 800, 800]
    folders = [write_night(tmp_path, night, [(BASE, tps)], created="") for night, tps in enumerate(speeds)]
    assert changes(history(*folders, expect=1)) == [("5", 0.8)]
    backwards = history(*reversed(folders), folders[0])
    assert changes(backwards) == [("4", 1.25)] and backwards["series"][0]["values"][6] is None
    assert any("night-2: It has no result for 2 cells" in note for note in backwards["notes"])


def test_unrelated_engines_that_alternate_stay_apart(tmp_path):
    for night in range(10):
        write_night(tmp_path, night, [(contender("mariadb-10.11.18"), 2000) if night % 2 else (BASE, 1000)])
    found = history(tmp_path, "--metrics", "tps")
    assert found["changes"] == [] and len(found["series"]) == 2


def test_one_campaign_is_a_history_too(nightly):
    assert "With 1 campaign" in history(nightly / "night-0", expect=3)["notes"][0]


def test_all_folders_that_cannot_be_opened_are_named(nightly, tmp_path):
    error = invoke("history", tmp_path / "a", nightly, tmp_path / "b").exception
    assert isinstance(error, InputError) and "/a is not" in str(error) and "/b is not" in str(error)
    assert "campaign's own files" in str(
        invoke("history", nightly, "--out", nightly / "night-1/manifest.json").exception
    )


@pytest.mark.parametrize("table", ["cells", "samples"])
def test_export_of_several_says_which_campaign_a_row_is_from(nightly, table):
    def rows(*folders):
        return list(csv.DictReader(io.StringIO(invoke("export", *folders, "--table", table).stdout)))

    folders = [nightly / "night-3", nightly / "night-1"]
    alone = [row | {"campaign": str(one), "date": date_of(int(one.name[-1]))} for one in folders for row in rows(one)]
    assert rows(*folders) == alone
    assert len({row["campaign"] for row in rows(nightly)}) == 12
