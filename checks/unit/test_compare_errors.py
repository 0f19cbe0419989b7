"""Errors beside a verdict, and what else keeps the gate from passing."""

import json

import numpy as np
import pytest

from innobench.analysis.compare.gate import gate
from innobench.analysis.compare.verdicts import compare
from innobench.analysis.failures import FailureCount, rises
from support.command import invoke
from support.printed import closing_table
from support.reports import claims, document
from support.synthetic import Measured, contender, grid, sysbench_log, write_campaign

BASE, PATCHED = (contender("mysql-8.4.2", label) for label in ("base", "patched"))
SPEEDS = [1000, 1004, 998, 1001, 997, 1002]


def side(who, errors=0.0, edit=str, **fields):
    """`errors` are by second: one figure, or one for each repeat. `edit` changes each log."""
    rates = errors if isinstance(errors, list) else [errors] * len(SPEEDS)
    logs = [
        edit(sysbench_log(tps, errors=rate, rate=fields.get("rate"))) for tps, rate in zip(SPEEDS, rates, strict=True)
    ]
    return [
        Measured(who, 1, repeat=repeat, files={"sysbench.txt": log}, **fields) for repeat, log in enumerate(logs, 1)
    ]


def gated(root, *sides):
    return gate(compare(write_campaign(root, [cell for cells in sides for cell in cells])), 0.05)


def test_a_rise_stands_beside_the_verdict_in_every_output_and_fails(tmp_path):
    campaign = write_campaign(tmp_path, side(BASE) + side(PATCHED, 500))
    done = {
        form: invoke("compare", tmp_path, "--fail-if-slower", "5%", "--format", form)
        for form in ("text", "markdown", "json")
    }
    assert {result.exit_code for result in done.values()} == {1}
    report = document(campaign)
    texts = [closing_table(campaign), invoke("compare", tmp_path).stdout, done["text"].stdout, done["markdown"].stdout]
    for text in (*texts, " ".join(claim.text for claim in claims(report, "Verdict"))):
        assert "patched has more errors or retries than base (33% of its attempts, against 0%)" in " ".join(
            text.split()
        )
    assert all(" ".join(text.split()).count("more errors or retries") == 1 for text in texts)
    assert "more attempts failed on patched" in report.lead[0].text
    found = json.loads(done["json"].stdout)
    assert [(rise["contender"], round(rise["share"], 2)) for rise in found["errors"]] == [("patched", 0.33)]
    assert found["headlines"][0]["cautions"] == [{"kind": "more-errors", "contenders": ["patched"]}]


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        ([50, 70, 40, 55, 65, 45], [60, 45, 72, 50, 41, 66], "passed"),
        (500, 520, "passed"),
        (0, [0, 0.1, 0, 0, 0.2, 0], "passed"),
        (500, 0, "passed"),
        (0, 2, "failed"),
        (50, 100, "failed"),
        (4000, 19_000, "failed"),
        (4000, 4200, "passed"),
        (1000, 1450, "failed"),
        (0, [0, 0, 900, 0, 0, 0], "undecided"),
    ],
)
def test_only_a_rise_keeps_the_gate_from_passing(tmp_path, before, after, outcome):
    assert gated(tmp_path, side(BASE, before), side(PATCHED, after)).outcome == outcome


def test_reconnects_and_a_replays_failed_statements_count(tmp_path):
    def reconnecting(log):
        return log.replace("reconnects:    0 ", "reconnects:    900 ")

    def replayed(failed):
        return lambda log: f"query class ab: count=90000 errors=0\nquery class cd: count=0 errors={failed}\n{log}"

    [reason] = gated(tmp_path / "a", side(BASE), side(PATCHED, edit=reconnecting)).reasons
    assert "more reconnects than base" in reason
    assert gated(tmp_path / "b", side(BASE, edit=reconnecting), side(PATCHED, edit=reconnecting)).outcome == "passed"
    [reason] = gated(tmp_path / "c", side(BASE, edit=replayed(10)), side(PATCHED, edit=replayed(10_000))).reasons
    assert "more failed statements than base (10% of its attempts" in reason


def test_between_campaigns_at_a_fixed_rate_and_in_turns(tmp_path):
    before, after = (write_campaign(tmp_path / str(errors), side(BASE, errors)) for errors in (0, 500))
    found = gate(compare(before, after), 0.05)
    assert found.outcome == "failed" and "base has more errors or retries than base (before)" in found.reasons[0]
    for name, value in (("rate", 1000), ("interleaved", True)):
        fields = {name: value}
        assert gated(tmp_path / name, side(BASE, **fields), side(PATCHED, 500, **fields)).outcome == "failed"


def test_errors_that_were_not_counted_are_not_ruled_out(tmp_path):
    def uncounted(log):
        return "".join(line for line in log.splitlines(keepends=True) if "err" not in line)

    found = gated(tmp_path, side(BASE), side(PATCHED, edit=uncounted))
    assert found.outcome == "undecided" and "its logs do not count them" in found.reasons[0]


@pytest.mark.parametrize("repeats", [1, 3, 12])
def test_equal_rates_of_deadlocks_seldom_look_like_a_rise(repeats):
    random = np.random.default_rng(1)
    counts = random.binomial(2000, 0.02 * random.lognormal(0, 0.25, (1000, 2, repeats))).tolist()
    found = [rises(*({"errors": [FailureCount(failed, 2000) for failed in runs]} for runs in pair)) for pair in counts]
    assert np.mean(list(map(bool, found))) <= 0.02


@pytest.mark.parametrize(
    ("rough", "words"), [([1300, 800, 1250, 760, 1100, 950], "allows a loss beyond 10%"), ([1000], "no interval")]
)
def test_a_good_average_does_not_pass_a_point_that_may_have_lost_anything(tmp_path, rough, words):
    quiet = dict.fromkeys(range(1, 6), SPEEDS)
    faster = {threads: [1.3 * tps for tps in SPEEDS] for threads in quiet}
    cells = grid({"mysql-8.0.33": quiet | {64: SPEEDS[: len(rough)]}, "mysql-8.4.2": faster | {64: rough}})
    comparison = compare(write_campaign(tmp_path, cells))
    found = gate(comparison, 0.05)
    assert comparison.headlines[0].low > 0.95 and found.outcome == "undecided"
    assert any("64 threads" in reason and words in reason for reason in found.reasons)
