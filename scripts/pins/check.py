#!/usr/bin/env python3
"""Fetches and starts engines with the innobench on PATH, and prints which have rotted, as Markdown.

A file that is in the Nix store already is not fetched again, so only an empty store shows that it is still published.
"""

import argparse
import csv
import datetime
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def innobench(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["innobench", *arguments], capture_output=True, errors="replace", check=False)


def fault_of(engine: str) -> str:
    """Empty if the engine was fetched, started and served a second of queries."""
    with tempfile.TemporaryDirectory(prefix="innobench-pin-") as work:
        out = Path(work, "results")
        done = innobench("run", HERE / "start.toml", "--engines", engine, "--out", out)
        if done.returncode:
            start = done.stderr.rfind("\nerror: ")
            return (
                done.stderr[start:] if start >= 0 else done.stderr[-2000:] + done.stdout[-2000:]
            ).strip() or "failed"
        cells = list(csv.DictReader(innobench("export", out).stdout.splitlines()))
        return "" if cells and all(cell["status"] == "ok" for cell in cells) else "It started, but served no queries."


def nixpkgs_fault(lock: Path, today: datetime.date) -> str:
    """A release of nixpkgs is supported to the end of the seventh month after its own."""
    branch = json.loads(lock.read_text(encoding="utf-8"))["nodes"]["nixpkgs"]["original"].get("ref", "")
    if not (release := re.fullmatch(r"nixos-(\d\d)\.(\d\d)", branch)):
        return "The lock follows no stable branch."
    years, month = divmod(int(release[2]) + 7, 12)
    ended = datetime.date(2000 + int(release[1]) + years, month + 1, 1)
    return f"{branch} has had no support since {ended}. Move flake.nix to a newer branch." if today >= ended else ""


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "engines", nargs="*", metavar="ENGINE", help="or `nixpkgs`, to check that its lock is supported"
    )
    parser.add_argument("--list", action="store_true", help="print all that can be checked as a JSON list, and stop")
    options = parser.parse_args(arguments)
    if not shutil.which("innobench"):
        parser.error("innobench is not on PATH, so begin the command with: nix shell -c")
    if options.list == bool(options.engines):
        parser.error("give either engines or --list")
    if options.list:
        listed = json.loads(innobench("engines", "--json").stdout)
        print(json.dumps(["nixpkgs", *(pin["id"] for pin in listed if pin["origin"] != "added")]))
        return 0
    rotten = 0
    for name in options.engines:
        fault = (
            nixpkgs_fault(HERE.parents[1] / "flake.lock", datetime.date.today())
            if name == "nixpkgs"
            else fault_of(name)
        )
        rotten += bool(fault)
        quoted = "".join(f"\n      {line}" for line in fault.splitlines())
        print(f"- **{name} does not work:**\n{quoted}\n" if fault else f"- {name} works.", flush=True)
    return 1 if rotten else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
