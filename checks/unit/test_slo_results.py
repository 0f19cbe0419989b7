"""What compare, the closing table, the report, export and the API say of searches."""

import csv
import io
import json

import pytest

from innobench import api
from innobench.report.document import Charts
from innobench.results.reader import open_campaign
from innobench.results.trials import trial_file
from support import reports
from support.command import invoke
from support.printed import closing_table
from support.synthetic import Measured, sysbench_log, write_campaign

OLD, NEW = "mysql-8.0.33", "mysql-8.4.2"


def trial(rate, ms, served=None):
    histogram = f"Latency histogram (values are in milliseconds)\n {ms:.3f} |*** {10 * (served or rate)}\n"
    return sysbench_log(served or rate, rate=rate).replace("SQL statistics:", histogram + "SQL statistics:")


def around(rate):
    return [trial(rate // 2, 5), trial(round(rate * 1.02), 30), trial(rate, 19)]


def campaign_of(root, searches, *, tps=1000, target="p99=20ms"):
    """`searches` has the trials of each repeat, by contender."""
    cells = [
        Measured(name, tps, repeat=repeat, files={trial_file(n): text for n, text in enumerate(trials, 1)})
        for name, repeats in searches.items()
        for repeat, trials in enumerate(repeats, 1)
    ]
    return write_campaign(root, cells, suite={"slo": target})


def answer(campaign):
    return api.load(campaign.root).slo().iloc[-1]


def flat(text):
    return " ".join(text.split())


def test_every_reader_gives_the_same_rate_and_verdict(tmp_path):
    campaign = campaign_of(tmp_path, {OLD: map(around, (490, 500, 510)), NEW: map(around, (790, 800, 810))})
    document = json.loads(invoke("compare", tmp_path, "--json").stdout)
    old, new = document["slo"]
    assert (old["status"], round(old["rate"]), round(new["rate"])) == ("found", 500, 800)
    # Student's t for three repeats, and then the step of 2% on the upper side.
    assert (old["low"], old["high"]) == pytest.approx((500 / 1.051, 510 * 1.051), rel=0.002)
    [judged] = (one for one in document["points"] if one["metric"] == "slo_rate")
    assert (judged["verdict"], judged["ratio"]) == ("faster", pytest.approx(1.6, rel=0.001))

    for text in (closing_table(campaign), invoke("compare", tmp_path).stdout):
        assert f"{OLD} 500 476 to 536 1,000" in flat(text)
        assert f"{NEW} is faster than {OLD}. Rate within the latency target is 60% higher" in flat(text)
    assert "| 500 | 476 to 536 |" in invoke("compare", tmp_path, "--format=markdown").stdout
    rows = list(csv.DictReader(io.StringIO(invoke("export", tmp_path, "--table=slo").stdout)))
    assert [float(row["slo_rate"]) for row in rows] == [old["rate"], new["rate"]]
    trials = api.load(tmp_path).trials(campaign.cells[0].id)
    assert trials[["rate", "held"]].to_numpy().tolist() == [[245, True], [500, False], [490, True]]

    report = reports.document(campaign)
    [claim] = reports.claims(report, "Latency target")
    assert f"500 TPS on {OLD} (476 to 536)" in claim.text
    assert f"{NEW} is faster" in claim.text
    [[chart]] = (one.charts for one in reports.blocks(reports.section(report, "slo").blocks, Charts))
    assert [line.label for line in chart.lines] == [OLD, NEW, "Target"]
    assert {dot.y for dot in chart.lines[-1].dots} == {20}

    gated = "compare", tmp_path, "--fail-if-slower=5%", "--gate-on=slo_rate"
    assert (invoke(*gated).exit_code, invoke(*gated, "--baseline", NEW).exit_code) == (0, 1)


def test_one_repeat_gives_only_its_bracket(tmp_path):
    campaign = campaign_of(tmp_path, {OLD: [around(500)]})
    assert answer(campaign)[["slo_rate", "low", "high"]].tolist() == [500, 500, 510]
    assert "no confidence interval" in flat(closing_table(campaign))
    assert "no confidence interval" in reports.claims(reports.document(campaign), "Latency target")[0].text


@pytest.mark.parametrize(
    ("repeats", "tps", "status", "words"),
    [
        ([[trial(400, 50), trial(20, 31.5)]] * 2, 1000, "no-rate", "20 TPS, p99 was 31.5 ms."),
        ([[trial(40, 50), trial(10, 31.5)]] * 2, 100, "no-rate", "Lower rates give too few transactions"),
        ([around(100), [trial(20, 25)]], 1000, "some-repeats", "Only 1 of 2 repeats"),
        ([[], []], 15, "too-few-transactions", "only 150 transactions, and a search for p99 needs 200"),
        ([around(500), [trial(250, 5), trial(500, 5)[:900]]], 1000, "not-measured", "absent or cut off"),
        ([[], []], None, "not-measured", "No repeat has a valid result"),
        ([[trial(990, 9), trial(1100, 15, served=1000)]] * 2, 1000, "saturated", "right up to saturation"),
        ([[trial(1250, 9)]] * 2, 1000, "saturated", "may be higher"),
        ([[trial(100, 90), *around(500)]] * 2, 1000, "found", "2 of 8 trials disagreed"),
        ([around(50)] * 2, 1000, "found", "only 500 transactions, so its p99 is rough"),
    ],
)
def test_each_special_case_is_said_plainly(tmp_path, repeats, tps, status, words):
    campaign = campaign_of(tmp_path, {OLD: [around(500)] * 2, NEW: repeats}, tps=tps)
    found = answer(campaign)
    assert (found["status"], words in found["note"]) == (status, True)
    assert words in flat(closing_table(campaign))
    assert words in repr(reports.section(reports.document(campaign), "slo").blocks)
    judged = [one for one in api.load(tmp_path).compare()["points"] if one["metric"] == "slo_rate"]
    assert bool(judged) == (found["slo_rate"] > 0) == (status in ("found", "saturated"))


def test_two_campaigns_are_compared_only_at_the_same_target(tmp_path):
    for name, target in (("a", "p99=20ms"), ("b", "P99=0.02s"), ("c", "p95=20ms"), ("d", None)):
        campaign_of(tmp_path / name, {OLD: [around(500)] * 2}, target=target)
    same, other, plain = (api.load(tmp_path / "a").compare(api.load(tmp_path / name)) for name in "bcd")
    assert [one["contender_label"] for one in same["slo"]] == [f"{OLD} (before)", OLD]
    assert "slo_rate" in {one["metric"] for one in same["points"]}
    assert "slo_rate" not in {one["metric"] for one in other["points"] + plain["points"]}
    assert "different targets" in other["gaps"][0]["reason"]
    assert api.load(tmp_path / "d").slo().empty


@pytest.mark.parametrize("change", [lambda path: path.unlink(), lambda path: path.write_text(trial(900, 1))])
def test_a_changed_trial_is_noticed(tmp_path, change):
    campaign = campaign_of(tmp_path, {OLD: [around(500)]})
    assert not campaign.alteration
    change(campaign.path(campaign.cells[0], trial_file(3)))
    assert open_campaign(tmp_path).alteration
