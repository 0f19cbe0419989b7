"""The telling lines of a server's error log."""

import re
import signal

from innobench.privacy import HIDDEN
from innobench.util.errors import RunFault

MOST_LINES = 8
_TELLING = re.compile(
    r"\[ERROR\]|^ERROR|\[FATAL\]|got signal|Assertion|terminate called|error while loading|^bwrap:|^setpriv:|^Failed to"
)
_EMPTY = re.compile(r"Aborting$|Plugin '\w+' (init function returned|registration as)")
_SIGNALLED = re.compile(r"^Container \S+ terminated by signal (\w+)", re.MULTILINE)
_HARMLESS = re.compile(r"^Attempted to remove disk file system|^Container \S+ (terminated|failed)")
# It may be one of the user's, and goes on until the log's next entry.
_QUOTED_STATEMENT = re.compile(
    r"\b(Statement:|Query(?: \(\w+\))?:).*?(?=^\d{4}-\d\d-\d\d|^Connection ID|\Z)", re.M | re.S
)


def telling_lines(log: str) -> list[str]:
    """The first errors, which are the cause of the later ones, or else the last lines."""
    log = _QUOTED_STATEMENT.sub(rf"\1 {HIDDEN}\n", log)
    lines = [line.strip()[:300] for line in log.splitlines() if line.strip() and not _HARMLESS.match(line)]
    errors = [line for line in lines if _TELLING.search(line) and not _EMPTY.search(line)]
    return errors[:MOST_LINES] or lines[-MOST_LINES // 2 :]


def ending(code: int, log: str) -> str:
    """How a server ended. nspawn tells of a signal only in the log, and bwrap adds 128 to its number."""
    if told := _SIGNALLED.search(log):
        return f"was killed by SIG{told[1]}"
    number = -code if code < 0 else code - 128
    return f"was killed by {signal.Signals(number).name}" if 0 < number < 32 else f"exited with code {code}"


def server_fault(cause: str, log: str) -> RunFault:
    return RunFault(cause, *(telling_lines(log) or ["Its error log is empty."]), log=log)
