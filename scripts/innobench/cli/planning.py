"""From the command line to a plan, and what to run instead when --budget would be spent on a demonstration."""

import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from innobench.campaign.forecast import budget
from innobench.campaign.own_prepare import Preparer
from innobench.campaign.planning import make_plan
from innobench.catalogue import Catalogue
from innobench.cli.options import SuiteOptions
from innobench.plan.plan import Plan
from innobench.server.running.login import with_running_servers
from innobench.suite.loader import Chosen
from innobench.util.errors import InputError
from innobench.util.progress import say

_LONG_SECONDS = 30 * 60


def _instead(options: SuiteOptions, small: Chosen, catalogue: Catalogue, given: budget.Budget) -> str:
    """The full size, or else as much of it as the small size has."""

    def least_seconds(other: SuiteOptions) -> int:
        return budget.least_seconds(with_running_servers(other.load(), remote=False, sharded=False), catalogue, given)

    engines = ",".join(dict.fromkeys(spec.label or spec.engine for spec in small.suite.contenders))
    threads = ",".join(map(str, small.suite.threads))
    full = replace(options, size="full")
    flags, least = ["--size", "full"], least_seconds(full)
    for flag, narrower in (
        (["--engines", engines], replace(full, engines=options.engines or engines)),
        (["--threads", threads], replace(full, engines=options.engines or engines, threads=options.threads or threads)),
    ):
        if least > given.seconds and (less := least_seconds(narrower)) < least:
            flags, least = [*flags, *flag], less
    if least <= given.seconds:
        return f"The same time is enough for the full size: use {shlex.join(flags)}."
    return (
        f"The full size needs at least {shlex.join(flags)} --budget {budget.as_option(least)}. "
        "For something in between, extend this suite with a larger [dataset]."
    )


def _within_budget(options: SuiteOptions, chosen: Chosen, catalogue: Catalogue, *, shards: int | None) -> Chosen:
    """The size stays as it is, since another one has other contenders and needs another host."""
    if (seconds := options.budget_seconds()) is None:
        return chosen
    if chosen.suite.check_only:
        return replace(chosen, advice="The budget has no effect, since nothing is timed.")
    given = budget.Budget(seconds, options.repeats is not None, options.duration is not None, shards)
    fitted = budget.fit(chosen, catalogue, given)
    if not chosen.small or seconds < _LONG_SECONDS:
        return fitted
    advice = f"The budget goes into the small data of the {chosen.size} size."
    # The full size may need engines or files that are not there, and this run does not depend on it.
    with suppress(InputError):
        advice += f" {_instead(options, chosen, catalogue, given)}"
    return replace(fitted, advice=advice)


def plan_from(
    options: SuiteOptions,
    chosen: Chosen,
    catalogue: Catalogue,
    data_dir: Path | None,
    *,
    remote: bool = False,
    shard: tuple[int, int] | None = None,
    prepare: bool = True,
    other_hosts: bool = False,
) -> Plan:
    """First do what a plan depends on: look at the servers that already run, and let scripts `prepare` their data.

    The servers run elsewhere if they are `remote`, or if the whole campaign goes to `other_hosts`.
    """
    chosen = with_running_servers(chosen, remote=remote, sharded=bool(shard))
    chosen = Preparer(catalogue, data_dir, say, remote=remote or other_hosts).complete(chosen, run=prepare)
    chosen = _within_budget(options, chosen, catalogue, shards=shard[1] if shard else None)
    return make_plan(chosen, catalogue, remote=remote, shard=shard)
