"""What a suite says, once its size is chosen. The descriptions are the reference in docs/suites.md."""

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
from innobench.model.latency_target import normal_target
from innobench.model.workload_spec import private_files
from innobench.suite import values as kind
from innobench.suite.connect import beside, engine_or_connect
from innobench.suite.sweep import parse_sweep
from innobench.suite.values import as_list, distinct
from innobench.util.record import Record

MAX_CONTENDERS = 64
MAX_LEVELS = 64
MAX_REPEATS = 1000

_Axis = Annotated[list[kind.Item], BeforeValidator(as_list), Field(max_length=MAX_LEVELS), AfterValidator(distinct)]


def key(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class StrictModel(Record):
    model_config = ConfigDict(extra="forbid")


class Warmup(StrictModel):
    read: kind.Seconds = key(180, "Read-only warm-up after each server start.")
    read_threads: kind.Threads = key(16, "Threads of the read-only warm-up.")
    write: kind.Seconds = key(600, "Read-write warm-up that follows it. Read-only workloads skip it.")
    write_threads: kind.Threads = key(64, "Threads of the read-write warm-up.")
    settle: kind.Span = key(1800, "Longest wait before each level, while purge and flushing are catching up.")
    ramp: kind.Seconds = key(30, "Load at each level that is run and discarded before it is measured.")


class Caps(StrictModel):
    repeats: kind.Count | None = key(
        None, "Most repeats that `adaptive` may reach. Twice `repeats` if not set.", le=MAX_REPEATS
    )
    warmup: kind.Seconds | None = key(None, "Longest last warm-up under `adaptive`. Its own length if not set.")


class ContenderSpec(StrictModel):
    engine: kind.Word = key("", "An engine, such as `mysql-8.4` or `mysql-9.6.0`, or a [range](engines.md#ranges).")
    connect: Path | None = key(
        None,
        "In place of `engine`: the option file of [a server that already runs](remote.md#a-server-that-already-runs).",
    )
    label: kind.Line | None = key(None, "Its name in results. The engine's id if not set.")
    settings: kind.Settings = key({}, "Settings that replace the suite's for this contender.")
    my_cnf: kind.Options = key({}, "Raw options that replace the suite's for this contender.")
    my_cnf_file: Path | None = key(None, "A whole `my.cnf`, in place of the suite's settings and options.")
    my_cnf_review: Path | None = key(None, "What `upgrade` changed in that file, for the report. `upgrade` sets it.")
    tolerate: kind.Names = key([], "Mismatches to tolerate for this contender.")
    isolation: kind.Isolation | None = key(None, "Isolation for this contender.")
    stand_ins: kind.Words = key([], "Engines to try in order when `engine` has no available pin or fails to build.")
    optional: kind.Switch = key(False, "Leave this contender out, and say so, when none of them can be had.")
    swept: Swept | None = key(None, "Its place in a sweep. Planning sets it.")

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
    workloads: _Axis[WorkloadSpec] = key(..., "Workloads, by name or as tables.", min_length=1)
    tiers: _Axis[kind.Tier] = key(..., "Buffer pools: sizes (`12G`) or shares of the data (`1/2`).", min_length=1)
    threads: _Axis[kind.Threads] = key(..., "Thread levels, measured in rising order.", min_length=1)
    rates: _Axis[kind.Count] = key([], "Fixed loads in transactions per second. None means as fast as possible.")
    slo: Annotated[str, BeforeValidator(normal_target)] | None = key(
        None, "A [latency target](workloads.md#fixed-rates) such as `p99=20ms`. Finds the highest rate that holds it."
    )
    repeats: kind.Count = key(3, "Repeats, each on a fresh server with a fresh copy of the data.", le=MAX_REPEATS)
    duration: kind.Seconds = key(900, "Length of each measurement.", gt=0)
    distribution: kind.Word = key("uniform", "Key distribution, in every phase.")
    seed: kind.Whole = key(1, "Decides the dataset's rows and the order of cells.", lt=2**31)
    isolation: kind.Isolation | None = key(None, "`nspawn`, `bwrap` or `none`. If not set, the first that works.")
    builds: kind.BuildChoice | None = key(
        None, "Which [builds](engines.md#comparable-builds) the contenders get: `any`, `native-aio` or `source`."
    )
    baseline: kind.Line | None = key(None, "The contender that verdicts refer to. The first if not set.")
    margin: kind.Percent = key("5%", "The smallest difference that matters.")
    interleave: kind.SwitchOrAuto = key(
        False, "Contenders [take turns](interleaving.md). `auto` means wherever that is known to be valid."
    )
    turn: kind.Span = key(0.05, "Length of a turn, such as `50ms`. Many threads make it longer.", ge=0.01, le=10)
    adaptive: kind.Switch = key(False, "End warm-ups and measurements early, and add repeats where a verdict is open.")
    check_only: kind.Switch = key(False, "[Check](upgrade.md) the dump and the query logs, and time nothing.")
    profile: kind.Switch = key(False, "Add profiling cells, which never count as measurements.")
    demonstration: kind.Switch | None = key(
        None, "Mark the results as too short or small to quote. Sizes `smoke` and `quick` always are."
    )
    instructions: kind.Switch = key(False, "Count the server's instructions, where the host has that counter.")
    server_cpus: kind.Cpus | None = key(None, "CPUs for the server: `0-11`, `12 cores`, `3/4` or `auto`.")
    client_cpus: kind.Cpus | None = key(None, "CPUs for sysbench: the same forms, or `rest`.")
    probed_iops: kind.Count | None = key(None, "What settings at `probe` use. Measured and recorded if not set.")
    fallback_iops: kind.Count | None = key(None, "What they use in shards, and where the disk cannot be probed.")
    tolerate: kind.Names = key([], "Options or settings that may be ignored or clamped. They stay visible in results.")
    warmup: Warmup = Warmup()
    caps: Caps = Caps()
    dataset: DatasetSpec = DatasetSpec.model_validate({})
    settings: kind.Settings = key({}, "Settings by intent, for every contender.")
    my_cnf: kind.Options = key({}, "Raw options for every contender, verified like the rest.")
    sweep: Annotated[dict[str, list[str]], BeforeValidator(parse_sweep)] = key(
        {}, "A setting or raw option with [several values](verdicts.md#sweeps), as in `{ io_capacity = [200, 1000] }`."
    )
    contenders: list[ContenderSpec] = Field(min_length=1, max_length=MAX_CONTENDERS)

    @field_validator("slo")
    @classmethod
    def _not_with_rates(cls, target: str | None, read: ValidationInfo) -> str | None:
        if target and read.data.get("rates"):
            raise ValueError("the search chooses its own rates; leave out either the target or the rates")
        return target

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
