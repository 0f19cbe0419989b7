import csv
import os
import re
import signal
import threading

import psutil
import pytest

from innobench import catalogue
from innobench.load import sql
from innobench.server.telemetry import Recorder, summary
from innobench.server.telemetry.recorder import SYSTEM_COLUMNS
from innobench.util.errors import RunFault
from support.polling import eventually
from support.servers import server

STAMP = re.compile(r"\d\d:\d\d:\d\d")


@pytest.fixture(scope="module", params=["mariadb-10.11", "mysql-8.4"])
def running(request):
    with server(request.param, settings={"redo_capacity": "32M"}) as started:
        yield started


@pytest.fixture
def record(tmp_path):
    pins, recorders = catalogue.load(), []

    def start(tools=pins, **what):
        recorders.append(Recorder(tools, tmp_path, **what))
        recorders[-1].start()
        return recorders[-1]

    yield start
    for recorder in recorders:
        recorder.abort()


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def collectors():
    return {child.name(): child for child in psutil.Process().children() if child.name().endswith("stat")}


def test_the_shortest_cell_has_counters_from_before_and_after(running, record, tmp_path):
    threads = threading.active_count()
    recorder = record(data_dir=tmp_path, server_pid=running.pid, endpoint=running.admin)
    with running.endpoint.connect() as connection:
        for _ in range(7):
            connection.commit()
    recorder.stop()
    first, *_, last = rows(tmp_path / "status.csv")
    assert int(last["com_commit"]) - int(first["com_commit"]) == 7
    assert {"innodb_history_list_length", "innodb_checkpoint_age", "innodb_buffer_pool_reads"} <= set(first)
    first, *_, last = rows(tmp_path / "system.csv")
    assert tuple(first) == ("time", *SYSTEM_COLUMNS)
    for counter in ("time", "server_cpu_s", "harness_cpu_s", "net_rx_bytes"):
        assert float(last[counter]) > float(first[counter]), counter
    assert int(last["server_rss_bytes"]) > 2**24
    assert (collectors(), threading.active_count()) == ({}, threads)


def test_a_lost_status_connection_is_a_dead_collector(running, record):
    with running.admin.connect() as connection:
        before = set(sql.query(connection, "SELECT id FROM information_schema.processlist"))
        recorder = record(endpoint=running.admin)
        ((collector,),) = set(sql.query(connection, "SELECT id FROM information_schema.processlist")) - before
        sql.query(connection, f"KILL {collector}")
    with pytest.raises(RunFault, match=r"status\.csv died"):
        recorder.stop()


def test_the_summary_is_whole_and_has_no_password(running, tmp_path):
    pins, target = catalogue.load(), tmp_path / "summary.txt"
    assert summary.write(pins, running.endpoint, target) == []
    text = target.read_text()
    assert running.contender.engine.version in text
    assert f"Report On Port {running.endpoint.port}" in text
    assert running.endpoint.password not in text
    assert running.server.status().get("ssl_accepts", "0") == "0"


def test_the_tools_write_timestamps_and_a_killed_one_is_named(record, tmp_path):
    recorder = record(prefix="client-")
    files = [tmp_path / f"client-{name}.txt" for name in ("vmstat", "mpstat")]
    eventually(lambda: all(STAMP.search(file.read_text()) for file in files))
    recorder.check()
    os.kill(collectors()["vmstat"].pid, signal.SIGKILL)
    eventually(lambda: collectors()["vmstat"].status() == psutil.STATUS_ZOMBIE)
    with pytest.raises(RunFault, match="vmstat died"):
        recorder.stop()
    assert collectors() == {}


def test_a_tool_that_cannot_work_here_is_noted(record, tmp_path):
    class Tools:
        spawner = catalogue.load().spawner

        def tool(self, name):
            # taskset refuses iostat's options at once, as iostat refuses a host that hides its disks.
            return catalogue.load().tool("taskset" if name == "iostat" else name)

    recorder = record(Tools())
    eventually(lambda: any(child.status() == psutil.STATUS_ZOMBIE for child in psutil.Process().children()))
    recorder.check()
    assert any(note.startswith("iostat cannot work on this host") for note in recorder.stop())
    assert not (tmp_path / "iostat.txt").exists()
    assert (tmp_path / "vmstat.txt").exists()
