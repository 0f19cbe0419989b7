"""Workloads and sysbench runs in one line each, and a Lua script that needs no server."""

from innobench import catalogue
from innobench.load import workloads
from innobench.load.sql import Endpoint
from innobench.load.sysbench import Sysbench

NOWHERE = Endpoint(socket="/nonexistent", user="nobody", password="not-on-the-command-line", database="none")
SMALL = {"tables": 2, "rows": 1000}


def workload(spec, dataset=SMALL, *, distribution="uniform", seed=1):
    return workloads.create(
        workloads.WorkloadSpec.model_validate(spec),
        workloads.DatasetSpec.model_validate(dataset),
        distribution=distribution,
        seed=seed,
    )


def script(folder, text, **keys):
    (folder / "own.lua").write_text(text)
    return workload({"script": folder / "own.lua", **keys})


def sysbench(**keys):
    return Sysbench(catalogue.load(), **keys)


def run(load, folder, endpoint=NOWHERE, *, driver=None, **keys):
    """The output is left in `folder / "sysbench.txt"`."""
    keys = {"threads": 2, "seconds": 1, "seed": 1, "measured": False, **keys}
    return (driver or sysbench()).run(load, endpoint, output=folder / "sysbench.txt", **keys)


def until(transactions):
    """Stop after so many transactions, however slow the machine is."""
    seen = []

    def count(interval):
        seen.append(interval.tps)
        return "enough" if sum(seen) >= transactions else None

    return {"seconds": 60, "on_interval": count}
