"""The tables of `sysbench prepare`, with its schema and value shapes, but the same rows every time."""

import binascii
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

from innobench.load.datasets.seeded import Seeded, SeededTable, batches_of, noise, numbers
from innobench.model.workload_spec import MAX_ROWS, DatasetSpec
from innobench.util.errors import InputError

# Raise this when a seed gives other rows than before, so that no old snapshot is taken for the new dataset.
GENERATOR = 1
ROW_BYTES = 240
DEFAULT_ROWS = 10_000

_COLUMNS = {
    "id": "INTEGER NOT NULL AUTO_INCREMENT",
    "k": "INTEGER DEFAULT '0' NOT NULL",
    "c": "CHAR(120) DEFAULT '' NOT NULL",
    "pad": "CHAR(60) DEFAULT '' NOT NULL",
}

# Columns c and pad are ten and five groups of eleven digits. This is what follows each group.
_GROUP = 12
_SEPARATORS = b"---------\t----\n"
_WIDTH = _GROUP * len(_SEPARATORS)

# Scales a byte to 0..99 in binary-coded decimal, so that writing it in hexadecimal gives two digits.
_TWO_DIGITS = bytes(int(f"{byte * 100 // 256:02}", 16) for byte in range(256))


@dataclass
class Sbtest(Seeded):
    count: int
    rows: int
    seed: int

    def __post_init__(self) -> None:
        count, rows = self.count, self.rows
        self.key = {"schema": "sbtest", "generator": GENERATOR, "tables": count, "rows": rows, "seed": self.seed}
        self.estimated_bytes = count * rows * ROW_BYTES
        self.table_count = count
        self.load_seconds = count * (0.05 + rows * 10e-6 / min(count, 2))
        # How a script learns the dataset's shape.
        self.options = {"tables": str(count), "table_size": str(rows)}

    @classmethod
    def of(cls, spec: DatasetSpec, seed: int, *, one_table: bool = False) -> Self:
        """With `one_table`, for scripts that read sbtest1 alone, that table gets all the rows."""
        rows = spec.rows or (max(1, spec.size // ROW_BYTES // spec.tables) if spec.size else DEFAULT_ROWS)
        count, rows = (1, rows * spec.tables) if one_table else (spec.tables, rows)
        if rows > MAX_ROWS:
            raise InputError(f"an sbtest table cannot hold {rows:,} rows", f"Its id column ends at {MAX_ROWS:,}.")
        return cls(count, rows, seed)

    def tables(self) -> list[SeededTable]:
        return [
            SeededTable(f"sbtest{number}", _COLUMNS, "id", partial(self._batches, number), [f"INDEX k_{number} (k)"])
            for number in range(1, self.count + 1)
        ]

    def _batches(self, table: int) -> Iterator[list[bytes]]:
        """Whole batches go through bytes operations, which leaves Python one formatting step for each row."""
        rows = self.rows
        for ids in batches_of(rows):
            pairs = noise(len(ids) * _WIDTH // 2, self.seed, table, ids.start, "text").translate(_TWO_DIGITS)
            text = bytearray(binascii.hexlify(pairs))
            text[_GROUP - 1 :: _GROUP] = _SEPARATORS * len(ids)
            keys = numbers(len(ids), self.seed, table, ids.start, "k")
            tails = bytes(text).splitlines()
            yield [b"%d\t%d\t%b" % (id_, k % rows + 1, tail) for id_, k, tail in zip(ids, keys, tails, strict=True)]


def stated_bytes(spec: DatasetSpec) -> int:
    """The size that a suite asks for, also where it gives tables and rows."""
    return spec.size or Sbtest.of(spec, 0).estimated_bytes
