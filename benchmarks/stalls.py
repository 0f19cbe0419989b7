"""Does the default give the ratio of runs alone when a contender stalls? This prints a table of docs/interleaving.md.

    PYTHONPATH=scripts python benchmarks/stalls.py OUT

It needs an idle host for about ten minutes. OUT holds ordinary campaigns, so the same command continues them.
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path

from innobench.analysis.compare.model import PointJudgement
from innobench.analysis.compare.verdicts import compare
from innobench.results.reader import open_campaign
from innobench.results.sysbench import parse

SCRIPT = Path(__file__).absolute().parent / "suites/stalls.lua"
# Milliseconds, and the seconds of a cell. With `together`, all threads wait for the one that stalls.
STALLS = {20: 1, 300: 2, 2000: 4}
LOADS = {"1 thread": (1, False), "16 threads, each by itself": (16, False), "16 threads together": (16, True)}
METHODS = {"default": [], "alone": ["--no-interleave"]}
HEADER = """\
| Stall | Load | Plain turns | Default | Alone | Default ÷ alone |
|--:|---|--:|---|--:|--:|"""


def measure(folder: Path, ms: int, threads: int, together: bool, options: list[str]) -> PointJudgement:
    suite = {
        "extends": "gate",
        "workloads": [{"script": str(SCRIPT), "writes": False, "options": {"stall_ms": ms, "together": together}}],
        "threads": [threads],
        "repeats": 4,
        "duration": STALLS[ms],
        "contenders": [
            {"engine": "mariadb-10.11", "label": "base"},
            {"engine": "mariadb-10.11", "label": "stalling", "my_cnf": {"div_precision_increment": 5}},
        ],
    }
    (path := folder.with_suffix(".json")).write_text(json.dumps(suite))
    if not (folder / "report.html").exists():
        command = [sys.executable, "-m", "innobench", "run", path, "--size=smoke", *options, "--out", folder]
        subprocess.run(command, stdout=sys.stderr, check=True)
    [judged] = compare(open_campaign(folder), metrics=["tps"]).points
    return judged


def plain_turns(folder: Path) -> float:
    """The uncorrected ratio of the cells that took turns, also if they were set aside."""

    def tps(label: str) -> float:
        logs = (turns.with_name("sysbench.txt").read_text() for turns in folder.glob(f"*/*_{label}_*/turns.csv"))
        return statistics.geometric_mean(parse(log).tps or 0 for log in logs)

    return tps("stalling") / tps("base")


def main(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    print(HEADER)
    for ms in STALLS:
        for number, (load, (threads, together)) in enumerate(LOADS.items()):
            default, alone = (
                measure(out / f"{ms}-{number}-{method}", ms, threads, together, options)
                for method, options in METHODS.items()
            )
            turns, method = plain_turns(out / f"{ms}-{number}-default"), "in turns" if default.interleaved else "alone"
            ratios = f"{turns:.2f} | {default.ratio:.2f}, {method} | {alone.ratio:.2f}"
            print(f"| {ms:,} ms | {load} | {ratios} | {default.ratio / alone.ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
