"""The last line of a terminal, with a progress bar. It has no thread and no timer, and is drawn only when told."""

import sys
from functools import lru_cache

from rich.cells import cell_len, set_cell_size
from rich.console import RenderableType
from rich.progress_bar import ProgressBar
from rich.text import Text

from innobench.util.terminal import WARNING, console_of, width_of
from innobench.util.text import printable

_WIDEST_BAR, _NARROWEST_BAR = 24, 8


class StatusLine:
    """Its methods give the text to write on standard error. The cursor is never hidden, so a kill leaves no trace."""

    def __init__(self) -> None:
        self._console = console_of(sys.stderr)
        # rich is asked only when the bar has moved, which is between two measurements.
        self._bar = lru_cache(maxsize=4)(self._draw_bar)

    def erased(self) -> str:
        return f"\r{' ' * (width_of(sys.stderr) - 1)}\r" if self._console.is_dumb_terminal else "\r\x1b[K"

    def status(self, text: str, done: int, total: int) -> str:
        """On a narrow terminal the bar gives way to the words."""
        room, text = width_of(sys.stderr) - 1, printable(text)
        size = max(min(room - 72, _WIDEST_BAR), _NARROWEST_BAR)
        bar = self._bar(done, total, size) if total and room >= 64 else ""
        room -= size + 1 if bar else 0
        if cell_len(text) > room > 3:
            # The end says what is happening, so the middle is left out.
            end = text[-(room // 2) :]
            end = end if cell_len(end) < room - 3 else ""
            text = f"{set_cell_size(text, room - cell_len(end) - 3)}...{end}"
        return self.erased() + bar + text

    def message(self, text: str) -> str:
        """A line that stays."""
        word, colon, rest = text.partition(":")
        shown = self._rendered(Text(word + colon, WARNING)) + rest if word == "warning" else text
        return f"{self.erased()}{shown}\n"

    def _draw_bar(self, done: int, total: int, size: int) -> str:
        bar = self._rendered(ProgressBar(total, done, width=size, complete_style="green", finished_style="green"))
        # Without colour, rich draws only the part that is done.
        return bar + " " * (size + 1 - Text.from_ansi(bar).cell_len)

    def _rendered(self, what: RenderableType) -> str:
        with self._console.capture() as captured:
            self._console.print(what, end="")
        return captured.get()
