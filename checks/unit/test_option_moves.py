"""What becomes of a my.cnf on the way to or from Percona Server, given what each build lists."""

import pytest

from innobench.jobs.upgrade.options import rewrite
from innobench.jobs.upgrade.options.draft import Draft
from innobench.jobs.upgrade.options.features import Features
from innobench.jobs.upgrade.options.findings import of_review
from innobench.jobs.upgrade.options.review import OptionReview
from innobench.jobs.upgrade.options.successors import Move, translate
from innobench.settings.model import Target
from innobench.settings.option_file import lines_of
from support.contenders import entrant

PERCONA_5_7, PERCONA_8, PERCONA_8_4, PERCONA_9 = (
    f"percona-{version}" for version in ("5.7.44-48", "8.0.45-36", "8.4.11-11", "9.7.2-3")
)
MYSQL, MARIADB = "mysql-8.4.13", "mariadb-12.3.4"
EVERYWHERE = ("plugin_load_add", "early_plugin_load", "innodb_flush_method", "max_binlog_size")


def moved(text, current, candidate, *, options=(), plugins=()):
    """The candidate's lines and the findings. `options` and `plugins` are those of the candidate's build."""
    start = Features(Target(entrant(current)), EVERYWHERE, ())
    to = Features(Target(entrant(candidate)), (*EVERYWHERE, *options), plugins)
    draft = Draft(lines_of(f"[mysqld]\n{text}"), start.target.engine, to.target.engine)
    move = Move(start, to, draft.asked)
    translate(draft, move)
    rewrite._check_set_aside(draft, move)
    review = OptionReview(engine=candidate, current=current, changes=draft.changes)
    return [str(option) for _, option in draft.options()], of_review(review)


@pytest.mark.parametrize(
    ("text", "candidate", "options", "expected"),
    [
        ("innodb_flush_method = ALL_O_DIRECT", PERCONA_8, (), "innodb_flush_method = O_DIRECT"),
        ("innodb_flush_method = ALL_O_DIRECT", MYSQL, (), "innodb_flush_method = O_DIRECT"),
        ("innodb_flush_method = ALL_O_DIRECT", "percona-5.7.44-50", (), "innodb_flush_method = ALL_O_DIRECT"),
        (
            "innodb_flush_method = ALL_O_DIRECT",
            MARIADB,
            ("innodb_data_file_buffering",),
            "innodb_data_file_buffering = OFF",
        ),
        ("innodb_kill_idle_transaction = 60", PERCONA_8_4, ("kill_idle_transaction",), "kill_idle_transaction = 60"),
        ("max_binlog_files = 20", PERCONA_8_4, ("binlog_space_limit",), "binlog_space_limit = 20G"),
        ("max_binlog_files = 0", PERCONA_8_4, ("binlog_space_limit",), "binlog_space_limit = 0"),
        ("max_binlog_size = 100M\nmax_binlog_files = 3", MARIADB, ("binlog_space_limit",), "binlog_space_limit = 300M"),
    ],
)
def test_an_option_of_percona_5_7_gets_its_successor(text, candidate, options, expected):
    lines, findings = moved(text, PERCONA_5_7, candidate, options=options)
    assert lines[-1] == expected
    assert not any(finding.blocks for finding in findings)


@pytest.mark.parametrize(
    ("text", "candidate", "plugin", "advice"),
    [
        ("audit_log_format = JSON\naudit_log_policy = ALL", PERCONA_9, "audit_log", "audit_log_filter"),
        ("plugin_load_add = audit_log.so\naudit_log_format = JSON", PERCONA_9, "audit_log", "UNINSTALL PLUGIN"),
        ("audit_log_filter_format = JSON", PERCONA_8_4, "audit_log_filter", "component"),
        ("early_plugin_load = keyring_vault.so\nkeyring_vault_timeout = 5", PERCONA_8_4, "keyring_vault", "its keys"),
        ("plugin_load_add = data_masking.so", PERCONA_8_4, "data_masking", "component_masking_functions"),
    ],
)
def test_a_removed_plugin_takes_its_options_with_it_and_is_one_obstacle(text, candidate, plugin, advice):
    lines, [finding] = moved(text, PERCONA_8, candidate)
    assert not lines
    assert (finding.cause, finding.blocks, len(finding.subjects)) == (f"plugin {plugin}", True, text.count("="))
    assert advice in finding.remedy


@pytest.mark.parametrize(
    ("text", "current", "candidate", "plugins"),
    [
        ("audit_log_format = JSON", PERCONA_8, PERCONA_8_4, ()),
        ("audit_log_format = JSON", PERCONA_8_4, PERCONA_9, ("audit_log",)),
        ("audit_log_format = JSON", MYSQL, "mysql-9.7.4", ()),
        ("loose_audit_log_format = JSON", PERCONA_8_4, PERCONA_9, ()),
        ("audit_log_filter.format = JSON", PERCONA_8_4, PERCONA_9, ()),
        ("validate_password.length = 12", MYSQL, PERCONA_8_4, ()),
        ("rpl_semi_sync_source_enabled = ON", PERCONA_8_4, MYSQL, ()),
        ("plugin_load_add = connection_control.so", MYSQL, PERCONA_8_4, ()),
    ],
)
def test_a_line_of_a_plugin_that_the_new_server_may_have_stays(text, current, candidate, plugins):
    assert moved(text, current, candidate, plugins=plugins) == ([text], [])


@pytest.mark.parametrize(
    ("text", "candidate", "blocks"),
    [
        ("audit_log_format = JSON", MYSQL, False),
        ("validate_password.length = 12", MARIADB, False),
        ("proxy_protocol_networks = 192.0.2.0/24", MYSQL, True),
        ("innodb_sys_tablespace_encrypt = ON", MYSQL, True),
        ("encrypt_tmp_files = ON", MYSQL, True),
        ("encrypt_tmp_files = OFF", MYSQL, False),
    ],
)
def test_what_another_family_lacks_is_dropped(text, candidate, blocks):
    lines, [finding] = moved(text, PERCONA_8_4, candidate)
    assert (lines, finding.blocks) == ([], blocks)
