"""Counts, lists and tables as messages write them."""

import io
import itertools
import json
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence

WIDTH = 100


def decode(content: bytes, errors: str = "strict") -> str:
    """Text as editors save it: UTF-8 with or without a byte order mark, UTF-16 with one, and any line ending."""
    return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content[:3]), errors).read()


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listing(items: Iterable[str], most: int = 12, *, last: str = "and") -> str:
    """`a, b and c`, without repetition, and cut short after `most`."""
    names = list(dict.fromkeys(items))
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f" {last} ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else "".join(names)


def capitalised(text: str) -> str:
    """For the start of a sentence. A name such as p95 stays as it is."""
    return text[0].upper() + text[1:] if text[1:2].isalpha() else text


def too_wide(low: float, high: float) -> bool:
    """Whether an interval says nothing. Two noisy repeats can give bounds whose digits would mean nothing."""
    return high > (10 if low < 1 < high else 100) * low


def interval_text(low: float, high: float, show: Callable[[float], str]) -> str:
    """The interval of a positive figure."""
    return "very wide" if too_wide(low, high) else f"{show(low)} to {show(high)}"


def first_lines(items: Sequence[object], most: int) -> list[str]:
    """A line for each of the first items, and one that counts the rest."""
    return [*map(str, items[:most]), *([f"and {len(items) - most} more"] if items[most:] else [])]


def first_names(names: Sequence[str], most: int) -> str:
    return " ".join([", ".join(names[:most]), *first_lines(names, most)[most:]])


def printable(text: str) -> str:
    """Names and log lines may be a stranger's, and must not steer a terminal or break a JSON file."""
    return "".join(character if character.isprintable() else "?" for character in text)


def wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        printable(text), WIDTH, subsequent_indent=indent + "  ", initial_indent=indent, break_on_hyphens=False
    )


def paragraph(sentences: Iterable[str], indent: str = "") -> str:
    """Each sentence begins a line."""
    return "\n".join(wrap(sentence, indent) for sentence in sentences)


def columns(
    rows: Sequence[Sequence[str]], align: str = "", elastic: int | None = None, under: Sequence[str] = ()
) -> list[str]:
    """Rows padded to line up, with `<` or `>` for each column. The `elastic` one wraps to fit the page.

    `under` has a remark, or nothing, to put under each row.
    """
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    if elastic is not None:
        excess = max(sum(widths) + 2 * len(widths) - WIDTH, 0)
        widths[elastic] = max(widths[elastic] - excess, min(widths[elastic], 8))
    layouts = [f"{side}{width}" for side, width in zip(align.ljust(len(widths), "<"), widths, strict=True)]
    lines = []
    for row, remark in itertools.zip_longest(rows, under):
        pieces = [textwrap.wrap(cell, max(width, 1)) for cell, width in zip(row, widths, strict=True)]
        for cells in itertools.zip_longest(*pieces, fillvalue=""):
            lines.append(("  " + "  ".join(map(format, cells, layouts))).rstrip())
        if remark:
            lines.append(wrap(remark, " " * (widths[0] + 6)))
    return lines


def slug(text: str) -> str:
    """Text made safe as a file name. Different texts can give the same slug, so callers check for that."""
    return re.sub(r"[^a-z0-9.]+", "-", text.lower())[:60].strip("-.") or "x"
