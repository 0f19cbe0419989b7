"""Do turns give the ratios of runs alone? This prints the table in docs/interleaving.md.

    PYTHONPATH=scripts python benchmarks/turns.py OUT

It needs an idle host for about 40 minutes. OUT holds ordinary campaigns, so the same command continues them.
"""

import math
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from scipy.stats import t as student

from innobench.analysis import raw
from innobench.results.reader import open_campaign

SUITES = Path(__file__).parent / "suites"
ROUNDS = 2
METHODS = {
    "turns": ["--interleave", "--repeats=2", "--duration=2s"],
    "alone": ["--no-interleave", "--repeats=4", "--duration=5s"],
}
LONG_TURNS = ["--interleave", "--repeats=4", "--duration=3s"]
HEADER = """\
| Contrast | In turns | Alone | Turns ÷ alone | The same at the worst level | Noise in turns | Noise alone |
|---|--:|--:|--:|--:|--:|--:|"""
# The suites that ran in turns and alone, the tier, and the labels of a contender and its baseline.
CONTRASTS = {
    "Two more point selects": ("memory", "memory", "4/3", "more-selects", "mariadb"),
    "No sync at commit": ("memory", "memory", "4/3", "no-sync", "mariadb"),
    "Performance Schema on": ("memory", "memory", "4/3", "mysql-schema", "mysql"),
    "MySQL against MariaDB, in memory": ("memory", "memory", "4/3", "mysql", "mariadb"),
    "The same, tier 1/2": ("disk", "disk", "1/2", "mysql", "mariadb"),
    "The same, tier 1/4": ("disk", "disk", "1/4", "mysql", "mariadb"),
    "The same, tier 1/12": ("disk", "disk", "1/12", "mysql", "mariadb"),
    "The same, with turns of 1 s": ("long", "disk", "1/12", "mysql", "mariadb"),
}


def run(out: Path, suite: str, method: str, number: int, options: list[str]) -> None:
    if not (folder := out / f"{suite}-{method}-{number}").joinpath("report.html").exists():
        command = [sys.executable, "-m", "innobench", "run", SUITES / f"{suite}.toml", *options, "--out", folder]
        subprocess.run(command, stdout=sys.stderr, check=True)


def measure(out: Path) -> None:
    """The methods alternate, since a ratio may itself depend on what else the machine's host is doing."""
    for number, suite, (method, options) in product(range(1, ROUNDS + 1), ("disk", "memory"), METHODS.items()):
        run(out, suite, method, number, options)
    run(out, "long", "turns", 1, LONG_TURNS)


def log_ratios(folders: Iterable[Path], tier: str, contender: str, baseline: str) -> dict[int, list[float]]:
    """For each thread level, one for each block. A label may be given without its version."""
    levels: dict[int, list[float]] = defaultdict(list)
    for campaign in map(open_campaign, sorted(folders)):
        names = {re.sub(r"-[\d.]+$", "", name): name for name in campaign.contenders}
        tps = {(cell.contender, cell.point, cell.repeat): raw.figures(campaign, cell)["tps"] for cell in campaign.cells}
        for cell in campaign.cells:
            if (cell.tier, cell.contender) == (tier, names[contender]):
                ours, theirs = (tps[names[name], cell.point, cell.repeat] for name in (contender, baseline))
                levels[cell.threads].append(math.log(ours / theirs))
    return levels


def interval(*samples: list[float]) -> tuple[float, float]:
    """The mean of one sample, or the first's minus the second's after Welch, with the half width at 95%."""
    parts = [statistics.variance(sample) / len(sample) for sample in samples]
    freedom = sum(parts) ** 2 / sum(part**2 / (len(sample) - 1) for part, sample in zip(parts, samples, strict=True))
    centre = statistics.fmean(samples[0]) - sum(map(statistics.fmean, samples[1:]))
    return centre, float(student.ppf(0.975, freedom)) * math.sqrt(sum(parts))


def text(*samples: list[float]) -> str:
    centre, half = interval(*samples)
    return f"{math.exp(centre):.3f} ± {half:.1%}"


def main(out: Path) -> None:
    measure(out)
    print(HEADER)
    for name, (in_turns, by_itself, *which) in CONTRASTS.items():
        levels = [log_ratios(out.glob(pattern), *which) for pattern in (f"{in_turns}-turns-*", f"{by_itself}-alone-*")]
        turns, alone = ([statistics.fmean(block) for block in zip(*level.values(), strict=True)] for level in levels)
        gaps = {threads: interval(*(level[threads] for level in levels)) for threads in levels[0]}
        _, worst = max((abs(centre) / half, threads) for threads, (centre, half) in gaps.items())
        row = [
            name,
            text(turns),
            text(alone),
            text(turns, alone),
            f"{text(*(level[worst] for level in levels))} at {worst}",
        ]
        print("|", " | ".join([*row, *(f"{statistics.stdev(method):.1%}" for method in (turns, alone))]), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
