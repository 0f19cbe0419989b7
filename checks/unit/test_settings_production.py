"""Taking a production my.cnf as it is."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.jobs.upgrade.options.handover import handover
from innobench.settings.includes import flatten, notes_on_includes
from innobench.settings.option_file import lines_of, text_of
from innobench.settings.options import objection_to
from innobench.settings.production import adopt
from innobench.util.errors import InputError
from support.plans import plan_of

SUITE = 'extends = "rw-local"\ncontenders = [{ engine = "mariadb-10.11", my_cnf_file = "my.cnf" }]'
LINES = [
    *("[mysqld]", "[client]", "user=db", "datadir=/srv", "log_bin=/srv/bin", "loose-init-file=../x", "sync_binlog=1"),
    *("!include /etc/x", "plugin-load=/a.so;b.so", 'ssl-key="/k"', "read_only", "skip-grant-tables", "=x", "[", "#"),
    "innodb_data_file_path=/d/a:1G;b:1G",
]


def options(text):
    return [str(line.option) for line in lines_of(text) if line.option and line.for_a_server]


@given(st.lists(st.sampled_from(LINES)))
def test_nothing_that_is_refused_reaches_a_server_and_adopting_twice_changes_nothing(lines):
    with suppress(InputError):
        adopted = adopt("\n".join(["[mysqld]", *lines]))
        assert not any(objection_to(line.option) for line in lines_of(adopted) if line.option and line.for_a_server)
        assert adopt(adopted) == adopted


def test_places_policies_and_sources_are_set_aside_and_the_binary_log_stays_on(tmp_path):
    (tmp_path / "my.cnf").write_text(
        "[mysqld]\nuser = db\ndatadir = /srv/db\nlog_bin = /srv/logs/bin  # for replicas\nserver-id = 3\n"
        "read_only = 1\nreplicate-do-db = shop\nplugin-load-add = validate_password.so\n"
        "require_secure_transport = ON\nsync_binlog = 7\n"
    )
    plan = plan_of(tmp_path, SUITE)
    assert options(plan.entered[0].my_cnf_text) == ["log_bin = binlog", "server_id = 1", "sync_binlog = 7"]
    [note] = (note for note in plan.notes if "set aside" in note)
    assert all(word in note for word in ("datadir", "read_only", "replicate_do_db", "The binary log stays on"))


def test_includes_are_followed_or_named_and_no_password_is_kept(tmp_path):
    (tmp_path / "conf.d").mkdir()
    (tmp_path / "conf.d/b.cnf").write_text("[mysqld]\nsync_binlog = 2\n[client]\npassword = hunter2\n")
    (tmp_path / "conf.d/a.cnf").write_bytes("[mysqld]\r\nsync_binlog = 1\r\n!include my.cnf\r\n".encode("utf-16"))
    (tmp_path / "my.cnf").write_text("[mysqld]\n!includedir /nowhere/conf.d/\nback_log = 9\n!include /nowhere/x.cnf\n")
    text = text_of(lines := flatten(tmp_path / "my.cnf"))
    assert options(text) == ["sync_binlog = 1", "sync_binlog = 2", "back_log = 9"]
    assert "hunter2" not in adopt(text) and not any(line.is_directive for line in lines_of(text))
    assert any("absent" in note and "/nowhere/x.cnf" in note for note in notes_on_includes(lines))
    assert "\n!include /nowhere/x.cnf\n" in handover(lines).text


def test_all_unreadable_lines_are_named_at_once():
    with pytest.raises(InputError, match=r"(?s)Line 1.*before any group.*Line 3.*not an option"):
        adopt("sync_binlog = 1\n[mysqld]\nwhat is this\n")


def test_a_setting_that_the_file_overrides_is_pointed_out(tmp_path):
    (tmp_path / "my.cnf").write_text("[mysqld]\ntable_open_cache_instances = 64\n")
    own = SUITE.replace(" }]", ", settings = { table_open_cache_instances = 1 } }]")
    assert any("--my-cnf table_open_cache_instances=" in note for note in plan_of(tmp_path, own).notes)
