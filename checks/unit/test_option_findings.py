"""What a stored review of a my.cnf means for the move."""

import pytest

from innobench.jobs.upgrade.options.findings import of_review
from innobench.jobs.upgrade.options.review import ABSENT, ChangedDefault, OptionChange, OptionReview

NATIVE = "default_authentication_plugin = mysql_native_password"
LACKS = "This build has no such option."


def of_line(engine, line, action="dropped", reason=LACKS, **fields):
    change = OptionChange(option=line, action=action, reason=reason, **fields)
    return of_review(OptionReview(engine=engine, current="mysql-8.0.33", changes=[change]))


def of_default(variable, before, after, **fields):
    default = ChangedDefault(variable=variable, before=before, after=after, important=True, **fields)
    return of_review(OptionReview(engine="mysql-8.0.33", current="mysql-5.7.20", defaults=[default]))


@pytest.mark.parametrize(
    ("engine", "line", "action", "reason", "kind", "blocks"),
    [
        ("mysql-9.7.4", NATIVE, "dropped", LACKS, "account", True),
        ("mysql-9.7.4", "loose-mysql-native-password", "dropped", LACKS, "account", True),
        ("mysql-9.7.4", "mysql_native_password = OFF", "dropped", LACKS, "option", False),
        ("mariadb-11.8.9", NATIVE, "dropped", LACKS, "option", False),
        ("mariadb-11.8.9", "authentication_policy = caching_sha2_password", "dropped", LACKS, "account", True),
        ("mysql-8.4.2", "plugin_load = a.so", "dropped", "This build has no plugin a.", "option", True),
        ("mariadb-11.8.9", "plugin_load = x.so", "dropped", "This build has no plugin auth_socket.", "option", False),
        ("mysql-8.4.2", "lower_case_table_names = 2", "clamped", "It runs with 0.", "option", True),
        ("mysql-8.4.2", "sql_mode = ORACLE", "translated", "mysql-8.4.2 has no ORACLE.", "option", True),
        ("mysql-8.4.2", "sql_mode = A", "translated", "mysql-8.4.2 has no NO_AUTO_CREATE_USER.", "option", False),
        ("mysql-8.4.2", "query_cache_size = 1M", "dropped", LACKS, "option", False),
        ("mysql-8.4.2", "wsrep_on = ON", "dropped", LACKS, "option", True),
        ("mysql-8.4.2", "[mariadb]", "translated", "It does not read this group.", "option", False),
    ],
)
def test_a_line_blocks_only_where_something_is_lost(engine, line, action, reason, kind, blocks):
    assert [(found.kind, found.blocks) for found in of_line(engine, line, action, reason)] == [(kind, blocks)]


@pytest.mark.parametrize(
    ("version", "loads"),
    [("10.11.16", False), ("11.4.8", False), ("11.4.9", True), ("11.8.3", False), ("12.3.4", True)],
)
def test_a_mariadb_that_can_load_the_login_plugin_of_mysql_is_told_to(version, loads):
    [found] = of_line(f"mariadb-{version}", "default_authentication_plugin = caching_sha2_password")
    assert ("auth_mysql_sha2" in found.remedy, "ALTER USER" in found.remedy) == (loads, not loads)


def test_what_the_current_engine_lacks_too_is_no_finding():
    assert not of_line("mysql-8.0.33", "query_cache_size = 1M")
    assert not of_line("mysql-8.4.2", "query_cache_size = 1M", already=True)


def test_a_review_that_does_not_name_the_current_engine_is_read():
    changes = [{"option": NATIVE, "action": "dropped", "reason": LACKS}]
    defaults = [{"variable": "back_log", "before": "1", "after": "2", "weighty": False}]
    assert not of_review(OptionReview(engine="mysql-9.7.4", changes=changes))
    assert of_review(OptionReview(engine="mysql-9.7.4", changes=changes, defaults=defaults))[0].blocks


@pytest.mark.parametrize(
    ("variable", "before", "after", "line"),
    [
        ("log_bin", "OFF", "ON", "`skip_log_bin`"),
        ("sql_mode", "STRICT_ALL_TABLES,NO_AUTO_CREATE_USER", "ANSI", "`sql_mode = STRICT_ALL_TABLES`"),
        ("restrict_fk_on_non_standard_key", ABSENT, "ON", "`restrict_fk_on_non_standard_key = OFF`"),
        ("innodb_io_capacity", "200", "10000", "`innodb_io_capacity = 200`"),
    ],
)
def test_a_changed_default_comes_with_the_line_that_keeps_the_old_one(variable, before, after, line):
    [found] = of_default(variable, before, after)
    assert line in found.remedy
    assert not found.blocks


def test_a_default_that_cannot_hurt_or_be_kept_gets_no_such_line():
    assert not of_default("max_allowed_packet", "4194304", "67108864")
    assert not of_default("sql_mode", "ANSI,NO_AUTO_CREATE_USER", "ANSI")
    assert "`" not in of_default("collation_server", "a", "b", refused=True)[0].remedy
