"""iostat, vmstat and mpstat, whose own output is what other benchmarkers know how to read."""

import os
import re
import signal
from pathlib import Path

from innobench.util.processes import Spawner

# Each prints timestamps and leaves out the sample that covers the time since boot.
ARGUMENTS = {"iostat": ("-dxmtyz", "1"), "vmstat": ("-tnwy", "1"), "mpstat": ("-P", "ALL", "1")}
_ENVIRONMENT = {"S_TIME_FORMAT": "ISO", "S_COLORS": "never"}
_TAIL = 4096


class Collector:
    def __init__(self, name: str, program: Path, spawner: Spawner, path: Path) -> None:
        self.name = name
        self.path = path
        with path.open("wb") as output:
            self.process = spawner.spawn([program, *ARGUMENTS[name]], stdout=output, env=_ENVIRONMENT)

    def _tail(self) -> bytes:
        with self.path.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _TAIL, 0))
            return file.read()

    def refusal(self) -> str | None:
        """Why it cannot work on this host, if it gave up before its first sample. A sandbox may hide its sources."""
        code = self.process.poll()
        if code is None or code <= 0 or re.search(rb"\d\d:\d\d:\d\d", self._tail()):
            return None
        return self._tail().decode(errors="replace").strip().rpartition("\n")[2] or f"exit code {code}"

    def death(self) -> str | None:
        """How it ended, if it did so in the middle of its work."""
        code = self.process.poll()
        if code is None or self.refusal():
            return None
        if code < 0:
            return f"it was ended by signal {-code} ({signal.strsignal(-code)})"
        return f"it ended with exit code {code}"

    def end(self) -> None:
        self.process.kill()
        self.process.wait()

    def trim(self) -> None:
        """The tools flush as they go, so ending them leaves at most part of a line, which is cut off."""
        partial = self._tail().rpartition(b"\n")[2]
        os.truncate(self.path, self.path.stat().st_size - len(partial))
