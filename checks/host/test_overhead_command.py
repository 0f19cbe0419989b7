"""The figures mean nothing at this size. The test shows that each one can be measured."""

import math
import re

import pytest

from support.command import innobench

TINY = "--size smoke --engine mariadb-10.11 --rows 2000 --duration 1s --windows 1 --threads 2 --cells 12".split()  # noqa: SIM905


def figures(*arguments, folder):
    done = innobench("overhead", *arguments, *TINY, "--data-dir", folder, expect=None)
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()[2:] if line.startswith("|")]
    assert done.returncode == any(row[4] == "missed" for row in rows), done.stderr
    assert "Engine: mariadb-10.11" in done.stdout
    assert "cores" in done.stdout
    assert not list(folder.iterdir())
    return rows, done.stderr


def test_paired_figures_follow_from_the_pairs_that_were_measured(scratch):
    rows, said = figures("throughput", "load", "startup", "--pairs", "2", folder=scratch / "overhead")
    tps, load, whole, restore, _, _, helping, listing = (float(row[1].removesuffix(" s")) for row in rows)
    pairs = re.findall(r"([\d.]+) TPS under innobench ([\d.]+) by hand", said.replace(",", ""))
    first, second = (float(ours) / float(theirs) for ours, theirs in pairs)
    assert tps == pytest.approx(math.sqrt(first * second), rel=0.01)
    # With two samples, Student's factor is 12.706 and the standard error is half their distance.
    high = float(rows[0][2].split(" to ")[1])
    assert math.log(high / tps) == pytest.approx(12.706 * abs(math.log(first / second)) / 2, rel=0.02, abs=0.03)
    assert whole > load > 0
    assert min(restore, helping, listing) > 0


def test_the_footprint_is_read_from_real_campaigns(scratch):
    (cpu, peak, long_peak, growth), _ = figures("cpu,memory", "--pairs", "1", folder=scratch / "overhead")
    assert float(cpu[1].removesuffix("%")) > 0
    assert 20 < float(peak[1].removesuffix(" MB")) <= 150
    assert "12 cells" in long_peak[0]
    assert growth[1].endswith("MB")
