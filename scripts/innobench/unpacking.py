"""Reading a user's large text file, which may be compressed."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

UNREADABLE = (OSError, EOFError, lzma.LZMAError, zlib.error)
_UNPACKERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh": bz2.open}


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """Its content, whatever its name. Opening and reading raise one of `UNREADABLE`: EOFError if it is cut off."""
    with path.open("rb") as raw:
        unpack = next((way for magic, way in _UNPACKERS.items() if raw.peek().startswith(magic)), None)
        yield unpack(raw) if unpack else raw
