"""Running sysbench once: its command line and environment, and a run that has the host to itself."""

import os
import ssl
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from innobench.catalogue import Catalogue
from innobench.load.outcome import SysbenchOutcome, check_prepare, judge
from innobench.load.process import SysbenchProcess
from innobench.load.program import GO, Launch
from innobench.load.runner import Here, Runner
from innobench.load.sql import Endpoint
from innobench.load.workloads.workload import Workload
from innobench.privacy.failures import masked_guest_log
from innobench.results.sysbench_intervals import Interval
from innobench.util.errors import RunFault
from innobench.util.pauses import PauseWatch

OnInterval = Callable[[Interval], str | None]

# With TLS, sysbench 1.0 reads three files of fixed names from its working directory.
_CERTIFICATES = {"cacert.pem": "cert.pem", "client-cert.pem": "cert.pem", "client-key.pem": "key.pem"}


def _login(endpoint: Endpoint) -> str:
    """login.lua reads a guest's password, which may hold any character."""
    return f"password {endpoint.password.encode().hex()}" if endpoint.guest else f'mysql-password="{endpoint.password}"'


def _files(endpoint: Endpoint) -> dict[str, Path | str]:
    """What a login with TLS reads, by the client library's name for it."""
    if not (tls := endpoint.tls):
        return {}
    system = ssl.get_default_verify_paths()
    trusted = {"ssl-ca": tls.ca or system.cafile, "ssl-capath": None if tls.ca else system.capath}
    files = {"socket": endpoint.socket, "ssl-cert": tls.cert, "ssl-key": tls.key or tls.cert}
    return {name: path for name, path in (files | (trusted if tls.verifies else {})).items() if path}


def _address(endpoint: Endpoint) -> dict[str, str]:
    """sysbench's own TLS switch insists on a client certificate, which a stranger's server would reject.

    So a file's TLS options go to the client library, which takes a list of options in place of a host's name.
    """
    if not endpoint.tls:
        return endpoint.address
    # In lower case, and only then, `localhost` means the socket.
    host = "localhost" if endpoint.socket else endpoint.host.replace("localhost", "LOCALHOST")
    options = {"host": host, "ssl-enforce": 1, "ssl-verify-server-cert": int(endpoint.tls.mode == "verify_identity")}
    options |= {name: name for name in _files(endpoint)}
    return {"host": "".join(f"{name}={value};" for name, value in options.items()), "port": str(endpoint.port)}


@dataclass(frozen=True)
class Sysbench:
    """`tls` holds the server's cert.pem and key.pem. `grace` is how long a run may outlast its time.

    It runs on this machine, or `elsewhere`.
    """

    catalogue: Catalogue
    cpus: Sequence[int] = ()
    tls: Mapping[str, str] | None = None
    grace: float = 120
    elsewhere: Runner | None = None

    @property
    def runner(self) -> Runner:
        return self.elsewhere or Here(self.catalogue)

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
        arguments = self.arguments(workload, endpoint, threads=threads, seconds=seconds, rate=rate, seed=seed)
        with (
            self.spawned(arguments, workload, endpoint, output, seconds) as process,
            closing(PauseWatch(seconds, process.program.child)) as pauses,
        ):
            if on_start:
                on_start(process.pid)
            for interval in process.intervals():
                pauses.check()
                reason = on_interval(interval) if on_interval else None
                if reason and not process.observed.stopped and interval.second < seconds:
                    process.observed.stopped, process.observed.stopped_at = reason, interval.second
                    process.ask_to_end()
            # First, since a suspended run also looks like one that hung, or that was too short.
            pauses.check()
        text, observed = process.text(), process.observed
        return judge(text, observed, workload, threads=threads, seconds=seconds, rate=rate, measured=measured)

    def prepare(self, workload: Workload, endpoint: Endpoint, *, threads: int) -> list[bytes]:
        """Run the script's own `prepare`, for as long as it takes. Returns its statements that may define something."""
        *arguments, _ = self.arguments(workload, endpoint, threads=threads, seconds=1, rate=None, seed=0)
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="innobench-prepare-")))
            programs = os.pathsep.join(os.get_exec_path())
            (sent := folder / "definitions").touch()
            control = stack.enter_context(tempfile.TemporaryFile(buffering=0))
            control.write(Launch(arguments=arguments, env={}, login=_login(endpoint)).control)
            process = self.catalogue.spawner.spawn(
                [self.catalogue.tool("sysbench"), *arguments, "prepare"],
                stdin=control,
                stdout=stack.enter_context((folder / "output").open("wb")),
                env=self._environment(workload) | {"INNOBENCH_DEFINITIONS": str(sent), "PATH": programs},
                cwd=folder,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            code = process.wait()
            check_prepare((folder / "output").read_text(encoding="utf-8", errors="replace"), code, workload)
            return sent.read_bytes().split(b"\0")[:-1]

    @contextmanager
    def spawned(
        self,
        arguments: list[str],
        workload: Workload,
        endpoint: Endpoint,
        output: Path,
        seconds: int,
        *,
        order: str = GO,
        env: Mapping[str, str] | None = None,
    ) -> Iterator[SysbenchProcess]:
        """`order` is the first that its threads get."""
        environment = self._environment(workload) | dict(env or {})
        environment |= {"INNOBENCH_LOGIN": "tls" if endpoint.tls else "plain"} if endpoint.guest else {}
        # A login's TLS files get plain names, since a path may hold what the list of options cannot.
        links = _files(endpoint)
        launch = Launch(
            arguments=arguments,
            env=environment,
            login=_login(endpoint),
            order=order,
            cpus=list(self.cpus),
            links={name: Path(path) for name, path in links.items()},
            files={name: self.tls[source] for name, source in _CERTIFICATES.items()} if self.tls and not links else {},
        )
        with output.open("wb", buffering=0) as log, closing(self.runner.start(launch)) as program:
            mask = masked_guest_log if endpoint.guest else None
            process = SysbenchProcess(program, log, seconds=seconds, grace=self.grace, mask=mask)
            process.observed.emulated = self.runner.emulated
            yield process

    def arguments(
        self,
        workload: Workload,
        endpoint: Endpoint,
        *,
        threads: int,
        seconds: int,
        rate: int | None,
        seed: int,
        overrides: Mapping[str, object] | None = None,
    ) -> list[str]:
        if seconds < 1:
            raise RunFault(f"sysbench cannot run for {seconds} seconds", "It takes 0 to mean for ever.")
        login = {
            **_address(endpoint),
            "user": endpoint.user,
            "db": endpoint.database,
            "ssl": "on" if self.tls else "off",
        }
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
            **(overrides or {}),
            **{name.replace("_", "-"): value for name, value in workload.options.items()},
        }
        there = {name: self.runner.file(value) for name, value in options.items() if isinstance(value, Path)}
        flags = [f"--{name}={value}" for name, value in (options | there).items()]
        return [str(self.runner.lua / "launch.lua"), *flags, "run"]

    def _environment(self, workload: Workload) -> dict[str, str]:
        """sysbench looks for scripts in the working directory and /usr before its own. These paths replace that."""
        bundled, there = self.catalogue.sysbench_scripts, self.runner.file
        script = there(workload.script) if isinstance(workload.script, Path) else bundled / f"{workload.script}.lua"
        return {
            "INNOBENCH_SCRIPT": str(script),
            "INNOBENCH_LUA": str(self.runner.lua),
            "INNOBENCH_MODULES": "".join(f"{name}\t{there(path)}\n" for name, path in workload.modules.items()),
            "INNOBENCH_DATA_FILES": "".join(f"{name}\t{there(path)}\n" for name, path in workload.data_files.items()),
            **self.catalogue.client_env,
            "LUA_CPATH": "",
        }
