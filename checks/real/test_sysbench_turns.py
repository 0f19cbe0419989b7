"""Turns with real sysbench. Lua scripts that sleep stand in for the servers."""

import os
import signal
from contextlib import ExitStack, nullcontext

import pytest

from innobench.load.turns import Load, take_turns, waiting
from innobench.results.stops import parse_stops
from innobench.results.sysbench import parse
from innobench.util.errors import RunFault
from support.load import NOWHERE, script, sysbench

PRELUDE = """
ffi.cdef("int usleep(unsigned);")
function init() driver = sysbench.sql.driver() end
"""
STEADY = "function event() ffi.C.usleep(2000) end"
RETRYING = """
function event()
   ffi.C.usleep(2000)
   again = not again
   if again then error({errcode = sysbench.error.RESTART_EVENT}) end
end"""
BRIEF = "function event() count = (count or 0) + 1 return count > 3 or nil end"


def in_turns(tmp_path, bodies, each_round=lambda loads: None):
    """The loads, their runs, and the processes in the order in which they ended."""
    ended, loads = [], []
    with ExitStack() as stack:
        for number, body in enumerate(bodies):
            (folder := tmp_path / str(number)).mkdir()
            options = {"threads": 2, "seconds": 1, "seed": 1, "output": folder / "sysbench.txt"}
            process = stack.enter_context(waiting(sysbench(), script(folder, PRELUDE + body), NOWHERE, **options))
            assert process.await_threads()
            process.program.pause()
            loads.append(Load(process, nullcontext, ended.append))
        take_turns(loads, seconds=1, turn=0.05, seed=1, each_round=lambda _: each_round(loads))
    return loads, [parse(load.process.text()) for load in loads], ended


def test_stopped_time_is_in_no_latency_and_a_retry_is(tmp_path):
    loads, runs, _ = in_turns(tmp_path, [STEADY, RETRYING, STEADY])
    for load, run in zip(loads, runs, strict=True):
        assert 1 <= run.seconds <= load.seconds
        assert sum(count for _, count in run.histogram) == run.transactions >= run.series.tps[0] > 0
        # Two threads cannot spend more than twice the run's time in transactions.
        assert 1.5 * run.seconds < run.transactions * run.avg_ms / 1000 <= 2.001 * run.seconds
    assert runs[1].percentile(50) >= 3.9


def test_a_sleep_that_outlasts_turns_is_on_record_as_stopped(tmp_path):
    (steady, sleeper), _, _ = in_turns(tmp_path, [STEADY, "function event() ffi.C.usleep(400000) end"])
    short, long = (parse_stops(load.process.text()) for load in (steady, sleeper))
    assert short.transactions.before > 0 < short.transactions.after
    assert short.silences.before > 0 < short.silences.after
    first, last = sleeper.turns[0], sleeper.turns[-1]
    stopped_ms = 1000 * (last[0] + last[1] - first[0] - sleeper.seconds)
    # Both threads sleep through all stops. A sleep that meets just one stop is summed elsewhere.
    assert 0 < sum(long.transactions.stopped.values()) <= 2.01 * stopped_ms
    assert 0 < sum(long.silences.stopped.values()) <= 1.01 * stopped_ms


def test_the_order_changes_from_round_to_round(tmp_path):
    (one, other), _, _ = in_turns(tmp_path, [STEADY, STEADY])
    assert {ours < theirs for ours, theirs in zip(one.turns, other.turns, strict=False)} == {True, False}


def test_a_script_that_ends_by_itself_leaves_the_turns(tmp_path):
    (steady, brief), runs, ended = in_turns(tmp_path, [STEADY, BRIEF])
    assert ended == [brief.process, steady.process]
    assert runs[1].transactions == 6
    assert runs[1].seconds < 1 <= runs[0].seconds


def test_a_load_that_something_else_woke_is_a_fault(tmp_path):
    with pytest.raises(RunFault, match="outside its turn"):
        in_turns(tmp_path, [STEADY, STEADY], lambda loads: os.kill(loads[0].process.pid, signal.SIGCONT))
