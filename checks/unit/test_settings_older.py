"""The series that came before most of the settings."""

import pytest

from innobench import settings
from innobench.analysis.audit.checks import audit
from innobench.model.families import FAMILIES
from innobench.util.units import GIB
from support.contenders import DEMAND, entrant, shipped_settings, written
from support.synthetic import Measured, write_campaign

# Options that each release refuses to start with, though it would have been given them by the equal settings.
FROM_5_7 = {"innodb_buffer_pool_chunk_size", "innodb_default_row_format", "innodb_page_cleaners"}
FROM_5_7 |= {"innodb_undo_log_truncate"}
FROM_5_6 = {"binlog_row_image", "innodb_flush_neighbors", "innodb_io_capacity_max", "innodb_lru_scan_depth"}
FROM_5_6 |= {"innodb_buffer_pool_dump_at_shutdown", "innodb_max_dirty_pages_pct_lwm", "table_open_cache_instances"}
UNKNOWN = {
    "mysql-5.5.62": FROM_5_7 | FROM_5_6 | {"gtid_mode", "binlog_rows_query_log_events", "innodb_page_size"},
    "mysql-5.6.21": FROM_5_7,
    "percona-5.6.22-71": FROM_5_7,
    "mariadb-5.5.44": FROM_5_7 | FROM_5_6 | {"log_bin_compress"},
    "mariadb-10.0.28": FROM_5_7 | {"binlog_row_image", "log_bin_compress", "table_open_cache_instances"},
}


def equal(*engines):
    stated = shipped_settings("include/equal-settings")
    return settings.agree([entrant(engine, stated) for engine in engines], probed_iops=5000)


@pytest.mark.parametrize("engine", UNKNOWN)
def test_an_old_release_is_given_no_option_that_it_lacks(engine):
    (old, *newer), _ = equal(engine, "mysql-5.7.44", "mariadb-10.3.24")
    assert UNKNOWN[engine] <= {name for contender in newer for name in written(contender)}
    texts = settings.render(old, GIB // 2, DEMAND) + settings.render_load(old, GIB // 2)
    assert not {line.partition(" ")[0] for line in texts.splitlines()} & UNKNOWN[engine]


def test_the_plan_says_what_an_old_release_runs_with_and_the_others_keep_their_settings():
    (_, new), notes = equal("mysql-5.5.62", "mysql-8.4.2")
    [note] = (note for note in notes if "too old" in note)
    assert note.startswith("mysql-5.5.62 ")
    assert all(part in note for part in ("gtid = off", "purge_threads = 1", "redo_capacity = 4094M"))
    assert (written(new)["gtid_mode"], written(new)["innodb_purge_threads"]) == ("ON", "4")


@pytest.mark.parametrize(
    ("engine", "expected"),
    [
        ("mysql-5.5.62", {"innodb_doublewrite": "1", "innodb_file_per_table": "1", "innodb_log_file_size": "2047M"}),
        ("mysql-5.6.21", {"gtid_mode": "ON", "log_slave_updates": "ON", "innodb_log_file_size": "2G"}),
        ("mariadb-10.4.34", {"innodb_log_file_size": "2G", "innodb_log_files_in_group": "2"}),
    ],
)
def test_an_old_release_is_told_in_its_own_way(engine, expected):
    [contender], _ = equal(engine)
    assert expected.items() <= written(contender).items()


def test_common_holds_the_others_to_what_an_old_release_does():
    contenders, _ = settings.agree([entrant(one, {"gtid": "common"}) for one in ("mysql-5.5.62", "mysql-8.4.2")])
    assert written(contenders[1])["gtid_mode"] == "OFF"


@pytest.mark.parametrize(("third", "reason"), [("0", "ability"), ("1", "unintended")])
def test_age_explains_the_difference_of_the_old_release_alone(tmp_path, third, reason):
    shown = {"mysql-5.5.62": {}, "mysql-8.0.33": {"innodb_flush_neighbors": "0"}}
    shown["mysql-8.4.2"] = {"innodb_flush_neighbors": third}
    measured = [
        Measured(entrant(engine, {"flush_neighbors": 0}), 100, variables={"version": "any", **variables})
        for engine, variables in shown.items()
    ]
    found = {one.subject: one.reason for one in audit(write_campaign(tmp_path, measured)).differences}
    assert found["flush_neighbors"] == reason


@pytest.mark.parametrize("family", FAMILIES)
def test_every_way_to_make_a_data_directory_from_files_leaves_only_root_on_the_socket(family):
    ways = FAMILIES[family].dialect.bootstraps
    assert [way.since for way in ways] == sorted((way.since for way in ways), reverse=True)
    assert ways[-1].since == ()
    assert all("Host != 'localhost' OR User = ''" in way.sql[-1] for way in ways if way.sql)
