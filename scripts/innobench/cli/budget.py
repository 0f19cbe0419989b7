"""`--budget`, and what to run instead when it would be spent on a demonstration."""

import shlex
from contextlib import suppress
from dataclasses import replace

from innobench.catalogue import Catalogue
from innobench.cli.options import SuiteOptions
from innobench.plan import budget
from innobench.suite.loader import Chosen
from innobench.util.errors import InputError

_LONG_SECONDS = 30 * 60


def _instead(options: SuiteOptions, small: Chosen, catalogue: Catalogue, given: budget.Budget) -> str:
    """The full size, or else as much of it as the small size has."""
    engines = ",".join(dict.fromkeys(spec.label or spec.engine for spec in small.suite.contenders))
    threads = ",".join(map(str, small.suite.threads))
    full = replace(options, size="full")
    flags, least = ["--size", "full"], budget.least_seconds(full.load(), catalogue, given)
    for flag, narrower in (
        (["--engines", engines], replace(full, engines=options.engines or engines)),
        (["--threads", threads], replace(full, engines=options.engines or engines, threads=options.threads or threads)),
    ):
        if least > given.seconds and (less := budget.least_seconds(narrower.load(), catalogue, given)) < least:
            flags, least = [*flags, *flag], less
    if least <= given.seconds:
        return f"The same time is enough for the full size: use {shlex.join(flags)}."
    return (
        f"The full size needs at least {shlex.join(flags)} --budget {budget.as_option(least)}. "
        "For something in between, extend this suite with a larger [dataset]."
    )


def within_budget(options: SuiteOptions, chosen: Chosen, catalogue: Catalogue, *, shards: int | None) -> Chosen:
    """The size stays as it is, since another one has other contenders and needs another host."""
    if (seconds := options.budget_seconds()) is None:
        return chosen
    given = budget.Budget(seconds, options.repeats is not None, options.duration is not None, shards)
    fitted = budget.fit(chosen, catalogue, given)
    if not chosen.small or seconds < _LONG_SECONDS:
        return fitted
    advice = f"The budget goes into the small data of the {chosen.size} size."
    # The full size may need engines or files that are not there, and this run does not depend on it.
    with suppress(InputError):
        advice += f" {_instead(options, chosen, catalogue, given)}"
    return replace(fitted, advice=advice)
