"""`innobench overhead`."""

from contextlib import closing
from typing import Annotated

import typer
from typer import Option

from innobench import catalogue
from innobench.cli.common import DataDir
from innobench.jobs.overhead import figures
from innobench.jobs.overhead.bench import Options
from innobench.jobs.overhead.table import HEADER, table_line
from innobench.server import host
from innobench.server.host.hardware import in_words
from innobench.util.errors import Exit, InputError, parsed
from innobench.util.paths import cache_dir
from innobench.util.progress import say
from innobench.util.units import parse_duration

_FIGURES = "Any of throughput, cpu, memory, load, estimate and startup. All of them if none is named."
_PAIRS = "Pairs or runs for each figure. If not set: throughput 5, cpu 4, load 3, estimate 1, startup 10."


def _seconds(text: str) -> int:
    seconds = parsed("--duration", parse_duration, text)
    if seconds < 1 or not seconds.is_integer():
        raise InputError(f"--duration {text} is not a whole number of seconds", "Write it like 3s or 1m.")
    return int(seconds)


def overhead(
    names: Annotated[list[str] | None, typer.Argument(metavar="[FIGURE]...", help=_FIGURES)] = None,
    engine: Annotated[str, Option(help="The engine under test.")] = "mysql-8.4",
    pairs: Annotated[int | None, Option(min=1, max=64, help=_PAIRS)] = None,
    rows: Annotated[
        int, Option(min=1000, max=10**9, help="Rows in each of 4 tables for load. Throughput and cpu use a tenth.")
    ] = 1_000_000,
    duration: Annotated[str, Option(help="One turn of throughput. A cell of cpu lasts three times as long.")] = "3s",
    windows: Annotated[int, Option(min=1, help="Measured turns of each server in a pair of throughput.")] = 4,
    threads: Annotated[int, Option(min=1, max=4096, help="sysbench's threads for throughput and cpu.")] = 8,
    workload: Annotated[str, Option(help="The workload for throughput and cpu.")] = "oltp_read_write",
    cells: Annotated[int, Option(min=2, max=50_000, help="Cells over which memory is watched.")] = 1000,
    size: Annotated[
        str, Option(help="The size of rw-local that gives the settings, and that estimate runs.")
    ] = "quick",
    data_dir: DataDir = None,
) -> None:
    """Measure what the harness costs against running by hand, and print a Markdown table. Exit 1 on a clear miss."""
    chosen = list(dict.fromkeys(" ".join(names or ()).lower().replace(",", " ").split() or figures.FIGURES))
    options = Options(engine, size, workload, threads, rows, _seconds(duration), windows, cells, pairs)
    pins, place = catalogue.load(), (data_dir or cache_dir()).absolute()
    figures.check(chosen, options)
    tested = pins.resolve(engine)
    measured = []
    try:
        with closing(figures.measure(chosen, options, pins, place)) as figure_rows:
            for row in figure_rows:
                measured.append(row)
                say(f"  {row.name}: {row.form.format(row.estimate.value)}")
    finally:
        # What was measured before a failure or Ctrl-C has taken minutes, and is still true.
        if measured:
            print(HEADER, *(table_line(row.cells()) for row in measured), sep="\n")
            hardware = in_words(host.inspect(place, probe=False).hardware)
            print(f"\nEngine: {tested.id} ({tested.origin}). Host: {hardware}.", flush=True)
    if any(row.verdict == "missed" for row in measured):
        raise typer.Exit(Exit.FINDING)
