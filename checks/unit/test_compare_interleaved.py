"""Interleaved results are labelled and kept apart, and a campaign that decided nothing says what to run next."""

from itertools import product

import pytest

from innobench.analysis.compare.gate import gate
from innobench.analysis.compare.text import as_markdown
from innobench.analysis.compare.verdicts import compare
from innobench.jobs.report.output import write_html
from innobench.model.cell import Point
from innobench.model.manifest import LeftTurns
from innobench.report.document import Text
from innobench.util.units import GIB
from support.printed import answer_of, as_text, closing_table
from support.reports import blocks, claims, document, rows, section
from support.stalls import stops_text
from support.synthetic import Measured, grid, write_campaign

OLD, NEW = "mysql-8.4.0", "mysql-8.4.2"
BASE, QUIET, NOISY = [1000, 1002, 998, 1000], [1001, 1000, 1000, 999], [1200, 800, 1100, 900]
SHAKY = [1200, 1030, 1160, 1070]


def cells(figures, **common):
    return grid({OLD: {1: BASE, 4: BASE}, NEW: {1: figures, 4: figures[::-1]}}, **common)


def mixed(folder, alone):
    return write_campaign(folder, cells(QUIET, pool=2 * GIB, interleaved=True) + cells(alone))


def test_each_kind_has_its_own_headline_and_its_own_noise(tmp_path):
    calm, wild = (compare(mixed(tmp_path / name, alone)) for name, alone in (("a", QUIET), ("b", NOISY)))
    assert [(one.interleaved, one.points, one.verdict) for one in wild.headlines[:2]] == [
        (False, 2, "inconclusive"),
        (True, 2, "equivalent"),
    ]
    assert [one for one in calm.points if one.interleaved] == [one for one in wild.points if one.interleaved]
    assert (gate(calm, 0.05).outcome, gate(wild, 0.05).outcome) == ("passed", "undecided")


def test_every_output_says_that_the_contenders_took_turns(tmp_path):
    campaign = mixed(tmp_path / "mixed", QUIET)
    write_html([campaign], tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    for text in (closing_table(campaign), as_text(compare(campaign)), as_markdown(compare(campaign)), page):
        assert "took turns" in " ".join(text.split())
        assert "2 interleaved" in " ".join(text.split())
    assert "took turns" not in closing_table(write_campaign(tmp_path / "alone", cells(QUIET)))


def test_two_campaigns_are_compared_only_where_they_are_of_one_kind(tmp_path):
    before, after = mixed(tmp_path / "before", QUIET), cells(QUIET, pool=2 * GIB, interleaved=True)
    comparison = compare(before, write_campaign(tmp_path / "after", after + cells(QUIET, interleaved=True)))
    assert {one.point.buffer_pool_bytes for one in comparison.points} == {2 * GIB}
    assert {gap.reason.partition(",")[0] for gap in comparison.gaps} == {"only this side was interleaved"}
    assert any("only within a campaign" in note for note in comparison.notes)
    assert gate(comparison, 0.05).outcome == "undecided"


@pytest.mark.parametrize(
    ("measured", "words"),
    [
        (cells(NOISY), "with --interleave"),
        (cells(SHAKY, interleaved=True), "with --repeats"),
        (cells(SHAKY, rate=500), "with --repeats"),
        (cells(NOISY, interleaved=True), "innobench doctor"),
        (grid({OLD: {1: [1000]}, NEW: {1: [900]}}), "--repeats 5"),
        (cells([900, None, None, None]), "--retry-failed"),
    ],
)
def test_an_answer_that_decides_no_point_ends_with_what_to_run(tmp_path, measured, words):
    answer = answer_of(write_campaign(tmp_path, measured))
    assert "is not decided at pool 1G with 1" in answer
    assert words in answer.partition("Next: ")[2]


def with_stalls(folder, stalling, hidden):
    """Both measure alike. On one, this share of the time passed in stalls while it was stopped."""
    measured = []
    for name, repeat in product((OLD, NEW), range(1, 5)):
        stalls = (0, 0, 0, {256: 4000 * hidden} if name == stalling else {})
        log = stops_text(transactions=4000 + repeat * (name == NEW), median_ms=1, of_threads=stalls, of_all=stalls)
        files, fields = {"sysbench.txt": log}, {"partners": ["other"]}
        measured.append(Measured(name, 1000, 1, repeat, interleaved=True, files=files, fields=fields))
    return write_campaign(folder, measured)


def test_stalls_that_turns_hid_keep_a_gate_from_passing(tmp_path):
    comparison = compare(with_stalls(tmp_path, NEW, 0.1))
    tps, p95 = comparison.points
    assert tps.ratio == pytest.approx(1 / 1.1, abs=0.01) and tps.low < 1 / 1.1 < 1 < tps.high < 1.01 and p95.high > 1.1
    assert [(caution.kind, caution.contenders) for caution in tps.cautions] == [("hidden-stalls", [NEW])]
    assert gate(comparison, 0.05).outcome == "undecided"
    assert "by up to 10%" in " ".join(as_text(comparison).split())


def test_small_stalls_correct_the_ratio_without_a_caution(tmp_path):
    comparison = compare(with_stalls(tmp_path, NEW, 0.03))
    assert comparison.points[0].ratio == comparison.headlines[0].ratio == pytest.approx(1 / 1.03, abs=0.002)
    assert not comparison.points[0].cautions and "corrected by up to 3%" in " ".join(as_text(comparison).split())
    assert gate(comparison, 0.05).outcome == "undecided"


@pytest.mark.parametrize(
    ("hidden", "lead", "caveat"),
    [(0.1, "10%", f"stalls that turns hide on {NEW}"), (0.03, "3%", "a ratio corrected for waits that turns hid")],
)
def test_the_report_follows_a_corrected_ratio(tmp_path, hidden, lead, caveat):
    report = document(with_stalls(tmp_path, NEW, hidden))
    assert rows(report, "leaders")["1"]["1G pool"].startswith(f"Undecided: {OLD} and")
    assert caveat in claims(report, "Leaders")[0].caveats and caveat in claims(report, "Verdict")[0].caveats
    assert any(f"corrected by up to {lead}" in one.text for one in blocks(section(report, "verdicts").blocks, Text))


def test_the_report_says_where_the_contenders_left_their_turns(tmp_path):
    point = Point(scenario="rw-local", workload="oltp_read_write", buffer_pool_bytes=GIB, threads=4)
    report = document(write_campaign(tmp_path, cells(QUIET), left_turns=[LeftTurns(point=point, reason="it stalls")]))
    notes = [one.text for one in blocks(section(report, "verdicts").blocks, Text)]
    assert "The contenders are measured alone, and not in turns, at pool 1G with 4 threads: it stalls." in notes


def test_stalls_of_the_baseline_or_within_the_margin_do_not(tmp_path):
    assert gate(compare(with_stalls(tmp_path / "base", OLD, 0.1)), 0.05).outcome == "passed"
    small = with_stalls(tmp_path / "small", NEW, 0.015)
    assert [gate(compare(small, margin=margin), margin).outcome for margin in (0.05, 0.02)] == ["passed", "undecided"]


def test_slow_transactions_that_wait_on_both_sides_never_pass(tmp_path):
    log = stops_text(transactions=30, median_ms=130, of_threads=(0, 0, 0, {128: 4000}))
    keys = {"interleaved": True, "files": {"sysbench.txt": log}, "fields": {"partners": ["other"]}}
    comparison = compare(write_campaign(tmp_path, grid({OLD: {1: BASE}, NEW: {1: BASE}}, **keys)))
    assert gate(comparison, 0.05).outcome == "undecided"
    assert "Transactions last longer than a turn" in " ".join(as_text(comparison).split())


def test_a_certain_loss_within_a_wide_margin_is_not_called_the_same(tmp_path):
    campaign = write_campaign(tmp_path, cells([tps * 0.77 for tps in QUIET]))
    assert "23% lower, which is within the margin" in " ".join(as_text(compare(campaign, margin=0.4)).split())
