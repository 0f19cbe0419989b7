"""Standard output and error that outlast their reader, so that a closed pipe or terminal changes no outcome."""

import errno
import io
import os
import stat
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Output(io.FileIO):
    """When its reader is gone, it writes to /dev/null. Other errors are raised once, or for `messages` never."""

    def __init__(self, descriptor: int, *, messages: bool) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self.unread = False
        self._messages = messages

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # A closed terminal gives EIO, which from a file would mean a failing disk.
            hung_up = error.errno == errno.EIO and stat.S_ISCHR(os.fstat(self.fileno()).st_mode)
            self.unread = hung_up or isinstance(error, ConnectionError)
            if self.unread or not self._messages:
                os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if self.unread or self._messages:
                return memoryview(data).nbytes
            raise


def _replaced(stream: TextIO | None, *, messages: bool) -> TextIO:
    output = _Output(stream.fileno() if stream else os.open(os.devnull, os.O_WRONLY), messages=messages)
    encoding, by_line = stream.encoding if stream else None, messages or output.isatty()
    return io.TextIOWrapper(io.BufferedWriter(output), encoding, "backslashreplace", line_buffering=by_line)


def install() -> None:
    sys.stdout, sys.stderr = _replaced(sys.stdout, messages=False), _replaced(sys.stderr, messages=True)


def output_is_unread() -> bool:
    """For a command that would otherwise work out a long output for nobody."""
    return getattr(getattr(sys.stdout.buffer, "raw", None), "unread", False)
