"""Workloads that are a weighted mix of transaction types. lua/mix.lua runs them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from innobench.load.datasets.base import Dataset
from innobench.load.workloads.options import check_options, whole
from innobench.load.workloads.workload import LUA, Workload
from innobench.model.workload_spec import WorkloadSpec
from innobench.util.errors import InputError


@dataclass(frozen=True)
class Mix:
    """The usual weights of the types that only read, and of those that write. Each weight is also an option."""

    reads: Mapping[str, int]
    writes: Mapping[str, int]

    def workload(self, spec: WorkloadSpec, dataset: Dataset, distribution: str, shape: Mapping[str, int]) -> Workload:
        """The script has the workload's name, and learns of the dataset from the options in `shape`."""
        usual = {name: str(number) for name, number in {**self.reads, **self.writes, **shape}.items()}
        types = [*self.reads, *self.writes]
        options = usual | check_options(spec, dict.fromkeys(types, whole(0, 1000)))
        if all(options[name] == "0" for name in types):
            raise InputError(f"every transaction type of {spec.name} has the weight 0", "Give at least one a weight.")
        workload = Workload(
            name=spec.label or spec.name,
            script=LUA / f"{spec.name}.lua",
            options=options,
            distribution=distribution,
            dataset=dataset,
            writes=any(options[name] != "0" for name in self.writes),
            modules={name: LUA / f"{name}.lua" for name in ("mix", "transaction_types")},
        )
        reads = {name: usual[name] for name in self.reads} | dict.fromkeys(self.writes, "0")
        return replace(workload, read_warmup=replace(workload, options=options | reads, writes=False))
