"""Accounts and addresses of a server that already runs, in its errors and in older campaigns."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.privacy.accounts import without_accounts
from innobench.privacy.failures import masked_guest_log, masked_sysbench_log
from innobench.privacy.options import harmless_values
from innobench.results.verify import verify
from support.command import invoke
from support.markers import markers_in
from support.stored import unpacked
from support.synthetic import Measured, write_campaign

# Each with the words that tell its cause.
ERRORS = {
    "Access denied for user '{0}'@'{1}' (using password: YES)": "(using password: YES)",
    "Access denied for AuthId `{0}`@`{1}` to database 'bench'.": "to database 'bench'",
    "UPDATE command denied to user '{0}'@'{1}' for table 'sbtest1'": "for table 'sbtest1'",
    "User '{0}' has exceeded the 'max_questions' resource (current value: 9)": "'max_questions' resource",
    "User {0} already has more than 'max_user_connections' active connections": "'max_user_connections'",
    "Host '{1}' is not allowed to connect to this MySQL server": "is not allowed to connect",
    "Aborted connection 9 to db: 'bench' user: '{0}' host: '{1}' (init_connect command failed)": "init_connect",
    "Can't connect to MySQL server on '{1}' ([Errno 111] Connection refused)": "Connection refused",
    "Can't connect to local server through socket '/run/{1}.sock' (2)": "through socket",
    "unable to connect to MySQL server on host '{1}', port 3306, aborting...": "aborting",
    "Hostname mismatch, certificate is not valid for '{1}'.": "Hostname mismatch",
}
NAMES = st.text("a0 .%@'`-ü", max_size=5)


@given(st.sampled_from(sorted(ERRORS)), NAMES)
def test_an_error_keeps_its_cause_and_loses_account_and_host(template, start):
    message = template.format(f"{start}zqaccount_x", "zqhost_x")
    shown = without_accounts(message)
    assert not markers_in(shown) and ERRORS[template] in shown and without_accounts(shown) == shown
    log = f"Threads started!\nFATAL: error 1045: {message}\n"
    assert masked_guest_log(log) == f"Threads started!\nFATAL: error 1045: {shown}\n"
    assert not markers_in(imported := masked_sysbench_log(log)) and masked_sysbench_log(imported) == imported


def test_an_older_campaign_is_shown_and_archived_without_the_address(tmp_path):
    older, public = unpacked("format-3", tmp_path), tmp_path / "public"
    contenders = json.loads((older / "manifest.json").read_text())["contenders"]
    [address] = [one["connected"]["address"] for one in contenders if one["connected"]]
    for command, name in (("report", "report.html"), ("report", "report.md"), ("export", "cells.csv")):
        invoke(command, older, "--out", public / name)
    invoke("archive", older, "--no-programs", "--out", public / "archive")
    texts = [invoke(command, older, "--json").stdout for command in ("audit", "compare")]
    texts += [path.read_text(errors="replace") for path in public.rglob("*") if path.is_file()]
    assert all(texts[:2]) and not any(address in text for text in texts)
    invoke("archive", public / "archive", "--no-programs", "--out", tmp_path / "again")
    assert not (checked := verify(public / "archive")).changes and checked.digest == verify(tmp_path / "again").digest


@pytest.mark.parametrize(
    ("name", "value", "kept"),
    [
        ("handler_read_key", "45146", True),
        ("com_alter_user", "12", True),
        ("wsrep_provider", "none", True),
        ("port", "3307", False),
        ("report_user", "55501234", False),
    ],
)
def test_a_counter_is_kept_and_a_number_that_is_an_identity_is_not(name, value, kept):
    assert harmless_values({name: value}) == {name: value if kept else "?"}


def test_the_audit_takes_hidden_values_for_neither_equal_nor_different(tmp_path):
    values = {"mysql-8.0.33": ("SET @a = 1", "one two"), "mysql-8.4.2": ("SET @a = 2", "")}
    measured = [
        Measured(engine, 100, variables={"init_connect": first, "init_replica": second})
        for engine, (first, second) in values.items()
    ]
    campaign = write_campaign(tmp_path / "imported", measured, origin="import").root
    audit = json.loads(invoke("audit", campaign, "--json").stdout)
    assert audit["not_compared"] == ["init_connect"]
    assert [one["name"] for one in audit["other_variables"]] == ["init_replica"]
