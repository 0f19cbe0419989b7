"""The options that choose and change a suite, which `run`, `plan` and `submit` share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Argument, Option

from innobench.cli.common import option
from innobench.suite import loader
from innobench.suite.files import normal_key, shipped
from innobench.suite.values import as_list
from innobench.util.errors import InputError, parsed
from innobench.util.units import parse_duration

_SUITE_KEYS = (
    *("workloads", "tiers", "threads", "rates", "duration", "repeats", "distribution", "isolation", "seed"),
    *("slo", "builds", "baseline", "adaptive", "profile", "instructions", "server_cpus", "client_cpus"),
    *("check_only", "group_size", "vm_cpus", "vm_memory", "crash"),
)
CHECK_ONLY = Option("--check-only", help="Find what breaks with a dump and a query log, and time nothing.")
INTERLEAVE = Option(
    "--interleave/--no-interleave", help="Contenders take short turns, which cancels noise, or each has the host alone."
)


def _complete_suite(incomplete: str) -> list[str]:
    return [name for name in shipped() if name.startswith(incomplete)]


def _assignments(flag: str, given: list[str] | None) -> tuple[dict[str, object], list[str]]:
    """The values by name, and what is wrong with them."""
    table: dict[str, object] = {}
    problems = []
    for assignment in given or []:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals or not name:
            problems += [f"{flag} {assignment} is not an assignment", f"Write {flag} NAME=VALUE."]
        elif (earlier := table.setdefault(normal_key(name), value)) != value:
            problems += [
                f"{flag} {name} is given twice, as {earlier} and as {value}",
                f"Keep one. To compare the values, give --sweep {name}={earlier},{value} once.",
            ]
    return table, problems


@dataclass(frozen=True)
class SuiteOptions:
    suite: Annotated[
        str, Argument(help="A shipped suite (see `innobench suites`), or a TOML file.", autocompletion=_complete_suite)
    ]
    size: Annotated[str | None, option("SIZE", "smoke, quick (the default) or full.", "--size")] = None
    engines: Annotated[
        str | None,
        option("A,B", "Contenders, by engine or by their label in the suite. A..B is every release from A to B."),
    ] = None
    builds: Annotated[
        str | None, option("KIND", "any, native-aio (prefer builds with libaio) or source (compile all alike).")
    ] = None
    workloads: Annotated[
        str | None, option("A,B", "Workloads, such as orders, or the suite's own by their labels or a glob: 'join-*'.")
    ] = None
    tiers: Annotated[str | None, option("1/2,12G", "Buffer pools, as shares of the data or as sizes.")] = None
    threads: Annotated[str | None, option("1,16", "Thread levels.")] = None
    rates: Annotated[str | None, option("100,500", "Fixed loads, in transactions per second.")] = None
    slo: Annotated[str | None, option("p99=20ms", "Find the highest rate that holds this latency target.")] = None
    alter: Annotated[
        list[str] | None, option("SQL", "A schema change to run under the load. Repeat it to measure several.")
    ] = None
    open_transaction: Annotated[
        str | None, option("TIME", "Keep a transaction open on the table for this long, so that the change waits.")
    ] = None
    crash: Annotated[str | None, option("HOW", "In recovery: kill, or power for a power cut.")] = None
    duration: Annotated[str | None, option("TIME", "Length of each measurement, such as 90s or 15m.")] = None
    repeats: Annotated[str | None, option("N", "Repeats of each point.")] = None
    budget: Annotated[str | None, option("TIME", "Choose repeats and durations that fit, such as 10m or 2d.")] = None
    distribution: Annotated[str | None, option("NAME", "Key distribution, such as uniform or pareto.")] = None
    settings: Annotated[list[str] | None, option("NAME=VALUE", "A setting for every contender.", "--set")] = None
    my_cnf: Annotated[list[str] | None, option("NAME=VALUE", "A raw option for every contender.")] = None
    sweep: Annotated[
        list[str] | None,
        option(
            "NAME=A,B,C",
            "A contender for each engine and each value of a setting or raw option. "
            "Give it two or three times for each combination.",
        ),
    ] = None
    tolerate: Annotated[list[str] | None, option("NAME", "Go on although this option is ignored or clamped.")] = None
    isolation: Annotated[
        str | None, option("KIND", "nspawn, bwrap, none or vm. By default the first that works, but never vm.")
    ] = None
    kernels: Annotated[list[str] | None, option("6.1,6.12", "Run each contender in a virtual machine on each.")] = None
    vm_cpus: Annotated[str | None, option("N", "CPUs of a virtual machine. By default all.")] = None
    vm_memory: Annotated[str | None, option("SIZE", "Memory of a virtual machine. By default as needed.")] = None
    seed: Annotated[str | None, option("N", "Seed of the dataset and of the order of cells.")] = None
    baseline: Annotated[str | None, option("LABEL", "The contender that verdicts refer to.")] = None
    interleave: Annotated[bool | None, INTERLEAVE] = None
    group_size: Annotated[str | None, option("N", "The most contenders that are measured together.")] = None
    adaptive: Annotated[bool, Option("--adaptive", help="Stop early when steady; repeat where in doubt.")] = False
    check_only: Annotated[bool, CHECK_ONLY] = False
    profile: Annotated[bool, Option("--profile", help="Add cells that record waits and a flame graph.")] = False
    instructions: Annotated[bool, Option("--instructions", help="Count instructions, where the host can.")] = False
    server_cpus: Annotated[str | None, option("CPUS", "CPUs for the server: 0-11, '12 cores', 3/4 or auto.")] = None
    client_cpus: Annotated[str | None, option("CPUS", "CPUs for sysbench: the same forms, rest, or same.")] = None

    def budget_seconds(self) -> float | None:
        return None if self.budget is None else parsed("--budget", parse_duration, self.budget)

    def load(self) -> loader.Chosen:
        (settings, problems), (my_cnf, more) = (
            _assignments("--set", self.settings),
            _assignments("--my-cnf", self.my_cnf),
        )
        try:
            self.budget_seconds()
        except InputError as error:
            more.append(error.cause)
        sweep, wrong = _assignments("--sweep", self.sweep)
        if not wrong and len(sweep) < len(self.sweep or []):
            wrong = ["--sweep is given twice with the same name and values", "Keep one, or correct the other's name."]
        more += wrong + [
            f"{name} is swept, and is also given one value by --set or --my-cnf. Leave out one of the two."
            for name in sweep.keys() & {*settings, *my_cnf}
        ]
        kernels = list(dict.fromkeys(as_list(",".join(self.kernels or []).lower())))
        if self.kernels and not kernels:
            more += ["--kernels names no kernel", "Write it like --kernels 6.1,6.12."]
        if problems or more:
            raise InputError(*problems, *more)
        keys = {key: value for key in _SUITE_KEYS if (value := getattr(self, key)) not in (None, False)}
        overrides = loader.Overrides(
            sweep=sweep,
            alter=self.alter or [],
            open_transaction=self.open_transaction,
            keys=keys if self.interleave is None else keys | {"interleave": self.interleave},
            engines=self.engines,
            kernels=kernels,
            settings=settings,
            my_cnf=my_cnf,
            tolerate=[name for names in self.tolerate or [] for name in names.split(",")],
        )
        return loader.load(self.suite, self.size, overrides)


def with_suite_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of SuiteOptions in place of a command's first parameter, which receives them."""
    shared = inspect.signature(SuiteOptions).parameters
    further = list(inspect.signature(command).parameters.values())[1:]
    parameters = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in (*shared.values(), *further)]

    @functools.wraps(command)
    def wrapper(**given: Any) -> None:
        command(SuiteOptions(**{name: given.pop(name) for name in shared}), **given)

    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
