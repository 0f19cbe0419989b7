"""Results as pandas frames, for notebooks and scripts.

from innobench import api

results = api.load("results/rw-local")
results.cells().pivot_table(index="threads", columns="contender", values="tps")
"""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import JsonValue

from innobench.analysis import frames
from innobench.analysis.compare import verdicts
from innobench.analysis.compare.gate import gate
from innobench.analysis.compare.steps import steps as compare_steps
from innobench.analysis.compare.text import as_document
from innobench.analysis.diagnosis.cell import Diagnosis, diagnose
from innobench.analysis.drills import frames as drill_frames
from innobench.analysis.metrics import named
from innobench.analysis.slo import frames as slo_frames
from innobench.jobs.upgrade.findings import frame as query_frame
from innobench.model.host import Host
from innobench.model.manifest import Manifest
from innobench.results.reader import Campaign, open_campaign
from innobench.util.errors import InputError

__all__ = ["Diagnosis", "InputError", "Results", "load"]


# To programs, the suite and the hosts' facts are plain dictionaries, which hold every key that is stored.
class PlainHost(Host):
    facts: dict[str, JsonValue]  # type: ignore[assignment]


class PlainManifest(Manifest):
    suite: dict[str, JsonValue]  # type: ignore[assignment]
    hosts: dict[str, PlainHost]  # type: ignore[assignment]


class Results:
    """One campaign. The frames have the columns of `innobench export`, and `cell` is an id from the column `cell`."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign

    def __repr__(self) -> str:
        return f"<Results {self.manifest.name!r}: {len(self._campaign.cells)} finished cells>"

    @cached_property
    def manifest(self) -> PlainManifest:
        """The suite, contenders, hosts and pins."""
        return PlainManifest.model_validate(self._campaign.manifest.model_dump())

    def cells(self) -> pd.DataFrame:
        """One row for each planned cell. Only rows whose status is `ok` have figures."""
        return frames.cells(self._campaign)

    def samples(self, cell: str | None = None) -> pd.DataFrame:
        """Throughput and latency for each second."""
        return frames.samples(self._campaign, cell)

    def telemetry(self, cell: str | None = None) -> pd.DataFrame:
        """One row for each sample of each metric. A long campaign has millions, so consider naming a cell."""
        return frames.telemetry(self._campaign, cell)

    def transactions(self, cell: str | None = None) -> pd.DataFrame:
        """Throughput and latency for each type of transaction, in workloads that report by type."""
        return frames.transactions(self._campaign, cell)

    def queries(self, *, literals: bool = False) -> pd.DataFrame:
        """One row for each class of a query log and each contender. With `literals`, it has the real values."""
        return query_frame.queries(replace(self._campaign, literals=literals))

    def findings(self, *, literals: bool = False) -> pd.DataFrame:
        """What stands in the way of an upgrade: one row for each cause and candidate."""
        return query_frame.findings(replace(self._campaign, literals=literals))

    def slo(self) -> pd.DataFrame:
        """The highest rate within the latency target of `--slo`, for each contender and point."""
        return slo_frames.slo(self._campaign)

    def trials(self, cell: str | None = None) -> pd.DataFrame:
        """One row for each rate that `--slo` tried."""
        return slo_frames.trials(self._campaign, cell)

    def timeline(self, cell: str | None = None) -> pd.DataFrame:
        """How a crash, a replica or a schema change went over time."""
        return drill_frames.timeline(self._campaign, cell)

    def compare(
        self,
        newer: "Results | None" = None,
        *,
        baseline: str | None = None,
        margin: float | None = None,
        metrics: Sequence[str] = (),
        fail_if_slower: float | None = None,
        steps: bool = False,
    ) -> dict[str, Any]:
        """What `innobench compare --json` prints with these options. Margins are shares, such as 0.05."""
        judged = named("metrics", metrics if isinstance(metrics, str) else ",".join(metrics)) if metrics else []
        other, margin = newer._campaign if newer else None, fail_if_slower if margin is None else margin
        if steps and (newer or baseline):
            raise InputError("steps sets each contender against the one before it, so it takes no newer or baseline")
        if steps:
            found = compare_steps(self._campaign, margin, judged)
        else:
            found = verdicts.compare(self._campaign, other, baseline=baseline, margin=margin, metrics=judged)
        return as_document(found, None if fail_if_slower is None else gate(found, fail_if_slower, judged))

    def diagnosis(self, cell: str) -> Diagnosis:
        """A cell's costs, its bottleneck with the evidence, and its flags as sentences."""
        finished = frames.select(self._campaign, cell)
        return diagnose(self._campaign, finished[0]) if finished else Diagnosis()


def load(directory: str | os.PathLike[str]) -> Results:
    """Open a result directory. Raises InputError if it is none, and warns of each cell that cannot be read."""
    campaign = open_campaign(Path(directory))
    _ = campaign.cells, campaign.starts
    for problem in campaign.warnings:
        warnings.warn(problem, stacklevel=2)
    return Results(campaign)
