"""Standard output and error that outlast their reader, so that a closed pipe or terminal changes no outcome."""

import errno
import io
import os
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Outlet(io.FileIO):
    """Once nobody reads it, it leads to /dev/null."""

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self.unread = False
        # From a file, EIO would mean a failing disk.
        self._ends = (errno.EPIPE, errno.ECONNRESET, errno.EIO if self.isatty() else None)

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in self._ends:
                raise
        self.unread = True
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), self.fileno())
        return super().write(data)


def _replaced(stream: TextIO | None, *, by_line: bool) -> TextIO:
    outlet = _Outlet(stream.fileno() if stream else os.open(os.devnull, os.O_WRONLY))
    encoding, by_line = stream.encoding if stream else None, by_line or outlet.isatty()
    return io.TextIOWrapper(io.BufferedWriter(outlet), encoding, "backslashreplace", line_buffering=by_line)


def install() -> None:
    sys.stdout, sys.stderr = _replaced(sys.stdout, by_line=False), _replaced(sys.stderr, by_line=True)


def output_is_unread() -> bool:
    """For a command that would otherwise work out a long output for nobody."""
    return getattr(getattr(sys.stdout.buffer, "raw", None), "unread", False)
