"""The readers, on what real sysbench, real collectors and real servers wrote."""

import shutil

import pytest

from innobench import api
from innobench.analysis import raw
from innobench.results import sysbench
from innobench.results.reader import open_campaign
from support.foreign import import_source


def test_the_histogram_gives_the_percentile_that_sysbench_printed(smoke_campaign):
    campaign = open_campaign(smoke_campaign)
    assert campaign.cells
    for cell in campaign.cells:
        run = raw.run(campaign, cell)
        assert sum(count for _, count in run.histogram) == run.transactions
        assert sysbench.Run(histogram=run.histogram).percentile(95) == pytest.approx(run.percentile(95), abs=0.006)


def test_every_cell_has_costs_and_every_collector_is_read(smoke_campaign):
    results = api.load(smoke_campaign)
    cells, telemetry = results.cells(), results.telemetry()
    assert (cells[["server_cpu_ms_per_tx", "host_cpu_ms_per_tx", "context_switches_per_tx"]] > 0).all(axis=None)
    assert "unknown" not in set(cells["bottleneck"])
    assert set(telemetry["source"]) >= {"system", "status", "vmstat", "mpstat"}


def test_bare_logs_import_to_the_same_figures(smoke_campaign, tmp_path):
    campaign = open_campaign(smoke_campaign)
    for cell in campaign.cells:
        folder = tmp_path / "logs" / str(list(campaign.starts).index(cell.start))
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(campaign.path(cell, "sysbench.txt"), folder / f"{cell.threads}.log")
        shutil.copy(campaign.path(campaign.starts[cell.start], "variables.txt"), folder)
    _, imported, _ = import_source(tmp_path / "logs", tmp_path / "out", engine=["mysql-8.4"])
    columns = ["family", "scenario", "buffer_pool_bytes", "threads", "tps", "qps", "p95_ms", "p99_ms"]
    original = api.load(smoke_campaign).cells()
    assert sorted(imported[columns].itertuples(index=False)) == sorted(original[columns].itertuples(index=False))
