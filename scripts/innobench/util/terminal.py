"""Tables and sentences for a reader: laid out and coloured by rich on a terminal, and plain anywhere else.

rich is loaded only for a terminal. It is given nothing but `Text`, so a user's label is never read as markup.
"""

import os
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, TextIO

from innobench.util.text import WIDTH, columns, printable

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

# Below this, rich would drop text. The terminal breaks the lines instead.
_NARROWEST = 40
_VERDICT = "verdict"
_COMMAND = re.compile(r"`(innobench |--)[^`]*`")
COLOURS = {"faster": "green", "slower": "red", "equivalent": "cyan", "inconclusive": "yellow"}
WARNING = "yellow"


class Line(NamedTuple):
    """`style` is one of rich's."""

    text: str
    style: str = ""
    indent: str = ""


class Table(NamedTuple):
    """The first row is the header, and `align` has < or > for each column.

    The first `keys` columns say what a row is about. The `elastic` one wraps if the page is too narrow.
    """

    title: str
    rows: Sequence[Sequence[str]]
    align: str
    keys: int = 1
    elastic: int = 0


# A table or a paragraph. An empty line stands between two of them.
Block = Table | Sequence[Line]


def paragraph(sentences: Iterable[str], style: str = "", indent: str = "") -> list[Line]:
    return [Line(sentence, style, indent) for sentence in sentences]


def _wrapped(line: Line, width: int = WIDTH) -> str:
    """A command or a path stays on one line, so that it can be copied."""
    text = _COMMAND.sub(lambda command: command[0].replace(" ", "\0"), printable(line.text))
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    wrapper.initial_indent, wrapper.subsequent_indent = line.indent, f"{line.indent}  "
    return wrapper.fill(text).replace("\0", " ")


def plain(blocks: Iterable[Block]) -> str:
    def lines(block: Block) -> list[str]:
        if isinstance(block, Table):
            return [_wrapped(Line(block.title)), *columns(block.rows, block.align, block.elastic)]
        return list(map(_wrapped, block))

    return "\n\n".join("\n".join(lines(block)) for block in blocks if block)


def width_of(stream: TextIO) -> int:
    """That of its terminal, unless COLUMNS says otherwise."""
    with suppress(ValueError):
        if (given := int(os.environ.get("COLUMNS", ""))) > 0:
            return given
    with suppress(OSError, ValueError):
        return os.get_terminal_size(stream.fileno()).columns or 80
    return 80


def page_width(stream: TextIO) -> int:
    """For sentences. A pipe or a file always gets the same width."""
    return max(min(width_of(stream), WIDTH), _NARROWEST) if stream.isatty() else WIDTH


def console_of(terminal: TextIO) -> "Console":
    from rich.console import Console

    return Console(
        file=terminal,
        force_terminal=True,
        color_system=None if os.environ.get("NO_COLOR") else "auto",
        width=max(width_of(terminal), _NARROWEST),
        height=25,
        markup=False,
        emoji=False,
        highlight=False,
    )


def show(blocks: Iterable[Block]) -> None:
    """On standard output."""
    if not sys.stdout.isatty():
        print(plain(blocks), flush=True)
        return
    console = console_of(sys.stdout)
    with console.capture() as captured:
        for place, part in enumerate(part for block in blocks if block for part in _drawn(block, console.width)):
            if place:
                console.line()
            console.print(part, crop=False)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


def _drawn(block: Block, width: int) -> Iterator["RenderableType"]:
    from rich.console import Group
    from rich.text import Text

    def sentence(line: Line) -> Text:
        return Text(_wrapped(line, min(width, WIDTH)), line.style, overflow="ignore", no_wrap=True)

    if not isinstance(block, Table):
        yield Group(*map(sentence, block))
        return
    for place, shown in enumerate(_parts(block, width)):
        title = [] if place else [sentence(Line(block.title, "bold"))]
        yield Group(*title, _grid(block, shown, width))


def _needed(table: Table, shown: Sequence[int], gap: int) -> int:
    from rich.cells import cell_len

    return sum(max(cell_len(row[column]) for row in table.rows) + gap for column in shown) - gap


def _parts(table: Table, width: int) -> list[list[int]]:
    """The columns that are shown together. What does not fit goes into a further table, with the same keys."""
    header, keys = table.rows[0], list(range(table.keys))
    figures: list[list[int]] = []
    for column in range(table.keys, len(header)):
        if figures and header[column] == _VERDICT:
            figures[-1].append(column)
        else:
            figures.append([column])
    parts = [keys]
    for figure in figures:
        if parts[-1] == keys or _needed(table, [*parts[-1], *figure], 1) <= width:
            parts[-1] = [*parts[-1], *figure]
        else:
            parts.append([*keys, *figure])
    return parts


def _grid(table: Table, shown: Sequence[int], width: int) -> "RenderableType":
    import rich.table
    from rich.text import Text

    header, *rows = table.rows
    gap = 2 if _needed(table, shown, 2) <= width else 1
    grid = rich.table.Table(box=None, padding=(0, gap, 0, 0), pad_edge=False, header_style="bold dim")
    for column in shown:
        grid.add_column(
            Text(header[column]), justify="right" if table.align[column] == ">" else "left", overflow="fold"
        )

    def cell(text: str, column: int) -> Text:
        return Text(printable(text), COLOURS.get(text.partition(" ")[0], "") if header[column] == _VERDICT else "")

    for row in rows:
        grid.add_row(*(cell(row[column], column) for column in shown))
    return grid
