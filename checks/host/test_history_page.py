"""What a reader does with the page of a history, in a real browser."""

import csv
import io
from xml.etree import ElementTree

import pytest

from innobench.results.writer import Writer
from support.command import invoke
from support.nights import write_night
from support.synthetic import contender

PATCHED = contender("mysql-8.4.2", "patched <b>")
SPEEDS = [1000] * 5 + [700] * 5 + [1200] * 4


def history(root, speeds, **manifest):
    for night, speed in enumerate(speeds):
        if not (root / "nights" / f"night{night}").exists():
            write_night(root / "nights", night, [(PATCHED, speed)], name=f"night{night}", **manifest)
    done = invoke("history", root / "nights", "--out", target := root / f"history-{len(speeds)}.html")
    assert done.exit_code in (0, 1), done.output
    return target


@pytest.fixture(scope="module")
def dated(tmp_path_factory):
    return history(tmp_path_factory.mktemp("dated"), SPEEDS)


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """Bare logs tell neither their date nor their host or settings."""
    root = tmp_path_factory.mktemp("imported")
    for night, speed in enumerate([1000] * 13 + [700] * 4):
        folder = root / "nights" / f"night{night}"
        write_night(folder.parent, night, [(PATCHED, speed)], name=folder.name, origin="import", created="", hosts={})
        for path in folder.glob("starts/*/variables.txt"):
            path.unlink()
        Writer(folder, durable=False).seal()
    return history(root, [1000] * 17)


def campaigns(page):
    page.run("document.querySelector('#campaigns details').open = true")
    rows = csv.DictReader(io.StringIO(page.save("#campaigns .save").decode("utf-8-sig")))
    return {row["Campaign"]: row for row in rows}


def test_without_dates_a_campaign_goes_by_its_name_on_the_axis_and_in_the_image(visit, imported):
    page = visit(imported)
    page.chart("#over-time")
    middle = "const box = document.querySelector(arguments[0]).getBoundingClientRect(); return box.x + box.width / 2"
    ticks = page.all("#over-time .plot")[0].find_elements("css selector", ".xtick text")
    [tick] = [tick.rect for tick in ticks if tick.text == "night13"]
    assert tick["x"] + tick["width"] / 2 == pytest.approx(page.run(middle, "#over-time .shapelayer path"), abs=3)
    image = ElementTree.fromstring(page.save("#over-time figcaption .save", 1))
    assert "night13" in list(image.itertext()) and "14" not in list(image.itertext())


def test_what_an_import_did_not_record_is_said_beside_the_change_and_each_campaign(visit, imported):
    page, lack = visit(imported), "Not recorded: the host and the settings."
    [change] = page.texts("#changes dd")
    assert lack in change
    assert {row["What else changed"] for row in campaigns(page).values()} == {lack}


def test_the_campaigns_have_their_figures_and_each_change_is_marked(visit, dated):
    page = visit(dated)
    rows = campaigns(page)
    throughput = next(column for column in rows["night0"] if "TPS" in column)
    assert [float(row[throughput]) for row in rows.values()] == pytest.approx(SPEEDS[::-1], rel=0.01)
    assert {name: row["Change"][0] for name, row in rows.items() if row["Change"]} == {"night5": "▼", "night10": "▲"}
    assert (
        rows["night5"]["Date, UTC"] == "2026-03-06 02:00" and "got worse: throughput −30%" in rows["night5"]["Change"]
    )


def test_a_link_to_a_change_still_leads_to_it_when_campaigns_were_added(visit, dated):
    page = visit(history(dated.parent, [*SPEEDS, *[500] * 4]), height=300)
    links = [link.get_attribute("hash") for link in page.all("#changes a")]
    assert len(set(links)) == 3
    page = visit(dated, height=300)
    assert [link.get_attribute("hash") for link in page.all("#changes a")] == links[1:]
    page.reach("#changes a", 1).click()
    page = visit(dated.with_name("history-18.html"), page.run("return location.hash"), height=300)
    first = "[...document.querySelectorAll('#changes dt')].find(node => node.getBoundingClientRect().top >= 0)"
    assert page.run(f"return {first}.textContent").startswith("night5 (2026-03-06)")
