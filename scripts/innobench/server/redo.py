"""How much of a server's redo log has been written. The first write to space that is only reserved costs more."""

import errno
import os
from contextlib import suppress
from pathlib import Path


def _written_bytes(descriptor: int) -> int:
    """A file system counts reserved space as a hole."""
    written = end = 0
    try:
        while True:
            start = os.lseek(descriptor, end, os.SEEK_DATA)
            end = os.lseek(descriptor, start, os.SEEK_HOLE)
            written += end - start
    except OSError as error:
        if error.errno != errno.ENXIO:  # no more data
            raise
    return written


def written_share(data: Path) -> float | None:
    """None if the log is not in this data directory."""
    written = size = 0
    for path in (*data.glob("ib_logfile*"), *data.glob("#innodb_redo/*")):
        # MySQL renames its files as it uses them.
        with suppress(FileNotFoundError), path.open("rb", buffering=0) as file:
            written += _written_bytes(file.fileno())
            size += os.fstat(file.fileno()).st_size
    return round(written / size, 3) if size else None
