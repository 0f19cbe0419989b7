"""innobench compare"""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from innobench.analysis.compare import gate as gating
from innobench.analysis.compare import overview, text
from innobench.analysis.compare.model import Comparison
from innobench.analysis.compare.next_step import next_step
from innobench.analysis.compare.steps import steps as compare_steps
from innobench.analysis.compare.verdicts import compare as compare_campaigns
from innobench.analysis.metrics import DEFAULT_METRICS, WORDS, judged_metrics, named
from innobench.cli.common import option
from innobench.results.reader import open_campaign
from innobench.util.errors import InputError, parsed
from innobench.util.terminal import show
from innobench.util.units import parse_percent


class CompareFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


_GATE_WORDS = WORDS | {"both": list(DEFAULT_METRICS)}


def compare(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A campaign. With NEWER, the baseline campaign.")],
    newer: Annotated[Path | None, typer.Argument(metavar="[NEWER]", help="A campaign to set against DIR.")] = None,
    baseline: Annotated[str | None, option("LABEL", "The contender of DIR that the others are set against.")] = None,
    steps: Annotated[
        bool, typer.Option("--steps", help="Set each contender against the one before it, and list what changed.")
    ] = False,
    margin: Annotated[str | None, option("PERCENT", "What still counts as equivalent. Default: the suite's.")] = None,
    fail_if_slower: Annotated[
        str | None,
        option(
            "PERCENT", "Exit 1 on a loss past this margin or a rise in errors, 0 if such a loss is ruled out, else 3."
        ),
    ] = None,
    metrics: Annotated[
        str | None, option("NAMES", f"What is judged, out of {', '.join(judged_metrics())}. Default: tps,p95_ms.")
    ] = None,
    gate_on: Annotated[
        str | None,
        option(
            "NAMES",
            "What the gate watches: throughput, latency, both, or names of metrics. "
            "Default: those of --metrics, or else throughput, and latency at a fixed rate.",
        ),
    ] = None,
    output: Annotated[
        CompareFormat, typer.Option("--format", help="Markdown suits a pull request.")
    ] = CompareFormat.TEXT,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
) -> None:
    """Give a ratio, a confidence interval and a verdict for each point and contender, and gate CI on them."""
    limit = None if fail_if_slower is None else parsed("--fail-if-slower", parse_percent, fail_if_slower)
    within = limit if margin is None else parsed("--margin", parse_percent, margin)
    if gate_on and limit is None:
        raise InputError("--gate-on has no effect without a gate", "Add --fail-if-slower 5%.")
    if steps and (newer or baseline):
        raise InputError(
            f"--steps sets each contender of one campaign against the one before it, so it takes no "
            f"{'second campaign' if newer else '--baseline'}",
            "Leave out one of the two.",
        )
    judged = [] if metrics is None else named("--metrics", metrics)
    watched = judged if gate_on is None else named("--gate-on", gate_on, _GATE_WORDS)
    if further := [metric for metric in watched if metric not in (judged or DEFAULT_METRICS)]:
        judged = [*(judged or DEFAULT_METRICS), *further]

    campaigns = [open_campaign(path) for path in (directory, newer) if path]
    if untimed := [campaign.given for campaign in campaigns if campaign.manifest.suite.check_only]:
        raise InputError(f"nothing was timed in {untimed[0]}", "`innobench export --table findings` has what it found.")
    if newer is None and len(campaigns[0].contenders) < 2:
        raise InputError(
            f"{directory} has only one contender, so there is nothing to set it against",
            f"Give a second campaign: innobench compare {directory} NEWER",
        )

    as_json = as_json or output is CompareFormat.JSON
    # A script and a gate get the verdicts against the baseline, unless they ask for the steps.
    steps = steps or (not (newer or baseline or as_json) and limit is None and overview.is_map(campaigns[0]))
    if steps:
        comparison = compare_steps(campaigns[0], within, judged)
    else:
        comparison = compare_campaigns(*campaigns, baseline=baseline, margin=within, metrics=judged)
    _refuse_if_unlike(comparison, gated=limit is not None)
    gate = None if limit is None else gating.gate(comparison, limit, watched)
    if as_json:
        print(json.dumps(text.as_document(comparison, gate), indent=1))
    elif steps or overview.has_operations(campaigns[-1]):
        figures, ending = overview.overview(campaigns, comparison, gate, stepwise=steps, asked=bool(judged))
        if output is CompareFormat.MARKDOWN:
            print(text.blocks_as_markdown(figures, ending, gate))
        else:
            show([*figures, *ending])
    elif output is CompareFormat.MARKDOWN:
        print(text.as_markdown(comparison, gate, next_step(campaigns, comparison, gate)))
    else:
        show(text.as_blocks(comparison, gate, next_step(campaigns, comparison, gate)))
    if gate:
        raise typer.Exit(gate.exit_code)


def _refuse_if_unlike(comparison: Comparison, *, gated: bool) -> None:
    """With nothing to compare, the input is at fault, unless cells failed or a schema change was not made."""
    is_result = any("refused" in result.algorithm or "none" in result.algorithm for result in comparison.drills)
    is_result |= any(gap.emulated for gap in comparison.gaps)
    if comparison.points or is_result or (gated and any(not gap.unlike for gap in comparison.gaps)):
        return
    if comparison.gaps and all(gap.metric for gap in comparison.gaps):
        raise InputError("none of the metrics can be judged", *(gap.sentence for gap in comparison.gaps[:6]))
    raise InputError(
        "no point has comparable results on both sides",
        *(gap.sentence for gap in comparison.gaps[:6]),
        "Points must agree in scenario, workload, dataset, pool size, threads and rate, and have valid cells.",
        "Contenders of two campaigns are matched by label; --baseline LABEL names one to set all against.",
    )
