"""mysqld-auto.cnf, and the group [galera]."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.jobs.upgrade.options.handover import handover
from innobench.settings.includes import flatten, notes_on_includes
from innobench.settings.option_file import lines_of, options_in, text_of
from innobench.settings.persisted import persisted_lines
from innobench.settings.production import adopt_lines
from innobench.util.errors import InputError
from support.contenders import entrant


def entries(**values):
    return {name: {"Value": value, "Metadata": {"User": "zquser", "Host": "zqhost"}} for name, value in values.items()}


DYNAMIC = entries(sync_binlog="7", time_zone="Europe/Berlin", init_connect="SET @a = 'zqvalue'")
STATIC = entries(back_log="90")
FIRST = {"Version": 1, "mysql_server": {**DYNAMIC, "mysql_server_static_options": STATIC}}
SECOND = {"Version": 2, "mysql_dynamic_variables": DYNAMIC, "mysql_static_variables": STATIC}
SECOND |= {"mysql_sensitive_variables": {"file_key": "zqkey"}}


def asked(lines, engine="mysql-8.4.2"):
    return {option.variable: option.asked for option in options_in(lines, entrant(engine, {}).engine)}


@pytest.mark.parametrize("document", [FIRST, SECOND])
@pytest.mark.parametrize("given_file", ["my.cnf", "mysqld-auto.cnf"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_persisted_values_win_and_show_no_secret(tmp_path, document, given_file, encoding):
    (tmp_path / "my.cnf").write_text("[mysqld]\nsync_binlog = 1\n[client]\nport = 1\n")
    (tmp_path / "mysqld-auto.cnf").write_text(json.dumps(document), encoding=encoding)
    lines = flatten(tmp_path / given_file)
    stored = text_of(adopt_lines(lines))
    assert asked(lines_of(stored)) == {"sync_binlog": "7", "default_time_zone": "Europe/Berlin", "back_log": "90"}
    [note] = notes_on_includes(lines_of(stored))
    assert note.endswith("sync_binlog, default_time_zone, init_connect and back_log.")
    assert "pasted from mysqld-auto.cnf" in handover(lines).text
    assert "zq" not in stored + handover(lines).text


def test_the_file_beside_is_not_read_where_the_server_would_not(tmp_path):
    (tmp_path / "my.cnf").write_text("[mysqld]\npersisted_globals_load = OFF\n")
    (tmp_path / "mysqld-auto.cnf").write_text(json.dumps(FIRST))
    assert "back_log" not in asked(flatten(tmp_path / "my.cnf"))


@pytest.mark.parametrize("text", ['{"Version": 2, "zq', '{"Version": 3}', '{"Version": 1, "a": "zq"}', "[]"])
def test_a_damaged_file_is_named(text):
    with pytest.raises(InputError, match=r"mysqld-auto\.cnf cannot be read") as caught:
        persisted_lines(text)
    assert "zq" not in str(caught.value)


@given(st.text("ab #=\"'\\\n\r\t[]!"))
def test_any_value_stays_the_value_of_one_option(value):
    lines = persisted_lines(json.dumps({"Version": 2, "mysql_dynamic_variables": entries(init_connect=value)}))
    assert asked(lines_of(text_of(lines))) == {"init_connect": value}


def test_only_mariadb_reads_galera_and_runs_without_its_cluster():
    lines = adopt_lines(lines_of("[galera]\nwsrep_on = ON\ninnodb_autoinc_lock_mode = 2\n"))
    assert asked(lines, "mariadb-10.11.18") == {"innodb_autoinc_lock_mode": "2"}
    assert not asked(lines)
