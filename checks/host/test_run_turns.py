"""Contenders that take turns, on real servers: the figures, each isolation, faults, and continuing."""

import csv
import json
import os
import shutil
import signal
import time
from itertools import pairwise

import psutil
import pytest

from innobench.results.reader import open_campaign
from support.command import export, innobench
from support.plans import brief_suite
from support.polling import eventually
from support.watching import SERVERS, Watched, alive

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="nspawn needs root")

PAIR = [{"engine": "mariadb-10.11", "label": label} for label in ("a", "b")]


def in_turns(folder, **keys):
    return [*brief_suite(folder, **{"contenders": PAIR, **keys}), "--interleave"]


def rows(path):
    with path.open() as file:
        return [{name: float(value or "nan") for name, value in row.items()} for row in csv.DictReader(file)]


def assert_measured_together(out):
    """Each cell's turns lie among those of its partners, and no two overlap."""
    campaign = open_campaign(out)
    valid = [cell for cell in campaign.cells if cell.status == "ok"]
    assert valid
    for cell in valid:
        level = [one for one in valid if (one.point, one.repeat) == (cell.point, cell.repeat)]
        assert {cell.contender, *cell.partners} >= {one.contender for one in level}
        turns = sorted(
            (row["time"], row["seconds"], one.id) for one in level for row in rows(out / "cells" / one.id / "turns.csv")
        )
        assert all(began + length <= later for (began, length, _), (later, _, _) in pairwise(turns))
        assert sum(one[2] != other[2] for one, other in pairwise(turns)) >= 3 * (len(level) - 1)
    innobench("verify", out)


def stopped_server(run):
    def found():
        servers = [one for one in alive(run.descendants()) if one.name() in SERVERS]
        return next((one for one in servers if one.status() == psutil.STATUS_STOPPED), None)

    return eventually(found, 60)


def test_three_contenders_in_three_isolations_count_only_their_own_time(tmp_path):
    contenders = [
        {"engine": "mariadb-10.11", "label": "nspawn", "isolation": "nspawn"},
        {"engine": "mysql-8.4", "label": "bwrap", "isolation": "bwrap"},
        {"engine": "mariadb-10.11", "label": "none", "isolation": "none"},
    ]
    out = tmp_path / "out"
    done = innobench("run", *in_turns(tmp_path, contenders=contenders, duration=3, threads=[4]), "--out", out)
    assert "take turns" in done.stderr
    assert json.loads((out / "manifest.json").read_text())["format"] == 2
    assert_measured_together(out)
    table = export(out)
    assert {(row["isolation"], row["status"], row["interleaved"]) for row in table} == {
        (name, "ok", "True") for name in ("nspawn", "bwrap", "none")
    }
    for row in table:
        folder = out / "cells" / row["cell"]
        turns, seconds = rows(folder / "turns.csv"), float(row["seconds"])
        own, wall = sum(turn["seconds"] for turn in turns), turns[-1]["time"] - turns[0]["time"]
        assert 3 <= seconds <= own < wall / 2
        # Four threads are each in a transaction at all times, which holds only if rate and latency share one clock.
        assert float(row["tps"]) * float(row["avg_ms"]) / 1000 == pytest.approx(4, rel=0.15)
        for name in ("system.csv", "status.csv"):
            first, *_, last = rows(folder / name)
            assert seconds <= last["time"] - first["time"] < 0.7 * wall
        first, *_, last = rows(folder / "system.csv")
        cpu = sum(last[name] - first[name] for name in last if name.startswith("cpu_"))
        assert cpu < 0.7 * wall * os.cpu_count()
        assert float(row["server_cpu_ms_per_tx"]) > 0 and not (folder / "iostat.txt").exists()


@pytest.mark.parametrize("isolation", ["nspawn", "bwrap", "none"])
def test_kill_9_leaves_no_stopped_process(tmp_path, isolation):
    with Watched("run", *in_turns(tmp_path, duration=60, isolation=isolation), "--out", tmp_path / "out") as run:
        run.until("taking turns 1/")
        stopped_server(run)
        assert [one.name() for one in alive(run.descendants())].count("sysbench") == 2
        run.process.kill()
        run.assert_nothing_left()


def test_a_fault_counts_against_one_and_all_are_measured_again(tmp_path):
    out = tmp_path / "out"
    with Watched("run", *in_turns(tmp_path, duration=3), "--out", out) as run:
        run.until("taking turns 1/")
        stopped_server(run).kill()
        run.until("will be tried again, since the server .* died")
        run.until("taking turns 1/")
        run.process.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        run.process.send_signal(signal.SIGCONT)
        run.until("will be tried again, since the run was suspended")
        assert run.finish() == 1
        run.assert_nothing_left()
    assert len(list(out.glob("attempts/*"))) == 2
    assert [row["status"] for row in export(out)] == ["ok", "ok"]
    assert_measured_together(out)


def test_one_that_always_fails_leaves_the_others_their_turns(tmp_path):
    (tmp_path / "picky.lua").write_text("""
        function thread_init() connection = sysbench.sql.driver():connect() end
        function event() assert(connection:query_row("SELECT @@div_precision_increment") == "4", "not for me") end
    """)
    picky = {"engine": "mariadb-10.11", "label": "c", "my_cnf": {"div_precision_increment": 5}}
    suite = in_turns(tmp_path, contenders=[*PAIR, picky], workloads=[{"script": "picky.lua", "writes": False}])
    innobench("run", *suite, "--out", tmp_path / "out", expect=1)
    found = {row["contender"]: (row["status"], "not for me" in row["cause"]) for row in export(tmp_path / "out")}
    assert found == {"a": ("ok", False), "b": ("ok", False), "c": ("failed", True)}
    assert_measured_together(tmp_path / "out")


def test_a_missing_cell_is_measured_with_its_partner_and_reproduce_takes_turns(tmp_path):
    out, suite = tmp_path / "out", in_turns(tmp_path, threads=[1, 2], workloads=["orders"], dataset={"size": "8M"})
    innobench("run", *suite, "--out", out)
    before = {(cell.contender, cell.threads): cell for cell in open_campaign(out).cells}
    shutil.rmtree(out / "cells" / before["a", 2].id)
    assert "had to take turns" in innobench("run", *suite, "--out", out).stderr
    after = {(cell.contender, cell.threads): cell for cell in open_campaign(out).cells}
    assert {key for key in before if before[key] != after[key]} == {("a", 2), ("b", 2)}
    assert (out / "attempts" / f"{before['b', 2].id}.1" / "sysbench.txt").exists()
    assert_measured_together(out)

    by_type = list(csv.DictReader(innobench("export", out, "--table", "transactions").stdout.splitlines()))
    for row in export(out):
        own = sum(float(one["tps"]) for one in by_type if one["cell"] == row["cell"])
        assert own == pytest.approx(float(row["tps"]), rel=0.1)

    innobench("reproduce", out, "--yes", "--threads", 1, "--out", tmp_path / "again", expect=None)
    assert [cell.partners for cell in open_campaign(tmp_path / "again").cells] in ([["a"], ["b"]], [["b"], ["a"]])
    assert_measured_together(tmp_path / "again")
