"""Why a server is slow: its waits and its stacks during one sysbench run. Such a run is never a measurement."""

from pathlib import Path

from innobench.load.sql import Endpoint
from innobench.server.telemetry.stacks import Sampler
from innobench.server.telemetry.waits import Waits
from innobench.util.errors import HostError
from innobench.util.processes import Spawner

# For the server's command line, because a mutex is only timed if its instrument was on when it was created.
# The 5.5 series have no option for instruments, and turn them all on.
SERVER_OPTIONS = (
    "--performance-schema=ON",
    "--loose-performance-schema-instrument=wait/synch/%=ON",
    "--loose-performance-schema-instrument=wait/io/file/%=ON",
)


class Profiler:
    """Runs on the server's host, outside the container, whose system call filter blocks perf.

    If the waits or the stacks cannot be had there, their file is absent and notes.txt says why.
    """

    def __init__(self, spawner: Spawner, endpoint: Endpoint, server_pid: int, folder: Path, *, seconds: int) -> None:
        self.folder = folder
        self._sources: dict[str, Waits | Sampler] = {
            "waits.csv": Waits(endpoint),
            "stacks.folded": Sampler(spawner, server_pid, seconds, folder),
        }
        self._notes: list[str] = []

    def start(self) -> None:
        for name, source in list(self._sources.items()):
            try:
                source.start()
            except HostError as reason:
                self._notes.append(" ".join([reason.cause, *reason.details]))
                self._sources.pop(name).abort()

    def stop(self) -> list[str]:
        """Write the files, and return the notes."""
        try:
            for name, source in self._sources.items():
                try:
                    (self.folder / name).write_text(source.stop(self._notes), encoding="utf-8")
                except HostError as reason:
                    self._notes.append(" ".join([reason.cause, *reason.details]))
        finally:
            self.abort()
        (self.folder / "notes.txt").write_text("".join(f"{note}\n" for note in self._notes), encoding="utf-8")
        return self._notes

    def abort(self) -> None:
        for source in self._sources.values():
            source.abort()
