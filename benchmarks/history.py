"""How well and how fast does `history` find changes? docs/statistics.md sums up what this prints.

    pip install . apache-otava
    PYTHONPATH=checks python benchmarks/history.py [answers | GATE_CAMPAIGN]

With `answers`, it prints only the exit codes, and needs no Otava. Given a campaign of the suite `gate`, it times a
history of 365 copies instead. That needs an idle host.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from innobench.jobs.history.changes import history_of
from support import nights

SERIES, COPIES = 1000, 365
CASES = {
    "One figure, normal noise": {},
    "One figure, long tails": {"tails": 5},
    "Two metrics at two points": {"shape": (2, 2)},
}
COURSES = {
    "6 without a change": [1] * 6,
    "30 without a change": [1] * 30,
    "A loss of 40% in the newest of 4": [1] * 3 + [0.6],
    "A loss of 10% in the newest of 30": [1] * 29 + [0.9],
    "A loss of 40%, and then a gain of 5%": [1] * 10 + [0.6] * 10 + [0.63] * 10,
    "A loss of 40% that was made good but for 10%": [1] * 10 + [0.6] * 10 + [0.9] * 10,
    "A loss of 40% that was made good": [1] * 10 + [0.6] * 10 + [1] * 10,
    "The same, in the newest night": [1] * 19 + [0.6] * 10 + [1],
    "A loss of 0.5% in each of 30": [0.995**night for night in range(30)],
}
HEADER = """\
| Each night has | False change: `history` | Otava | Step placed: `history` | Otava |
|---|--:|--:|--:|--:|"""


def ours(figures: np.ndarray) -> list[int]:
    found = history_of(nights.in_memory(figures), nights.METRICS[: figures.shape[1]])
    return [int(change.campaign) for change in found.changes]


def otava(figures: np.ndarray) -> list[int]:
    """With its defaults, on each series by itself, as its command does."""
    from otava.analysis import compute_change_points

    every = figures.reshape(len(figures), -1).T
    return [point.index for series in every for point in compute_change_points(series.tolist())[0]]


def simulate() -> None:
    print(HEADER)
    for name, keys in CASES.items():
        random = np.random.default_rng(1)
        flat = [nights.simulated(random, **keys) for _ in range(SERIES)]
        stepped = [(at, nights.simulated(random, step_at=at, **keys)) for at in random.integers(10, 91, SERIES)]
        false = [np.mean([bool(find(series)) for series in flat]) for find in (ours, otava)]
        placed = [
            np.mean([any(abs(n - at) <= 1 for n in find(series)) for at, series in stepped]) for find in (ours, otava)
        ]
        print(f"| {name} |", " | ".join(f"{share:.1%}" for share in (*false, *placed)), "|", flush=True)


def answers() -> None:
    """For two metrics at two points, as the suite `gate` has them."""
    print("| Nights | Exit 0, 1 and 3 at 2% noise | At 5% noise |\n|---|--:|--:|")
    for name, speeds in COURSES.items():
        cells = []
        for noise in (0.02, 0.05):
            random, factors = np.random.default_rng(1), np.array(speeds)[:, None, None] ** np.array([[1.0], [-1.0]])
            drawn = (
                nights.simulated(random, nights=len(speeds), noise=noise, shape=(2, 2)) for _ in range(SERIES // 2)
            )
            found = [history_of(nights.in_memory(figures * factors), nights.METRICS).outcome for figures in drawn]
            cells.append(
                ", ".join(f"{found.count(outcome) / len(found):.1%}" for outcome in ("passed", "failed", "undecided"))
            )
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def time_a_year(campaign: Path) -> None:
    manifest = json.loads((campaign / "manifest.json").read_text())
    with tempfile.TemporaryDirectory(dir=campaign.absolute().parent) as folder:
        for night in range(COPIES):
            copy = shutil.copytree(
                campaign, Path(folder, str(night)), ignore=shutil.ignore_patterns("source", "*.html")
            )
            (copy / "manifest.json").write_text(json.dumps(manifest | {"created": nights.date_of(night)}))
        for _ in range(3):
            began, command = time.monotonic(), [sys.executable, "-m", "innobench", "history", "."]
            subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
            print(f"{COPIES} campaigns of {len(manifest['planned'])} cells: {time.monotonic() - began:.1f} s")


if __name__ == "__main__":
    if sys.argv[1:] == ["answers"]:
        answers()
    elif sys.argv[1:]:
        time_a_year(Path(sys.argv[1]))
    else:
        simulate()
