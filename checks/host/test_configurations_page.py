"""The table of configurations, in a real browser."""

import re

from innobench.model.cell import Mismatch
from innobench.results.reader import open_campaign
from innobench.results.writer import Writer, to_table
from innobench.util.units import MIB
from support.page import written
from support.synthetic import grid, write_campaign

OLD, NEW = "mysql-5.7.44", "mysql-8.4.2"
OPEN_ROWS = "#configurations-live > details > .table tbody th"


def report(root, old, new, *, stated=(), ignored=(), **manifest):
    """The servers report these variables, of which their my.cnf has the `stated` ones. The new one `ignored` some."""
    cells = [*grid({OLD: {4: [100, 101]}}, variables=old), *grid({NEW: {4: [150, 151]}}, variables=new)]
    campaign = write_campaign(root, cells, **manifest)
    mismatches = [Mismatch(name=name, kind="ignored", requested="2", effective="") for name in ignored]
    for start in campaign.starts.values():
        own = new if start.contender == NEW else old
        lines = (f"{name} = {own[name]}\n" for name in stated if name in own)
        campaign.path(start, "my.cnf").write_text("".join(["[mysqld]\n", *lines]))
        status = {"ssl_finished_accepts": "0"}
        if start.contender == NEW:
            status["innodb_redo_log_capacity_resized"] = str(256 * MIB)
            campaign.path(start, "start.json").write_text(start.changed(mismatches=mismatches).model_dump_json())
        campaign.path(start, "status-after.txt").write_text(to_table(status))
    Writer(root, durable=False).seal()
    return written(open_campaign(root), root / "report.html")


def names(page, selector):
    return [text.split()[0] for text in page.texts(selector)]


def test_a_variable_without_effect_is_shown_but_is_no_difference(visit, tmp_path):
    off = dict.fromkeys(("log_bin", "performance_schema", "slow_query_log", "innodb_adaptive_hash_index"), "OFF")
    unused = {
        "innodb_log_file_size": (str(128 * MIB), str(48 * MIB)),
        "tls_version": ("TLSv1.2", ""),
        "binlog_format": ("MIXED", "ROW"),
        "binlog_cache_size": ("4096", "8192"),
        "performance_schema_digests_size": ("-1", "10000"),
        "long_query_time": ("1", "10"),
        "innodb_adaptive_hash_index_parts": ("8", "16"),
    }
    differing = unused | {"innodb_log_files_in_group": ("2", "2"), "innodb_spin_wait_delay": ("4", "6")}
    old, new = (off | {name: values[side] for name, values in differing.items()} for side in (0, 1))
    page = visit(report(tmp_path, old, new, stated=differing))
    page.run("document.querySelectorAll('#configurations-live details details').forEach(fold => fold.open = true)")
    page.until(lambda: "tls_version" in names(page, "#configurations tbody th"))
    assert "innodb_spin_wait_delay" in names(page, OPEN_ROWS)
    same = "#configurations-live details details:last-child tbody"
    cells = dict(zip(names(page, f"{same} th"), zip(*[iter(page.texts(f"{same} td"))] * 2, strict=True), strict=True))
    assert cells.keys() >= unused.keys()
    assert cells["redo_capacity"] == ("256M", "256M") and cells["innodb_log_file_size"] == ("128M", "48M")
    assert cells["tls"] == ("off", "off") and cells["tls_version"][0] == "TLSv1.2 (no effect: tls is off)"


def test_what_the_caveats_name_comes_first_and_there_is_one_count(visit, tmp_path):
    numbers = "read_io_threads write_io_threads io_capacity lru_scan_depth purge_threads page_cleaners"
    old, new = ({f"innodb_{name}": value for name in numbers.split()} for value in ("4", "40"))
    old |= {"performance_schema": "OFF", "back_log": "80", "innodb_checksum_algorithm": "none"}
    new |= {"performance_schema": "ON", "back_log": "90", "innodb_checksum_algorithm": "crc32"}
    page = visit(report(tmp_path, old, new, stated=["innodb_checksum_algorithm"], ignored=["back_log"]))
    rows = [name.removeprefix("innodb_") for name in names(page, OPEN_ROWS)]
    caveat = re.search(r"unequal: (\w+), (\w+), (\w+) and others", page.texts("#findings")[0])
    assert rows[:3] == list(caveat.groups()) and rows[0] == "performance_schema"
    assert set(numbers.split()) < set(rows) and rows[-1] == "checksum_algorithm"
    said = " ".join(page.texts("header, #findings, #trust, #configurations"))
    counts = re.findall(r"(\d+) (?:unfair )?differences", said)
    assert len(counts) >= 3 and set(counts) == {str(len(page.all("#trust details:first-of-type li")))}
    assert not re.search(r"and \d+ more", said)
