"""Whether a server goes on working after it was stopped and continued."""

import re
import time
from contextlib import suppress
from pathlib import Path

from innobench.server.process import Mysqld
from innobench.server.telemetry import kernel
from innobench.util.errors import InputError, RunFault

# For a thread to wake up and end, also on a busy host.
_WAKE_SECONDS = 0.3
# A server that aborts first writes a stack trace, which can take minutes.
_ABORTING = re.compile(r"io_uring_wait_cqe|got signal")


class CannotPause(InputError):
    """The server is spoilt, and has to be ended."""


def _threads(pid: int) -> set[str]:
    """Without io_uring's workers, which the kernel makes and ends as it likes."""
    tasks = Path(kernel.PROC, str(pid), "task").glob("*")
    return {task.name for task in tasks if not kernel.read(task / "comm").startswith(b"iou-")}


def require_survival(server: Mysqld) -> None:
    """A stop makes io_uring's wait return EINTR. Older MariaDB then aborts, or ends the thread that completes all I/O.

    The release that fixed it is not known, and builds carry patches, so the server itself is tried.
    """
    before, log = _threads(server.pid), server.launcher.log
    server.stop_process()
    server.continue_process()
    time.sleep(_WAKE_SECONDS)
    with suppress(RunFault):
        server.check_alive()
        if before <= _threads(server.pid) and not _ABORTING.search(server.launcher.log.removeprefix(log)):
            return
    raise CannotPause(
        f"{server.name} uses io_uring, and does not survive being stopped for the turns of others",
        'Add --no-interleave, or set async_io = "simulated".',
    )
