"""`innobench history`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from innobench.analysis.compare.metrics import named
from innobench.analysis.compare.model import DEFAULT_METRICS
from innobench.cli.common import ManyDirectories, option, say
from innobench.errors import Exit, InputError
from innobench.history import page, text
from innobench.history.changes import history_of
from innobench.history.reading import summarise
from innobench.results.folders import campaign_folders, each_campaign
from innobench.results.outputs import check_target, write_whole


class HistoryFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    ACTION = "github-action-benchmark"


def history(
    directories: ManyDirectories,
    out: Annotated[Path | None, option("FILE", "The page. Default: history.html, unless JSON is printed.")] = None,
    metrics: Annotated[str | None, option("NAMES", "What is followed, as in `compare`. Default: tps,p95_ms.")] = None,
    baseline: Annotated[
        str | None, option("LABEL", "Follow the ratios to this contender. Default: one whose build stays the same.")
    ] = None,
    own_figures: Annotated[bool, typer.Option("--no-baseline", help="Follow each contender's own figures.")] = False,
    form: Annotated[HistoryFormat, typer.Option("--format", help="What to print.")] = HistoryFormat.TEXT,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
) -> None:
    """Show campaigns over time, and where their results changed. Exits 1 if the newest change is for the worse."""
    followed = DEFAULT_METRICS if metrics is None else named("--metrics", metrics)
    form, folders = HistoryFormat.JSON if as_json else form, campaign_folders(directories)
    if baseline and own_figures:
        raise InputError("--baseline and --no-baseline contradict each other", "Leave out one of them.")
    if out := out or (Path("history.html") if form is HistoryFormat.TEXT else None):
        check_target(out, folders, "history.html")
    campaigns = [summarise(campaign, followed) for campaign in each_campaign(folders)]
    found = history_of(campaigns, followed, baseline=baseline, ratios=not own_figures)
    if not any(trend.contender != found.baseline for trend in found.series):
        raise InputError("these campaigns have no result to follow", *found.notes)
    if out:
        write_whole(out, page.render(found).encode(errors="replace"))
    if form is HistoryFormat.TEXT:
        print(f"{text.as_text(found)}\n{out}")
    else:
        document = found.model_dump() if form is HistoryFormat.JSON else text.for_github_action_benchmark(found)
        print(json.dumps(document, indent=1))
        say(text.conclusion(found))
    if found.newest_is_worse:
        raise typer.Exit(Exit.FINDING)
