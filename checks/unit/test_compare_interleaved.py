"""Interleaved results are labelled and kept apart, and a campaign that decided nothing says what to run next."""

import pytest

from innobench.analysis.compare.gate import gate
from innobench.analysis.compare.text import as_markdown
from innobench.analysis.compare.verdicts import compare
from innobench.jobs.report.output import write_html
from innobench.util.units import GIB
from support.printed import answer_of, as_text, closing_table
from support.synthetic import grid, write_campaign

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
