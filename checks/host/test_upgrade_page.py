"""What a DBA does with the page of an upgrade, in a real browser."""

import csv
import io
from pathlib import Path
from urllib.request import url2pathname

import pytest

from innobench.results.reader import open_campaign
from support import moves
from support.moves import BROKEN, CURRENT, REPLANNED, SAFE
from support.page import written

BOXES = ":is(.weak, .doubtful, .sound, .warning)"
LIST = "#work details .save"


@pytest.fixture(scope="module")
def move(tmp_path_factory):
    campaign = moves.write_move(tmp_path_factory.mktemp("move"))
    return written(campaign, campaign.root / "report.html")


def saved_list(page):
    return list(csv.DictReader(io.StringIO(page.save(LIST).decode("utf-8-sig"))))


def follow(page, label):
    """Clicks a link, and returns the text of the first heading that is then in view."""
    link = page.browser.find_element("link text", label)
    page.run("arguments[0].scrollIntoView({block: 'center'})", link)
    link.click()
    return page.run(
        "const heading = [...document.querySelectorAll('main h3')].find(node => node.getBoundingClientRect().top >= 0);"
        "return [heading.closest('section').id, heading.textContent]"
    )


def test_the_answer_is_the_highlight_and_the_doubt_stands_beside_the_timings(visit, move):
    page = visit(move)
    broken, replanned, safe = page.texts(f"header {BOXES}")
    assert broken.startswith(f"From {CURRENT} to {BROKEN}: not without changes. The check found 1 obstacle")
    assert replanned.startswith(f"From {CURRENT} to {REPLANNED}: it works, but some of it is slower.")
    assert safe.startswith(f"From {CURRENT} to {SAFE}: no obstacle found.")
    assert "hint" not in page.texts("header")[0] and not page.texts(f"#answer {BOXES}")
    breaks, slows, *_ = page.texts("#answer dd")
    assert "demonstration" in slows and "demonstration" not in breaks
    for section in ("leaders", "queries"):
        assert "hint only: this is a demonstration" in page.texts(f"#{section} {BOXES}")[0]
    visit(move, width=390).assert_fits()


def test_the_page_says_what_became_of_the_plans(visit, move):
    page = visit(move)
    broken, replanned, safe = page.texts("#answer dd")[1::3]
    assert "Plans were checked for 1 query, and none got worse" in broken
    assert "Plans were checked for 3 queries, and none got worse" in safe
    assert "1 query has a worse plan" in replanned and "none got worse" not in replanned
    assert follow(page, "Compare the plans") == ["queries", REPLANNED]
    assert f"{REPLANNED}: 40,000 rows examined" in page.texts("#queries .caption span")


def test_what_to_do_has_names_and_links(visit, move):
    page = visit(move)
    assert follow(page, "See what to do") == ["work", BROKEN]
    assert page.texts("#work h3") == [BROKEN, REPLANNED, "The list of queries"]
    assert follow(page, "See or save the list") == ["work", "The list of queries"]
    page.reach("#work summary").click()
    assert page.texts("#work li") == moves.TABLES
    assert "1 line of your my.cnf had to change: query_cache_size = 0." in page.texts("#work")[0]
    [link] = page.all("#work a[href$='.cnf']")
    assert Path(url2pathname(link.get_attribute("href").removeprefix("file://"))).read_text() == moves.MY_CNF
    assert follow(page, "See how and why") == ["options", BROKEN]
    dead = "return [...document.querySelectorAll('a[href^=\"#\"]')].map(link => link.hash.slice(1))"
    assert page.run(f"{dead}.filter(name => !name.includes('=') && !document.getElementById(name))") == []


def test_the_queries_that_fail_or_differ_save_as_one_list(visit, move):
    rows = saved_list(visit(move))
    assert [(row["Candidate"], row["Query"], row["Calls"], row["Blocks"]) for row in rows] == [
        (BROKEN, moves.LONG, "1200", "yes"),
        (BROKEN, f"'{moves.FORMULA}", "3", "yes"),
        (REPLANNED, moves.LOOKUP, "40", "no"),
    ]
    assert [row["Error"] for row in rows[:2]] == [moves.error_of(text).masked for text in (moves.LONG, moves.FORMULA)]
    assert rows[0]["Remedy"] == moves.REMEDY
    assert moves.SECRET not in move.read_text()
    assert saved_list(visit(move, f"#hide={BROKEN}")) == rows[2:]


def test_the_list_has_values_only_if_they_were_asked_for(visit, move, tmp_path):
    page = visit(written(open_campaign(move.parent, literals=True), tmp_path / "report.html"))
    assert saved_list(page)[0]["Error"] == moves.error_of(moves.LONG).literal
