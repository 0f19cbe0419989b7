"""File I/O"""

import re

from innobench.settings.kinds import choice, number
from innobench.settings.model import Observation, Target, Value
from innobench.settings.unit import Lines, Setting, Variable, is_on

_NO_DIRECT_IO = "(?:Failed to set|Setting) O_DIRECT on file"
_LIBAIO, _IO_URING = "Using Linux native AIO", "Using (?:liburing|io_uring)"
# All that the settings here read in an error log.
LOG_EVIDENCE = re.compile(f"{_NO_DIRECT_IO}|{_LIBAIO}|{_IO_URING}")


class DirectIo(Setting):
    def write(self, value: Value, target: Target) -> Lines:
        if target.mariadb(11):
            return {"innodb_data_file_buffering": not value}
        return {"innodb_flush_method": "O_DIRECT" if value else "fsync"}

    def read(self, seen: Observation, target: Target) -> Value | None:
        if seen.limits.get("direct_io") == 0 or re.search(_NO_DIRECT_IO, seen.error_log):
            return False
        if (buffering := is_on(seen, "innodb_data_file_buffering")) is not None:
            return not buffering
        if (method := seen.variables.get("innodb_flush_method", "").upper()) == "O_DIRECT_NO_FSYNC":
            return "on, without fsync"
        return "O_DIRECT" in method if "innodb_flush_method" in seen.variables else None


class RedoDirectIo(Setting):
    def write(self, value: Value, target: Target) -> Lines:
        return {"innodb_log_file_buffering": not value}

    def read(self, seen: Observation, target: Target) -> Value | None:
        buffering = is_on(seen, "innodb_log_file_buffering")
        return None if buffering is None else not buffering

    def effective(self, seen: Observation, target: Target) -> Value | None:
        # Percona Server 5.7 has this one way to it, through a raw option.
        return seen.variables.get("innodb_flush_method") == "ALL_O_DIRECT" or super().effective(seen, target)


def native_back_ends(target: Target) -> list[str]:
    """What the build is linked with, best first. Before it is built, what its origin implies."""
    if (linked := target.contender.build.get("aio")) is not None:
        return [name for name, mark in (("io_uring", "uring"), ("libaio", "libaio")) if mark in linked]
    implied = {"io_uring": target.mariadb(10, 6), "libaio": target.engine.has_libaio}
    return [name for name, has in implied.items() if has]


class AsyncIo(Setting):
    def can(self, value: Value, target: Target) -> bool:
        return value == "simulated" or value in native_back_ends(target)

    def write(self, value: Value, target: Target) -> Lines:
        lines: dict[str, Value] = {"innodb_use_native_aio": value != "simulated"}
        # With both linked, MariaDB tries io_uring first. Naming it would only forbid the fall-back.
        has_choice = target.backported((10, 11, 14), (11, 4, 8), (11, 8, 3), (12, 0, 2))
        if value == "libaio" and has_choice and "io_uring" in native_back_ends(target):
            lines["innodb_linux_aio"] = "aio"
        return lines

    def read(self, seen: Observation, target: Target) -> Value | None:
        if not (native := is_on(seen, "innodb_use_native_aio")):
            return None if native is None else "simulated"
        if not target.mariadb(10, 6) or _LIBAIO in seen.error_log:
            return "libaio"
        if re.search(_IO_URING, seen.error_log):
            return "io_uring"
        return {"aio": "libaio", "io_uring": "io_uring"}.get(seen.variables.get("innodb_linux_aio", ""))


ASYNC_IO = AsyncIo(
    name="async_io",
    options=("innodb_use_native_aio", "innodb_linux_aio"),
    summary="The kind of asynchronous I/O. `simulated` uses InnoDB's own threads, and works in every build.",
    kind=choice(
        "io_uring", "libaio", "simulated", ranked=True, off="simulated", also={"aio": "libaio", "none": "simulated"}
    ),
    on_host=True,
    advice='Check kernel.io_uring_disabled, fs.aio-max-nr and ulimit -l, or set async_io = "simulated".',
)
ON_SIMULATED_IO = (
    "Production builds do not use simulated asynchronous I/O, and it can change results that depend on the disk. "
    "To avoid it, every contender needs a build with libaio. --builds native-aio picks one where the catalogue has "
    "it, and `innobench engines add` takes a vendor's tarball or source."
)

SETTINGS = [
    DirectIo(
        name="direct_io",
        options=("innodb_flush_method", "innodb_data_file_buffering"),
        summary="Use `O_DIRECT` for data files, so that a page that is not in the pool is really read from the disk.",
        on_host=True,
        advice="The file system refuses direct I/O. Choose another data directory, or set direct_io = false.",
    ),
    RedoDirectIo(
        name="redo_direct_io",
        options=("innodb_log_file_buffering",),
        summary="Use `O_DIRECT` for the redo log. Only MariaDB 10.9 and later can.",
        fixed=lambda target: None if target.mariadb(10, 9) else False,
        on_host=True,
        advice="MariaDB buffers redo where it cannot learn the device's block size. Set redo_direct_io = false.",
    ),
    ASYNC_IO,
    Variable(
        options=("innodb_read_io_threads",),
        summary="Threads for background reads.",
        kind=number(1, 64),
    ),
    Variable(
        options=("innodb_write_io_threads",),
        summary="Threads for background writes.",
        kind=number(2, 64),
    ),
]
