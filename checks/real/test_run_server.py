"""What holds for every server, whatever isolates it."""

from dataclasses import replace

import psutil
import pymysql
import pytest

from innobench.load import sql
from innobench.util.units import MIB
from support.command import innobench
from support.servers import ISOLATION, server


@pytest.fixture(scope="module", params=["mariadb-10.11", "mysql-8.4"])
def running(request):
    keys = {"settings": {"binlog": "file", "redo_capacity": "32M"}, "my_cnf": {"wait_timeout": 600}}
    with server(request.param, workload="oltp_read_write", **keys) as it:
        it.server.get_ready(scan=True, writes=True)
        yield it


def test_it_listens_on_one_loopback_port(running):
    listening = [each.laddr for each in psutil.Process(running.pid).net_connections() if each.status == "LISTEN"]
    assert listening == [("127.0.0.1", running.endpoint.port)]
    assert running.endpoint.port != 3306


@pytest.mark.parametrize(("user", "password"), [("root", ""), ("sbtest", ""), ("sbtest", "guess"), ("", "")])
def test_tcp_admits_only_the_campaigns_password(running, user, password):
    # MySQL answers an unknown user with a login method chosen at random, which it may not even have.
    with pytest.raises(pymysql.OperationalError, match=r"denied|is not loaded"):
        running.endpoint.model_copy(update={"user": user, "password": password}).connect()


def test_the_harness_outlasts_a_production_wait_timeout(running):
    with running.admin.connect() as connection:
        assert sql.query(connection, "SELECT @@global.wait_timeout, @@wait_timeout > 86400") == [(600, 1)]


def test_a_lost_connection_is_no_broken_invariant(running):
    workload = replace(running.spec.create_workload(), invariants={"rule": "KILL CONNECTION_ID()", "next": "DO 1"})
    connection = running.admin.connect()
    with pytest.raises(pymysql.MySQLError):
        workload.check(connection)


def test_old_binary_logs_are_purged_between_levels(running):
    with running.admin.connect() as connection:
        sql.query(connection, "UPDATE sbtest1 SET k = k + 1")
        [*_, (written, *_)] = sql.query(connection, "SHOW BINARY LOGS")
        running.server.purge_binary_logs(least_bytes=1024 * MIB)
        assert (running.server.process.launcher.folder / "data" / written).exists()
        assert running.server.purge_binary_logs() == []
        assert not (running.server.process.launcher.folder / "data" / written).exists()


def test_an_open_transaction_keeps_the_backlog_from_settling(running):
    with running.admin.connect() as reader, running.admin.connect() as writer:
        sql.query(reader, "START TRANSACTION WITH CONSISTENT SNAPSHOT")
        for _ in range(600):
            sql.query(writer, "UPDATE sbtest1 SET k = k + 1 WHERE id = 1")
        assert running.server.settle(0.2) is False
        after = running.server.backlog()
    assert after.history_length >= 600
    assert after.checkpoint_age_bytes is not None
    assert after.redo_written > 0.9
    assert running.server.settle(300)
    assert running.server.process.query("SELECT @@innodb_purge_rseg_truncate_frequency") == [(128,)]


@pytest.mark.parametrize("engine", ["mariadb-10.11", "mysql-8.4"])
def test_a_snapshot_holds_no_empty_redo(engine):
    with server(engine, workload="oltp_read_write", settings={"redo_capacity": "512M"}) as it:
        redo = [size for name, size in it.snapshot.files.items() if "ib_logfile" in name or "ib_redo" in name]
        assert 0 < sum(redo) <= 32 * MIB
        assert not it.mismatches


def test_shell_works_from_a_deep_folder_and_clean_frees_it(scratch):
    deep = scratch / ("deep " + "x" * 120) / "a,b"
    options = ["--size", "smoke", "--isolation", ISOLATION, "--data-dir", deep]
    assert "10.11." in innobench("shell", "mariadb-10.11", *options, "-e", "SELECT VERSION()").stdout
    colon = ["--size", "smoke", "--isolation", "none", "--data-dir", scratch / "a:b"]
    assert "colon" in innobench("shell", "mariadb-10.11", *colon, expect=2).stderr
    assert not list((deep / "servers").iterdir())
    assert "snapshots/mariadb-10.11" in innobench("clean", "--data-dir", deep).stdout
    assert not list((deep / "snapshots").iterdir())
