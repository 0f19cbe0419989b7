"""How long does `innobench queries` take on a 1 GB slow log, beside pt-query-digest? This is for docs/logs.md.

    PYTHONPATH=scripts:checks python benchmarks/read_log.py OUT

It needs pt-query-digest on PATH, and an idle host for about 20 minutes. The log is a real one, repeated to that size.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from innobench.util.units import GIB, MIB
from support import recording

PAIRS = 3
READERS = {
    "innobench queries": [sys.executable, "-m", "innobench", "queries"],
    "pt-query-digest": ["pt-query-digest", "--no-version-check"],
}


def large_log(out: Path) -> Path:
    recording.orders(out, size="32M", seconds=20)
    with (large := out / "large.log").open("wb") as file:
        while file.tell() < GIB:
            with (out / "slow.log").open("rb") as part:
                file.writelines(part)
    return large


def measure(command: list[str], log: Path) -> tuple[float, float]:
    """Seconds, and an upper bound on its memory in MB: a child's peak starts at that of this process."""
    began = time.monotonic()
    child = subprocess.Popen([*command, log], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return time.monotonic() - began, usage.ru_maxrss / 1024


def main(out: Path) -> None:
    log = large_log(out)
    print(f"{log.stat().st_size / MIB:,.0f} MB")
    for pair in range(PAIRS):
        for name in sorted(READERS, reverse=bool(pair % 2)):
            print("Pair {}, {}: {:.0f} s, {:.0f} MB".format(pair + 1, name, *measure(READERS[name], log)), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
