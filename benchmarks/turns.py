"""Do turns give the ratios of runs alone? This prints the table in docs/interleaving.md.

    PYTHONPATH=scripts python benchmarks/turns.py OUT

It needs an idle host for about 40 minutes. OUT holds ordinary campaigns, so the same command continues them.
"""

import math
import statistics
import subprocess
import sys
from collections import defaultdict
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
# The suite, the tier, and the labels of a contender and its baseline.
CONTRASTS = {
    "Two more point selects": ("memory", "4/3", "more-selects", "mariadb"),
    "No sync at commit": ("memory", "4/3", "no-sync", "mariadb"),
    "Performance Schema on": ("memory", "4/3", "mysql-schema", "mysql"),
    "MySQL against MariaDB, in memory": ("memory", "4/3", "mysql", "mariadb"),
    "The same, tier 1/2": ("disk", "1/2", "mysql", "mariadb"),
    "The same, tier 1/12": ("disk", "1/12", "mysql", "mariadb"),
}


def measure(out: Path) -> None:
    """The methods alternate, since a ratio may itself depend on what else the machine's host is doing."""
    for number in range(1, ROUNDS + 1):
        for suite in ("disk", "memory"):
            for method, options in METHODS.items():
                if not (folder := out / f"{suite}-{method}-{number}").joinpath("report.html").exists():
                    arguments = [SUITES / f"{suite}.toml", *options, "--out", folder]
                    subprocess.run(
                        [sys.executable, "-m", "innobench", "run", *arguments], stdout=sys.stderr, check=True
                    )


def log_ratios(folders: list[Path], tier: str, contender: str, baseline: str) -> list[float]:
    """One for each block: the mean over its thread levels."""
    blocks: dict[tuple[Path, int], list[float]] = defaultdict(list)
    for folder in folders:
        campaign = open_campaign(folder)
        tps = {(one.contender, one.point, one.repeat): raw.figures(campaign, one)["tps"] for one in campaign.cells}
        for cell in campaign.cells:
            if (cell.tier, cell.contender) == (tier, contender):
                ours, theirs = (tps[name, cell.point, cell.repeat] for name in (contender, baseline))
                blocks[folder, cell.repeat].append(math.log(ours / theirs))
    return [statistics.fmean(levels) for levels in blocks.values()]


def interval(*samples: list[float]) -> tuple[float, float]:
    """The mean of one sample, or the first's minus the second's after Welch, with the half width at 95%."""
    parts = [statistics.variance(one) / len(one) for one in samples]
    freedom = sum(parts) ** 2 / sum(part**2 / (len(one) - 1) for part, one in zip(parts, samples, strict=True))
    centre = statistics.fmean(samples[0]) - sum(map(statistics.fmean, samples[1:]))
    return centre, float(student.ppf(0.975, freedom)) * math.sqrt(sum(parts))


def main(out: Path) -> None:
    measure(out)
    print("| Contrast | In turns | Alone | Turns ÷ alone | Noise in turns | Noise alone |\n|---|--:|--:|--:|--:|--:|")
    for name, (suite, *which) in CONTRASTS.items():
        turns, alone = (log_ratios(sorted(out.glob(f"{suite}-{method}-*")), *which) for method in METHODS)
        figures = [
            f"{math.exp(mid):.3f} ± {half:.1%}"
            for mid, half in (interval(turns), interval(alone), interval(turns, alone))
        ]
        print("|", " | ".join([name, *figures, *(f"{statistics.stdev(one):.1%}" for one in (turns, alone))]), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
