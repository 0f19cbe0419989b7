"""The telling lines of a server's error log."""

import re

from innobench.errors import RunFault

MOST_LINES = 8
_TELLING = re.compile(
    r"\[ERROR\]|^ERROR|\[FATAL\]|got signal|Assertion|terminate called|error while loading|^bwrap:|^setpriv:|^Failed to"
)
_EMPTY = re.compile(r"Aborting$|Plugin '\w+' (init function returned|registration as)")


def telling_lines(log: str) -> list[str]:
    """The first errors, which are the cause of the later ones, or else the last lines."""
    lines = [line.strip()[:300] for line in log.splitlines() if line.strip()]
    errors = [line for line in lines if _TELLING.search(line) and not _EMPTY.search(line)]
    return errors[:MOST_LINES] or lines[-MOST_LINES // 2 :]


def ending(code: int) -> str:
    return f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"


def server_fault(cause: str, log: str) -> RunFault:
    return RunFault(cause, *(telling_lines(log) or ["Its error log is empty."]))
