"""A CSV file that gains one row a second, and keeps none of them in memory."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

Sample = Callable[[], Mapping[str, float]]

_LEAST_WAIT_SECONDS = 0.02


def _format(value: float | None) -> str:
    if value is None:
        return ""
    return str(int(value)) if value == int(value) else f"{value:.4f}"


class CounterFile:
    """Rows come at the start, each second, and at the end, so that the shortest cell has two.

    Each series has its own thread: a server that answers slowly must not delay the host's counters.
    A `clock` takes the place of the host's, and may stand still at times.
    """

    def __init__(
        self,
        path: Path,
        sample: Sample,
        columns: Sequence[str] | None = None,
        clock: Callable[[], float] | None = None,
    ) -> None:
        self._stamp, self._pace = clock or time.time, clock or time.monotonic
        self.path = path
        self.error: Exception | None = None
        self._sample = sample
        self._ending = threading.Event()
        self._writing = threading.Lock()
        self._closed = False
        first = sample()
        self._columns = columns or sorted(first)
        path.write_text(",".join(("time", *self._columns)) + "\n", encoding="ascii")
        self._write(first)
        self._thread = threading.Thread(target=self._run, name=path.name, daemon=True)
        self._thread.start()

    def _write(self, values: Mapping[str, float]) -> None:
        row = ",".join((f"{self._stamp():.3f}", *(_format(values.get(name)) for name in self._columns)))
        with self._writing:
            if not self._closed:
                with self.path.open("ab") as file:
                    file.write(row.encode() + b"\n")

    def _run(self) -> None:
        began = self._pace()
        try:
            while not self._closed:
                # Ticks that a slow sample overran are skipped, never made up in a burst.
                ending = self._wait_until(began + (self._pace() - began) // 1 + 1)
                self._write(self._sample())
                if ending:
                    return
        except Exception as error:
            if not self._closed:
                self.error = error

    def _wait_until(self, moment: float) -> bool:
        """True if the end came first. A clock that stands still at times takes several waits."""
        while (left := moment - self._pace()) > 0:
            if self._ending.wait(max(left, _LEAST_WAIT_SECONDS)):
                return True
        return self._ending.is_set()

    def ask_to_end(self) -> None:
        self._ending.set()

    def close(self, timeout: float) -> bool:
        """Wait for the last row, and tell whether it came. Afterwards the file never changes."""
        self.ask_to_end()
        self._thread.join(timeout)
        with self._writing:
            self._closed = True
        return not self._thread.is_alive()
