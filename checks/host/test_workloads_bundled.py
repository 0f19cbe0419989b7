"""Every bundled script, TLS, thousands of threads, lost updates and profiles, on real servers."""

import csv
import dataclasses
import re
import shutil
import subprocess

import pytest

from innobench import catalogue
from innobench.load.sql import query, show
from innobench.load.workloads.bundled import SCRIPTS
from innobench.server.telemetry import stacks
from innobench.server.telemetry.profile import Profiler
from innobench.util.errors import RunFault
from support.command import export, innobench
from support.load import run, script, sysbench, workload
from support.plans import brief_suite
from support.servers import server

FAST = {"commit_durability": "none", "binlog": "off"}
ONE_TABLE = {"tables": 1, "rows": 1000}


@pytest.fixture(scope="module")
def mariadb():
    with server(
        "mariadb-10.11", workload="oltp_read_write", dataset=ONE_TABLE, settings=FAST, threads=[4096]
    ) as running:
        yield running


def status(running, name):
    with running.admin.connect() as connection:
        return int(show(connection, "STATUS")[name])


def test_the_schema_is_that_of_sysbench_prepare(mariadb):
    program = catalogue.load().tool("sysbench")
    lua = catalogue.load().sysbench_scripts
    with mariadb.admin.connect() as connection:
        query(connection, "CREATE DATABASE theirs")
        login = [f"--mysql-socket={mariadb.admin.socket}", "--mysql-user=root", "--config-file=/dev/stdin"]
        subprocess.run(
            [program, lua / "oltp_read_write.lua", *login, "--mysql-db=theirs", "--table-size=1000", "prepare"],
            input=f"mysql-password={mariadb.admin.password}\n".encode(),
            env=catalogue.load().client_env,
            check=True,
        )
        ours = query(connection, f"SHOW CREATE TABLE {mariadb.endpoint.database}.sbtest1")
        assert ours == query(connection, "SHOW CREATE TABLE theirs.sbtest1")


def test_4096_threads_connect_and_prepare_within_the_derived_limits(mariadb, tmp_path):
    """They do no work: that is for a benchmark."""
    idle = script(tmp_path, 'require("oltp_read_write") function event() return true end')
    idle = dataclasses.replace(idle, options=workload("oltp_read_write", ONE_TABLE).options)
    before = status(mariadb, "com_stmt_prepare")
    assert run(idle, tmp_path, mariadb.endpoint, threads=4096, seconds=60).run.threads == 4096
    prepared = status(mariadb, "com_stmt_prepare") - before
    assert prepared == 4096 * workload("oltp_read_write", ONE_TABLE).statements_per_thread > 16_382
    assert status(mariadb, "max_used_connections") >= 4096


@pytest.mark.parametrize("name", sorted(SCRIPTS, key=lambda name: SCRIPTS[name].drains))
def test_every_bundled_script_runs(mariadb, tmp_path, name):
    load, kind = workload(name, ONE_TABLE), SCRIPTS[name]
    before = status(mariadb, "com_stmt_prepare")
    outcome = run(load, tmp_path, mariadb.endpoint, measured=True)
    assert outcome.run.tps > 0
    assert outcome.run.writes == load.writes
    assert status(mariadb, "com_stmt_prepare") - before == 2 * (kind.statements_per_table + kind.other_statements)


def test_deletes_that_match_nothing_are_noted(mariadb, tmp_path):
    load = workload("oltp_delete", {"tables": 1, "rows": 1})
    assert "of the deletes matched no row" in run(load, tmp_path, mariadb.endpoint).notes[0]


def test_orders_with_a_profile_on_both_families(tmp_path):
    contenders = [{"engine": "mariadb-10.11"}, {"engine": "mysql-8.4"}]
    suite = brief_suite(tmp_path, workloads=["orders"], dataset={"size": "2M"}, contenders=contenders)
    innobench("run", *suite, "--profile", "--out", tmp_path / "out")
    assert [cell["status"] for cell in export(tmp_path / "out")] == ["ok", "ok"]
    first, second = (tmp_path / "out" / "profiles").iterdir()
    for profile in (first, second):
        waits = csv.DictReader((profile / "waits.csv").read_text().splitlines())
        assert {wait["kind"] for wait in waits if "/innodb/" in wait["event"]} == {"mutex", "io"}
    if not shutil.which("perf"):
        pytest.skip((first / "notes.txt").read_text())
    assert all("dispatch_command" in (profile / "stacks.folded").read_text() for profile in (first, second))


def test_a_campaign_keeps_the_users_files_and_a_broken_invariant_fails_its_cell(tmp_path):
    files = {
        "bank.sql": "CREATE TABLE accounts (id INT PRIMARY KEY, cents BIGINT); INSERT INTO accounts VALUES (1, 0);",
        "leak.lua": "return 'UPDATE accounts SET cents = cents - 1'",
        "bank.lua": "function event() con = con or sysbench.sql.driver():connect() con:query(require('leak')) end",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    own = {"script": "bank.lua", "modules": ["leak.lua"], "invariants": ["SELECT * FROM accounts WHERE cents <> 0"]}
    suite = brief_suite(tmp_path, workloads=[own], dataset={"dump": "bank.sql"})
    innobench("run", *suite, "--out", tmp_path / "out", expect=1)
    [cell] = export(tmp_path / "out")
    assert cell["status"] == "failed"
    assert "invariant 1 of bank" in cell["cause"]
    kept = [path for path in (tmp_path / "out" / "inputs").rglob("*") if path.is_file()]
    assert {path.read_text() for path in kept} == set(files.values())
    assert all(path.name in (tmp_path / "out" / "SHA256SUMS").read_text() for path in kept)


@pytest.mark.parametrize(("engine", "tls"), [("mysql-8.4", False), ("mysql-8.4", True), ("mariadb-10.11", True)])
def test_the_server_decides_on_tls_and_a_first_login_works(engine, tls, tmp_path):
    """Nothing has logged in as this user yet, so MySQL goes through the whole of caching_sha2_password."""
    with server(engine, settings={"tls": tls}) as running:
        login = script(tmp_path, "function event() sysbench.sql.driver():connect() return true end")
        run(login, tmp_path, running.endpoint, driver=sysbench(tls=running.certificate), seconds=60)
        assert status(running, "ssl_finished_accepts") == (2 if tls else 0)


def test_a_long_run_is_profiled_in_a_window(mariadb, tmp_path, monkeypatch):
    if not shutil.which("perf"):
        pytest.skip("needs perf")
    monkeypatch.setattr(stacks, "sampling", lambda _seconds, _cpus: (99, 1))
    profiler = Profiler(catalogue.load().spawner, mariadb.admin, mariadb.pid, tmp_path, seconds=6)
    profiler.start()
    busy = 'function event() c = c or sysbench.sql.driver():connect() c:query("DO BENCHMARK(1e5, MD5(1))") end'
    run(script(tmp_path, busy), tmp_path, mariadb.endpoint, threads=1, seconds=6)
    notes = " ".join(profiler.stop())
    taken = re.search(r"perf took (\d+) samples .* over 1 s in the middle", notes)
    assert taken and int(taken[1]) < 200, notes


def test_a_profile_says_what_is_unavailable(mariadb, tmp_path, monkeypatch):
    profiler = Profiler(catalogue.load().spawner, mariadb.admin, mariadb.pid, tmp_path, seconds=1)
    monkeypatch.setenv("PATH", str(tmp_path))
    profiler.start()
    profiler.stop()
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
    assert "Performance Schema is off" in (tmp_path / "notes.txt").read_text()
    assert "install linux-perf" in (tmp_path / "notes.txt").read_text()


def test_lost_updates_break_the_books(tmp_path):
    """Without its locks, the script loses updates just as a server with a faulty lock would."""
    load = workload("orders", {"size": "1M"})
    (tmp_path / "unlocked.lua").write_text(load.script.read_text().replace(" FOR UPDATE", ""))
    with server("mariadb-10.11", workload="orders", dataset={"size": "1M"}, threads=[32]) as running:
        run(
            dataclasses.replace(load, script=tmp_path / "unlocked.lua"),
            tmp_path,
            running.endpoint,
            threads=32,
            seconds=2,
        )
        with running.endpoint.connect() as connection:
            assert any("stock" in line for line in load.check(connection))


def test_a_wrong_password_fails_without_showing_it(mariadb, tmp_path):
    stranger = mariadb.endpoint.model_copy(update={"password": "wrong-password"})
    with pytest.raises(RunFault, match="Access denied") as raised:
        run(workload("oltp_read_only"), tmp_path, stranger)
    assert stranger.password not in str(raised.value)
