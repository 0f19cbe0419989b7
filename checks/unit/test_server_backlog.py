"""Settling, binary logs and profiles, on simulated servers of a size that no test host has."""

import pymysql
import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.server import backlog, binary_logs
from innobench.server.session import Session
from innobench.server.telemetry.stacks import sampling
from innobench.suite.schema import Warmup

POOL_32G = 2**21
BOUND = Warmup().settle


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    simulated = Clock()
    for module in (backlog, binary_logs):
        monkeypatch.setattr(module, "time", simulated)
    return simulated


def waited(clock, *, history=lambda _: 0, dirty=0, flushing=0, bound=BOUND):
    """`history` is a function of the time, and `flushing` the pages written each second while any is dirty."""

    def sample():
        written = min(dirty, flushing * clock.now)
        return {
            "innodb_history_list_length": max(history(clock.now), 0),
            "innodb_buffer_pool_pages_total": POOL_32G,
            "innodb_buffer_pool_pages_dirty": dirty - written,
            "innodb_pages_written": written,
        }

    return backlog.wait(sample, 2500, bound), clock.now


@pytest.mark.parametrize("step", [1, 100])
def test_it_waits_eleven_minutes_for_a_purge_that_gets_on(clock, step):
    settled, seconds = waited(clock, history=lambda now: 3e6 * (1 - now // step * step / 660))
    assert settled and 650 < seconds < 710


def test_it_gives_up_on_a_purge_that_is_stuck_or_outlasts_the_bound(clock):
    assert waited(clock, history=lambda _: 3e6) == (False, pytest.approx(backlog.STUCK_SECONDS))
    clock.now = 0
    assert waited(clock, history=lambda now: 3e6 - now) == (False, pytest.approx(BOUND))


def test_flushing_at_the_io_capacity_is_not_quiet_however_large_the_pool(clock):
    assert waited(clock, dirty=1e6, flushing=2500) == (True, pytest.approx(400, abs=2))


def test_dirty_pages_that_nothing_flushes_are_settled_if_there_is_time_to_tell(clock):
    assert waited(clock, dirty=1e6, bound=0.3)[0] is None
    assert waited(clock, dirty=1e6)[0] is True


def test_a_short_bound_waits_for_purge_and_no_longer(clock):
    busy = {"dirty": 1e6, "flushing": 2500, "bound": 1}
    assert waited(clock, history=lambda now: 1500 - 2500 * now, **busy) == (None, pytest.approx(0.45, abs=0.06))
    assert waited(clock, history=lambda _: 1500, **busy)[0] is False


class InnodbBinlog(Session):
    """Answers as MariaDB 12.3 does in its test binlog_in_engine/binlog_flush_purge, and closes a file a little late."""

    def __init__(self, clock, closing_seconds):
        super().__init__("mariadb-12.3", None, self)
        self.clock, self.closing_seconds = clock, closing_seconds
        self.first, self.active, self.replicas_needed = 0, 3, "1"

    def cursor(self):
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def fetchall(self):
        return self.rows

    def execute(self, statement, arguments):
        self.rows = []
        if "VARIABLES" in statement:
            self.rows = [("log_bin", "ON"), ("slave_connections_needed_for_purge", self.replicas_needed)]
        elif statement.startswith("SET GLOBAL slave_connections_needed_for_purge"):
            self.replicas_needed = statement[-1]
        elif statement.startswith("FLUSH"):
            self.active += 1
        elif statement == "SHOW MASTER STATUS":
            self.rows = [(f"binlog-{self.active:06}.ibb", 16384)]
        elif statement == "SHOW BINARY LOGS":
            self.rows = [(f"binlog-{number:06}.ibb", 2**30) for number in range(self.first, self.active + 2)]
        else:
            wanted, first_open = int(arguments[0][7:13]), self.active - (self.clock.now < self.closing_seconds)
            self.first = min(wanted, first_open) if self.replicas_needed == "0" else self.first
            if self.first < wanted:
                raise pymysql.OperationalError(1378, "A purgeable log is in use, will not purge")


def test_binary_logs_in_innodb_are_purged_up_to_the_active_one(clock):
    server = InnodbBinlog(clock, closing_seconds=2)
    assert binary_logs.purge(server) == []
    assert server.first == server.active == 4


def test_a_binary_log_that_stays_is_named(clock):
    [note] = binary_logs.purge(InnodbBinlog(clock, closing_seconds=10**6))
    assert "would not purge 1G of binary logs, from binlog-000003.ibb" in note


@given(st.integers(1, 7 * 86400), st.integers(1, 1024))
def test_a_profile_never_exceeds_its_budget_of_samples(seconds, cpus):
    hertz, window = sampling(seconds, cpus)
    assert 0 < window <= seconds and hertz * window * cpus <= 10_001
