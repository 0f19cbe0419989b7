"""`innobench report`."""

import os
import re
import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from innobench.cli.common import Literals, option
from innobench.jobs.report import output
from innobench.report.study import ReportOptions
from innobench.results.packed import stem_of
from innobench.results.reader import open_campaign
from innobench.util.errors import InputError
from innobench.util.progress import say

_MOST_SIDE_BY_SIDE = 5


class ReportFormat(StrEnum):
    HTML = "html"
    MARKDOWN = "markdown"


def _check(directories: list[Path], options: ReportOptions) -> None:
    if len({directory.resolve() for directory in directories}) < len(directories):
        raise InputError("the same result directory is given twice", "Give each one once.")
    for name, given in (("--raw-at", options.raw_at), ("--results-at", options.results_at)):
        if given and len(given) != len(directories):
            raise InputError(
                f"{name} is given {len(given)} times for {len(directories)} result directories",
                "Give it once for each, in the same order.",
            )
    for address in filter(None, [*options.results_at, options.innobench_at]):
        if not re.fullmatch(r"https?://[^\s/\[\]]+\S*", address):
            raise InputError(f"{address} is not an address on the web", "Give one that begins with https://.")


def _default_target(directories: list[Path], ending: str) -> Path:
    if len(directories) > 1:
        return Path(f"report{ending}")
    return Path(stem_of(directories[0]) + ending) if directories[0].is_file() else directories[0] / f"report{ending}"


def report(
    directories: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Result directories, or archive files.")],
    out: Annotated[Path | None, option("FILE", "Default: report.html or report.md in DIR, or else here.")] = None,
    form: Annotated[
        ReportFormat | None,
        typer.Option("--format", case_sensitive=False, help="Default: markdown if FILE ends in .md, else html."),
    ] = None,
    baseline: Annotated[str | None, option("LABEL", "The baseline that the report opens with.")] = None,
    raw_at: Annotated[
        list[str] | None, option("PLACE", "Where the page links to raw files: a path from FILE or a URL, once per DIR.")
    ] = None,
    results_at: Annotated[list[str] | None, option("URL", "Where readers get the results, once per DIR.")] = None,
    innobench_at: Annotated[str | None, option("URL", "Where readers get innobench.")] = None,
    literals: Literals = False,
) -> None:
    """Write one self-contained page, or Markdown with figures, and print its path."""
    campaigns = [open_campaign(directory, literals=literals) for directory in directories]
    options = ReportOptions(baseline, raw_at or (), results_at or (), innobench_at)
    _check(directories, options)
    markdown = form == ReportFormat.MARKDOWN or (form is None and out is not None and out.suffix.lower() == ".md")
    out = out or _default_target(directories, ".md" if markdown else ".html")
    if len(directories) > _MOST_SIDE_BY_SIDE:
        say("To see many campaigns over time, with the changes among them, use `innobench history`.")
    (output.write_markdown if markdown else output.write_html)(campaigns, out, options)
    places = [os.path.relpath(directory.resolve(), out.resolve().parent) for directory in directories]
    if not (markdown or raw_at or places == ["."]) and all(map(Path.is_dir, directories)):
        hint = " ".join(f"--raw-at {shlex.quote(place)}" for place in places)
        say(f"The page links to raw files as if it lay in their directory. To link from where it is, add: {hint}")
    print(out)
