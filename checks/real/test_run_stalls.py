"""A campaign finds out by itself where turns would give a wrong ratio, and measures there alone."""

import json

import pytest

from innobench import catalogue
from innobench.campaign.run import run_campaign
from innobench.jobs.reproduce.original import open_original
from innobench.results.reader import open_campaign
from innobench.server.local_host import LocalHost
from innobench.server.pausing import CannotPause
from support.command import export, innobench
from support.plans import brief_suite
from support.servers import ISOLATION, plan_for

STALLING = """
function thread_init()
   connection = sysbench.sql.driver():connect()
   stalls, count = connection:query_row("SELECT @@div_precision_increment") == "5", 0
end
function event()
   count = count + 1
   connection:query(stalls and count % 20 == 0 and "DO SLEEP(0.3)" or "DO 0")
end
"""
PAIR = [
    {"engine": "mariadb-10.11", "label": "base"},
    {"engine": "mariadb-10.11", "label": "patched", "my_cnf": {"div_precision_increment": 5}},
]


def test_a_contender_that_stalls_is_measured_alone_and_pays_for_its_stalls(tmp_path):
    (tmp_path / "own.lua").write_text(STALLING)
    keys = {"contenders": PAIR, "interleave": "auto", "isolation": ISOLATION, "threads": [1], "repeats": 2}
    suite = brief_suite(tmp_path, workloads=[{"script": "own.lua", "writes": False}], **keys)
    planned = json.loads(innobench("plan", *suite, "--json").stdout)["cells"]
    done = innobench("run", *suite, "--out", out := tmp_path / "out")
    assert "patched has waits that run out while it is stopped" in " ".join(done.stdout.split())
    rows = export(out)
    assert [(row["status"], row["interleaved"]) for row in rows] == [("ok", "False")] * 4
    # In turns it would seem to do about twice as many.
    assert all(float(row["tps"]) < 1.05 * 20 / 0.3 for row in rows if row["contender"] == "patched")
    assert len(list(out.glob("attempts/*_r1.1/turns.csv"))) == len(list(out.glob("attempts/*"))) == 2
    innobench("verify", out)
    assert [(key.id, key.interleaved) for key in open_original(out).fixed_cells] == [
        (key["id"], True) for key in planned
    ]
    assert "0 are to go" in innobench("run", *suite, "--out", out).stderr


@pytest.mark.parametrize("interleave", ["auto", True])
def test_a_server_that_cannot_be_stopped_runs_alone_or_is_refused(monkeypatch, tmp_path, interleave):
    def old_io_uring(_host, spec, *_):
        if spec.pausing:
            raise CannotPause("it does not survive")

    monkeypatch.setattr(LocalHost, "_try_pausing", old_io_uring)
    brief = {"duration": 1, "repeats": 1, "warmup": {"read": 0, "write": 0, "ramp": 0, "settle": 0}}
    plan = plan_for(contenders=PAIR, interleave=interleave, settings={"redo_capacity": "32M"}, **brief)
    if interleave is True:
        with pytest.raises(CannotPause):
            run_campaign(plan, catalogue.load(), tmp_path / "out")
        return
    assert run_campaign(plan, catalogue.load(), tmp_path / "out").faults == 0
    campaign = open_campaign(tmp_path / "out")
    assert [(cell.status, cell.interleaved) for cell in campaign.cells] == [("ok", False)] * 2
    assert [entry.reason for entry in campaign.manifest.left_turns] == ["it does not survive"]
