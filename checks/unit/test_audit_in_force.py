"""Only what is in force on a server can be a difference."""

import pytest

from innobench.analysis.audit.checks import audit
from innobench.analysis.audit.configuration import configurations
from innobench.results.reader import open_campaign
from innobench.results.writer import to_table
from support.synthetic import Measured, contender, write_campaign

OLD, NEW = "mariadb-10.6.20", "mariadb-10.11.18"


def compared(root, old, new):
    """The audit, and the rows of the configuration by name."""
    campaign = write_campaign(root, [Measured(OLD, 100, variables=old), Measured(NEW, 100, variables=new)])
    [configuration] = configurations(campaign, found := audit(campaign))
    return found, {row.name: row for row in configuration.options}


@pytest.mark.parametrize(
    ("variable", "switch", "on", "off"),
    [
        ("binlog_cache_size", "log_bin", "ON", "OFF"),
        ("sync_binlog", "log_bin", "ON", "OFF"),
        ("tls_version", "have_ssl", "YES", "DISABLED"),
        ("performance_schema_digests_size", "performance_schema", "ON", "OFF"),
        ("query_cache_limit", "query_cache_type", "ON", "OFF"),
        ("thread_pool_size", "thread_handling", "pool-of-threads", "one-thread-per-connection"),
        ("thread_cache_size", "thread_handling", "one-thread-per-connection", "pool-of-threads"),
        ("innodb_change_buffer_max_size", "innodb_change_buffering", "all", "none"),
        ("innodb_max_purge_lag_delay", "innodb_max_purge_lag", "1000", "0"),
        ("long_query_time", "slow_query_log", "ON", "OFF"),
        ("wsrep_slave_threads", "wsrep_on", "ON", "OFF"),
        ("rpl_semi_sync_master_timeout", "rpl_semi_sync_master_enabled", "ON", "OFF"),
    ],
)
def test_a_variable_differs_only_where_both_servers_use_it(tmp_path, variable, switch, on, off):
    for name, states in {"both": (on, on), "one": (on, off), "none": (off, off)}.items():
        sides = zip(states, "23", strict=True)
        old, new = ({"query_cache_size": "1048576", switch: state, variable: value} for state, value in sides)
        found, rows = compared(tmp_path / name, old, new)
        [row] = [row for row in rows.values() if row.variable == variable]
        assert row.differs == (name == "both")
        assert ("no effect" in row.shown.get(NEW, "")) == (name != "both")
        assert name == "both" or variable not in [other.name for other in found.other_variables]


def test_a_variable_that_a_release_ignores_is_no_difference(tmp_path):
    old, new = ({"innodb_buffer_pool_chunk_size": size} for size in ("134217728", "0"))
    found, rows = compared(tmp_path, old, new)
    assert not found.other_variables and not rows["innodb_buffer_pool_chunk_size"].differs


def test_galera_uses_the_options_of_a_binary_log_that_is_off(tmp_path):
    old, new = ({"log_bin": "OFF", "wsrep_on": "ON", "binlog_cache_size": size} for size in ("4096", "8192"))
    assert compared(tmp_path, old, new)[1]["binlog_cache_size"].differs


def test_an_option_that_the_suite_varies_stays_a_difference_without_effect(tmp_path):
    cells = [
        Measured(
            contender(NEW, f"cache {size}", my_cnf={"binlog_cache_size": size}),
            100,
            variables={"log_bin": "OFF", "binlog_cache_size": size},
        )
        for size in ("4096", "8192")
    ]
    campaign = write_campaign(tmp_path, cells)
    [configuration] = configurations(campaign, audit(campaign))
    assert configuration.options[0].name == "binlog_cache_size" and configuration.options[0].differs


def test_a_start_that_served_no_load_does_not_make_tls_differ(tmp_path):
    cells = [
        Measured(engine, 100, repeat=repeat, variables={"have_ssl": offered})
        for engine, offered in ((OLD, "DISABLED"), (NEW, "YES"))
        for repeat in (1, 2)
    ]
    campaign = write_campaign(tmp_path, cells)
    for start in (start for start in campaign.starts.values() if start.repeat == 2):
        campaign.path(start, "status-after.txt").write_text(to_table({"ssl_finished_accepts": "0"}))
    assert audit(open_campaign(tmp_path)).equal["tls"] == "off"
