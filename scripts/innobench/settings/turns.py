"""The settings with which turns do not give the ratios of runs alone. docs/interleaving.md has the measurements."""

import re
from collections.abc import Iterable

from innobench.model.contender import Contender
from innobench.settings.known.binlog import BINLOG, BINLOG_SYNC
from innobench.settings.known.redo import COMMIT_DURABILITY
from innobench.settings.known.server import THREAD_POOL
from innobench.settings.model import Target
from innobench.util.units import switch

# Settings and options that bear on InnoDB's work in the background.
_BACKGROUND = re.compile("io_capacity|flush|dirty|lru_|cleaner|purge|undo|redo_(log_)?capacity|log_file_size")


def _has_thread_pool(target: Target) -> bool:
    if handling := target.raw.get("thread_handling"):
        return handling.lower() == "pool-of-threads"
    return THREAD_POOL.wanted(target) is True


def _syncs_at_commit(target: Target) -> tuple[bool, bool]:
    """Whether a commit waits for the redo log, and for a binary log. Both count unless the suite turns them off."""
    log_bin = target.raw.get("log_bin")
    has_file = switch(log_bin) is not False if log_bin else BINLOG.wanted(target) not in ("off", "innodb")
    return COMMIT_DURABILITY.expected(target) in ("sync", None), has_file and BINLOG_SYNC.count(target, 1) == 1


def against_turns(contenders: Iterable[Contender]) -> list[str]:
    """A sentence for each reason to measure these contenders alone."""
    targets = [Target(contender) for contender in contenders]
    if unpausable := [target.contender.label for target in targets if not target.contender.can.pause]:
        return [f"{label} already runs, and cannot be stopped for the turns of others." for label in unpausable]
    reasons = []
    if any(target.contender.kernel for target in targets):
        reasons.append("Turns have not been checked against runs alone in a virtual machine.")
    if any(map(_has_thread_pool, targets)):
        reasons.append("A thread pool finds stalls by a timer, which goes on in the turns of the others.")
    if len(set(map(_syncs_at_commit, targets))) > 1:
        reasons.append("The contenders differ in what they sync at commit, and turns understate the cost of that.")
    swept = (name for target in targets if target.contender.sweep for name in target.contender.sweep.values)
    if any(map(_BACKGROUND.search, swept)):
        reasons.append("The sweep is of flushing or purge, whose timers go on in the turns of the others.")
    return reasons
