"""Verdicts on the metrics that are asked for."""

import json

import pytest

from innobench import api
from innobench.analysis.compare.verdicts import compare
from innobench.jobs.bisect.campaigns import blocks_of
from innobench.util.errors import InputError
from support.command import invoke
from support.synthetic import BEGAN, Measured, counters, write_campaign

OLD, NEW = "mysql-8.4.0", "mysql-8.4.2"
CPU, INSTRUCTIONS = "server_cpu_ms_per_tx", "server_instructions_per_tx"
WOBBLE = [1.001, 0.999, 1.002, 0.998]


def campaign_of(folder, *, more=1.0, tps=1000, percentile=95, instructions=True):
    """Both have one throughput, and NEW spends `more` for it."""
    cells = []
    for name, factor in ((OLD, [1] * 4), (NEW, [more * one for one in WOBBLE])):
        for repeat, own in enumerate(factor, 1):
            rates = {"server_cpu_s": 0.5 * own} | ({"server_instructions": 2e9 * own} if instructions else {})
            files = {"system.csv": counters(**rates)}
            cells.append(Measured(name, tps, repeat=repeat, files=files, log={"percentile": percentile}))
    return write_campaign(folder, cells)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ([], 0),
        (["--metrics", f"tps,{CPU}"], 1),
        (["--metrics", INSTRUCTIONS], 1),
        (["--gate-on", CPU], 1),
        (["--metrics", f"tps,{CPU}", "--gate-on", "throughput"], 0),
        (["--metrics", "tps,p99_ms"], 3),
        (["--metrics", "p99_ms"], 3),
        (["--metrics", "tps,p99_ms", "--gate-on", "tps"], 0),
    ],
)
def test_the_gate_watches_what_is_asked_for(tmp_path, options, code):
    done = invoke("compare", campaign_of(tmp_path, more=1.2).root, "--fail-if-slower", "5%", *options)
    assert done.exit_code == code, done.output


def test_json_and_the_api_agree_on_costs(tmp_path):
    campaign_of(tmp_path, more=1.2)
    document = json.loads(invoke("compare", tmp_path, "--json", "--metrics", f"{CPU},{INSTRUCTIONS}").stdout)
    assert document == api.load(tmp_path).compare(metrics=[CPU, INSTRUCTIONS])
    found = [(one["metric"], one["baseline_value"], one["verdict"]) for one in document["points"]]
    assert found == [(CPU, pytest.approx(0.5), "slower"), (INSTRUCTIONS, pytest.approx(2e6), "slower")]
    assert api.load(tmp_path).cells()[INSTRUCTIONS].min() == 2e6


def test_more_metrics_share_the_risk(tmp_path):
    campaign = campaign_of(tmp_path, instructions=False)
    lists = ([CPU], [CPU, INSTRUCTIONS], [CPU, "tps"])
    alone, beside_nothing, beside_tps = (compare(campaign, metrics=one).headlines[0].high for one in lists)
    assert alone == beside_nothing < beside_tps


@pytest.mark.parametrize("interleaved", [False, True])
def test_idle_edges_do_not_lower_the_cpu_of_a_short_cell(tmp_path, interleaved):
    rows = [(-0.7, 5), (0.3, 5.3), (1.3, 6.3), (2.3, 7.000024)]
    files = {"system.csv": "time,server_cpu_s\n" + "".join(f"{BEGAN + at},{cpu}\n" for at, cpu in rows)}
    own = {"files": files, "log": {"seconds": 2}, "interleaved": interleaved}
    campaign = write_campaign(tmp_path, [Measured(name, 1000, **own) for name in (OLD, NEW)])
    assert compare(campaign, metrics=[CPU]).points[0].value == pytest.approx(1.000012, abs=1e-7)


def test_a_metric_that_was_not_measured_says_why(tmp_path):
    campaign = campaign_of(tmp_path, instructions=False)
    done = invoke("compare", tmp_path, "--metrics", f"tps,{INSTRUCTIONS}", "--fail-if-slower", "5%")
    assert (done.exit_code, "hardware counter" in " ".join(done.stdout.split())) == (3, True)
    assert "hardware counter" in str(invoke("compare", tmp_path, "--metrics", INSTRUCTIONS).exception)
    with pytest.raises(InputError, match="hardware counter"):
        blocks_of(campaign, INSTRUCTIONS)
    assert blocks_of(campaign, CPU)[0][OLD] == pytest.approx(0.5)


@pytest.mark.parametrize(("tps", "words"), [(10, ""), (9, "only 90 transactions")])
def test_p99_needs_enough_transactions(tmp_path, tps, words):
    comparison = compare(campaign_of(tmp_path, tps=tps, percentile=99), metrics=["p99_ms"])
    assert [one.verdict for one in comparison.points] == ([] if words else ["equivalent"])
    assert [words in gap.reason for gap in comparison.gaps] == ([True] if words else [])


def test_the_noise_that_turns_leave_is_told_beside_that_of_the_host(tmp_path):
    speeds = {1: 500, 2: 1000, 3: 2000}
    cells = [Measured(OLD, tps, repeat=repeat, interleaved=True) for repeat, tps in speeds.items()]
    cells += [
        Measured(NEW, tps * 1.02 ** (repeat - 2), repeat=repeat, interleaved=True) for repeat, tps in speeds.items()
    ]
    comparison = compare(write_campaign(tmp_path, cells))
    assert (comparison.noise, comparison.noise_in_turns) == pytest.approx((0.703, 0.014), abs=0.001)
    assert "With turns, 1.4% was left." in " ".join(invoke("compare", tmp_path).stdout.split())


@pytest.mark.parametrize("options", [["--metrics", "tps,p98"], ["--gate-on", "p98", "--fail-if-slower", "5%"]])
def test_an_unknown_metric_is_refused_with_the_choices(tmp_path, options):
    refusal = invoke("compare", tmp_path, *options).exception
    assert isinstance(refusal, InputError)
    assert "'p98'" in refusal.cause
    assert "p99_ms" in str(refusal)
