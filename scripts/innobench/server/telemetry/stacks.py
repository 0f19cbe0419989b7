"""Where the server spent CPU time, from the host's own perf, which must match the host's kernel."""

import os
import re
import select
import shutil
import signal
import subprocess
import tempfile
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from innobench.util.errors import HostError
from innobench.util.processes import Spawner, stop

# Most builds lack frame pointers, so each sample copies this much stack. A budget of samples bounds the file.
_STACK_BYTES = 32_768
_SAMPLES, _MIN_HERTZ, _MAX_HERTZ = 10_000, 9, 199
_ATTACH_SECONDS = 60

_FRAME = re.compile(r"\s+[0-9a-f]+ (.*) \((.*)\)")
_UNKNOWN = "[unknown]"


def fold(lines: Iterable[str]) -> Counter[str]:
    """Count the stacks that `perf script -F comm,ip,sym,dso` prints, each as `thread;outermost;...;innermost`."""
    return Counter(";".join([thread, *reversed(frames)]) for thread, frames in _samples(lines) if frames)


def _samples(lines: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    thread, frames = "", list[str]()
    for line in lines:
        if line.startswith("\t") and (frame := _FRAME.fullmatch(line.rstrip())):
            symbol, file = frame.groups()
            name = f"[{Path(file).name.strip('[]')}]" if symbol == _UNKNOWN else symbol
            if name != _UNKNOWN and not (name.startswith("[") and frames[-1:] == [name]):
                frames.append(name.replace(";", ","))
        elif line.strip():
            yield thread, frames
            thread, frames = line.strip().replace(";", ","), []
    yield thread, frames


def sampling(seconds: int, cpus: int) -> tuple[int, float]:
    """The rate in hertz, and for how many seconds in the middle of the run the budget of samples lasts."""
    hertz = max(_MIN_HERTZ, min(_MAX_HERTZ, _SAMPLES // (seconds * cpus)))
    return hertz, min(seconds, _SAMPLES / (hertz * cpus))


class Sampler:
    def __init__(self, spawner: Spawner, pid: int, seconds: int, folder: Path) -> None:
        self._spawner, self._pid, self._seconds, self._folder = spawner, pid, seconds, folder
        self._cleanup = ExitStack()

    def start(self) -> None:
        """Return once perf is attached. It follows the threads that the server creates later."""
        if not (perf := shutil.which("perf")):
            raise HostError("No flame graph: perf is not on the server host's PATH.", "On Debian, install linux-perf.")
        self._perf = perf
        self._data, self._messages = self._temporary(), self._temporary()
        self._hertz, self._window = sampling(self._seconds, len(os.sched_getaffinity(self._pid)))
        options = f"--event=cpu-clock --freq={self._hertz} --call-graph=dwarf,{_STACK_BYTES} --pid={self._pid}"
        self._process = self._spawn(
            f"record {options} --no-buildid --no-buildid-cache --no-bpf-event --delay=-1 --control=fd:0,1",
            subprocess.PIPE,
        )
        assert self._process.stdin and self._process.stdout
        begins = (self._seconds - self._window) / 2
        self._tell("disable" if begins else "enable")
        poll = select.poll()
        poll.register(self._process.stdout, select.POLLIN)
        if not poll.poll(_ATTACH_SECONDS * 1000) or not os.read(self._process.stdout.fileno(), 16).startswith(b"ack"):
            raise self._failure()
        for command, when in (("enable", begins), ("disable", begins + self._window)) if begins else ():
            (timer := threading.Timer(when, self._tell, [command])).start()
            self._cleanup.callback(timer.join)
            self._cleanup.callback(timer.cancel)

    def _tell(self, command: str) -> None:
        """If perf has ended, its own message tells why."""
        assert self._process.stdin
        with suppress(BrokenPipeError):
            os.write(self._process.stdin.fileno(), f"{command}\n".encode())

    def stop(self, notes: list[str]) -> str:
        """The folded stacks. Call it while the server still runs, since perf finds its files through its root."""
        stop(self._process, _ATTACH_SECONDS, signal.SIGINT)
        script = self._spawn("script --force --no-inline --fields=comm,ip,sym,dso", subprocess.DEVNULL)
        assert script.stdout
        stacks = fold(line.decode(errors="replace") for line in script.stdout)
        if not stacks:
            raise self._failure()
        total = stacks.total()
        window = f", over {self._window:.0f} s in the middle of the run" if self._window < self._seconds else ""
        notes.append(f"perf took {total:,} samples of the server's CPU time, at {self._hertz} Hz{window}.")
        nameless = sum(count for stack, count in stacks.items() if stack.endswith("]")) / total
        if nameless > 0.2:
            notes.append(f"{nameless:.0%} of them are in code without symbols, shown as its file's name in brackets.")
        return "".join(f"{stack} {count}\n" for stack, count in sorted(stacks.items()))

    def abort(self) -> None:
        self._cleanup.close()

    def _temporary(self) -> IO[bytes]:
        """A file without a name, so that not even kill -9 leaves hundreds of megabytes behind."""
        return self._cleanup.enter_context(tempfile.TemporaryFile(dir=self._folder))

    def _spawn(self, arguments: str, stdin: int) -> subprocess.Popen[bytes]:
        verb, *options = arguments.split()
        data = f"--{'output' if verb == 'record' else 'input'}=/proc/{os.getpid()}/fd/{self._data.fileno()}"
        process = self._spawner.spawn(
            [self._perf, verb, data, *options],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=self._messages,
            env={"PATH": os.environ.get("PATH", "")},
        )
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process

    def _failure(self) -> HostError:
        self._messages.seek(0)
        message = " ".join(self._messages.read(4096).decode(errors="replace").split())[:300]
        return HostError(
            f"No flame graph: perf took no samples ({message or 'it printed nothing'}).",
            "It needs root, or the server's own user and kernel.perf_event_paranoid at 2 or lower.",
        )
