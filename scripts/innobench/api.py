"""Results as pandas frames, for notebooks and scripts.

from innobench import api

results = api.load("results/rw-local")
results.cells().pivot_table(index="threads", columns="contender", values="tps")
"""

import os
import warnings
from pathlib import Path

import pandas as pd

from innobench.analysis import frames
from innobench.analysis.diagnosis.cell import Diagnosis, diagnose
from innobench.errors import InputError
from innobench.results.model import Manifest
from innobench.results.reader import Campaign, open_campaign

__all__ = ["Diagnosis", "InputError", "Results", "load"]


class Results:
    """One campaign. The frames have the columns of `innobench export`, and `cell` is an id from the column `cell`."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign

    def __repr__(self) -> str:
        return f"<Results {self.manifest.name!r}: {len(self._campaign.cells)} finished cells>"

    @property
    def manifest(self) -> Manifest:
        """The suite, contenders, hosts and pins."""
        return self._campaign.manifest

    def cells(self) -> pd.DataFrame:
        """One row for each planned cell. Only rows whose status is `ok` have figures."""
        return frames.cells(self._campaign, diagnosis=True)

    def samples(self, cell: str | None = None) -> pd.DataFrame:
        """Throughput and latency for each second."""
        return frames.samples(self._campaign, cell)

    def telemetry(self, cell: str | None = None) -> pd.DataFrame:
        """One row for each sample of each metric. A long campaign has millions, so consider naming a cell."""
        return frames.telemetry(self._campaign, cell)

    def transactions(self, cell: str | None = None) -> pd.DataFrame:
        """Throughput and latency for each type of transaction, in workloads that report by type."""
        return frames.transactions(self._campaign, cell)

    def diagnosis(self, cell: str) -> Diagnosis:
        """A cell's costs, its bottleneck with the evidence, and its flags as sentences."""
        return next((diagnose(self._campaign, one) for one in frames.select(self._campaign, cell)), Diagnosis())


def load(directory: str | os.PathLike[str]) -> Results:
    """Open a result directory. Raises InputError if it is none, and warns of each cell that cannot be read."""
    campaign = open_campaign(Path(directory))
    _ = campaign.cells, campaign.starts
    for problem in campaign.problems:
        warnings.warn(problem, stacklevel=2)
    return Results(campaign)
