"""The estimate of what turns hide, on simulated threads whose true loss is known."""

import math
import random
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.analysis import hidden_waits
from innobench.load.turns import round_ends
from innobench.results.stops import parse_stops
from innobench.server.launch import Launcher
from innobench.server.pausing import CannotPause, require_survival
from support.stalls import simulated_files, stops_text, system_csv
from support.synthetic import contender

TOLERANCE = hidden_waits.tolerance(0.05)
MYSQL, MARIADB = (contender(name).engine for name in ("mysql-8.4.2", "mariadb-10.11.18"))


def waits(files, threads=1):
    return hidden_waits.of_cell(files.get, threads, 1)


def gain(ours, theirs, repeats=10):
    """The estimate, and how much turns really add to the ratio of throughputs."""
    pairs = [
        [simulated_files(*side, seed=2 * n + place) for place, side in enumerate((ours, theirs))]
        for n in range(repeats)
    ]
    flattery = sum(math.log(a["flattery"] / b["flattery"]) for a, b in pairs) / repeats
    return hidden_waits.bias([(waits(a), waits(b)) for a, b in pairs], MYSQL, MYSQL).gain, flattery


# Each is the milliseconds of work in a transaction, those of a wait, and after how many transactions it comes.
@pytest.mark.parametrize(
    "stalling", [(1, 20, 20), (1, 24, 1), (1, 49, 1), (1, 100, 500), (1, 300, 300), (1, 2000, 999)]
)
def test_a_stall_of_any_length_is_found_at_about_its_true_size(stalling):
    found, true = gain(stalling, (1, 0, 1))
    assert true > TOLERANCE < found
    assert 0.5 < found / true < 2


def test_a_wait_within_a_slow_transaction_is_found():
    assert gain((200, 40, 1), (200, 0, 1))[0] > TOLERANCE


@pytest.mark.parametrize("sides", [[(3, 0, 1), (1, 0, 1)], [(2, 1, 1), (1, 1, 1)], [(400, 0, 1), (200, 0, 1)]])
def test_more_work_and_short_waits_for_a_disk_are_no_stall(sides):
    assert abs(gain(*sides)[0]) < TOLERANCE


def test_the_sign_says_who_is_flattered_and_equal_stalls_cancel():
    assert gain((1, 0, 1), (1, 300, 300))[0] < -TOLERANCE
    assert abs(gain((1, 300, 300), (1, 300, 300))[0]) < TOLERANCE


def test_a_server_that_is_slow_to_wake_is_no_wait_of_another_series():
    prompt, slow = (
        waits({"sysbench.txt": stops_text(transactions=999, median_ms=4, of_all=(160, after, 10, {}))})
        for after in (160, 300)
    )
    assert hidden_waits.bias([(prompt, slow)], MARIADB, MYSQL).gain == 0
    assert hidden_waits.bias([(prompt, slow)], MYSQL, MYSQL).gain > TOLERANCE


def test_threads_that_queue_for_busy_cpus_hide_nothing_unless_they_stall():
    def share(length_ms):
        log = stops_text(transactions=2000, median_ms=60, of_threads=(0, 0, 0, {length_ms: 16_000}))
        return waits({"sysbench.txt": log, "system.csv": system_csv(4, busy=7.9, idle=0.1)}, threads=16).share

    assert share(64) < TOLERANCE < share(256)


def slow_transactions(threads, busy):
    """Other programs fill all the time that it leaves."""
    log = stops_text(transactions=30, median_ms=130, of_threads=(0, 0, 0, {128: 4000 * threads}))
    return waits({"sysbench.txt": log, "system.csv": system_csv(4, busy=busy, idle=0)}, threads)


@pytest.mark.parametrize(("threads", "computing"), [(1, 4), (16, 5)])
def test_a_busy_host_does_not_make_sleep_look_like_work(threads, computing):
    sleeper, worker = slow_transactions(threads, 0.1), slow_transactions(threads, computing)
    assert hidden_waits.bias([(sleeper, worker)], MYSQL, MYSQL).gain > 0.5
    assert hidden_waits.bias([(worker, worker)], MYSQL, MYSQL).size == 0


def test_two_that_wait_through_slow_transactions_are_not_taken_for_equal():
    """One may have a single long wait, and the other many short ones."""
    sleeper = slow_transactions(1, 0.1)
    bias = hidden_waits.bias([(sleeper, sleeper)], MYSQL, MYSQL)
    assert bias.gain == 0 and bias.unsure > 0.5


def test_a_cell_without_the_record_gives_no_estimate_and_one_without_telemetry_a_cautious_one():
    log = stops_text(transactions=20, median_ms=200, of_threads=(0, 0, 0, {128: 4000}))
    assert waits({"sysbench.txt": log}).share == pytest.approx(1)
    assert waits({"sysbench.txt": log.partition("Under way")[0]}) is None
    assert waits({}) is None


@given(st.data())
def test_a_damaged_record_is_read_whole_or_not_at_all(data):
    log = stops_text(transactions=20, median_ms=200, of_threads=(1, 2, 3, {128: 4000}))
    assert parse_stops(log.replace("\n", "\r\n")) == parse_stops(log) is not None
    cut = data.draw(st.integers(0, len(log) - 1))
    assert parse_stops(log[:cut]) is None
    found = waits({"sysbench.txt": log[:cut] + data.draw(st.text("0123456789.:- e", max_size=30)) + log[cut:]})
    assert found is None or math.isfinite(hidden_waits.bias([(found, waits({"sysbench.txt": log}))], MYSQL, MYSQL).gain)


@given(st.integers(1, 100), st.floats(0.01, 3), st.integers())
def test_turns_are_uneven_and_add_up(seconds, turn, seed):
    ends = round_ends(seconds, turn, random.Random(seed))
    mean = seconds / len(ends)
    assert ends[-1] == seconds
    assert all(0.499 * mean < end - start < 1.501 * mean for start, end in zip([0, *ends], ends, strict=False))


SERVER = """
import os, signal, sys, threading
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])
def complete_io():
    while signal.sigwait([signal.SIGCONT]) and sys.argv[1] != "ends":
        if sys.argv[1] == "aborts":
            print("io_uring_wait_cqe() returned -4", file=sys.stderr, flush=True)
threading.Thread(target=complete_io, daemon=True).start()
print(flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize("behaviour", ["goes on", "ends", "aborts"])
def test_a_server_that_does_not_survive_a_stop_cannot_take_turns(behaviour, tmp_path):
    command = [sys.executable, "-c", SERVER, behaviour]
    with (tmp_path / "error.log").open("w") as log, subprocess.Popen(command, stdin=-1, stdout=-1, stderr=log) as child:
        child.stdout.readline()
        process = psutil.Process(child.pid)
        server = SimpleNamespace(
            name="old",
            launcher=Launcher(None, None, "none", tmp_path),
            pid=child.pid,
            stop_process=process.suspend,
            continue_process=process.resume,
            check_alive=child.poll,
        )
        try:
            require_survival(server)
            refusal = ""
        except CannotPause as error:
            refusal = str(error)
    assert ("--no-interleave" in refusal) == (behaviour != "goes on")
