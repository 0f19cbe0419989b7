"""Counters that leave out what happens in the turns of other contenders."""

import threading
from collections.abc import Callable

from innobench.server.telemetry.kernel import Counters


class Pausable:
    """Between `pause` and `resume` every counter stands still. Any thread may sample."""

    def __init__(self, read: Callable[[], Counters]) -> None:
        self._read = read
        self._held: Counters | None = None
        self._skipped: Counters = {}
        self._lock = threading.Lock()

    def sample(self) -> Counters:
        with self._lock:
            values = self._read() if self._held is None else self._held
            return {name: value - self._skipped.get(name, 0) for name, value in values.items()}

    def pause(self) -> None:
        with self._lock:
            self._held = self._read() if self._held is None else self._held

    def resume(self) -> None:
        with self._lock:
            held, self._held = self._held, None
            if held:
                for name, value in self._read().items():
                    if name in held and not name.endswith("_rss_bytes"):
                        self._skipped[name] = self._skipped.get(name, 0) + value - held[name]
