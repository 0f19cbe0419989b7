"""What a suite says, once its size is chosen. The descriptions are the reference in docs/suites.md."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from innobench.load.datasets import dump
from innobench.load.workloads import DatasetSpec, WorkloadSpec, custom
from innobench.model.contender import Swept
from innobench.model.drill import DrillName
from innobench.model.latency_target import normal_target
from innobench.model.workload_spec import private_files
from innobench.suite import values as kind
from innobench.suite.connect import beside, engine_or_connect
from innobench.suite.sweep import parse_sweep
from innobench.suite.values import as_list, distinct
from innobench.util.record import Record

MAX_CONTENDERS = 64
MAX_LEVELS = 64
MAX_WORKLOADS = 500
MAX_REPEATS = 1000
# The baseline and two neighbours.
SMALLEST_GROUP = 3

_Axis = Annotated[list[kind.Item], BeforeValidator(as_list), Field(max_length=MAX_LEVELS), AfterValidator(distinct)]


def key(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class StrictModel(Record):
    model_config = ConfigDict(extra="forbid")


class Warmup(StrictModel):
    read: kind.Seconds = key(180, "Length of the read-only warm-up after each start of a server.")
    read_threads: kind.Threads = key(16, "Threads of the read-only warm-up.")
    write: kind.Seconds = key(
        600,
        "Length of the read-write warm-up that follows. "
        "A read-only workload skips it, or reads for this time if `read` is 0.",
    )
    write_threads: kind.Threads = key(64, "Threads of the read-write warm-up.")
    settle: kind.Span = key(1800, "Longest wait for purge and flushing to catch up before each measurement.")
    ramp: kind.Seconds = key(30, "How long the load runs before each measurement begins. This time is not counted.")


class Caps(StrictModel):
    repeats: kind.Count | None = key(
        None, "The most repeats that `adaptive` may run. If not set, twice `repeats`.", le=MAX_REPEATS
    )
    warmup: kind.Seconds | None = key(
        None,
        "With `adaptive`, the last warm-up runs until the server is steady, but at most this long. "
        "If not set, its time under `[warmup]` is the limit.",
    )


class ReplicaSpec(StrictModel):
    settings: kind.Settings = key({}, "Settings for the replica only. Each wins over its source's value.")
    my_cnf: kind.Options = key({}, "Server options for the replica only.")
    cpus: kind.Cpus | None = key(None, "CPUs for the replica, such as `12-23`. If not set, those of its source.")


class ContenderSpec(StrictModel):
    engine: kind.Word = key("", "An engine, such as `mysql-8.4` or `mysql-9.6.0`, or a [range](engines.md#ranges).")
    connect: Path | None = key(
        None,
        "In place of `engine`: the option file of [a server that already runs](remote.md#a-server-that-already-runs).",
    )
    label: kind.Line | None = key(None, "Its name in the results. If not set, the name of its engine.")
    settings: kind.Settings = key({}, "Settings for this contender only. Each wins over the suite's value.")
    my_cnf: kind.Options = key({}, "Server options for this contender only. Each wins over the suite's value.")
    my_cnf_file: Path | None = key(None, "A whole `my.cnf`, in place of the suite's settings and options.")
    buffer_pool: kind.Pool | None = key(None, "Its own `innodb_buffer_pool_size`, in place of each tier's.")
    my_cnf_review: Path | None = key(None, "What `upgrade` changed in that file, for the report. `upgrade` sets it.")
    tolerate: kind.Names = key([], "Like the suite's `tolerate`, for this contender only.")
    isolation: kind.Isolation | None = key(None, "Like the suite's `isolation`, for this contender only.")
    kernel: kind.Kernel | None = key(None, "Like the suite's `kernel`, for this contender only.")
    stand_ins: kind.Words = key([], "Engines to try, in order, if `engine` is not available or fails to build.")
    optional: kind.Switch = key(
        False, "If it has no engine, or no KVM for its virtual machine, go on without this contender, and say so."
    )
    swept: Swept | None = key(None, "Which values of a sweep it has. innobench sets this itself.")

    _engine_or_connect = model_validator(mode="before")(engine_or_connect)

    @property
    def files(self) -> dict[str, Path]:
        """By key. The file of `connect` has a password, so a campaign must not keep it."""
        return {name: path for name in ("my_cnf_file", "my_cnf_review") if (path := getattr(self, name))}

    def located(self, folder: Path) -> Self:
        return self.changed(connect=beside(folder, self.connect)) if self.connect else self

    def as_stored(self) -> Self:
        """A `connect` file holds a password, so there is no copy to name."""
        return self.changed(connect=Path(self.connect.name)) if self.connect else self


class Suite(StrictModel):
    description: str = key("", "The question that the suite asks.", max_length=1000)
    network: kind.Switch = key(False, "The server runs on another host, named by `--server`.")
    workloads: Annotated[list[WorkloadSpec], BeforeValidator(as_list), AfterValidator(distinct)] = key(
        ..., "What sysbench runs. Each is a name, or a table with options.", min_length=1, max_length=MAX_WORKLOADS
    )
    tiers: _Axis[kind.Tier] = key(
        ..., "Values of `innodb_buffer_pool_size`: sizes (`12G`) or shares of the data (`1/2`).", min_length=1
    )
    threads: _Axis[kind.Threads] = key(..., "Numbers of sysbench threads. The lowest is measured first.", min_length=1)
    rates: _Axis[kind.Count] = key([], "Fixed loads in transactions a second. If not set, as fast as possible.")
    slo: Annotated[str, BeforeValidator(normal_target)] | None = key(
        None, "A [latency target](workloads.md#fixed-rates) such as `p99=20ms`. Finds the highest rate that holds it."
    )
    drill: DrillName | None = key(
        None, "What [happens to the server](drills.md) under load: `recovery`, `replica` or `alter`."
    )
    crash: kind.Crash | None = key(
        None, "In `recovery`: `kill` the server, or cut its [`power`](vm.md#power-cuts), which is usual with `vm`."
    )
    repeats: kind.Count = key(
        3,
        "How often each point is measured, each time on a fresh server with a fresh copy of the data.",
        le=MAX_REPEATS,
    )
    duration: kind.Length = key(
        900, "Length of each measurement. Only operations that take turns run for parts of a second.", gt=0
    )
    distribution: kind.Word = key("uniform", "How rows are chosen (sysbench's `--rand-type`), also in warm-ups.")
    seed: kind.Whole = key(1, "Decides the dataset's rows and the order of cells.", lt=2**31)
    isolation: kind.Isolation | None = key(
        None, "`nspawn`, `bwrap`, `none` or [`vm`](vm.md). If not set, the first that works, but never `vm`."
    )
    kernel: kind.Kernel | None = key(None, 'The [Linux](vm.md#kernels) of a virtual machine. If not set, `"6.12"`.')
    vm_cpus: kind.Count | None = key(None, "The CPUs of a virtual machine. If not set, all of the host's.", le=255)
    vm_memory: kind.Memory | None = key(
        None, "The memory of a virtual machine. If not set, a quarter more than needed."
    )
    builds: kind.BuildChoice | None = key(
        None, "Which [builds](engines.md#comparable-builds) the contenders get: `any`, `native-aio` or `source`."
    )
    baseline: kind.Line | None = key(None, "The contender that the others are compared with. If not set, the first.")
    margin: kind.Percent = key("5%", "The smallest difference that matters. A surely smaller one counts as equivalent.")
    interleave: kind.SwitchOrAuto = key(
        False, "Contenders [take turns](interleaving.md). `auto` means wherever that is known to be valid."
    )
    turn: kind.Span = key(0.05, "Length of a turn, such as `50ms`. Many threads make it longer.", ge=0.01, le=10)
    group_size: kind.Count | None = key(
        None,
        "The most contenders that are measured [together](micro.md#groups). If not set, as many as the host holds.",
        ge=SMALLEST_GROUP,
    )
    adaptive: kind.Switch = key(
        False,
        "End warm-ups and measurements early once they are steady, and add repeats where a verdict is inconclusive.",
    )
    check_only: kind.Switch = key(False, "[Check](upgrade.md) the dump and the query logs, and time nothing.")
    in_place: kind.Switch = key(
        False, "The check also upgrades the first contender's files in place. `upgrade` sets it."
    )
    replicate: kind.Switch = key(False, "The check also replicates the log's writes to each candidate, and back.")
    catch_up: kind.Switch = key(
        False, "After each run, time the [flushing and purge that it put off](tune.md#work-that-was-put-off)."
    )
    profile: kind.Switch = key(False, "Run each point once more for a [profile](workloads.md#profiles).")
    demonstration: kind.Switch | None = key(
        None, "Mark the results as too short or small to quote. Sizes `smoke` and `quick` always are."
    )
    instructions: kind.Switch = key(False, "Count the CPU instructions of the server, if the host has that counter.")
    server_cpus: kind.Cpus | None = key(None, "CPUs for the server: `0-11`, `12 cores`, `3/4` or `auto`.")
    client_cpus: kind.Cpus | None = key(
        None, "CPUs for sysbench: the same forms, `rest`, or `same` for those of the server."
    )
    probed_iops: kind.Count | None = key(
        None, "The disk's writes a second, for settings whose value is `probe`. If not set, innobench measures it."
    )
    fallback_iops: kind.Count | None = key(
        None, "The figure to use in place of `probed_iops` in shards, and where the disk cannot be probed."
    )
    tolerate: kind.Names = key(
        [],
        "Options or settings that a server may ignore or change without stopping the campaign. "
        "The results still show each case.",
    )
    warmup: Warmup = Warmup()
    caps: Caps = Caps()
    replica: ReplicaSpec = ReplicaSpec()
    dataset: DatasetSpec = DatasetSpec.model_validate({})
    settings: kind.Settings = key({}, "[Settings](settings.md) for every contender.")
    my_cnf: kind.Options = key({}, "The server's [own options](settings.md#raw-options), for every contender.")
    sweep: Annotated[dict[str, list[str]], BeforeValidator(parse_sweep)] = key(
        {},
        "A setting or raw option with [several values](verdicts.md#sweeps), as in `{ io_capacity = [200, 1000] }`. "
        "Two or three names give each combination of their values.",
    )
    contenders: list[ContenderSpec] = Field(min_length=1, max_length=MAX_CONTENDERS)

    @field_validator("slo")
    @classmethod
    def _not_with_rates(cls, target: str | None, read: ValidationInfo) -> str | None:
        if target and read.data.get("rates"):
            raise ValueError("the search chooses its own rates; leave out either the target or the rates")
        return target

    @field_validator("duration")
    @classmethod
    def _whole_but_for_operations(cls, seconds: float, read: ValidationInfo) -> float:
        if seconds % 1 and not all(spec.sql for spec in read.data.get("workloads", ())):
            raise ValueError(f"{seconds:g} is not a whole number of seconds, which sysbench needs")
        return seconds

    @field_validator("sweep")
    @classmethod
    def _not_in_groups(cls, sweep: dict[str, list[str]], read: ValidationInfo) -> dict[str, list[str]]:
        if sweep and read.data.get("group_size"):
            raise ValueError("a sweep sets all its values against each other, so leave out group_size")
        return sweep

    @property
    def whole_duration(self) -> int:
        """For a cell that runs alone, since sysbench then keeps the time."""
        return math.ceil(self.duration)

    @property
    def most_repeats(self) -> int:
        cap = self.caps.repeats or min(2 * self.repeats, MAX_REPEATS)
        return max(self.repeats, cap) if self.adaptive else self.repeats

    def files(self) -> list[Path]:
        options = [path for spec in self.contenders for path in spec.files.values()]
        return [*options, *(path for spec in self.workloads for path in spec.files()), *self.dataset.files()]

    @property
    def has_user_data(self) -> bool:
        return bool(private_files(self.dataset, self.workloads))

    def with_sources(self) -> Self:
        """The same suite with all that its scripts and its dump turn out to need."""
        workloads = [custom.with_sources(spec, self.dataset) for spec in self.workloads]
        return self.changed(dataset=dump.with_sources(self.dataset), workloads=workloads)

    def relocated(self, move: Callable[[Path], Path]) -> Self:
        """The same suite with each file that it names replaced."""
        contenders = [
            spec.changed(**{name: move(path) for name, path in spec.files.items()}) for spec in self.contenders
        ]
        workloads = [spec.relocated(move) for spec in self.workloads]
        return self.changed(contenders=contenders, workloads=workloads, dataset=self.dataset.relocated(move))
