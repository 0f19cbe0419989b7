"""Reading a user's compressed files, and how large they may become."""

import bz2
import codecs
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from innobench.util.units import GIB, MIB

# Percona's 2026 study is 14 times as large unpacked as in xz.
MOST_EXPANSION, LEAST_ALLOWED, MOST_ALLOWED = 200, 512 * MIB, 32 * GIB
# What a file takes on a disk, however small it is.
LEAST_FILE_BYTES = 4096
BROKEN_ARCHIVE = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, OSError, RuntimeError)
UNREADABLE = (OSError, EOFError, lzma.LZMAError, zlib.error)
_UNPACKERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh": bz2.open}


@contextmanager
def unpacked(path: Path, *, text: bool = True) -> Iterator[IO[bytes]]:
    """Its content, whatever its name. A `text` loses the byte order mark of UTF-8.

    Opening and reading raise one of `UNREADABLE`: EOFError if it is cut off.
    """
    with path.open("rb") as raw:
        yield content_of(raw, text=text)


def content_of(raw: io.BufferedReader, *, text: bool = True) -> IO[bytes]:
    """The same for a file that is open."""
    unpack = next((opener for magic, opener in _UNPACKERS.items() if raw.peek().startswith(magic)), None)
    file = unpack(raw) if unpack else raw
    if text and file.peek(len(codecs.BOM_UTF8)).startswith(codecs.BOM_UTF8):
        file.read(len(codecs.BOM_UTF8))
    return file


def version_of(path: Path) -> tuple[int, ...]:
    """It changes when the file does, and so belongs in the key of a cache. It is empty if there is no such file."""
    with suppress(OSError):
        return (status := path.stat()).st_dev, status.st_ino, status.st_size, status.st_ctime_ns
    return ()


def most_unpacked(packed: int) -> int:
    """How many bytes a stranger's packed files may become."""
    return min(max(MOST_EXPANSION * packed, LEAST_ALLOWED), MOST_ALLOWED)
