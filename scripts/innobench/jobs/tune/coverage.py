"""What a search has covered, and what it could not see."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from innobench.jobs.tune.answer import Promising, Refused
from innobench.jobs.tune.bench import Servers
from innobench.jobs.tune.options.choice import has_option
from innobench.jobs.tune.search.model import Changes
from innobench.jobs.tune.search.strategy import Found
from innobench.settings.known import SETTINGS
from innobench.util.text import listing
from innobench.util.units import format_duration, format_size

# With a larger share of the options untried, or a larger gain that noise could hide, "nothing better" is no answer.
_MOST_UNTRIED, _MOST_MISSED = 0.2, 0.25
_TRIED_RUNS = 2


class Coverage(NamedTuple):
    """`may_have_missed` is a gain that most of the options which were tried would have shown."""

    tried: list[str]
    untried: list[str]
    refused: list[Refused]
    promising: list[Promising]
    may_have_missed: float | None

    @property
    def is_enough(self) -> bool:
        is_wide = bool(self.tried) and len(self.untried) <= _MOST_UNTRIED * (len(self.tried) + len(self.untried))
        return is_wide and not self.promising and (self.may_have_missed or 0) <= _MOST_MISSED


def coverage_of(servers: Servers, found: Found) -> Coverage:
    standing, space = found.standing, found.standing.space
    first, errors = [step for step in space.steps if not step.after], space.by_step(standing.effects.error)
    too_large = (step for step in first if not servers.allows({step.option: step.value}))
    refused = standing.failures.refused | dict.fromkeys(too_large, "it needs more memory than --memory allows")
    seen = [step for step in first if standing.runs[step] >= _TRIED_RUNS or step in space.taken(found.winner)]
    tried = list(dict.fromkeys(step.option for step in first if step in seen or step in refused))
    unseen_steps = (step for step in first if step not in seen and step not in refused)
    untried = (f"{step.option}={step.value}" if step.option in tried else step.option for step in unseen_steps)
    of_losers = sorted(errors[step] for step in seen if step.option not in found.winner)
    large = {step: ratio for step, ratio in found.undecided.items() if ratio > 1 + 2 * servers.job.margin}
    return Coverage(
        tried,
        list(dict.fromkeys(untried)),
        [Refused(option=step.option, value=step.value, problem=problem) for step, problem in refused.items()],
        [Promising(option=step.option, value=step.value, ratio=ratio) for step, ratio in large.items()],
        math.expm1(min(2 * of_losers[len(of_losers) * 3 // 4], 5)) if of_losers else None,
    )


def unseen(servers: Servers, best: Changes) -> Iterator[str]:
    start, wishes = servers.choice.start, servers.job.wishes
    if start.writes and (filling := servers.seconds_to_fill(best)) > servers.longest_warm_up:
        yield (
            f"The redo log of {format_size(servers.choice.redo_bytes(best))} would fill after about "
            f"{format_duration(filling)} of this load, and no run was that long. Under longer load, a larger log or "
            "other flushing options may help."
        )
    buffered = SETTINGS["direct_io"].read(start.seen, start.target) is False
    if buffered and not {"innodb_flush_method", "innodb_data_file_buffering"} & best.keys():
        yield "The server reads its files through the host's page cache, which the memory limit does not count."
    if absent := [name for name in (*wishes.tried, *wishes.freed) if not has_option(start, name)]:
        yield f"{start.target.engine.id} has no variable {listing(absent)}, so that was not tried."
