"""The figures beside a Markdown report, told apart from a user's pictures in the same folder."""

import struct
import zlib
from pathlib import Path

from innobench.results.targets import beginning

# A PNG file's signature and its first chunk, which has a fixed length.
_HEADER_BYTES = 33


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def _mark(name: str) -> bytes:
    """It holds the file's name, so a copy that a user has given another name is theirs."""
    return _chunk(b"tEXt", f"Comment\0innobench made {name}, and may replace it.".encode(errors="replace"))


def marked(name: str, picture: bytes) -> bytes:
    return picture[:_HEADER_BYTES] + _mark(name) + picture[_HEADER_BYTES:]


def is_marked(path: Path) -> bool:
    return beginning(path)[_HEADER_BYTES:].startswith(_mark(path.name))


def is_unmarked_figure(path: Path) -> bool:
    """A figure without a mark has 120 dots per inch and, unlike matplotlib's usual files, no text at all."""
    resolution = _chunk(b"pHYs", struct.pack(">IIB", 4724, 4724, 1))
    rest = beginning(path)[_HEADER_BYTES:]
    return rest.startswith(resolution) and rest[len(resolution) + 4 :].startswith(b"IDAT")
