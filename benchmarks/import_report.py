"""Time `import` and `report` on Percona Lab's 480 runs, and on ten times as many. Exits with 1 if a target is missed.

python benchmarks/import_report.py percona-2026.tar.xz
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SECONDS, MEMORY_MB, PAGE_MB, GROWTH = 30, 1000, 15, 1.2


@dataclass(frozen=True)
class Cost:
    runs: int
    import_s: float
    report_s: float
    cpu_s: float
    memory_mb: float
    page_mb: float

    @property
    def seconds(self) -> float:
        return self.import_s + self.report_s


def timed(*arguments: str | Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds, and the peak resident megabytes of the largest process."""
    program = [found] if (found := shutil.which("innobench")) else [sys.executable, "-m", "innobench"]
    with tempfile.TemporaryFile() as output:
        began = time.monotonic()
        process = subprocess.Popen([*program, *arguments], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"innobench {arguments[0]} failed:\n{output.read().decode()}")
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def measure(title: str, source: Path, scratch: Path) -> Cost:
    campaign, page = scratch / "campaign", scratch / "report.html"
    import_s, import_cpu, import_mb = timed("import", source, "--out", campaign)
    report_s, report_cpu, report_mb = timed("report", campaign, "--out", page)
    runs = len(list((campaign / "cells").iterdir()))
    cost = Cost(runs, import_s, report_s, import_cpu + report_cpu, max(import_mb, report_mb), page.stat().st_size / 1e6)
    shutil.rmtree(campaign)
    print(
        f"{title}: {runs} runs, import {import_s:.1f} s + report {report_s:.1f} s = {cost.seconds:.1f} s "
        f"({cost.cpu_s:.1f} s of CPU), peak {cost.memory_mb:.0f} MB, page {cost.page_mb:.1f} MB",
        flush=True,
    )
    return cost


def multiply(tree: Path, target: Path, times: int, kind: str) -> None:
    """Copies of the tree that count as further repeats, or with other patch numbers as further contenders."""
    for copy in range(times):
        for path in (path for path in tree.rglob("*") if path.is_file()):
            folder, version = path.parent.relative_to(tree), path.parent.name
            renamed = version
            if kind == "contenders" and (parts := re.match(r"(\d+\.\d+\.)(\d+)(.*)", version)):
                renamed = f"{parts[1]}{int(parts[2]) + 100 * copy}{parts[3]}"
            new = target / f"run{copy}" / folder.parent / renamed / path.name
            new.parent.mkdir(parents=True, exist_ok=True)
            if path.name.endswith(".sysbench.txt"):
                # Blank lines before the summary keep the copy from being taken for a duplicate.
                new.write_bytes(path.read_bytes().replace(b"SQL statistics", b"\n" * copy + b"SQL statistics"))
            elif path.name.endswith(".vars.txt"):
                new.write_bytes(path.read_bytes().replace(version.encode(), renamed.encode()))
            else:
                new.hardlink_to(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--times", type=int, default=10, help="how many times as many runs; needs 200 MB of disk each")
    parser.add_argument("--grow", choices=("repeats", "contenders"), default="repeats")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        packed = measure("archive", options.archive, scratch)
        with tarfile.open(options.archive) as archive:
            archive.extractall(scratch / "tree", filter="data")
        multiply(scratch / "tree", scratch / "many", options.times, options.grow)
        # The larger set is a folder, so it is compared with a folder: unpacking would flatter the ratio.
        # The small one runs on both sides of it and for as long, so that both meet the same drift of the host.
        half = range(-(-options.times // 2))
        small = [measure("folder", scratch / "tree", scratch) for _ in half]
        large = measure(f"{options.times} times the {options.grow}", scratch / "many", scratch)
        small += [measure("folder", scratch / "tree", scratch) for _ in half]
    growth = large.seconds / statistics.fmean(cost.seconds for cost in small)
    targets = [
        ("seconds from the archive", packed.seconds, SECONDS),
        ("peak memory in MB", packed.memory_mb, MEMORY_MB),
        ("page size in MB", packed.page_mb, PAGE_MB),
        ("growth in time", growth, GROWTH * large.runs / small[0].runs),
    ]
    for name, figure, limit in targets:
        print(f"{name}: {figure:.1f}, target at most {limit:g}: {'met' if figure <= limit else 'MISSED'}")
    sys.exit(any(figure > limit for _, figure, limit in targets))


if __name__ == "__main__":
    main()
