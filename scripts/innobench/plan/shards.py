"""Dealing a campaign's blocks to hosts."""

import re
from collections.abc import Sequence

from innobench.model.cell import CellKey
from innobench.util.errors import InputError


def parse(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text, re.ASCII)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(f"--shard {text} names no shard", "Write I/N with I from 1 to N, such as 2/4.")
    return int(match[1]), int(match[2])


def cells_of(planned: Sequence[CellKey], index: int, count: int) -> list[CellKey]:
    """The cells of one shard, counted from 1.

    A block holds every contender, so no host is confounded with one. With enough repeats a shard gets whole repeats,
    and so every tier. With fewer, the repeats of each tier still go to different shards.
    """
    blocks = sorted({cell.block for cell in planned})
    if count > len(blocks):
        raise InputError(
            f"{count} shards are more than the campaign's {len(blocks)} blocks",
            f"Use at most {len(blocks)} shards, or add repeats.",
        )
    if count <= max(cell.repeat for cell in planned):
        return [cell for cell in planned if (cell.repeat - 1) % count == index - 1]
    dealt = set(blocks[index - 1 :: count])
    return [cell for cell in planned if cell.block in dealt]
