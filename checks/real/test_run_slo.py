"""A search with a real server and real sysbench."""

from innobench import api
from innobench.results.reader import open_campaign
from support.command import innobench
from support.plans import brief_suite

# It fails on data that an earlier run has used. No transaction takes under 2 ms, and it ends by itself after 300.
USES_UP_ITS_DATA = """
local done = 0
function thread_init()
   connection = sysbench.sql.driver():connect()
   connection:query("INSERT INTO sbtest1 (id) VALUES (1000000)")
end
function event()
   done = done + 1
   if done > 300 then return true end
   connection:query("DO SLEEP(0.002)")
end
"""


def run(folder, target, **keys):
    out = folder / "out"
    done = innobench("run", *brief_suite(folder, **keys), "--isolation=none", "--slo", target, "--out", out)
    innobench("verify", out)
    return " ".join(done.stdout.split()), api.load(out), open_campaign(out)


def test_the_rate_that_is_found_held_in_a_trial_on_the_cells_own_server(tmp_path):
    text, results, campaign = run(tmp_path, "p50=1s")
    [found], trials = results.slo().itertuples(), results.trials()
    assert found.slo_rate in set(trials[trials["held"]]["rate"])
    assert (trials[trials["held"]]["latency_ms"] <= 1000).all()
    assert f"{found.contender} {found.slo_rate:,.0f} " in text
    assert len(campaign.starts) == 1


def test_each_trial_of_a_workload_that_drains_gets_fresh_data(tmp_path):
    (tmp_path / "own.lua").write_text(USES_UP_ITS_DATA)
    workload = {"script": "own.lua", "writes": True, "drains": True}
    text, results, campaign = run(tmp_path, "p50=1ms", workloads=[workload], threads=[1])
    trials = results.trials()
    assert "No rate holds the target" in text
    assert (trials["latency_ms"] >= 1.9).all()
    assert len(campaign.starts) == 1 + len(trials) > 2
