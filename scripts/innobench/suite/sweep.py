"""Reading a sweep: one setting or raw option, and the values that it is to take."""

import csv

from innobench import settings
from innobench.settings.intent import setting_named
from innobench.settings.kinds import show
from innobench.settings.options import POOL_SIZE, normal_name
from innobench.util.errors import InputError

_FORM = "Write it like io_capacity=200,1000,5000, or in a suite as sweep = { io_capacity = [200, 1000, 5000] }."
# These are axes of every campaign already.
_AXES = {
    **dict.fromkeys(("tier", "tiers", "buffer_pool", "buffer_pool_size", POOL_SIZE), "--tiers"),
    **{name: f"--{name}" for name in ("threads", "rates", "workloads", "engines")},
}


def _spelling(name: str, value: object) -> str:
    if setting_named(name):
        [parsed] = settings.parse({name: value}).values()
        return show(parsed)
    return settings.parse_options({name: value})[name]


def _values(name: str, given: object) -> list[str]:
    """A value that has commas of its own stands in double quotes."""
    listed = (
        next(csv.reader([" ".join(given.splitlines())], skipinitialspace=True), []) if isinstance(given, str) else given
    )
    values, problems = list[str](), list[str]()
    for value in listed if isinstance(listed, list) else [listed]:
        try:
            values += [_spelling(name, value)] if isinstance(given, list) or str(value).strip() else []
        except InputError as error:
            problems += [error.cause, *error.details]
    problems += [f"the sweep has {name}={value} twice" for value in values if values.count(value) > 1]
    if problems:
        raise InputError(*dict.fromkeys(problems))
    if len(values) < 2:
        raise InputError(f"a sweep of {name} needs two values or more", _FORM)
    return values


def parse_sweep(raw: object) -> dict[str, list[str]]:
    """From `NAME=A,B` or a table with one key. The name and the values are in their one spelling."""
    if isinstance(raw, str) and "=" in raw:
        raw = dict([raw.split("=", 1)])
    if not isinstance(raw, dict):
        raise InputError(f"{raw!r} is not a sweep", _FORM)
    if len(raw) > 1:
        raise InputError(f"a campaign sweeps one name, and this has {', '.join(raw)}", "Run a campaign for each.")
    swept = {}
    for written, given in raw.items():
        name = setting.name if (setting := setting_named(written)) else normal_name(written)
        if name in _AXES:
            raise InputError(f"{name} cannot be swept, since it is part of every campaign", f"Use {_AXES[name]} A,B,C.")
        swept[name] = _values(name, given)
    return swept
