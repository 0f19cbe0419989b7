"""What the page says under each choice of its filters, in a real browser."""

import itertools
import re

import pytest

from innobench.report.document import Claims
from innobench.util.units import GIB
from support.page import CHARTS, written
from support.reports import blocks, document, section, sweep_campaign
from support.synthetic import Measured, contender, grid, write_campaign

OLD, NEW, MARIA = "mysql-8.0.33", "mysql-8.4.2", "mariadb-10.11.18"
ENGINES = (MARIA, "mariadb-11.4.5", OLD, NEW, "percona-8.4.7")
FINDINGS = "#findings .claims > div"


def repeats(tps):
    return [tps, tps * 1.01, tps * 0.99]


def findings(page):
    """The words of each finding in view, with the folded ones."""
    page.run("for (const fold of document.querySelectorAll('#findings details')) fold.open = true")
    script = "return [...document.querySelectorAll(arguments[0])].filter(node => node.checkVisibility())"
    return page.run(script + ".map(node => node.innerText.replace(/\\s+/g, ' '))", FINDINGS)


@pytest.fixture(scope="module")
def five(tmp_path_factory):
    """A later engine is faster, and each falls past its peak. The last has more errors."""
    cells = []
    for (place, engine), size in itertools.product(enumerate(ENGINES, 1), (1, 4)):
        speeds = {1: repeats(100 * place * size), 4: repeats(300 * place * size), 16: repeats(90 * place * size)}
        cells += grid({engine: speeds}, pool=size * GIB, log={"seconds": 2, "errors": 400 * (place == 5)})
        cells += grid(
            {engine: {4: [500 * place * size]}}, pool=size * GIB, scenario="ro-local", workload="oltp_read_only"
        )
        cells += [Measured(engine, 50, 8, pool=size * GIB, rate=50, workload="oltp_point_select")]
    campaign = write_campaign(tmp_path_factory.mktemp("five"), cells)
    return campaign, written(campaign, campaign.root / "report.html")


def test_findings_name_only_what_is_in_view(visit, five):
    campaign, path = five
    page = visit(path)
    whole = findings(page)
    first = (
        claim for block in blocks(section(document(campaign), "findings").blocks, Claims) for claim in block.claims
    )
    lines = [line.text for claim in first if claim.lead == "Leaders" for line in claim.lines]
    assert page.texts("#findings [data-lead=Leaders] li") == lines
    assert f"more errors or retries on {ENGINES[4]}" in " ".join(page.texts("#findings .caveats, #findings .note"))

    page.paste("#" + "&".join(f"hide={engine}" for engine in ENGINES[2:]))
    narrowed = findings(page)
    assert {text.split()[0] for text in narrowed} == {text.split()[0] for text in whole} - {"MySQL"}
    assert "4G pool: mariadb-11.4.5 leads at all 3 thread levels. The peak is 2,400 TPS" in " ".join(narrowed)
    assert set(page.texts(".grid td b")) >= {"mariadb-11.4.5"}

    # Every set of hidden contenders, with each metric that has verdicts of its own and in one tier.
    script = """
        return arguments[0].map((hide) => ["", "&metric=p95_ms&tier=1G"].map((more) => {
          history.replaceState(null, "", "#" + hide.map((label) => `hide=${label}`).join("&") + more);
          address.follow();
          return byId("findings").innerText;
        }))"""
    choices = [hidden for size in range(1, 5) for hidden in itertools.combinations(ENGINES, size)]
    for hidden, (said, in_tier) in zip(choices, page.run(script, choices), strict=True):
        assert {engine for engine in ENGINES if engine in said} == {*ENGINES} - {*hidden}
        assert not any(engine in in_tier for engine in hidden) and "Peak" in in_tier
        assert in_tier.count("4G") == in_tier.count("from the 1G pool to the 4G pool")


def test_the_grid_and_the_verdicts_follow_the_metric(visit, tmp_path):
    """NEW has more throughput, and longer latency."""
    cells = grid({OLD: {4: repeats(100)}}) + grid({NEW: {4: repeats(150)}})
    campaign = write_campaign(tmp_path, cells)
    for cell in (cell for cell in campaign.cells if cell.contender == NEW):
        log = campaign.path(cell, "sysbench.txt")
        log.write_text(re.sub(r"95th percentile: .*", "95th percentile:  160.00", log.read_text()))
    page = visit(written(campaign, tmp_path / "report.html"))
    assert page.texts(".grid td b") == [NEW] and "By throughput." in page.texts(".key span")
    page.choose("metric", "p95_ms")
    assert page.texts(".grid td :is(b, small)") == [OLD, "leads with 50% less p95"]
    assert "By p95 latency." in page.texts(".key span")
    leaders, verdict = findings(page)[:2]
    assert f"by p95 latency: {OLD} leads" in leaders and f"{NEW} is slower than {OLD}: 100% higher p95" in verdict
    assert page.texts("#verdicts .caption span")[0].endswith(f"p95 latency against {OLD}")
    page.choose("metric", "qps")
    assert page.texts(".grid td :is(b, small)") == [NEW, "highest, 3,000"]
    assert f"{NEW} measured highest" in findings(page)[0]

    page.choose("metric", "errors_per_s")
    page.choose("scale", "ratios")
    assert page.texts(".grid td b") == ["Same, 0"] and not page.all(f"{CHARTS} .plot")
    assert page.texts(f"{CHARTS} > p")[0].startswith("Every contender in view has 0 retried errors")


def test_errors_against_a_baseline_that_has_none_are_drawn_as_they_were_measured(visit, five):
    page = visit(five[1], "#workload=oltp_read_write&metric=errors_per_s&scale=ratios")
    assert page.chart()["data"][-1]["y"] == [400] * 3
    assert "nothing can be divided by 0" in page.texts(f"{CHARTS} > p")[0]


def test_each_verdict_says_what_it_covers_and_each_caution_is_said_once(visit, tmp_path):
    noisy, clear = {OLD: [100, 140, 80], NEW: [130, 70, 110]}, {OLD: repeats(200), NEW: repeats(100)}
    cells = []
    for size, threads in itertools.product((1, 2, 4), (1, 16)):
        in_turns = size == 4 or (size, threads) == (2, 1)
        figures = {engine: {threads: runs} for engine, runs in (clear if in_turns else noisy).items()}
        cells += grid(figures, pool=size * GIB, interleaved=in_turns)
    page = visit(written(write_campaign(tmp_path, cells, demonstration=True), tmp_path / "report.html"))
    verdicts = [text for text in findings(page) if text.startswith("Verdict")]
    assert verdicts[0].startswith(f"Verdict 1G pool; 2G pool at 16 threads {NEW} and {OLD} cannot be told apart")
    assert verdicts[1].startswith(f"Verdict 4G pool; 2G pool at 1 thread {NEW} is slower")
    assert verdicts[2].startswith("Verdict 1G, 2G and 4G pools") and len(verdicts) == 3
    said = page.run("return byId('findings').innerText")
    assert said.count("demonstration size") == said.count("contenders took turns") == 1
    assert "(1) contenders took turns" in said and "Bear in mind: (1) above." in verdicts[1]
    assert "Bear in mind" not in verdicts[0]
    page.choose("tier", "4G")
    assert set(page.texts("#findings .covers")) == {"4G pool"}


def test_a_point_shows_its_mean_and_then_each_repeat_and_no_interval_that_says_nothing(visit, tmp_path):
    figures = {OLD: {4: [100, 101, 99]}, NEW: {4: [1600, 50, 100]}}
    page = visit(written(write_campaign(tmp_path, figures), tmp_path / "report.html"))
    page.run("for (const fold of document.querySelectorAll('main details')) fold.open = true")
    assert page.until(lambda: page.texts(f"{CHARTS} td")) == ["10097.5 to 103", "200"]
    said = page.run("return document.querySelector('main').innerText")
    assert "cannot be told apart: 100% higher throughput over 1 point." in said
    assert not re.search(r"very wide|>1000|−100%|\d{3} repeats", said)
    page.reach(f"{CHARTS} td button", 1).click()
    assert page.texts("#point h3")[:3] == ["Mean of 3 repeats", "Each repeat", "Repeat 1: 1,600 TPS"]
    assert page.texts("#point .facts :is(dt, dd)")[:2] == ["Transactions per second", "200"]
    assert page.texts("#point-repeats button") == ["Repeat 1: 1,600 TPS", "Repeat 2: 50.0 TPS", "Repeat 3: 100 TPS"]


def test_a_sweep_with_a_winner_follows_the_metric_and_the_contenders(visit, tmp_path):
    values = {value: {4: repeats(tps)} for value, tps in (("200", 500), ("1000", 900), ("5000", 700))}
    page = visit(written(sweep_campaign(tmp_path, {NEW: values}), tmp_path / "report.html"), width=390)
    assert page.chart("#leaders")["data"][0]["y"] == pytest.approx([500, 900, 700], rel=1e-3)
    assert page.texts("#leaders .xtitle") == ["io_capacity"]
    assert "io_capacity = 1000 has the best throughput" in findings(page)[0]
    cells = "return [...document.querySelectorAll('#sweep td')].map(cell => cell.getBoundingClientRect().right)"
    assert max(page.run(cells)) <= 390

    page.paste(f"#hide={NEW} io_capacity=1000")
    assert page.texts("#sweep td")[-1] == "5000, which leads by 40%" and "1000" not in " ".join(findings(page))
    page.chart("#sweep")
    assert page.texts("#sweep .xtick") == ["200", "5000"]
    page.paste("#metric=p95_ms")
    assert page.texts("#sweep td")[-1] == "1000, which leads with 22% less p95"
    assert "best throughput" not in " ".join(findings(page))
    assert page.chart("#leaders")["data"][0]["y"] == pytest.approx([16, 8.89, 11.43], rel=1e-2)


def test_a_noisy_sweep_names_no_winner_in_any_view(visit, tmp_path):
    runs = {"200": [500, 900, 300], "1000": [1100, 400, 800], "5000": [350, 700, 650]}
    campaign = sweep_campaign(tmp_path, {NEW: {value: {4: tps} for value, tps in runs.items()}})
    page = visit(written(campaign, tmp_path / "report.html"))
    assert "No value of io_capacity is shown to be best" in findings(page)[0]
    assert len(page.chart("#leaders")["data"][0]["x"]) == 3
    for view in ("#at=sweep", "#metric=p95_ms", f"#hide={NEW} io_capacity=200"):
        page.paste(view)
        assert page.texts("#sweep td[data-name=Best]")[0].startswith("None: 1000")
        assert [cell.get_attribute("class") for cell in page.all(".grid td")] == ["undecided"]
        assert not re.search("leads|has the best|is faster", " ".join(findings(page)))


def test_filters_show_their_whole_choice_and_do_not_move_the_page(visit, tmp_path):
    long = contender(NEW, "mysql-8.4.2 with the patch for the log writer")
    scenarios = {"rw-local": "oltp_read_write", "ro-local": "oltp_read_only", "ro-network": "oltp_read_only"}
    cells = [
        Measured(who, 100, scenario=name, workload=load) for who in (OLD, long) for name, load in scenarios.items()
    ]
    page = visit(written(write_campaign(tmp_path, cells), tmp_path / "report.html"), "#at=trust")
    cut_off = """
        const lists = [...document.querySelectorAll("#filters select")].filter((list) => list.checkVisibility());
        return lists.map((list) => {
          ruler.font = getComputedStyle(list).font;
          return [...list.options].filter(({ text }) => ruler.measureText(text).width > list.clientWidth - 16).length;
        })"""
    assert page.run(cut_off) == [0] * 4
    before = page.run("return scrollY")
    for name in ("#scenario", "#metric", "#chooser summary"):
        page.run("document.querySelector(arguments[0]).focus()", name)
        assert page.run("return scrollY") == before > 1000
    top = page.box("#trust")["top"]
    page.run("byId('scenario').value = 'ro-local'; byId('scenario').dispatchEvent(new Event('change'))")
    assert page.run("return scrollY") < before and page.box("#trust")["top"] == pytest.approx(top, abs=2)


def test_a_phone_can_read_the_grid_and_find_an_option_and_commands_have_no_backticks(visit, rich):
    page = visit(rich, width=390)
    sizes = (
        "return [...document.querySelectorAll('.grid :is(th, b, small)')].map(node => getComputedStyle(node).fontSize)"
    )
    assert min(float(size.removesuffix("px")) for size in page.run(sizes)) >= 12
    page.assert_fits()
    page.reach("#option").send_keys("Buffer pool")
    assert page.texts("#configurations tbody th")[0].startswith("innodb_buffer_pool_size")
    assert "find=Buffer+pool" in page.link()
    assert "`" not in page.run("return document.querySelector('main').textContent")
    assert "innobench archive" in page.texts("#reproduce code")
