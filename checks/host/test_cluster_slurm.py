"""`submit` on a real Slurm cluster of two nodes, with real servers."""

import json
import os

import pytest

from support import slurm
from support.command import export, innobench

VENDOR = "[mysqld]\nsort_buffer_size = 512K\n"
SUITE = """
workloads = ["oltp_point_select"]
tiers = ["64M"]
threads = [1, 2, 3]
repeats = 2
duration = "2s"
dataset = { tables = 1, rows = 2000 }
warmup = { read = 0, write = 0, settle = 0, ramp = 0 }
contenders = [{ engine = "mariadb-10.11", my_cnf_file = "vendor.cnf" }]
"""


@pytest.fixture(scope="module")
def cluster(scratch):
    if os.geteuid() or slurm.lacking():
        pytest.skip("needs root, and the Debian packages slurmctld, slurmd, slurm-client and munge")
    with slurm.slurm_cluster(scratch / "slurm") as started:
        yield started


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "vendor.cnf").write_text(VENDOR)
    (tmp_path / "spread.toml").write_text(SUITE)
    return tmp_path / "spread.toml"


def test_a_cancelled_task_is_submitted_again_and_the_campaign_has_exactly_the_planned_cells(cluster, suite, tmp_path):
    out, work = tmp_path / "100% of a campaign", tmp_path / "100% of a campaign.shards"

    def submit(*options, **checks):
        return innobench("submit", suite, "--out", out, *options, env=cluster.env, **checks)

    def logs():
        return "\n".join(path.read_text() for path in sorted(work.glob("logs/*")))

    planned = [cell["id"] for cell in json.loads(innobench("plan", suite, "--json").stdout)["cells"]]
    array, _merge = submit("--sbatch=--hold").stdout.split()
    # What is in the queue is not submitted twice: the only new job is another merge.
    assert len(submit("--sbatch=--hold").stdout.split()) == 1
    (tmp_path / "vendor.cnf").write_text("[mysqld]\nsort_buffer_size = 1M\n")
    assert "OverSubscribe=NO" in cluster.call("scontrol", "show", "job", array)
    cluster.call("scontrol", "release", ",".join(cluster.call("squeue", "-ho%F").split()))
    slurm.wait_for(lambda: any(work.glob("2/cells/*")) or not cluster.call("squeue", "-h"), "a first cell")
    cluster.call("scancel", f"{array}_2")
    cluster.drain()

    kept = {path: path.read_bytes() for path in work.glob("*/cells/*/sysbench.txt")}
    assert 3 < len(kept) < 6, logs()
    assert "missing oltp_point_select, 64M pool, repeat 2" in logs()
    innobench("verify", out)
    assert "vendor.cnf" in submit(expect=2).stderr
    (tmp_path / "vendor.cnf").write_text(VENDOR)
    assert "duration" in submit("--duration=9s", expect=2).stderr

    again = submit("--wait")
    assert "shard 1/2: finished" in again.stderr and "continuing on node" in again.stderr
    assert len(list(work.glob("logs/shard-1-*"))) == 1
    rows = export(out)
    assert sorted(row["cell"] for row in rows) == sorted(planned)
    assert {row["status"] for row in rows} == {"ok"}
    assert sorted(host for host, _ in {(row["host"], row["repeat"]) for row in rows}) == list(slurm.NODES)
    assert all((out / path.relative_to(path.parents[2])).read_bytes() == raw for path, raw in kept.items())
    assert (out / "report.html").is_file() and [path.read_text() for path in out.glob("inputs/*")] == [VENDOR]
    assert all("sort_buffer_size\t524288" in path.read_text() for path in out.glob("starts/*/variables.txt"))
    innobench("verify", out)


def test_slurms_refusal_is_passed_on(cluster, suite, tmp_path):
    done = innobench("submit", suite, "--out", tmp_path / "x", "--sbatch=--partition=none", env=cluster.env, expect=2)
    assert "invalid partition" in done.stderr.lower()
    assert not cluster.call("squeue", "--noheader")
