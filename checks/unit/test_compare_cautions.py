"""What stands beside a verdict, or in place of one, on simulated counters of full size."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.analysis.backlog import growth
from innobench.analysis.compare.gate import gate
from innobench.analysis.compare.text import as_markdown
from innobench.analysis.compare.verdicts import compare
from innobench.jobs.bisect.campaigns import blocks_of
from innobench.model.cell import Backlog
from innobench.results.counter_rows import counter_column
from innobench.util.errors import InputError
from support import reports
from support.command import export, invoke
from support.foreign import import_files
from support.printed import as_text, closing_table
from support.synthetic import Measured, contender, counters, grid, sysbench_log, write_campaign

MYSQL, MARIADB = "mysql-8.4.8", "mariadb-11.8.6"
SQL_ERROR = "mysql_drv_query() returned error 1054 (Unknown column 'x') for query 'SELECT x'"


def flat(text):
    return " ".join(text.split())


def runs(who, tps, **cell):
    return [Measured(who, tps * (1 + repeat / 500), 64, repeat, **cell) for repeat in (1, 2, 3)]


def test_twice_the_throughput_with_most_of_the_purge_undone_is_flagged_beside_the_verdict(tmp_path):
    growing = counters(900, innodb_history_list_length=2.3e6 / 900)
    level = counters(900, gauges={"innodb_history_list_length": 1000})
    cells = [*runs(MYSQL, 1978, files={"status.csv": level}), *runs(MARIADB, 4199, files={"status.csv": growing})]
    for cell in cells:
        cell.log = {"seconds": 900}
    campaign = write_campaign(tmp_path, cells)
    comparison = compare(campaign)
    for text in map(flat, (closing_table(campaign), as_text(comparison), as_markdown(comparison))):
        assert f"Caution: growing history list on {MARIADB} at pool 1G with 64 threads, in 3 of 6 runs." in text
        assert "The history list grew by 2,300,000 in 3,78" in text
        assert text.count("growing history list") == 1
    report = reports.document(campaign)
    assert "growing history list in 3 of 6 runs" in reports.claims(report, "Verdict")[0].caveats
    assert reports.rows(report, "verdicts")[MARIADB]["Caution"] == f"growing history list on {MARIADB}"


@given(st.integers(7, 900), st.floats(1e3, 1e7), st.integers(2, 30))
def test_only_a_history_list_that_keeps_growing_counts(seconds, size, period):
    assert growth([size * second / (seconds - 1) for second in range(seconds)], size) == pytest.approx(size)
    seconds = max(seconds, 4 * period)
    levelling = [size * min(second / period, 1) for second in range(seconds)]
    sawtooth = [size * (second % period) for second in range(seconds)]
    falling = [size * (seconds - second) for second in range(seconds)]
    assert growth(levelling, size) == growth(sawtooth, size) == growth(falling, size) == 0


def test_the_rise_between_two_of_mysqls_truncations_is_no_growth():
    assert growth([255, 507, 777, 993, 1024], 769) == 0
    assert growth([255, 507, 777, 993, 1250, 1500, 1531], 1276) == 1276


@given(st.text(alphabet="ab,\n1.e-n"))
def test_any_text_gives_a_column_of_finite_numbers(text):
    assert all(abs(value) < float("inf") for value in counter_column(f"a,b\n{text}", "b"))


def test_an_unsettled_start_and_a_first_pass_are_said_for_the_side_that_had_them(tmp_path):
    in_debt = {"settled": False, "backlog": Backlog(history_length=2_900_000, dirty_pages=90_000, redo_written=1)}
    # As the first release stored it, with no record of the backlog: 1G of redo before the cell, in a log of 4G.
    fresh = {"variables": {"innodb_log_file_size": str(2**32)}}
    fresh["files"] = {"status.csv": counters(gauges={"innodb_os_log_written": 2**30})}
    campaign = write_campaign(tmp_path, [*runs(MYSQL, 100, fields=in_debt), *runs(MARIADB, 200, **fresh)])
    text = closing_table(campaign)
    assert f"Caution: unsettled start on {MYSQL} at" in flat(text)
    assert f"Caution: first pass of the redo log on {MARIADB} at" in flat(text)
    assert "a history list of 2,900,000 and 90,000 dirty pages" in flat(text) and "Only 25% of the redo" in flat(text)
    assert {row["flags"] for row in export(tmp_path)} == {"unsettled", "first-redo-pass"}
    [claim] = reports.claims(reports.document(campaign), "Verdict")
    assert {"unsettled start in 3 of 6 runs", "first pass of the redo log in 3 of 6 runs"} <= set(claim.caveats)


DEBIAN, VENDOR, GCC = {"origin": "debian"}, {"origin": "vendor"}, {"build": {"compiler": "GCC 14"}}


@pytest.mark.parametrize(
    ("older", "engine", "newer", "said"),
    [
        ({}, "mysql-9.7.0", VENDOR, f"{MYSQL} comes from synthetic and mysql-9.7.0 from vendor"),
        ({}, "mysql-9.7.0", GCC, "from synthetic (GCC 14)"),
        (VENDOR, "mysql-9.7.0", VENDOR, ""),
        ({"origin": "conda-forge"}, MARIADB, DEBIAN, f"{MYSQL} comes from conda-forge and {MARIADB} from debian"),
        (DEBIAN, MARIADB, DEBIAN | GCC, "from debian (GCC 14)"),
        (DEBIAN, MARIADB, DEBIAN, ""),
        (VENDOR, MARIADB, VENDOR, "were built by different makers"),
        ({"origin": "source"}, MARIADB, {"origin": "added", "build": {"cmake": "-DX=1"}}, ""),
        ({"origin": "import"}, MARIADB, {"origin": "import"}, ""),
    ],
)
def test_engines_that_were_built_differently_say_so_once(tmp_path, older, engine, newer, said):
    cells = [*runs(contender(MYSQL, **older), 100), *runs(contender(engine, **newer), 112)]
    campaign = write_campaign(tmp_path, cells)
    comparison = compare(campaign)
    assert any(caution.kind == "different-builds" for caution in comparison.points[0].cautions) == bool(said)
    for text in map(flat, (closing_table(campaign), as_text(comparison), as_markdown(comparison))):
        assert said in text and text.count("different builds") == bool(said)


def test_many_contenders_share_one_caution_about_their_builds(tmp_path):
    others = [contender(f"mysql-8.0.{patch}", origin="conda-forge") for patch in (30, 31, 32)]
    cells = [cell for who in (contender(MARIADB, **DEBIAN), *others) for cell in runs(who, 100)]
    text = flat(closing_table(write_campaign(tmp_path, cells)))
    assert text.count("ways of building") == 1
    assert f"{MARIADB} comes from debian and mysql-8.0.30, mysql-8.0.31 and mysql-8.0.32 from conda-forge" in text


def clipped(text):
    return re.sub(r"(95th percentile: +)[\d.]+", r"\g<1>100000.00", text)


def test_a_clipped_percentile_is_a_lower_bound_and_gets_no_verdict(tmp_path):
    files = {
        f"{engine}/pool-2G/t{threads}-run{repeat}.log": shape(sysbench_log(tps + repeat, threads=threads))
        for engine, tps in ((MYSQL, 400), (MARIADB, 100))
        for threads, shape in ((1, str), (512, clipped))
        for repeat in (1, 2, 3)
    }
    campaign, cells, _ = import_files(tmp_path, files)
    comparison = compare(campaign)
    judged = {(one.point.threads, one.metric) for one in comparison.points}
    assert judged == {(1, "tps"), (512, "tps"), (1, "p95_ms")}
    assert "only a lower bound" in flat(as_text(comparison)) and "≥100,000" in closing_table(campaign)
    assert [gate(comparison, 0.05, metrics).outcome for metrics in ([], ["p95_ms"])] == ["passed", "undecided"]
    assert set(cells[cells["flags"] == "clipped"]["threads"]) == {512}
    tables = reports.blocks(reports.section(reports.document(campaign), "results").blocks, reports.Table)
    assert "≥ 100,000" in {cell for table in tables for row in table.rows for cell in row.cells}
    with pytest.raises(InputError, match="sysbench clipped its p95"):
        blocks_of(campaign, "p95_ms")


QUEUE_FULL = f"Threads started!\nFATAL: {SQL_ERROR}\nFATAL: The event queue is full.\n"


@pytest.mark.parametrize(
    "stored",
    [
        {"status": "failed", "cause": "sysbench failed in oltp_read_write", "notes": [f"FATAL: {SQL_ERROR}"]},
        {"status": "unsustained", "cause": "rate not sustained"},
    ],
)
def test_an_sql_error_that_the_first_release_stored_is_shown_everywhere(tmp_path, stored):
    failing = {"rate": 100, "fields": stored, "files": {"sysbench.txt": QUEUE_FULL}}
    cells = [*grid({MYSQL: {4: [100, 101]}}, rate=100), *grid({MARIADB: {4: [None, None]}}, **failing)]
    campaign = write_campaign(tmp_path, [*cells, *grid({MYSQL: {8: [100, 101]}, MARIADB: {8: [100, 101]}})])
    [claim] = reports.claims(reports.document(campaign), "Fixed rate")
    assert "none on" not in claim.text
    shown = [closing_table(campaign), claim.text, json.dumps(export(tmp_path))]
    shown += [invoke(command, tmp_path).stdout for command in ("compare", "audit")]
    for text in shown:
        assert SQL_ERROR in flat(text) and "unsustained" not in text


def test_an_imported_sql_error_is_no_unsustained_rate(tmp_path):
    log = "sysbench 1.0.20 (using system LuaJIT)\nNumber of threads: 4\nTarget transaction rate: 9/sec\n" + QUEUE_FULL
    _, cells, _ = import_files(tmp_path, {f"{MYSQL}/pool-2G/oltp_read_write.log": log})
    assert list(cells["status"]) == ["failed"] and SQL_ERROR in cells["cause"][0]
