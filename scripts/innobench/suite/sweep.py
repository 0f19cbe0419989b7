"""Reading a sweep: up to three settings or raw options, and the values that each is to take."""

import csv
from itertools import combinations

from innobench import settings
from innobench.model.contender import MOST_SWEPT_NAMES
from innobench.settings.intent import setting_for, setting_named
from innobench.settings.kinds import show
from innobench.settings.options import POOL_SIZE, Option, normal_name
from innobench.settings.unit import Variable
from innobench.util.errors import InputError
from innobench.util.text import listing

_FORM = "Write it like io_capacity=200,1000,5000, or in a suite as sweep = { io_capacity = [200, 1000, 5000] }."
# These are axes of every campaign already.
_AXES = {
    "kernel": "--kernels",
    **dict.fromkeys(("tier", "tiers", "buffer_pool", "buffer_pool_size", POOL_SIZE), "--tiers"),
    **{name: f"--{name}" for name in ("threads", "rates", "workloads", "engines")},
}


def spelling(name: str, value: object) -> str:
    if setting_named(name):
        [parsed] = settings.parse({name: value}).values()
        return show(parsed)
    return settings.parse_options({name: value})[name]


def listed_values(text: str) -> list[str]:
    """A value that has commas of its own stands in double quotes."""
    values = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [value for value in values if value.strip()]


def _values(name: str, given: object) -> list[str]:
    listed = listed_values(given) if isinstance(given, str) else given
    values, problems = list[str](), list[str]()
    for value in listed if isinstance(listed, list) else [listed]:
        try:
            values += [spelling(name, value)] if isinstance(given, list) or str(value).strip() else []
        except InputError as error:
            problems += [error.cause, *error.details]
    problems += [f"the sweep has {name}={value} twice" for value in values if values.count(value) > 1]
    if problems:
        raise InputError(*dict.fromkeys(problems))
    if len(values) < 2:
        raise InputError(f"a sweep of {name} needs two values or more", _FORM)
    return values


def _newest_name(variable: str) -> str:
    if isinstance(owner := setting_for(variable), Variable):
        return owner.options[0]
    return variable.replace("slave", "replica").replace("master", "source")


def _variables(name: str) -> set[str]:
    """The server variables that a swept name sets."""
    setting = setting_named(name)
    return set(map(_newest_name, setting.options if setting else [Option(name).variable]))


def parse_sweep(raw: object) -> dict[str, list[str]]:
    """From `NAME=A,B` or a table with a key for each name. The names and the values are in their one spelling."""
    if isinstance(raw, str) and "=" in raw:
        raw = dict([raw.split("=", 1)])
    if not isinstance(raw, dict):
        raise InputError(f"{raw!r} is not a sweep", _FORM)
    if len(raw) > MOST_SWEPT_NAMES:
        raise InputError(
            f"a campaign sweeps at most {MOST_SWEPT_NAMES} names, and this has {len(raw)}: {listing(raw)}",
            "Give the others one value each, with --set or --my-cnf, and sweep them in another campaign.",
        )
    swept = {}
    for written, given in raw.items():
        name = setting.name if (setting := setting_named(written)) else normal_name(written)
        if name in _AXES:
            raise InputError(f"{name} cannot be swept, since it is part of every campaign", f"Use {_AXES[name]} A,B,C.")
        if name in swept:
            raise InputError(f"the sweep has {name} twice, in different spellings", "Give all its values in one list.")
        swept[name] = _values(name, given)
    for first, second in combinations(swept, 2):
        if shared := _variables(first) & _variables(second):
            raise InputError(
                f"{first} and {second} cannot be crossed, since both set {listing(sorted(shared))}",
                "Sweep only one of the two.",
            )
    return swept
