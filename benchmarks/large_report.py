"""Time `report` and `export` on 2,880 cells of 900 s with telemetry. Exits with 1 if a target is missed.

PYTHONPATH=checks python benchmarks/large_report.py RESULTS

RESULTS is any campaign that ran alone on some host, such as the README's. Its first cell gives the layout of every
file, and is drawn out to 900 s with random figures. This needs 4 GB of disk.
"""

import argparse
import itertools
import os
import random
import re
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from import_report import timed

from innobench.results.reader import Campaign, open_campaign
from innobench.util.units import GIB
from support.synthetic import BEGAN, Measured, write_campaign

SECONDS, VARIANTS = 900, 16
FIRST_SECONDS, AGAIN_SECONDS, MEMORY_MB = 180, 30, 1000
CLOCK = r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d"


def counters(text: str, chance: random.Random) -> str:
    header, *rows = text.splitlines()
    before, after = ([float(field or 0) for field in row.split(",")[1:]] for row in rows[1:3])
    lines, totals = [header], after
    for second in range(SECONDS + 1):
        lines.append(",".join([f"{BEGAN + second:.3f}", *(f"{total:.14g}" for total in totals)]))
        steps = (abs(new - old) * chance.uniform(0.8, 1.2) for old, new in zip(before, after, strict=True))
        totals = [round(total + step, 4 if total % 1 else 0) for total, step in zip(totals, steps, strict=True)]
    return "\n".join(lines) + "\n"


def tool_output(text: str, chance: random.Random) -> str:
    """The head of the file, and then its last sample for every second."""
    lines = text.splitlines(keepends=True)
    stamps = [(place, found[0]) for place, line in enumerate(lines) if (found := re.search(CLOCK, line))]
    head = "".join(lines[: stamps[0][0]])
    sample = "".join(lines[next(place for place, stamp in stamps if stamp == stamps[-1][1]) :])

    def at(second: int) -> str:
        now = datetime.fromtimestamp(BEGAN + second, UTC).isoformat()[:19]
        noisy = re.sub(r"\d+\.\d\d", lambda match: f"{float(match[0]) * chance.uniform(0.8, 1):.2f}", sample)
        return re.sub(CLOCK, lambda match: now[-len(match[0]) :], noisy)

    return head + "".join(map(at, range(1, SECONDS + 1)))


def write_large(model: Campaign, root: Path) -> None:
    cell, chance = next(cell for cell in model.cells if not cell.interleaved), random.Random(1)
    makers = dict.fromkeys(("system.csv", "status.csv"), counters)
    makers |= dict.fromkeys(("iostat.txt", "vmstat.txt", "mpstat.txt"), tool_output)
    kinds = [{name: make(model.text(cell, name), chance) for name, make in makers.items()} for _ in range(VARIANTS)]
    variables = model.table(model.starts[cell.start], "variables.txt")
    del variables["version"], variables["innodb_buffer_pool_size"]
    loads = [
        (f"{kind}-{place}", script)
        for kind, script in (("rw", "oltp_read_write"), ("ro", "oltp_read_only"))
        for place in ("local", "network")
    ]
    cells = []
    for (scenario, script), pool, engine, threads, repeat in itertools.product(
        loads, (2, 12, 32), range(10), (1, 4, 16, 32, 64, 128, 256, 512), (1, 2, 3)
    ):
        level = 100 * (pool * min(threads, 64)) ** 0.7 * (1 + engine / 30) * chance.lognormvariate(0, 0.03)
        series = [level * chance.uniform(0.9, 1.1) for _ in range(SECONDS)]
        place = f"mysql-8.4.{engine}", series, threads, repeat, pool * GIB, scenario, script
        cells.append(Measured(*place, variables=variables, files=chance.choice(kinds)))
    write_campaign(root, cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder for the large campaign, in which it is then reused")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["INNOBENCH_CACHE"] = folder
        root, out = options.keep or Path(folder, "large"), Path(folder, "out")
        if not root.exists():
            # In a child, since a process begins with the memory of its parent.
            if not (child := os.fork()):
                write_large(open_campaign(options.results), root)
                os._exit(0)
            os.waitpid(child, 0)
        telemetry = ("export", root, "--table", "telemetry", "--out", out)
        tasks = [
            ("report, the first time", ("report", root, "--out", out), FIRST_SECONDS),
            ("report again", ("report", root, "--out", out), AGAIN_SECONDS),
            ("all telemetry as Parquet", (*telemetry, "--format", "parquet"), None),
            ("two metrics as CSV", (*telemetry, "--metrics", "server_cpu_cores,innodb_history_list_length"), None),
        ]
        missed = False
        for name, arguments, limit in tasks:
            seconds, _, memory = timed(*arguments)
            miss = memory > MEMORY_MB or seconds > (limit or seconds)
            missed |= miss
            size = out.stat().st_size / 1e6
            print(
                f"{name}: {seconds:.0f} s, peak {memory:.0f} MB, file {size:.0f} MB{', MISSED' if miss else ''}",
                flush=True,
            )
    sys.exit(missed)


if __name__ == "__main__":
    main()
