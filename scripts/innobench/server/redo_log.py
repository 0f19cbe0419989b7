"""The redo log's files. A server only reserves their space, and the first write to such space costs more."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from innobench.server.copying import sync_file
from innobench.util.units import KIB, MIB

_CHUNK = 8 * MIB
# The server may write a little while it is idle, so this much is left alone wherever it would go on.
_ROOM = 64 * KIB
# MySQL makes its 32 files one after the other, when it already answers.
_MYSQL_FILES, _PATIENCE = 32, 5


def _files(data: Path) -> list[Path]:
    return [*data.glob("ib_logfile*"), *data.glob("#innodb_redo/*")]


def _written_parts(descriptor: int) -> Iterator[tuple[int, int]]:
    """A file system counts reserved space as a hole."""
    end = 0
    try:
        while True:
            start = os.lseek(descriptor, end, os.SEEK_DATA)
            end = os.lseek(descriptor, start, os.SEEK_HOLE)
            yield start, end
    except OSError as error:
        if error.errno != errno.ENXIO:  # no more data
            raise


def share_written(data: Path) -> float | None:
    """None if the log is not in this data directory."""
    written = size = 0
    for path in _files(data):
        # MySQL renames its files as it uses them.
        with suppress(FileNotFoundError), path.open("rb", buffering=0) as file:
            written += sum(end - start for start, end in _written_parts(file.fileno()))
            size += os.fstat(file.fileno()).st_size
    return round(written / size, 3) if size else None


def _await_spare_files(data: Path) -> None:
    deadline = time.monotonic() + _PATIENCE
    while (files := list(data.glob("#innodb_redo/*"))) and time.monotonic() < deadline:
        with suppress(FileNotFoundError):
            if len(files) >= _MYSQL_FILES and all(file.stat().st_size for file in files):
                return
        time.sleep(0.01)


def _fill_holes(path: Path, zeros: memoryview) -> None:
    with ExitStack() as stack:
        stack.callback(os.close, descriptor := os.open(path, os.O_RDWR | os.O_NOFOLLOW))
        # What was only read counts as written for as long as it is cached.
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
        size, parts = os.fstat(descriptor).st_size, list(_written_parts(descriptor))
        starts = [_ROOM, *(end + _ROOM for _, end in parts)]
        for start, end in zip(starts, [*(start for start, _ in parts), size], strict=True):
            for offset in range(start, end, _CHUNK):
                os.pwrite(descriptor, zeros[: min(_CHUNK, end - offset)], offset)
                os.posix_fadvise(descriptor, offset, _CHUNK, os.POSIX_FADV_DONTNEED)


def write_once(data: Path) -> None:
    """Write zeros to all that is only reserved, which reads as zeros anyway. Call it before any client writes."""
    _await_spare_files(data)
    zeros = memoryview(bytes(_CHUNK))
    for path in _files(data):
        with suppress(FileNotFoundError):
            _fill_holes(path, zeros)
    for path in _files(data):
        with suppress(FileNotFoundError):
            sync_file(path)
