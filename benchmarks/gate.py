"""What does `gate --size quick` decide on this host? docs/interleaving.md sums up what this prints.

    PYTHONPATH=scripts python benchmarks/gate.py OUT

It needs an idle host for about an hour. OUT holds ordinary campaigns, and the same command continues with the next.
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

INNOBENCH = [sys.executable, "-m", "innobench"]
SCRIPT = Path(__file__).absolute().parent / "suites/selects.lua"
FAMILIES = ["mariadb-10.11", "mysql-8.4"]
HEADER = """\
| Case | Runs | Longest | Ratios | Median and widest interval | Slower | Any difference | Passed / undecided / failed |
|---|--:|--:|--:|--:|--:|--:|--:|"""


@dataclass(frozen=True)
class Case:
    """One run for each of `engines`. The second contender does `more_selects` in each transaction."""

    title: str
    engines: list[str]
    more_selects: int = 0
    bursts: bool = False


CASES = {
    "mariadb": Case("MariaDB against itself", [FAMILIES[0]] * 5),
    "mysql": Case("MySQL against itself", [FAMILIES[1]] * 5),
    "loss": Case("Three more point selects, families in turn", (FAMILIES * 3)[:5], more_selects=3),
    "bursts": Case("Each against itself, under bursts of load", FAMILIES, bursts=True),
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
        arguments = [path, "--size=quick", f"--seed={seed}", "--out", folder]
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
    ratios = [headline["ratio"] for headline in headlines]
    widths = [math.sqrt(headline["high"] / headline["low"]) - 1 for headline in headlines]
    outcomes = [answer["gate"]["outcome"] for answer in answers]
    verdicts = [{result["verdict"] for result in (*answer["headlines"], *answer["points"])} for answer in answers]
    minutes = max(float(folder.with_suffix(".seconds").read_text()) for folder in folders) / 60
    return [
        *(case.title, str(len(folders)), f"{minutes:.1f} min", f"{min(ratios):.3f} to {max(ratios):.3f}"),
        f"±{statistics.median(widths):.1%}, ±{max(widths):.1%}",
        str(sum(headline["verdict"] == "slower" for headline in headlines)),
        str(sum(bool(of_run & {"faster", "slower"}) for of_run in verdicts)),
        " / ".join(str(outcomes.count(outcome)) for outcome in ("passed", "undecided", "failed")),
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
