"""One record makes a figure a metric of every command."""

import csv
import importlib
import io
import json
import re
import sys

import pytest

from innobench import api
from innobench.analysis.metrics import METRICS, Metric, of_start
from innobench.jobs.bisect.campaigns import blocks_of
from innobench.report.document import Charts
from innobench.results.reader import open_campaign
from innobench.util.errors import InputError
from support import reports
from support.command import invoke
from support.nights import date_of
from support.synthetic import Measured, write_campaign

OLD, NEW = "mysql-8.4.0", "mysql-8.4.2"
KEY = "launch_s"
# Help is written when a command is imported, which must not first happen while the metric is there.
COMMANDS = {"compare": "cli.compare", "history": "jobs.history.command", "bisect": "jobs.bisect.command"}
MODULES = {command: importlib.import_module(f"innobench.{module}") for command, module in COMMANDS.items()}


def read_from_start(campaign, cell):
    text = campaign.text(campaign.starts[cell.start], "launch.txt")
    return text and float(text)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(METRICS, KEY, Metric(KEY, "time to launch", "s", "lower", read_from_start))


def campaign_of(root, seconds, **manifest):
    """All have the same throughput. `seconds` is by contender, and None for one without the figure."""
    cells = [Measured(name, 1000, repeat=repeat) for name in seconds for repeat in (1, 2, 3)]
    campaign = write_campaign(root, cells, **manifest)
    for start in campaign.starts.values():
        if (value := seconds[start.contender]) is not None:
            campaign.path(start, "launch.txt").write_text(str(value * (1 + (start.repeat - 2) / 1000)))
    return open_campaign(root)


def exported(*arguments):
    return list(csv.DictReader(io.StringIO(invoke("export", *arguments).stdout)))


def test_it_is_a_column_where_it_was_measured(tmp_path):
    measured, plain = campaign_of(tmp_path / "a", {OLD: 2}).root, campaign_of(tmp_path / "b", {OLD: None}).root
    assert api.load(measured).cells()[KEY].tolist() == [1.998, 2, pytest.approx(2.002)]
    assert KEY not in api.load(plain).cells() and KEY not in exported(plain)[0]
    assert [row[KEY] for row in exported(measured, plain, "--metrics", KEY) if row["repeat"] == "2"] == ["2.0", ""]
    for _ in range(2):
        assert invoke("export", measured, plain, "--out", tmp_path / "cells.parquet").exit_code == 0


def test_it_is_judged_with_lower_as_better(tmp_path):
    campaign_of(tmp_path, {OLD: 2, NEW: 3})
    [result] = api.load(tmp_path).compare(metrics=[KEY])["points"]
    assert (result["metric"], result["verdict"], result["ratio"]) == (KEY, "slower", pytest.approx(1.5))
    assert "time to launch (s, lower is better)" in invoke("compare", tmp_path, "--metrics", KEY).stdout


def test_it_is_gated_when_asked_for(tmp_path):
    gate = "compare", campaign_of(tmp_path, {OLD: 2, NEW: 3}).root, "--fail-if-slower=5%"
    choices = [], ["--metrics", KEY], ["--gate-on", KEY], ["--gate-on", KEY, "--baseline", NEW]
    assert [invoke(*gate, *options).exit_code for options in choices] == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("value", "reason"),
    [(None, "did not measure"), (-1, "did not measure"), (float("inf"), "did not measure"), (0, "a zero gives no")],
)
def test_a_figure_that_gives_no_ratio_never_passes(tmp_path, value, reason):
    campaign = campaign_of(tmp_path, {OLD: 2, NEW: value})
    done = invoke("compare", tmp_path, "--fail-if-slower=5%", "--gate-on", KEY)
    assert (done.exit_code, reason in " ".join(done.stdout.split())) == (3, True)
    with pytest.raises(InputError, match=reason):
        blocks_of(campaign, KEY)


def test_history_follows_it_and_its_loss_can_be_accepted(tmp_path):
    for night in range(8):
        campaign_of(tmp_path / f"night-{night}", {OLD: 2 if night < 4 else 3}, created=date_of(night))
    history = "history", tmp_path, "--metrics", KEY, "--json"
    done = invoke(*history)
    [loss] = json.loads(done.stdout)["losses"]
    assert (done.exit_code, loss["metric"], loss["id"]) == (1, KEY, f"{OLD}@night-4")
    assert invoke(*history, "--accept", loss["id"], "--reason", "A larger pool").exit_code == 0


def test_bisect_reads_it(tmp_path):
    assert blocks_of(campaign_of(tmp_path, {OLD: 2, NEW: 3}), KEY)[1] == {OLD: 2, NEW: 3}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_help_lists_it(monkeypatch, command):
    """The command is imported anew, and that is then undone."""
    name = MODULES[command].__name__
    package, _, attribute = name.rpartition(".")
    monkeypatch.setattr(sys.modules[package], attribute, sys.modules[name])
    monkeypatch.delitem(sys.modules, name)
    assert KEY in invoke(command, "--help").stdout


def test_both_reports_have_its_chart(tmp_path):
    campaign = campaign_of(tmp_path, {OLD: 2, NEW: 3})
    [row] = reports.blocks(reports.section(reports.document(campaign), "further-metrics").blocks, Charts)
    assert [line.dots[0].y for line in row.charts[0].lines] == pytest.approx([2, 3])
    for name in ("report.html", "report.md"):
        assert invoke("report", tmp_path, "--out", tmp_path / name).exit_code == 0
    assert '"y":"Time to launch, s"' in (tmp_path / "report.html").read_text()
    image = re.search(r"!\[Time to launch, s, 1G pool\]\((.*)\)", (tmp_path / "report.md").read_text())
    assert (tmp_path / image[1]).is_file()


def test_a_campaign_without_it_has_the_same_report(tmp_path, monkeypatch):
    campaign_of(tmp_path, {OLD: None, NEW: None})
    invoke("report", tmp_path, "--out", tmp_path / "with.html")
    monkeypatch.delitem(METRICS, KEY)
    invoke("report", tmp_path, "--out", tmp_path / "without.html")
    assert (tmp_path / "with.html").read_bytes() == (tmp_path / "without.html").read_bytes()


def test_a_field_of_the_start_needs_no_reader_of_its_own(tmp_path):
    campaign = campaign_of(tmp_path, {OLD: None})
    cell, read = campaign.cells[-1], of_start("repeat")
    assert (read(campaign, cell), read(campaign, cell.changed(start=None))) == (3, None)
