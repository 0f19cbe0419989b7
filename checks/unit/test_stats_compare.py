"""`compare`, its gate and the closing table, on campaigns made from given figures."""

import json
import math

import pytest

from innobench.analysis.compare.gate import gate
from innobench.analysis.compare.text import as_markdown
from innobench.analysis.compare.verdicts import compare
from innobench.analysis.points import results_of
from innobench.util.errors import InputError
from support.command import invoke
from support.printed import as_text, closing_table
from support.synthetic import MISSING, contender, grid, write_campaign

OLD, NEW, THIRD = "mysql-8.4.0", "mysql-8.4.2", "mariadb-10.11.18"
BASE = [1000, 1002, 998, 1000]
QUIET = [1.001, 0.999, 1.002, 0.998]
NOISY = [1.2, 0.8, 1.1, 0.9]


def times(ratio, noise=QUIET):
    return [base * ratio * factor for base, factor in zip(BASE, noise, strict=True)]


@pytest.fixture
def write(tmp_path):
    return lambda figures, **manifest: write_campaign(
        tmp_path / str(len(list(tmp_path.iterdir()))), figures, **manifest
    )


@pytest.fixture
def against(write):
    """A campaign of NEW with these figures by thread level, against a flat baseline."""
    return lambda levels, **manifest: write({OLD: dict.fromkeys(levels, BASE), NEW: levels}, **manifest)


def verdicts(comparison, metric="tps"):
    return [result.verdict for result in comparison.points if result.metric == metric]


def test_each_verdict_and_the_geometric_mean(against):
    campaign = against({1: times(1.25), 2: times(0.5), 4: times(1.01), 8: times(1, NOISY)})
    comparison = compare(campaign)
    assert verdicts(comparison) == ["faster", "slower", "equivalent", "inconclusive"]
    assert verdicts(comparison, "p95_ms")[:2] == ["faster", "slower"]
    assert comparison.points[3].repeats_needed > 4
    ratios = [result.ratio for result in comparison.points[:4]]
    assert comparison.headlines[0].ratio == pytest.approx(math.prod(ratios) ** 0.25)
    assert [point.threads for point in comparison.open_points] == [8]


def test_blocks_cancel_the_drift_of_the_host(write):
    old = [500, 1000, 2000, 4000]
    new = [0.9 * value * factor for value, factor in zip(old, QUIET, strict=True)]
    assert verdicts(compare(write({OLD: {1: old}, NEW: {1: new}}))) == ["slower"]
    assert verdicts(compare(write({OLD: {1: old}}), write({NEW: {1: new}}))) == ["inconclusive"]


def test_single_runs_get_a_ratio_and_no_verdict(write):
    campaign = write({OLD: {1: [1000]}, NEW: {1: [500]}})
    comparison = compare(campaign)
    assert (comparison.headlines[0].low, comparison.headlines[0].verdict) == (None, "inconclusive")
    assert comparison.headlines[0].ratio == pytest.approx(0.5)
    assert gate(comparison, 0.05).exit_code == 3
    assert "single run" in closing_table(campaign)


@pytest.mark.parametrize(
    ("levels", "code"),
    [
        ({1: times(0.9)}, 1),
        ({1: times(0.97)}, 0),
        ({1: times(1.3)}, 0),
        ({1: times(0.9, NOISY)}, 3),
        ({1: times(0.951)}, 3),
        ({1: times(0.8), 2: times(1.5)}, 1),
        ({1: times(1), 2: [None] * 4}, 3),
        ({1: [*times(1)[:3], MISSING]}, 3),
        ({1: [None] * 4}, 3),
        ({1: times(0.5), 2: [None] * 4}, 1),
    ],
)
def test_the_gate_exits_as_documented(against, levels, code):
    done = invoke("compare", against(levels).root, "--fail-if-slower", "5%")
    assert done.exit_code == code, done.output
    assert f"Gate {({0: 'passed', 1: 'failed', 3: 'undecided'})[code]}" in done.stdout


def test_at_a_fixed_rate_latency_decides(write):
    # The made-up log derives its latency from the throughput, so halving one doubles the other.
    comparison = compare(write(grid({OLD: {4: BASE}, NEW: {4: times(0.5)}}, rate=400)))
    assert (verdicts(comparison), verdicts(comparison, "p95_ms")) == ([], ["slower"])
    assert gate(comparison, 0.05).outcome == "failed"
    assert gate(comparison, 0.05, ["tps"]).outcome == "undecided"


def test_the_baseline_is_the_manifests_or_the_one_named(write):
    campaign = write({OLD: {1: BASE}, NEW: {1: times(0.5)}, THIRD: {1: times(2)}}, baseline=NEW)
    assert verdicts(compare(campaign)) == ["faster", "faster"]
    assert verdicts(compare(campaign, baseline="MariaDB-10.11")) == ["slower", "slower"]
    with pytest.raises(InputError, match="could be any of"):
        compare(campaign, baseline="mysql-8.4")
    with pytest.raises(InputError, match="Did you mean mariadb"):
        compare(campaign, baseline="maraidb-10.11.18")


def test_campaigns_pair_by_label_and_then_the_one_left(write):
    before = write({OLD: {1: BASE}, THIRD: {1: times(2)}})
    after = write({THIRD: {1: times(2)}, NEW: {1: times(0.8)}})
    comparison = compare(before, after)
    assert [(each.contender, each.baseline, each.verdict) for each in comparison.headlines[::2]] == [
        (THIRD, THIRD, "equivalent"),
        (NEW, OLD, "slower"),
    ]
    assert any("ran apart" in note for note in comparison.notes)


def test_a_contender_that_the_newer_campaign_lacks_is_named(write):
    comparison = compare(write({OLD: {1: BASE}, THIRD: {1: BASE}}), write({THIRD: {1: BASE}}))
    assert any(OLD in note for note in comparison.notes)


SUITE = {"dataset": {"rows": 1}, "distribution": "uniform", "workloads": [{"name": "oltp_read_write"}]}


@pytest.mark.parametrize(
    ("cells", "suite"),
    [
        ({"pool": 2**31}, {}),
        ({"scenario": "rw-network"}, {}),
        ({"workload": "oltp_insert"}, {}),
        ({"rate": 100}, {}),
        ({"fields": {"dataset_fingerprint": "other"}}, {}),
        ({}, {"dataset": {"rows": 2}}),
        ({}, {"distribution": "pareto"}),
        ({}, {"workloads": [{"name": "oltp_read_write", "options": {"range_size": 5}}]}),
    ],
)
def test_unlike_points_are_refused(write, cells, suite):
    same = {"fields": {"dataset_fingerprint": "same"}}
    before = write(grid({OLD: {1: BASE[:2]}}, **same), suite=SUITE)
    after = write(grid({OLD: {1: BASE[:2]}}, **same | cells), suite=SUITE | suite)
    refusal = invoke("compare", before.root, after.root, "--fail-if-slower", "5%").exception
    assert isinstance(refusal, InputError)
    assert "no point has comparable results" in refusal.cause


def test_another_seed_is_the_same_experiment(write):
    before, after = (
        write(grid({OLD: {1: BASE}}, fields={"dataset_fingerprint": str(seed)}), suite=SUITE, seed=seed)
        for seed in (1, 2)
    )
    assert verdicts(compare(before, after)) == ["equivalent"]


def test_a_failed_cell_is_never_a_zero(against):
    campaign = against({1: [*times(1)[:3], None]})
    [result] = results_of(campaign)[NEW].points.values()
    ours = result.means["tps"]
    assert (len(result.valid), round(ours.value)) == (3, 1001)
    assert ours.low < ours.value < ours.high
    assert "1 failed cell" in as_text(compare(campaign))


def test_an_adaptive_campaign_is_judged_as_one(against):
    fixed, adaptive = (against({1: times(1, NOISY)}, adaptive=flag, suite={"repeats": 3}) for flag in (False, True))
    assert compare(adaptive).headlines[0].high > compare(fixed).headlines[0].high


def test_json_is_strict_and_holds_the_gate(write):
    campaign = write({OLD: {1: [10, 1000], 2: [5]}, NEW: {1: [1e6, 1], 2: [5]}})
    document = json.loads(
        invoke("compare", campaign.root, "--json", "--fail-if-slower", "5%").stdout, parse_constant=pytest.fail
    )
    assert document["gate"]["outcome"] == "undecided"
    assert [result["point"]["threads"] for result in document["points"]] == [1, 2, 1, 2]


def test_text_fits_and_labels_cannot_inject(write):
    label = "\x1b[2J a | <b> @team [x](y) " + "very long label " * 5
    figures = {OLD: {1: BASE, 4096: [None] * 4}, "odd": {1: times(300, NOISY), 4096: times(1)}}
    cells = grid(figures, workload="oltp_update_non_index") + grid(figures, rate=100_000)
    for cell in cells:
        cell.contender = contender(NEW, label) if cell.contender == "odd" else cell.contender
    campaign = write(cells)
    for text in (closing_table(campaign), as_text(compare(campaign), gate(compare(campaign), 0.05))):
        assert max(map(len, text.replace(str(campaign.root), "DIR").splitlines())) <= 100
        assert "\x1b" not in text
    assert not any(piece in as_markdown(compare(campaign)) for piece in ("<b>", "@team", "a | ", "[x]("))


def test_the_closing_table_has_figures_and_the_same_verdicts(against, write):
    rows = [line.split() for line in closing_table(against({8: times(0.5), 16: [None] * 4})).splitlines()]
    assert ["8", OLD, "1,000", "baseline", "16.0"] in rows
    assert [NEW, "failed"] in rows
    row = next(row for row in rows if row[:3] == [NEW, "500.0", "0.500"])
    assert row[-3:] == ["slower", "32.0", "slower"]
    assert closing_table(write({OLD: {8: BASE}})).splitlines()[2].split() == ["8", OLD, "1,000", "16.0"]


@pytest.mark.parametrize(
    ("options", "words"),
    [(["--fail-if-slower", "0.05"], "like 5%"), (["--gate-on", "both"], "--fail-if-slower"), ([], "one contender")],
)
def test_bad_input_says_what_to_do(write, options, words):
    assert words in str(invoke("compare", write({OLD: {1: [1]}}).root, *options).exception)


def test_the_closing_table_agrees_with_its_ratio_or_says_why_not(write):
    rows = [line.split() for line in closing_table(write({OLD: {8: [10, 160]}, NEW: {8: [42, 42]}})).splitlines()]
    assert (rows[2][2], rows[3][1:3]) == ("40.0", ["42.0", "1.050"])
    text = " ".join(closing_table(write({OLD: {8: [10, 160, 999]}, NEW: {8: [42, 42, None]}})).split())
    assert "uses only the 2 repeats that both have: 42.0 against 40.0 TPS" in text
