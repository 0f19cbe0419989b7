"""Settings and raw options as people type them, and as they must not."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench import settings
from innobench.settings.known import SETTINGS
from innobench.settings.option_file import check_file, lines_of, read_file
from innobench.settings.options import MAX_FILE_BYTES, OWNED
from innobench.util.errors import InputError
from support.contenders import DEMAND, entrant, written


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *(({"redo_capacity": size}, {"redo_capacity": "2G"}) for size in ("2G", "2gb", "2 GiB", "2048M", 2**31)),
        *(({"TLS": switch}, {"tls": True}) for switch in ("ON", "true", True, 1, " Yes ")),
        ({"Isolation-Level": "READ COMMITTED"}, {"isolation_level": "read-committed"}),
        ({"binlog": False, "flush-neighbours": "off"}, {"binlog": "off", "flush_neighbors": 0}),
        ({"commit_durability": 2, "io_capacity": "2_500"}, {"commit_durability": "write", "io_capacity": 2500}),
        ({"async_io": "Common", "gtid": "DEFAULT"}, {"async_io": "common", "gtid": "default"}),
        ({"collation": "UTF8_bin", "query_cache": 0}, {"collation": "utf8mb3_bin", "query_cache": False}),
    ],
)
def test_spellings(typed, meant):
    assert settings.parse(typed) == meant


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ({"redo_capasity": "1G"}, "Did you mean redo_capacity?"),
        ({"innodb_log_file_size": "1G"}, "Did you mean redo_capacity?"),
        ({"buffer_pool_size": "1G"}, "tiers"),
        ({"binlog": "fille"}, "Did you mean file?"),
        ({"redo_capacity": "4"}, "8M to 128G"),
        ({"tls": "probe"}, "It takes on, off"),
        ({"io_capacity": True}, "whole number"),
        ({"io_capacity": [100]}, "cannot be"),
        ({"tls": True, "TLS": False}, "twice"),
        ({"collation": "x_bin\ninit_file=x"}, "is not a name"),
    ],
)
def test_mistakes_are_answered(typed, advice):
    with pytest.raises(InputError, match=re.escape(advice)):
        settings.parse(typed)


_VALUES = st.one_of(
    st.text(max_size=8),
    st.booleans(),
    st.floats(),
    st.integers(-1, 200),
    st.sampled_from(["on", "64M", "16K", "best", "auto", "none", "utf8mb4", "row"]),
)


@given(_VALUES)
def test_any_value_is_refused_or_parses_to_itself(value):
    for name in SETTINGS:
        try:
            parsed = settings.parse({name: value})
        except InputError:
            continue
        assert settings.parse(parsed) == parsed


def test_raw_options_take_the_same_spellings():
    typed = {"--Sort-Buffer-Size": "2 MiB", "a_flag": True, "big_tables": "False", "x": 0.5, "sql_mode": ""}
    meant = {"sort_buffer_size": "2M", "a_flag": "ON", "big_tables": "OFF", "x": "0.5", "sql_mode": ""}
    assert settings.parse_options(typed) == meant == settings.parse_options(meant)


@pytest.mark.parametrize("prefix", ["", "loose-", "skip_", "LOOSE_enable-", "cache."])
def test_the_harness_keeps_its_options_under_any_prefix(prefix):
    for name in [*OWNED, "datad", "init-f", "wsrep_notify_cmd", "mysqlx_port"]:
        with pytest.raises(InputError, match="cannot set"):
            settings.parse_options({prefix + name: "x"})


@pytest.mark.parametrize(
    "typed",
    [
        {"sql_mode": "a\ninit_file=x"},
        {"sql_mode": "a\rb"},
        {"sql_mode": "a\u2028b"},
        {"sql_mode": 'a" #'},
        {"sql_mode": "a\\nb"},
        {"a=1\nb": "1"},
        {"!include x": "1"},
        {"[client]": "1"},
        {"general_log_file": "/etc/x"},
        {"general_log_file": "~/x"},
        {"log_bin": "a/../../x"},
        {"innodb_data_file_path": "ibdata1:12M;/x:12M"},
        {"plugin_load": "x=/x.so"},
        {"mysqlx": True},
        {"enable_mysqlx": "no"},
        {"loose_innodb_buffer_pool_size": "1G"},
        {"sql_mode": {"a": 1}},
        {"sql_mode": "a" * 5000},
    ],
)
def test_text_cannot_leave_its_line_or_directory(typed):
    with pytest.raises(InputError):
        settings.parse_options(typed)


@given(st.text(" ab=#;[]!'\"\\\n\r\t%/.", max_size=12))
def test_an_accepted_value_is_one_line_that_reads_back(value):
    try:
        contender = entrant("mysql-8.4.2", my_cnf={"sql_mode": value})
    except InputError:
        return
    plain = settings.render(entrant("mysql-8.4.2", my_cnf={"sql_mode": "a"}), 2**30, DEMAND)
    text = settings.render(contender, 2**30, DEMAND)
    assert len(text.splitlines()) == len(plain.splitlines())
    assert {o.name: o.value for o in read_file(text, contender.engine)}["sql_mode"] == contender.my_cnf["sql_mode"]


@pytest.mark.parametrize(
    "forged",
    [{"my_cnf": {"sql_mode": "a\ninit_file=x"}}, {"settings": {"collation": "a\nb"}}, {"my_cnf_text": "!include x"}],
)
def test_a_contender_from_a_manifest_is_checked_again(forged):
    contender = entrant("mysql-8.4.2").model_copy(update=forged)
    with pytest.raises(InputError):
        settings.render(contender, 2**30, DEMAND)


VENDOR_FILE = """\ufeff# As published\r
[client]\r
socket = /run/x.sock\r
[MySQLd]\r
Innodb-Buffer-Pool-Size = 100G  # the whole machine\r
innodb_log_file_size=1G\r
skip-log-bin\r
sql_mode = 'A,B'\r
; old\r
[mariadb-10.11]\r
innodb_flush_neighbors = 2\r
[mysqld-8.0]\r
innodb_flush_neighbors = 1\r
"""


def test_a_whole_file_is_read_as_its_engine_would_and_gets_the_tier():
    check_file(lines_of(VENDOR_FILE))
    mariadb = entrant("mariadb-10.11.18", my_cnf_text=VENDOR_FILE)
    mysql = entrant("mysql-8.4.2", {"redo_capacity": "4G"}, my_cnf_text=VENDOR_FILE)
    asked = written(mariadb, 64 * 2**20)
    assert [asked[name] for name in ("innodb_buffer_pool_size", "log_bin", "sql_mode")] == ["64M", "OFF", "A,B"]
    assert asked["innodb_flush_neighbors"] == "2"
    assert not written(mysql).keys() & {"socket", "innodb_flush_neighbors", "innodb_redo_log_capacity"}
    assert "pool size replaces" in settings.agree([mariadb])[1][0]


def test_every_unusable_line_of_a_file_is_named():
    with pytest.raises(InputError) as refused:
        check_file(lines_of("early=1\n[mysqld]\ndatadir=/x\nsort_buffer_size=1M\n!includedir /etc\nnot an option\n"))
    assert re.findall(r"Line (\d)", str(refused.value)) == ["1", "3", "5", "6"]


@pytest.mark.parametrize("text", ["", "[client]\nport=1\n", "[mysqld]\n" + "#" * MAX_FILE_BYTES], ids=range(3))
def test_empty_and_huge_files_are_refused(tmp_path, text):
    (tmp_path / "my.cnf").write_text(text)
    with pytest.raises(InputError, match=r"no options|larger than"):
        settings.adopt(settings.read_my_cnf(tmp_path / "my.cnf"))
