"""Running sysbench once: its command line, its live output, an early stop and an outer deadline."""

import os
import select
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from innobench.catalogue import Catalogue
from innobench.errors import RunFault
from innobench.load.outcome import Observed, SysbenchOutcome, judge
from innobench.pauses import PauseWatch
from innobench.results.sysbench import Interval, parse_interval
from innobench.sql import Endpoint
from innobench.workloads.workload import LUA, Workload

OnInterval = Callable[[Interval], str | None]

# sysbench gives its threads 30 s to connect, but starts counting only once it has created them all.
_START_SECONDS = 120
# After a fatal error the other threads may wait for ever on the one that failed.
_FATAL_SECONDS = 5


@dataclass(frozen=True)
class Sysbench:
    """`tls` holds the server's cert.pem and key.pem. `grace` is how long a run may outlast its time."""

    catalogue: Catalogue
    cpus: Sequence[int] = ()
    tls: Mapping[str, str] | None = None
    grace: float = 120

    def run(
        self,
        workload: Workload,
        endpoint: Endpoint,
        *,
        threads: int,
        seconds: int,
        rate: int | None = None,
        seed: int,
        output: Path,
        on_start: Callable[[int], None] | None = None,
        on_interval: OnInterval | None = None,
        measured: bool = True,
    ) -> SysbenchOutcome:
        """Run for `seconds`, or until `on_interval` gives a reason to stop. A warm-up or ramp is not `measured`."""
        command = self.command(workload, endpoint, threads=threads, seconds=seconds, rate=rate, seed=seed)
        with ExitStack() as stack:
            # The password, behind the byte that launch.lua watches. The file has no name, so no crash leaves it.
            control = stack.enter_context(tempfile.TemporaryFile(buffering=0))
            control.write(f'0\nmysql-password="{endpoint.password}"\n'.encode())
            log = stack.enter_context(output.open("wb", buffering=0))
            process = self.catalogue.spawner.spawn(
                command,
                stdin=control,
                stdout=subprocess.PIPE,
                env=self._environment(workload),
                cpus=self.cpus,
                cwd=self._certificates(stack),
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            pauses = stack.enter_context(closing(PauseWatch(seconds, process.pid)))

            def each_second(interval: Interval) -> str | None:
                pauses.check()
                return on_interval(interval) if on_interval else None

            if on_start:
                on_start(process.pid)
            observed = self._follow(process, log, control, seconds, each_second)
            # First, since a suspended run also looks like one that hung, or that was too short.
            pauses.check()
        text = output.read_text(encoding="utf-8", errors="replace")
        return judge(text, observed, workload, threads=threads, seconds=seconds, rate=rate, measured=measured)

    def command(
        self, workload: Workload, endpoint: Endpoint, *, threads: int, seconds: int, rate: int | None, seed: int
    ) -> list[str | Path]:
        if seconds < 1:
            raise RunFault(f"sysbench cannot run for {seconds} seconds", "It takes 0 to mean for ever.")
        login = {**endpoint.address, "user": endpoint.user, "db": endpoint.database, "ssl": "on" if self.tls else "off"}
        options = {
            "config-file": "/proc/self/fd/0",
            "db-driver": "mysql",
            **{f"mysql-{name}": value for name, value in login.items()},
            "threads": threads,
            "time": seconds,
            "rate": rate or 0,
            "rand-type": workload.distribution,
            "rand-seed": seed % (2**31 - 1) + 1,  # never 0, which means the clock
            "report-interval": 1,
            "percentile": 95,
            "histogram": "on",
            **{name.replace("_", "-"): value for name, value in workload.options.items()},
        }
        flags = [f"--{name}={value}" for name, value in options.items()]
        return [self.catalogue.tool("sysbench"), LUA / "launch.lua", *flags, "run"]

    def _environment(self, workload: Workload) -> dict[str, str]:
        """sysbench looks for scripts in the working directory and /usr before its own. These paths replace that."""
        bundled = self.catalogue.sysbench_scripts
        script = workload.script if isinstance(workload.script, Path) else bundled / f"{workload.script}.lua"
        return {
            "INNOBENCH_SCRIPT": str(script),
            "INNOBENCH_RECORDED": str(LUA / "recorded.lua"),
            "INNOBENCH_MODULES": "".join(f"{name}\t{path}\n" for name, path in workload.modules.items()),
            "INNOBENCH_DATA_FILES": "".join(f"{name}\t{path}\n" for name, path in workload.data_files.items()),
            **self.catalogue.client_env,
            "LUA_CPATH": "",
        }

    def _certificates(self, stack: ExitStack) -> Path | None:
        """With TLS, sysbench 1.0 reads three files of fixed names from its working directory."""
        if not self.tls:
            return None
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="innobench-tls-")))
        for name, own in {"cacert.pem": "cert.pem", "client-cert.pem": "cert.pem", "client-key.pem": "key.pem"}.items():
            (folder / name).write_text(self.tls[own], encoding="ascii")
        return folder

    def _follow(
        self,
        process: subprocess.Popen[bytes],
        log: IO[bytes],
        control: IO[bytes],
        seconds: int,
        on_interval: OnInterval,
    ) -> Observed:
        observed = Observed(deadline=time.monotonic() + _START_SECONDS)
        for line in _lines(process, log, observed):
            if line.startswith("Threads started!") and observed.began is None:
                observed.began, observed.deadline = time.time(), time.monotonic() + seconds + self.grace
            elif line.startswith(("Latency histogram", "SQL statistics:")):
                observed.ended = observed.ended or time.time()
            elif line.startswith("FATAL:"):
                observed.deadline = min(observed.deadline, time.monotonic() + _FATAL_SECONDS)
            elif interval := parse_interval(line):
                reason = on_interval(interval)
                if reason and not observed.stopped and interval.second < seconds:
                    observed.stopped, observed.stopped_at = reason, interval.second
                    observed.deadline = min(observed.deadline, time.monotonic() + self.grace)
                    os.pwrite(control.fileno(), b"1", 0)
        observed.ended = observed.ended or time.time()
        return observed


def _lines(process: subprocess.Popen[bytes], log: IO[bytes], observed: Observed) -> Iterator[str]:
    """Copy the output to the log, and end with the process or at the deadline. It sleeps unless sysbench prints."""
    assert process.stdout
    poll, pending = select.poll(), b""
    poll.register(process.stdout, select.POLLIN)
    while (left := observed.deadline - time.monotonic()) > 0:
        if not poll.poll(min(left, 3600) * 1000):
            continue
        if not (chunk := os.read(process.stdout.fileno(), 65_536)):
            with suppress(subprocess.TimeoutExpired):
                observed.exit_code = process.wait(max(left, _FATAL_SECONDS))
            return
        log.write(chunk)
        *lines, pending = (pending + chunk).split(b"\n")
        yield from (line.decode(errors="replace") for line in lines)
