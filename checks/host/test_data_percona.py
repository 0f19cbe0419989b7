"""Percona Lab's published results, against the figures that were worked out from them independently."""

import csv

import pytest

from innobench import api
from innobench.model.engine import release_of
from innobench.util.units import GIB


@pytest.fixture(scope="module")
def results(percona_campaign):
    return api.load(percona_campaign)


@pytest.fixture(scope="module")
def cells(results):
    frame = results.cells()
    series = frame["version"].map(lambda version: "{}.{}".format(*release_of(version)))
    return frame.assign(series=frame["family"] + " " + series, tier_gb=frame["buffer_pool_bytes"] // GIB)


@pytest.fixture(scope="module")
def tps(cells):
    return cells.set_index(["scenario", "series", "tier_gb", "threads"])["tps"].sort_index()


def test_every_expected_value(percona_archive, cells):
    with percona_archive.with_name("percona-2026-expected.csv").open() as stream:
        expected = list(csv.DictReader(stream))
    found = cells.set_index(["scenario", "family", "version", "tier_gb", "threads"]).to_dict("index")
    assert len(found) == len(expected) == 480
    for row in expected:
        point = row["family"].removesuffix("-server"), row["version"], int(row["tier_gb"]), int(row["threads"])
        cell = found[row["scenario"].replace("_", "-"), *point]
        assert cell["source"].endswith(row["relative_path"])
        assert cell["status"] == ("ok" if row["tps"] else "failed")
        for figure in ("tps", "qps", "p95_ms"):
            assert str(cell[figure]) == str(float(row[figure] or "nan")), row


def test_the_empty_run_is_the_only_failure_and_is_named(results, cells):
    (failed,) = cells[cells["status"] != "ok"].itertuples()
    assert (failed.scenario, failed.version, failed.tier_gb, failed.threads) == ("rw-local", "5.7.44", 2, 512)
    assert f"{failed.source}: failed: the log is empty" in results.manifest.notes


def test_derived_figures(tps):
    def peak(scenario, series, tier=32):
        return tps[scenario, series, tier].max()

    points = {
        ("rw-local", "percona 8.4", 32, 512): 13385,
        ("rw-local", "mysql 8.4", 32, 512): 13325,
        ("ro-local", "mariadb 10.11", 32, 128): 32392,
        ("rw-local", "percona 5.7", 2, 512): 813,
        ("ro-local", "mysql 5.7", 32, 512): 3889,
        ("rw-local", "mysql 5.7", 32, 512): 3144,
    }
    assert {point: round(tps[point]) for point in points} == points
    assert [round(peak(scenario, "mysql 5.7")) for scenario in ("ro-local", "rw-local")] == [13684, 7338]
    gains = {"percona 8.4": 25.01, "mysql 5.7": 12.79}
    assert {one: round(peak("rw-local", one) / peak("rw-local", one, 2), 2) for one in gains} == gains
    ratios = {"mariadb 10.11": 3.03, "mysql 8.4": 1.76, "percona 8.4": 1.74}
    assert {one: round(peak("ro-local", one) / peak("rw-local", one), 2) for one in ratios} == ratios


def test_the_two_8_0_servers_differ_by_over_three_percent_at_19_points(tps):
    ratio = tps.xs("percona 8.0", level="series") / tps.xs("mysql 8.0", level="series")
    assert (len(ratio), ((ratio - 1).abs() > 0.03).sum()) == (48, 19)


def test_telemetry_shows_which_tiers_were_bound_by_the_disk(cells):
    recorded = cells[cells["bottleneck"].isin(["disk", "host CPU", "none"])]
    assert len(recorded) == 96
    reading = recorded[recorded["scenario"] == "ro-local"].query("4 <= threads <= 128")
    assert set(reading.query("tier_gb < 32")["bottleneck"]) == {"disk"}
    assert set(reading.query("tier_gb == 32 and threads == 128")["bottleneck"]) == {"host CPU"}
    assert (reading.query("tier_gb == 32")["disk_reads_per_tx"] < 0.01).all()


def test_iostat_vmstat_and_dstat_agree(results, cells):
    cell = cells.query("scenario == 'ro-local' and series == 'mysql 8.4' and tier_gb == 2 and threads == 64")["cell"]
    read = results.telemetry(cell.item()).query("metric == 'disk_read_bytes_per_s'").groupby("source")["value"].mean()
    assert list(read.index) == ["dstat", "iostat", "vmstat"]
    assert read.max() / read.min() < 1.01
