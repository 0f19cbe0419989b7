"""What the report claims, and what it refuses to claim."""

import pytest

from innobench.analysis.points import results_of
from innobench.model.host import Host
from innobench.report.document import Charts, Text
from innobench.report.study import Study
from innobench.util.units import GIB
from support.reports import blocks, claims, document, rows, section, warnings
from support.synthetic import MISSING, Measured, contender, grid, write_campaign

OLD, NEW, MARIA = "mysql-8.0.33", "mysql-8.4.2", "mariadb-10.11.18"


@pytest.mark.parametrize(
    ("challenger", "verdict", "peak"),
    [
        ([150, 152, 148], f"{NEW} is faster than {MARIA}: 50% higher throughput", "where it is slower"),
        ([100.1, 101.1, 99.2], f"{NEW} is equivalent to {MARIA}, within a margin of 5%", "which is equivalent"),
        ([80, 140, 110], f"{NEW} and {MARIA} cannot be told apart", "within the noise"),
    ],
)
def test_only_a_verdict_names_a_winner(tmp_path, challenger, verdict, peak):
    report = document(write_campaign(tmp_path, {MARIA: {4: [100, 101, 99]}, NEW: {4: challenger}}))
    assert claims(report, "Verdict")[0].text.startswith(verdict)
    assert peak in claims(report, "Peak")[0].text


def test_single_runs_are_labelled_and_never_win(tmp_path):
    campaign = write_campaign(tmp_path, {OLD: {4: [100]}, NEW: {4: [300]}}, demonstration=True, size="smoke")
    report = document(campaign)
    everything = claims(report, None)
    assert len(everything) == 4
    for claim in everything:
        assert {"single runs", "demonstration size"} <= set(claim.caveats)
        assert "faster" not in claim.text and "slower" not in claim.text
    assert "is a demonstration (smoke size)" in warnings(report)


def test_the_grid_has_the_ratio_of_the_verdict_where_the_repeats_differ(tmp_path):
    report = document(write_campaign(tmp_path, {OLD: {4: [100, 101, 99, 900, 901, 899]}, NEW: {4: [250, 252, 248]}}))
    assert rows(report, "leaders")["4"]["1G pool"] == f"{NEW}: leads by 150%"
    assert "150% higher" in claims(report, "Verdict")[0].text
    (leaders,) = claims(report, "Leaders")
    assert leaders.text.endswith("The peak is 300 TPS.") and leaders.caveats[0].startswith("unequal repeats")


def test_a_split_result_is_said_as_split_with_what_it_leaves_out(tmp_path):
    steady = [100, 101, 99]
    cells = grid({OLD: {1: steady, 4: steady}, NEW: {1: [200, 202, 198], 4: [80, 81, 79]}})
    alone = document(write_campaign(tmp_path / "alone", cells))
    assert rows(alone, "verdicts")[NEW]["Verdict"] == "split"
    more = document(write_campaign(tmp_path / "more", cells + grid({NEW: {1: steady}}, workload="invoices")))
    whole = claims(more, "Verdict")[0]
    for claim in (claims(alone, "Verdict")[0], whole):
        assert claim.text.startswith(f"{NEW} is faster than {OLD} at 1 of 2 points, and slower at 1. The average")
    assert whole.topic.startswith("oltp_read_write") and "This leaves out invoices" in whole.text


def test_many_contenders_share_one_finding(tmp_path):
    speeds = {"mysql-8.0.1": 100, "mysql-8.0.2": 150, "mysql-8.0.3": 50, "mysql-8.0.4": 100, "mysql-8.0.5": 200}
    figures = {name: {4: [speed, speed * 1.01, speed * 0.99]} for name, speed in speeds.items()}
    (claim,) = claims(document(write_campaign(tmp_path, figures)), "Verdict")
    assert "Faster: mysql-8.0.5 (+100%) and mysql-8.0.2 (+50%). Equivalent: mysql-8.0.4" in claim.text
    assert "Slower: mysql-8.0.3 (−50%)" in claim.text


def test_an_inequality_stands_beside_the_findings_that_span_it(tmp_path):
    third = "mysql-9.6.0"
    cells = grid({OLD: {4: [100, 101]}, NEW: {4: [150, 151]}}, variables={"performance_schema": "ON"})
    cells += grid({third: {4: [90, 91]}}, variables={"performance_schema": "OFF"})
    report = document(write_campaign(tmp_path, cells))
    fair, unfair = claims(report, "Verdict")
    assert fair.caveats == []
    assert "unequal: performance_schema" in unfair.caveats
    assert "not a like-for-like comparison" in warnings(report)


@pytest.mark.parametrize(("processor", "warned"), [("Xeon", False), ("EPYC", True)])
def test_hosts_are_warned_about_when_their_hardware_differs(tmp_path, processor, warned):
    cells = [
        Measured(name, 100 + repeat, repeat=repeat, host=f"node{repeat}") for name in (OLD, NEW) for repeat in (1, 2)
    ]
    hosts = {
        "node1": Host(name="node1", memory_bytes=64 * GIB, hardware={"cpu": "Xeon"}),
        "node2": Host(name="node2", memory_bytes=64 * GIB - 4096, hardware={"cpu": processor}),
    }
    report = document(write_campaign(tmp_path, cells, hosts=hosts))
    assert ("hosts differ in hardware (processor)" in warnings(report)) == warned
    assert "different hosts" in claims(report, "Verdict")[0].caveats


def test_intervals_are_those_of_the_analysis(tmp_path):
    campaign = write_campaign(tmp_path, {OLD: {1: [100, 110, 104], 4: [300, 290, None], 16: [500]}})
    means = [result.means["tps"] for result in results_of(campaign)[OLD].points.values()]
    assert [mean.low is None for mean in means] == [False, False, True]
    for point, mean in zip(Study([campaign]).points, means, strict=True):
        assert (point.tps.value, point.tps.low, point.tps.high) == pytest.approx((mean.value, mean.low, mean.high))


def test_saturation_collapse_and_gain_per_thread(tmp_path):
    figures = {OLD: {1: [100], 4: [950], 16: [1000], 64: [400]}, NEW: {1: [100], 4: [400], 16: [None], 64: [2000]}}
    report = document(write_campaign(tmp_path, figures))
    peaks, gains = rows(report, "saturation"), rows(report, "saturation", "per added thread")
    assert list(peaks[OLD].values())[1:6] == ["1,000", "16", "4", "400", "40%"]
    assert peaks[NEW]["Saturates at"] == "not reached"
    assert list(gains[OLD].values())[1:] == ["283", "4.17", "−12.5"]
    assert list(gains[NEW].values())[1:] == ["100", "–", "–"]
    assert claims(report, "Past the peak")[0].text.startswith(f"{OLD} fell by 60%, from 1,000 TPS at 16 threads")


def test_a_fall_within_the_noise_is_no_collapse(tmp_path):
    report = document(write_campaign(tmp_path, {OLD: {4: [500, 1500], 16: [300, 900]}}))
    assert claims(report, "Past the peak") == []


def test_gain_per_added_ram(tmp_path):
    cells = grid({OLD: {1: [50], 4: [100]}}, pool=2 * GIB) + grid({OLD: {1: [600], 4: [500]}}, pool=12 * GIB)
    report = document(write_campaign(tmp_path, cells))
    assert list(rows(report, "memory")[OLD].values())[1:] == ["100", "600", "50.0", "6.00×"]


@pytest.mark.parametrize("origin", ["synthetic", "vendor"])
def test_versions_go_by_release_and_note_differing_builds(tmp_path, origin):
    newest = contender("mariadb-10.11.18", origin=origin)
    cells = [Measured(newest, 120), Measured("mariadb-10.5.23", 100), Measured(NEW, 100)]
    report = document(write_campaign(tmp_path, cells))
    steps = rows(report, "versions")
    assert [(name, row["Step"]) for name, row in steps.items()] == [("mariadb-10.5.23", "–"), (MARIA, "+20%")]
    notes = [text.text for text in blocks(section(report, "versions").blocks, Text)]
    assert any("built differently" in note for note in notes) == (origin == "vendor")
    assert ("different builds" in claims(report, "MariaDB versions")[0].caveats) == (origin == "vendor")


def test_several_campaigns_give_network_overhead_and_the_read_write_ratio(tmp_path):
    local = write_campaign(tmp_path / "a", {OLD: {1: [100], 4: [400], 64: [900]}})
    remote = write_campaign(tmp_path / "b", grid({OLD: {1: [80], 4: [300]}}, scenario="rw-network", host="far"))
    reads = write_campaign(tmp_path / "c", grid({OLD: {4: [1000]}}, scenario="ro-local", workload="oltp_read_only"))
    report = document(local, remote, reads)
    assert list(rows(report, "network")[OLD].values())[2:] == ["400", "300", "0.75×", "2.50"]
    assert {"different hosts", "separate campaigns"} <= set(claims(report, "Network")[0].caveats)
    assert rows(report, "read-write")[OLD]["1G pool"] == "2.50×"
    assert section(document(local), "network") is None


def test_campaigns_of_one_scenario_are_never_pooled(tmp_path):
    study = Study([write_campaign(tmp_path / str(tps), {OLD: {4: [tps]}}) for tps in (100, 200)])
    assert [point.tps.value for point in study.points] == [100, 200]
    assert [one.name for one in study.experiments] == [f"read-write, local client, in synthetic ({n})" for n in (1, 2)]


def test_a_rate_is_sustained_only_if_every_repeat_sustained_it(tmp_path):
    cells = [Measured(OLD, rate, repeat=repeat, rate=rate) for rate in (100, 200) for repeat in (1, 2)]
    cells[-1].fields = {"status": "unsustained", "cause": "the queue filled"}
    report = document(write_campaign(tmp_path, cells))
    assert f"the highest sustained was 100 TPS on {OLD}" in claims(report, "Fixed rate")[0].text
    assert claims(report, "Peak") == []


def test_a_rate_that_was_not_sustained_does_not_stretch_the_curve(tmp_path):
    cells = [Measured(OLD, 100, rate=100), Measured(OLD, 150, rate=9000, fields={"status": "unsustained"})]
    (charts,) = blocks(section(document(write_campaign(tmp_path, cells)), "fixed-rate").blocks, Charts)
    kept, lost = charts.charts[0].lines[0].dots
    assert (kept.x, kept.y, lost.y) == (100, 80, None) and lost.x <= kept.x


def test_transaction_types_are_averaged_over_repeats(tmp_path):
    campaign = write_campaign(tmp_path, {OLD: {4: [100, 100]}})
    for cell, tps in zip(campaign.cells, (40, 90), strict=True):
        with campaign.path(cell, "sysbench.txt").open("a") as log:
            log.write(f"transaction type pay: count={tps * 10} retries=10 tps={tps}.00 p95_ms={tps / 10}\n")
    row = rows(document(campaign), "transactions")[OLD]
    assert (row["Type"], row["TPS"], row["p95, ms"], row["p50, ms"], row["Retries"]) == (
        "pay",
        "60.0",
        "6.00",
        "–",
        "1.54",
    )


def test_lost_cells_are_named_and_leave_gaps(tmp_path):
    report = document(write_campaign(tmp_path, {OLD: {1: [100], 4: [None], 16: [MISSING]}}))
    assert "unfinished: it lacks 1 of 3 planned cells" in warnings(report)
    assert "1 failed and 1 not run" in claims(report, "Completeness", "trust")[0].text
    assert list(rows(report, "results")[OLD].values())[1:] == ["100", "failed", "not run"]
