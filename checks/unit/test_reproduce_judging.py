"""What `reproduce` compares and concludes, on made-up campaigns."""

import math
import random

import pytest

from innobench.jobs.reproduce import identity, part, ratios
from innobench.jobs.reproduce.outcome import Reproduction, as_text, host_differences
from innobench.jobs.reproduce.rerun import lost_cells
from innobench.model.cell import Point
from innobench.model.host import Host
from innobench.results.reader import open_campaign
from innobench.util.errors import InputError
from support.shards import PLANNED, closure, write_shard

POINT = Point(scenario="rw-local", workload="oltp_read_write", buffer_pool_bytes=2**26, threads=4)


def ratio(value, spread, verdict="inconclusive"):
    low, high = (value / spread, value * spread) if spread else (None, None)
    labels = {"contender_label": "new", "baseline_label": "old"}
    return ratios.Ratio(point=POINT, ratio=value, low=low, high=high, verdict=verdict, **labels)


@pytest.fixture
def campaign(tmp_path):
    return open_campaign(write_shard(tmp_path / "original", 1))


@pytest.mark.parametrize(
    ("original", "rerun", "expected"),
    [
        (ratio(1.5, 1.02), ratio(1.52, 1.02), "holds"),
        (ratio(1.5, 1.02), ratio(1.2, 1.02), "differs"),
        (ratio(0.8, 1.02), ratio(1.1, 1.1), "differs"),
        (ratio(1.5, 1.3), ratio(1.5, 1.01), "undecided"),
        (ratio(1.5, 1e300), ratio(1.5, 1e300), "undecided"),
        (ratio(1.5, 1.01), ratio(0.5, None), "undecided"),
    ],
)
def test_only_an_interval_wholly_on_one_side_of_the_margin_decides(original, rerun, expected):
    (judged,) = ratios.judge([original], [rerun], 0.05)
    outcome = Reproduction(identities=[], ran=True, ratios=[judged])
    assert (judged.outcome, outcome.failed) == (expected, expected == "differs")
    assert as_text(outcome).splitlines()[3].endswith(expected)


def test_the_interval_of_the_change_covers_the_truth_as_often_as_its_parts_do():
    noise = random.Random(1)

    def measured(deviation):
        return ratio(1.3 * math.exp(noise.gauss(0, deviation)), math.exp(1.96 * deviation))

    trials = [ratios.replicate(measured(0.03), measured(0.05), 0.05) for _ in range(2000)]
    assert 0.93 < sum(trial.low <= 1 <= trial.high for trial in trials) / len(trials) < 0.97


def test_each_kind_of_difference_is_named(campaign, tmp_path):
    recorded = {"mysql": closure("mysql")}
    assert identity.closures(recorded, recorded).confirmed
    assert "sha256-b, and was sha256-a" in identity.closures(recorded, {"mysql": closure("mysql", "b")}).differences[0]
    assert "-other, and was" in identity.closures(recorded, {"mysql": closure("other")}).differences[0]
    assert identity.closures(recorded, {}).differences[0].startswith("mysql is absent")

    configs = identity.configs_of(campaign)
    assert identity.configs(configs, configs).confirmed
    assert identity.configs(configs, {"old_64M.cnf": {"[mysqld]\nx=1\n"}}).differences == ["old_64M.cnf: + x=1"]
    assert identity.configs(configs, {"old_64M.cnf": {"[mysqld]"}}).differences
    assert not identity.configs(configs, {}).confirmed

    assert identity.order(PLANNED, PLANNED[:-1]).differences == ["cell 8 is absent, and was new_t4_r2"]
    other = open_campaign(write_shard(tmp_path / "other", 1, fingerprint="others"))
    assert "is others, and was rows" in identity.dataset(campaign, other).differences[0]


def test_a_cell_that_no_longer_runs_is_a_finding(campaign, tmp_path):
    again = open_campaign(write_shard(tmp_path / "again", 1, cells=["old_t1_r1", "old_t4_r1"], failed=["old_t4_r1"]))
    assert lost_cells(campaign, again, PLANNED[:3]) == ["old_t4_r1: failed", "new_t1_r1: not run"]


def test_hosts_are_set_side_by_side_without_the_noise_of_their_probes(campaign):
    def on(cpu, **facts):
        return campaign.manifest.changed(hosts={"db": Host(name="db", hardware={"cpu": cpu}, facts=facts)})

    found = host_differences(on("A", iops=900, fsync_ms=1, turbo=True), on("B", iops=1000, fsync_ms=9, free_bytes=1))
    assert [(entry.fact, entry.original, entry.rerun) for entry in found] == [
        ("cpu", "A", "B"),
        ("turbo", "True", "unknown"),
        ("fsync_ms", "1.0", "9.0"),
    ]


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ({}, "old_t1_r1 old_t4_r1 new_t1_r1 new_t4_r1"),
        ({"threads": " 4", "tiers": "64 MiB"}, "old_t4_r1 new_t4_r1"),
        ({"engines": "NEW", "repeats": 1}, "new_t1_r1 new_t4_r1"),
        ({"engines": "mysql-8.4", "threads": "1"}, "old_t1_r1 new_t1_r1"),
    ],
)
def test_a_part_is_chosen_among_the_cells_that_were_run(campaign, choice, expected):
    assert [cell.id for cell in part.choose(campaign, PLANNED, **choice)] == expected.split()


def test_a_part_that_was_never_measured_is_refused(campaign):
    with pytest.raises(InputError, match="Did you mean oltp_read_write"):
        part.choose(campaign, PLANNED, workloads="oltp_readwrite")
