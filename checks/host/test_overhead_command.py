"""The figures mean nothing at this size. The test shows that each one can be measured."""

from support.command import innobench

TINY = "--size smoke --engine mariadb-10.11 --rows 2000 --duration 1s --windows 1 --threads 2 --cells 12".split()  # noqa: SIM905


def figures(*arguments, folder):
    done = innobench("overhead", *arguments, *TINY, "--data-dir", folder, expect=None)
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()[2:] if line.startswith("|")]
    assert done.returncode == any(row[4] == "missed" for row in rows), done.stderr
    assert "Engine: mariadb-10.11" in done.stdout
    assert "cores" in done.stdout
    assert not list(folder.iterdir())
    return rows


def test_paired_figures_come_with_intervals(scratch):
    rows = figures("throughput", "load", "startup", "--pairs", "2", folder=scratch / "overhead")
    assert len(rows) == 8
    for _name, value, interval, *_ in rows:
        low, high = (float(bound.removesuffix(" s")) for bound in interval.split(" to "))
        assert low <= float(value.removesuffix(" s")) <= high
        assert high > 0


def test_the_footprint_is_read_from_real_campaigns(scratch):
    cpu, peak, long_peak, growth = figures("cpu,memory", "--pairs", "1", folder=scratch / "overhead")
    assert float(cpu[1].removesuffix("%")) > 0
    assert 20 < float(peak[1].removesuffix(" MB")) <= 150
    assert "12 cells" in long_peak[0]
    assert growth[1].endswith("MB")
