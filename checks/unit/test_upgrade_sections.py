"""The parts of a report that answer the upgrade question."""

import re

import pytest

from innobench.jobs.report import output
from innobench.report import markdown
from innobench.report.document import Pointer, Text
from innobench.report.study import ReportOptions, Study
from innobench.results.reader import open_campaign
from support.moves import BROKEN, write_move
from support.reports import blocks, document, section
from support.stored import unpacked


@pytest.fixture(scope="module")
def move(tmp_path_factory):
    return write_move(tmp_path_factory.mktemp("move"))


def files_linked(report):
    return [link.target for link in blocks(section(report, "work").blocks, Pointer) if link.target.endswith(".cnf")]


@pytest.mark.parametrize(
    ("place", "folder"),
    [
        ("../a b/", "../a%20b"),
        ("https://x.invalid/a%20b", "https://x.invalid/a%20b"),
        ("javascript:x", "javascript%3Ax"),
    ],
)
def test_the_link_to_the_written_my_cnf_follows_raw_at(move, place, folder):
    report = output.document(Study([move], ReportOptions(raw_at=[place])))
    assert files_linked(report) == [f"{folder}/my-cnf/{BROKEN}.cnf"]


def test_a_my_cnf_that_is_not_there_gets_no_link(tmp_path):
    (write_move(tmp_path).root / f"my-cnf/{BROKEN}.cnf").unlink()
    report = document(open_campaign(tmp_path))
    assert not files_linked(report)
    assert "is not in this folder" in blocks(section(report, "work").blocks, Text)[0].text


def test_a_check_without_timings_opens_with_its_answer_and_markdown_has_its_anchors(tmp_path):
    report = document(open_campaign(unpacked("check", tmp_path)))
    [highlight] = report.lead
    assert "not without changes" in highlight.text
    text, _ = markdown.render(report, "figures")
    linked = set(re.findall(r"\]\(#((?:answer|work|list|queries|options)-[^)]+)\)", text))
    assert linked and linked <= set(re.findall(r'<a name="(.*?)">', text))


def test_files_that_were_changed_are_said_beside_the_answer(tmp_path):
    campaign = write_move(tmp_path)
    with campaign.path(campaign.cells[0], "sysbench.txt").open("a") as log:
        log.write("\n")
    changed = open_campaign(tmp_path)
    assert changed.alteration and document(changed).lead[-1] == Text(changed.alteration, "warning")
