"""Checking a workload's options against sysbench 1.0.20, which ignores or misreads many wrong ones."""

import re
from collections.abc import Callable, Mapping

from innobench.model.workload_spec import OptionValue, WorkloadSpec
from innobench.util.errors import InputError, nearest
from innobench.util.units import parse_size, parse_switch

DISTRIBUTIONS = ("uniform", "gaussian", "pareto", "special")

# Turns a value from a suite into sysbench's spelling, or raises ValueError.
Kind = Callable[[OptionValue], str]


def on_off(value: OptionValue) -> str:
    return "on" if parse_switch(value) else "off"


def whole(low: int, high: int = 1_000_000) -> Kind:
    def convert(value: OptionValue) -> str:
        if not re.fullmatch(r"[0-9]{1,10}", str(value)) or not low <= int(value) <= high:
            raise ValueError(f"{value!r} is not a whole number from {low} to {high}")
        return str(int(value))

    return convert


def _matching(pattern: str, wanted: str) -> Kind:
    def convert(value: OptionValue) -> str:
        if not re.fullmatch(pattern, str(value)):
            raise ValueError(f"{value!r} is not {wanted}")
        return str(value)

    return convert


def _anything(value: OptionValue) -> str:
    return on_off(value) if isinstance(value, bool) else _matching(r"[^\0]*", "text without a NUL")(value)


_GENERAL: dict[str, Kind] = {
    "db_ps_mode": _matching("auto|disable", "auto or disable"),
    "mysql_compression": on_off,
    "mysql_ignore_errors": _matching(r"all|[0-9]+(,[0-9]+)*", "a list of error numbers such as 1213,1205"),
    "rand_pareto_h": _matching(r"0\.0*[1-9][0-9]*", "a number between 0 and 1"),
    "rand_spec_iter": whole(1),
    "rand_spec_pct": whole(1, 100),
    "rand_spec_res": whole(1, 99),
    "thread_stack_size": lambda value: str(parse_size(value)),
}

_SHAPE = r"tables|table_size"

# Options that the harness sets, or that would change what a cell means, and what to do instead.
_OWNED = {
    r"(num_)?threads": "Set threads in the suite.",
    r"(max_)?time|events|max_requests|forced_shutdown": "Set duration in the suite.",
    r"(tx_)?rate": "Set rates in the suite.",
    r"rand_type": "Set distribution in the suite or on the workload.",
    r"rand_seed": "Set seed in the suite.",
    _SHAPE: "Set tables and rows under [dataset].",
    r"warmup_time": "sysbench 1.0.20 has no such option. Set the times under [warmup].",
    r"rand_zipfian_exp": 'sysbench 1.0.20 has no zipfian distribution. The nearest is distribution = "pareto".',
    r"mysql_ssl.*": "Set tls under [settings], so that the server enforces it.",
    r"percentile|histogram|report_(interval|checkpoints)": "Every percentile is derived from the histogram.",
    r"mysql_(host|port|socket|user|password|db|dry_run|debug)|pgsql_.*|db_(driver|debug)": "Remove it.",
    r"config_file|test|help|version|debug|verbosity": "Remove it.",
}


def check_distribution(name: str) -> str:
    name = name.strip().lower()
    if name.startswith("zipf"):
        raise InputError("sysbench 1.0.20 has no zipfian distribution", 'The nearest is distribution = "pareto".')
    if name not in DISTRIBUTIONS:
        raise InputError(f"there is no key distribution called {name}", nearest(name, DISTRIBUTIONS))
    return name


def check_options(spec: WorkloadSpec, known: Mapping[str, Kind] | None) -> dict[str, str]:
    """The options in sysbench's spelling. `known` is None for a user's script, whose options only sysbench knows."""
    kinds = {**_GENERAL, **(known or {})}
    checked: dict[str, str] = {}
    for written, value in spec.options.items():
        name = written.strip().lstrip("-").replace("-", "_")
        name = name.lower() if name.lower() in kinds else name
        for pattern, fix in _OWNED.items():
            if re.fullmatch(pattern, name) and not (spec.prepare and pattern == _SHAPE):
                raise InputError(f"{spec.name} cannot take the option {written}", fix)
        if not re.fullmatch(r"\w+", name, re.ASCII) or (known is not None and name not in kinds):
            raise InputError(f"{spec.name} has no option called {written}", nearest(name, kinds))
        if name in checked:
            raise InputError(f"{spec.name} is given the option {name} twice", "Remove one.")
        try:
            checked[name] = kinds.get(name, _anything)(value)
        except ValueError as error:
            raise InputError(f"option {written} of {spec.name}: {error}") from None
    return checked
