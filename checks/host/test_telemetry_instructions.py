"""The counter of instructions. Few virtual machines have it, so the kernel's clock of a task also stands in for it."""

import os
import shutil
import subprocess
import threading
import time
from contextlib import closing

from innobench.server.telemetry.instructions import InstructionCounter
from support.command import export, innobench
from support.plans import brief_suite

TASK_CLOCK = 1, 1


def test_it_counts_in_threads_that_are_there_and_in_those_that_come_and_go():
    def work():
        go.wait()
        while time.thread_time() < 0.2:
            pass

    go = threading.Event()
    early, late = threading.Thread(target=work), threading.Thread(target=work)
    early.start()
    with closing(InstructionCounter(os.getpid(), TASK_CLOCK)) as counter:
        late.start()
        go.set()
        early.join()
        late.join()
        assert counter.sample()["server_instructions"] >= 0.35e9
    assert not counter.sample()


def test_a_campaign_has_instructions_exactly_where_perf_can_count_them(tmp_path):
    probe = [shutil.which("perf"), "stat", "-x,", "-e", "instructions:u", "true"]
    counted = any(
        line[:1].isdigit()
        for line in subprocess.run(probe, capture_output=True, text=True, check=False).stderr.splitlines()
    )
    innobench("run", *brief_suite(tmp_path), "--instructions", "--out", tmp_path / "out")
    [row] = export(tmp_path / "out")
    assert row["status"] == "ok"
    assert (float(row["server_instructions_per_tx"] or 0) > 100_000) == counted
