"""The files that `report` writes."""

import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
from typer.testing import CliRunner

from innobench.cli.app import app
from innobench.report import figure_files, inspections, sections, tracks
from innobench.report.document import Flame
from innobench.results.reader import open_campaign
from innobench.util.errors import InputError
from support.command import innobench
from support.reports import HOSTILE, add_profile, blocks, document, embedded, rich_campaign, rows, section
from support.synthetic import MISSING, Measured, contender, counters, write_campaign


def report(*arguments):
    return CliRunner().invoke(app, ["report", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def rich(tmp_path_factory):
    campaign = rich_campaign(tmp_path_factory.mktemp("rich"))
    assert report(campaign.root).stdout == f"{campaign.root / 'report.html'}\n"
    return campaign


@pytest.fixture
def small(tmp_path):
    return write_campaign(tmp_path / "small", [Measured(contender("mysql-8.4.2", HOSTILE), 100)])


def test_the_same_raw_files_give_the_same_bytes_anywhere(rich, tmp_path):
    copy = shutil.copytree(rich.root, tmp_path / "another name", copy_function=shutil.copy)
    elsewhere = {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo", "LC_ALL": "C"}
    done = innobench("report", copy, "--out", tmp_path / "deep" / "page.html", env=elsewhere)
    assert (tmp_path / "deep" / "page.html").read_bytes() == (rich.root / "report.html").read_bytes()
    assert "--raw-at '../another name'" in done.stderr


def test_labels_and_log_text_make_no_markup(rich):
    class Tags(HTMLParser):
        seen, text = [], ""

        def handle_starttag(self, tag, attributes):
            self.seen.append((tag, dict(attributes)))

        def handle_data(self, data):
            self.text += data

    page = Tags()
    page.feed((rich.root / "report.html").read_text())
    assert HOSTILE in page.text
    assert [tag for tag, _ in page.seen].count("script") == 5
    assert not [tag for tag, attributes in page.seen if tag == "img" or "src" in attributes]
    assert all(attributes["href"].startswith("#") for tag, attributes in page.seen if tag == "a")


def test_sections_come_in_reading_order(rich):
    order = "leaders findings results verdicts trust configurations fixed-rate saturation versions memory read-write"
    order += " network profiles reproduce hosts terms"
    assert re.findall(r'<section id="([^"]+)"', (rich.root / "report.html").read_text()) == order.split()


def test_the_manuals_example_is_a_new_section(small, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text()
    (tmp_path / "tail.py").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    monkeypatch.setattr(sections, "__path__", [*sections.__path__, str(tmp_path)])
    anchors = [one.anchor for one in document(small).sections]
    assert anchors.index("results") < anchors.index("tail") < anchors.index("reproduce")


def test_markdown_is_reproducible_escaped_and_has_its_figures(small, tmp_path):
    add_profile(small, small.cells[0], {"stacks.folded": "$a$;b 3\n"})
    stale, foreign = small.root / "report-figures" / "09-gone.png", small.root / "report-figures" / "mine.png"
    stale.parent.mkdir()
    stale.write_bytes(figure_files.marked(stale.name, bytes(50)))
    foreign.write_bytes(stale.read_bytes())
    report(small.root, "--format", "markdown")
    report(small.root, "--out", tmp_path / "report.md")
    text = (small.root / "report.md").read_text()
    assert text == (tmp_path / "report.md").read_text()
    assert "**Peak.** The highest throughput measured was 100 TPS, by \\</script\\>" in text
    images = re.findall(r"\]\((report-figures/.*?)\)", text)
    assert len(images) == 4
    for image in images:
        assert (small.root / image).read_bytes() == (tmp_path / image).read_bytes()
        assert (small.root / image).read_bytes().startswith(b"\x89PNG")
    assert foreign.exists() and not stale.exists()


def test_profiles_show_waits_and_stacks_and_survive_damage(rich, small):
    report = document(rich)
    assert rows(report, "profiles", "mutex")["wait/synch/mutex/innodb/trx_mutex"]["Mean, µs"] == "250"
    (flame,) = blocks(section(report, "profiles").blocks, Flame)
    assert [(frame.name, frame.width) for frame in flame.frames[:2]] == [("all", 100), ("mysqld", 90)]
    add_profile(small, small.cells[0], {"waits.csv": 'io,x,0,1\nio,"y\nio,z,1,nan\n\n', "stacks.folded": "a b\n"})
    (small.root / "profiles" / "broken").mkdir()
    shown = repr(section(document(small), "profiles").blocks)
    assert "broken/cell.json cannot be read" in shown and "neither waits nor stacks" in shown


@pytest.mark.parametrize("state", [MISSING, None, 0.0])
def test_a_campaign_with_no_result_still_has_a_report(tmp_path, state):
    write_campaign(tmp_path, {"mysql-8.0.33": {1: [state], 4: [state]}, "mysql-8.4.2": {1: [state]}})
    report(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "No cell has a valid result yet." in page
    assert [point["figures"] for point in embedded(page, "overview")["points"]] == [{}] * 3


def test_a_damaged_cell_is_named_and_the_rest_is_shown(tmp_path):
    campaign = write_campaign(tmp_path, {"mysql-8.4.2": {1: [100], 4: [300], 16: [500]}})
    campaign.path(campaign.cells[0], "cell.json").write_text("{")
    campaign.path(campaign.cells[1], "sysbench.txt").unlink()
    damaged = document(open_campaign(tmp_path))
    assert "Damaged, and left out" in repr(section(damaged, "trust").blocks)
    assert list(rows(damaged, "results")["mysql-8.4.2"].values())[1:] == ["not run", "failed", "500"]


def test_an_unusual_percentile_keeps_its_own_name(tmp_path):
    write_campaign(tmp_path, [Measured("mysql-8.4.2", 100, log={"percentile": 90})])
    report(tmp_path)
    words = embedded((tmp_path / "report.html").read_text(), "runs")["words"]
    assert "p90, ms" in words and "p90 latency" in words and "p95, ms" not in words


def test_long_runs_are_thinned_to_fit_and_keep_their_stalls(tmp_path, monkeypatch):
    monkeypatch.setattr(tracks, "_PAGE_BYTES", 2500)
    series = [0.0 if second == 700 else 100.0 for second in range(1, 2001)]
    files = {"system.csv": counters(2000, cpu_user_s=1, cpu_idle_s=1, disk_read_bytes=5, context_switches=9)}
    write_campaign(tmp_path, [Measured("mysql-8.4.2", series, files=files)])
    report(tmp_path)
    ((run,),) = embedded((tmp_path / "report.html").read_text(), "runs")["points"]
    assert run["stalls"] == [[700, 700]] and run["telemetry"]
    assert len(str(run).replace(" ", "")) < 2500


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("{0}/cells", "not a result directory"),
        ("{0} {0}/.", "given twice"),
        ("{0} --out {0}", "is a directory"),
        ("{0} --out {0}/manifest.json", "campaign's own files"),
        ("{0} --out {0}/cells/x.html", "campaign's own files"),
        ("{0} --out {0}/schema.json/x.html", "campaign's own files"),
        ("{0} --raw-at a --raw-at b", "2 times for 1"),
        ("{0} --results-at javascript:alert(1)", "not an address on the web"),
        ("{0} --baseline nobody", "nobody"),
    ],
)
def test_bad_arguments_are_refused(small, arguments, cause):
    with pytest.raises(InputError, match=cause):
        report(*(word.format(small.root) for word in arguments.split()))


def test_a_strangers_links_are_not_followed(small, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("a private line")
    configuration = small.path(next(iter(small.starts.values())), "my.cnf")
    configuration.unlink()
    configuration.symlink_to(secret)
    (small.root / "report.html").symlink_to(secret)
    report(small.root)
    assert secret.read_text() == "a private line"
    assert "a private line" not in (small.root / "report.html").read_text()


def test_the_page_leads_a_reader_to_a_reproduction(small):
    report(small.root, "--results-at", "https://example.org/study.tar.gz", "--innobench-at", "https://example.org/tool")
    page = (small.root / "report.html").read_text()
    assert 'href="https://example.org/study.tar.gz"' in page and 'href="https://example.org/tool"' in page
    assert f"innobench verify study.tar.gz --digest {small.digest}" in page


def test_a_cached_report_is_the_same_and_follows_its_raw_files(tmp_path, monkeypatch):
    monkeypatch.setenv("INNOBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(inspections, "WORTH_CACHING", 0)
    busy = {"system.csv": counters(cpu_user_s=7, cpu_system_s=0.8, cpu_idle_s=0.2, server_cpu_s=7, client_cpu_s=0.8)}
    campaign = write_campaign(tmp_path / "one", [Measured("mysql-8.4.2", 100, files=busy)])

    def page():
        report(campaign.root)
        return str(embedded((campaign.root / "report.html").read_text(), "runs"))

    first = page()
    with monkeypatch.context() as patched:
        patched.setattr(inspections, "diagnose", None)
        assert page() == first and "server CPU" in first
    campaign.path(campaign.cells[0], "system.csv").write_text(counters(cpu_user_s=1, cpu_idle_s=7))
    assert "server CPU" not in page()
    next((tmp_path / "cache" / "reports").iterdir()).write_text("{")
    assert "server CPU" not in page()
