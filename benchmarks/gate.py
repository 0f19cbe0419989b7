"""What does the gate decide on this host? This prints a table of docs/interleaving.md.

    PYTHONPATH=scripts python benchmarks/gate.py OUT

It needs an idle host for about half an hour. OUT holds ordinary campaigns, so the same command continues them.
"""

import json
import math
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from innobench.results.reader import open_campaign

INNOBENCH = [sys.executable, "-m", "innobench"]
SCRIPT = Path(__file__).absolute().parent / "suites/selects.lua"
FAMILIES = ["mariadb-10.11", "mysql-8.4"]
HEADER = """\
| Gates | Runs | Longest | Measuring | Median interval | "Faster" or "slower" | Left turns | Passed, undecided, failed |
|---|--:|--:|--:|--:|--:|--:|--:|"""


@dataclass(frozen=True)
class Case:
    """One run for each of `engines`. The second contender does `more_selects` in each transaction."""

    title: str
    engines: list[str]
    options: tuple[str, ...] = ("--size=quick",)
    more_selects: int = 0
    bursts: bool = False


SHORT = ("--size=smoke", "--repeats=6")
CASES = {
    "mariadb": Case("`quick`, MariaDB against itself", FAMILIES[:1]),
    "mysql": Case("`quick`, MySQL against itself", FAMILIES[1:]),
    "short": Case("Short, each against itself", FAMILIES * 5, SHORT),
    "bursts": Case("The same under bursts of load", FAMILIES * 5, SHORT, bursts=True),
    "loss": Case("Short, with three more point selects", FAMILIES, SHORT, more_selects=3),
}


def burst(seed: int, began: float) -> None:
    """Spin and sleep by turns, each for 0.2 to 3 s. Processes with the same arguments do so together."""
    lengths = random.Random(seed)
    while True:
        began += lengths.uniform(0.2, 3)
        while time.monotonic() < began:
            pass
        began += lengths.uniform(0.2, 3)
        time.sleep(max(began - time.monotonic(), 0))


@contextmanager
def other_load(processes: int, seed: int) -> Iterator[None]:
    began = time.monotonic()
    loaders = [multiprocessing.Process(target=burst, args=(seed, began), daemon=True) for _ in range(processes)]
    for loader in loaders:
        loader.start()
    try:
        yield
    finally:
        for loader in loaders:
            loader.kill()


def run(folder: Path, case: Case, engine: str, seed: int) -> None:
    contenders = [{"engine": engine, "label": "old"}, {"engine": engine, "label": "new"}]
    suite: dict[str, object] = {"extends": "gate", "contenders": contenders}
    if case.more_selects:
        suite["workloads"] = [{"script": str(SCRIPT)}]
        suite["contenders"] = [
            contenders[0],
            {**contenders[1], "my_cnf": {"div_precision_increment": 4 + case.more_selects}},
        ]
    (path := folder.with_suffix(".json")).write_text(json.dumps(suite))
    with other_load(len(os.sched_getaffinity(0)) if case.bursts else 0, seed):
        began = time.monotonic()
        arguments = [path, *case.options, f"--seed={seed}", "--out", folder]
        subprocess.run([*INNOBENCH, "run", *arguments], stdout=sys.stderr, check=True)
    folder.with_suffix(".seconds").write_text(str(time.monotonic() - began))


def row(case: Case, folders: list[Path]) -> list[str]:
    answers = [
        json.loads(
            subprocess.run(
                [*INNOBENCH, "compare", folder, "--fail-if-slower=5%", "--json"], capture_output=True, check=False
            ).stdout
        )
        for folder in folders
    ]
    headlines = [
        next(headline for headline in answer["headlines"] if headline["metric"] == "tps") for answer in answers
    ]
    widths = [math.sqrt(headline["high"] / headline["low"]) - 1 for headline in headlines]
    outcomes = [answer["gate"]["outcome"] for answer in answers]
    verdicts = [{result["verdict"] for result in (*answer["headlines"], *answer["points"])} for answer in answers]
    seconds = [float(folder.with_suffix(".seconds").read_text()) for folder in folders]
    manifests = [open_campaign(folder).manifest for folder in folders]
    measuring = sum(len(manifest.planned) * (manifest.suite.duration or 0) for manifest in manifests) / sum(seconds)
    return [
        *(
            case.title,
            str(len(folders)),
            f"{max(seconds):.0f} s",
            f"{measuring:.0%}",
            f"±{statistics.median(widths):.1%}",
        ),
        str(sum(bool(of_run & {"faster", "slower"}) for of_run in verdicts)),
        str(sum(bool(manifest.left_turns) for manifest in manifests)),
        ", ".join(str(outcomes.count(outcome)) for outcome in ("passed", "undecided", "failed")),
    ]


def main(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for number in range(max(len(case.engines) for case in CASES.values())):
        for name, case in CASES.items():
            if number < len(case.engines) and not (folder := out / f"{name}-{number}").with_suffix(".seconds").exists():
                run(folder, case, case.engines[number], seed=1 + number)
    print(HEADER)
    for name, case in CASES.items():
        print("|", " | ".join(row(case, [out / f"{name}-{number}" for number in range(len(case.engines))])), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
