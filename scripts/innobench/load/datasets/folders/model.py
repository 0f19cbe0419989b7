"""What each tool's folder is turned into."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from innobench.load.datasets.source import Source
from innobench.sqltext.splitter import Statement

# By their names.
Files = Mapping[str, Source]


class Item(NamedTuple):
    """A SQL file, or with `load` a file of rows and the statement that loads it. It works in `database`, if any."""

    source: Source
    database: str = ""
    load: bytes = b""


@dataclass(frozen=True)
class Folder:
    """`session` has the settings that the tool's own loader begins with, and `items` are in the order of loading.

    `held` and `expected` are as in `Making`. `sizes` has the unpacked size of each file of rows that states it.
    """

    files: Files
    session: list[str]
    items: list[Item]
    split: Callable[[Iterable[bytes]], Iterator[Statement]]
    server_version: str = ""
    held: frozenset[str] = frozenset()
    expected: frozenset[str] = frozenset()
    sizes: Mapping[str, int] = field(default_factory=dict)

    def size_of(self, rows: Source) -> int:
        return self.sizes[rows.name] if rows.name in self.sizes else sum(map(len, rows.blocks()))
