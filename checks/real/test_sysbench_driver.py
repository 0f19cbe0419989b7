"""The driver against real sysbench. Small Lua scripts stand in for the server, so each fault can be had at will."""

import dataclasses
import os
import signal
import time
from pathlib import Path

import psutil
import pytest

from innobench.load.outcome import TooShort
from innobench.util.errors import InputError, RunFault
from support.load import NOWHERE, run, script, sysbench, workload

PRELUDE = """
ffi.cdef("int usleep(unsigned);")
local function sleep(s) ffi.C.usleep(s * 1e6) end
function init() driver = sysbench.sql.driver() end
sysbench.hooks.report_intermediate = sysbench.report_csv
"""
STEADY = PRELUDE + "function event() sleep(0.002) end"


def test_an_early_stop_keeps_the_summary_and_every_percentile(tmp_path):
    lines = []

    def on_start(pid):
        lines.append(Path(f"/proc/{pid}/cmdline").read_text() + Path(f"/proc/{pid}/environ").read_text())

    load = script(tmp_path, STEADY + ' function done() assert(sysbench.opt.mysql_password:find("^not%-on")) end')
    outcome = run(load, tmp_path, seconds=60, on_start=on_start, on_interval=lambda _: "steady")
    assert (outcome.status, outcome.stopped) == ("ok", "steady")
    assert outcome.run.seconds < 60
    assert sum(count for _, count in outcome.run.histogram) == outcome.run.summary.transactions > 0
    assert 2 * 0.98 <= outcome.run.percentile(50) <= outcome.run.percentile(99)
    assert NOWHERE.password not in lines[0] + (tmp_path / "sysbench.txt").read_text()


def test_the_defaults_of_options_survive_a_garbage_collection(tmp_path):
    eager = """
    collectgarbage("setpause", 0) collectgarbage("setstepmul", 1e6)
    sysbench.cmdline.options = {}
    for n = 1, 300 do sysbench.cmdline.options["option" .. n] = {"A number", 1000 + n} end
    collectgarbage()
    function done() for n = 1, 300 do assert(sysbench.opt["option" .. n] == 1000 + n) end end
    """
    assert run(script(tmp_path, STEADY + eager), tmp_path).status == "ok"


def test_a_failing_callback_ends_sysbench(tmp_path):
    pids = []

    def interrupt(pid):
        pids.append(pid)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(script(tmp_path, STEADY), tmp_path, seconds=60, on_start=interrupt)
    assert not psutil.pid_exists(pids[0])


def test_a_hang_meets_the_outer_deadline(tmp_path):
    with pytest.raises(RunFault, match="sysbench hung"):
        run(script(tmp_path, PRELUDE + "function event() sleep(3000) end"), tmp_path, driver=sysbench(grace=-0.8))


def test_start_up_is_not_measured_a_stall_has_no_latency_and_too_short_a_cell_is_invalid(tmp_path):
    """Each thread makes its one transaction only once the harness has seen the first, empty second."""
    seen = []
    waits = f'function event() while not io.open("{tmp_path}/go") do sleep(0.01) end end'

    def release(interval):
        seen.append(interval)
        (tmp_path / "go").touch()

    with pytest.raises(TooShort, match=r"(?s)too short for 8 threads.*1\.0 transactions"):
        run(script(tmp_path, PRELUDE + waits), tmp_path, threads=8, measured=True, on_interval=release)
    assert (seen[0].tps, seen[0].latency_ms) == (0, None)


def test_the_measurement_begins_when_every_thread_is_ready(tmp_path):
    slow_start = f' function thread_init() sleep(0.3) io.open("{tmp_path}/ready", "w") end'
    load = script(tmp_path, PRELUDE + "function event() return true end" + slow_start)
    assert run(load, tmp_path).began >= (tmp_path / "ready").stat().st_mtime


@pytest.mark.parametrize(("rate", "seconds", "queue_full"), [(50_000_000, 60, True), (5000, 1, False)])
def test_a_rate_that_is_not_sustained_is_a_result(tmp_path, rate, seconds, queue_full):
    outcome = run(script(tmp_path, STEADY), tmp_path, rate=rate, seconds=seconds, measured=True)
    assert (outcome.status, outcome.run.queue_full) == ("unsustained", queue_full)
    assert outcome.cause.startswith("rate not sustained")


def test_a_low_rate_is_sustained(tmp_path):
    outcome = run(script(tmp_path, STEADY), tmp_path, rate=15, measured=True)
    assert (outcome.status, outcome.run.rate) == ("ok", 15)
    assert outcome.run.transactions < 100


@pytest.mark.parametrize(("distribution", "low", "high"), [("uniform", 0, 0.03), ("special", 0.7, 0.8)])
def test_the_distribution_reaches_sysbench(tmp_path, distribution, low, high):
    hot_share = (
        PRELUDE
        + """function event()
        local hot = 0
        for _ = 1, 1e4 do if math.abs(sysbench.rand.default(1, 1e6) - 5e5) <= 5e3 then hot = hot + 1 end end
        print("hot " .. hot / 1e4) return true
    end"""
    )
    run(dataclasses.replace(script(tmp_path, hot_share), distribution=distribution), tmp_path, threads=1, seconds=60)
    assert low <= float((tmp_path / "sysbench.txt").read_text().split("hot ")[1].split()[0]) <= high


def test_files_in_the_working_directory_shadow_no_script(tmp_path, monkeypatch):
    for name in ("oltp_read_only", "oltp_read_only.lua", "oltp_common.lua"):
        (tmp_path / name).write_text('error("shadowed")')
    monkeypatch.setattr("innobench.load.program._working_directory", lambda *_: tmp_path)
    with pytest.raises(RunFault, match="unable to connect"):
        run(workload("oltp_read_only"), tmp_path)


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("function event(", {}, "own.lua:1"),
        ("function event() return true end", {}, "never connected"),
        ("x = 1", {}, "cannot find the event"),
        ('require("absent")', {}, "module 'absent' not found"),
        ("sysbench.cmdline.options = {} function event() end", {"colour": "red"}, "invalid option: --colour"),
    ],
)
def test_a_broken_script_is_bad_input(tmp_path, text, options, said):
    with pytest.raises(InputError, match=said):
        run(script(tmp_path, text, options=options), tmp_path)


def test_an_invariant_that_breaks_in_a_script_fails_the_cell_without_a_retry(tmp_path):
    outcome = run(script(tmp_path, 'function event() error("broken invariant: lost") end'), tmp_path, measured=True)
    assert (outcome.status, outcome.cause) == ("failed", "a broken invariant: lost")


LOADERS = ['dofile("{0}/lib.lua")', 'loadfile("{0}/lib.lua")()', 'package.path = "{0}/?.lua" require("lib")']


@pytest.mark.parametrize("loader", LOADERS)
def test_code_that_is_not_recorded_never_runs(tmp_path, loader):
    (tmp_path / "lib.lua").write_text('print("the original")')
    (tmp_path / "copy").write_text('print("the copy")')
    text = loader.format(tmp_path) + STEADY
    with pytest.raises(InputError, match=r"(?s)lib.lua is not recorded with the campaign.*`modules`"):
        run(script(tmp_path, text), tmp_path)
    run(script(tmp_path, text, modules={"lib": tmp_path / "copy"}), tmp_path)
    said = (tmp_path / "sysbench.txt").read_text()
    assert "the copy" in said and "the original" not in said


@pytest.mark.parametrize(
    "loader", ['dofile("{0}/oltp_common.lua")', 'package.path = "{0}/?.lua" require("oltp_common")']
)
def test_one_of_sysbenchs_own_files_never_stands_in_for_the_users(tmp_path, loader):
    (tmp_path / "oltp_common.lua").write_text("-- edited")
    with pytest.raises(InputError, match=r"oltp_common\.lua is not recorded"):
        run(script(tmp_path, loader.format(tmp_path) + STEADY), tmp_path)


@pytest.mark.parametrize("reader", ['io.open("{0}"):read()', 'io.lines("{0}")()'])
def test_a_data_file_is_read_from_its_copy_or_else_noted(tmp_path, reader):
    (path := tmp_path / "My-Keys.txt").write_text("the original")
    (tmp_path / "copy").write_text("the copy")
    text = f"print({reader.format(path)}) {STEADY}"
    [note] = run(script(tmp_path, text), tmp_path).notes
    assert str(path) in note and "`data_files`" in note
    load = script(tmp_path, text, data_files=[path])
    moved = dataclasses.replace(load, data_files=dict.fromkeys(load.data_files, tmp_path / "copy"))
    assert not run(moved, tmp_path).notes
    said = (tmp_path / "sysbench.txt").read_text()
    assert "the copy" in said and "the original" not in said


def test_an_error_is_no_unsustained_rate_even_if_the_queue_fills(tmp_path):
    failing = PRELUDE + 'function event() if sysbench.tid == 0 then error("it broke") end sleep(0.002) end'
    with pytest.raises(RunFault, match=r"sysbench failed in own: .*it broke"):
        run(script(tmp_path, failing), tmp_path, rate=50_000_000, seconds=60, measured=True)


@pytest.mark.parametrize(("stops", "seconds"), [(1, 2.5), (25, 0.1)])
def test_a_sysbench_that_alone_was_stopped_is_a_fault(tmp_path, stops, seconds):
    pids = []

    def stop_for_a_while(_interval):
        for _ in range(stops):
            os.kill(pids[0], signal.SIGSTOP)
            time.sleep(seconds)
            os.kill(pids[0], signal.SIGCONT)

    with pytest.raises(RunFault, match="was suspended for about"):
        run(script(tmp_path, STEADY), tmp_path, seconds=60, on_start=pids.append, on_interval=stop_for_a_while)
