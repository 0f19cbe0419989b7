"""The server's command line, and its process inside an isolation back end."""

import resource
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from innobench.catalogue import Catalogue
from innobench.model.engine import Build
from innobench.server.isolation import BACKENDS
from innobench.server.isolation.backend import Command, Sandbox
from innobench.server.storage import hand_over
from innobench.util.errors import HostError
from innobench.util.processes import ENVIRONMENT, Stream, stop

SOCKET = "mysqld.sock"
_MOST_OPEN_FILES = 2**20
_TLS_FILES = ("cert.pem", "key.pem")
_SERVER_ENVIRONMENT = {**ENVIRONMENT, "OPENSSL_CONF": "/dev/null"}


def raise_open_files() -> int:
    """Take as many open files as the host allows, for this process and so for the server and sysbench."""
    limit = _MOST_OPEN_FILES
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
    except (ValueError, OSError):
        limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
    return limit


@dataclass(frozen=True)
class Launcher:
    """Starts one engine in one folder. Paths and ports go on the command line, so that my.cnf is the same anywhere."""

    catalogue: Catalogue
    build: Build
    isolation: str
    folder: Path
    cpus: Sequence[int] = ()
    allocator: str | None = None

    @property
    def log(self) -> str:
        return (self.folder / "error.log").read_text(encoding="utf-8", errors="replace")

    @property
    def inside(self) -> Path:
        return BACKENDS[self.isolation].inside(self.folder)

    def end(self, process: subprocess.Popen[bytes]) -> None:
        """End a server at once, and wait until it is gone. Its data is not fit for a snapshot afterwards."""
        family = family_of(process)
        for member in family[-1:]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        stop(process, grace=120)
        deadline = time.monotonic() + 120
        while not all(map(_gone, family)) and time.monotonic() < deadline:
            time.sleep(0.005)
        BACKENDS[self.isolation].tidy(self.folder)

    def certificate_options(self) -> list[str]:
        """They name a throwaway key and certificate, of one kind for every engine, which are made if need be."""
        if not self.read_certificate():
            self._make_certificate()
        cert, key = (self.inside / name for name in _TLS_FILES)
        return [f"--ssl-ca={cert}", f"--ssl-cert={cert}", f"--ssl-key={key}"]

    def _make_certificate(self) -> None:
        request = "req -x509 -config /dev/null -newkey rsa:2048 -nodes -days 365 -subj /CN=innobench"
        made = subprocess.run(
            [self.catalogue.tool("openssl"), *request.split(), "-keyout", "key.pem", "-out", "cert.pem"],
            cwd=self.folder,
            env=_SERVER_ENVIRONMENT,
            capture_output=True,
            text=True,
            check=False,
        )
        if made.returncode:
            raise HostError("openssl could not make a TLS certificate", made.stderr[-500:], 'Or set tls = "off".')
        for name in _TLS_FILES:
            hand_over(self.folder / name)

    def read_certificate(self) -> dict[str, str]:
        """sysbench will not use TLS without a certificate of its own, so it is lent the server's."""
        return {name: path.read_text(encoding="ascii") for name in _TLS_FILES if (path := self.folder / name).exists()}

    def _command(self, options: Sequence[str]) -> Command:
        work = self.inside
        # Through env, so that it is loaded into the server alone, and not into the programs that isolate it.
        preload = f"LD_PRELOAD={self.catalogue.tools}/lib/allocators/{self.allocator}.so"
        return [
            *((self.catalogue.tool("env"), preload) if self.allocator else ()),
            self.build.server,
            f"--defaults-file={work / 'my.cnf'}",
            f"--basedir={self.build.basedir}",
            f"--plugin-dir={self.build.plugin_dir}",
            f"--lc-messages-dir={self.build.share_dir}",
            f"--datadir={work / 'data'}",
            f"--tmpdir={work / 'tmp'}",
            f"--secure-file-priv={work / 'tmp'}",
            f"--pid-file={work / 'mysqld.pid'}",
            # Relative to the data directory, since socket paths end at 107 bytes.
            f"--socket=../{SOCKET}",
            # This also keeps root@localhost, which has no password, from matching a TCP login.
            "--skip-name-resolve",
            *options,
        ]

    def spawn(self, config: str, options: Sequence[str], stdin: Stream = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        my_cnf = self.folder / "my.cnf"
        for private in (my_cnf, self.folder / "error.log"):
            private.touch(mode=0o600)
        my_cnf.write_text(config, encoding="utf-8")
        hand_over(my_cnf)
        backend = BACKENDS[self.isolation]
        sandbox = Sandbox(self.catalogue, self.folder, raise_open_files(), _SERVER_ENVIRONMENT)
        with (self.folder / "error.log").open("wb") as log:
            return self.catalogue.spawner.spawn(
                backend.wrap(sandbox, self._command(options)),
                stdin=stdin,
                stdout=log,
                env={**sandbox.environment, **backend.environment},
                cpus=self.cpus,
                death=backend.death,
            )


def family_of(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    """The launcher and what it started, outermost first."""
    with suppress(psutil.NoSuchProcess):
        if process.poll() is None:
            launcher = psutil.Process(process.pid)
            return [launcher, *launcher.children(recursive=True)]
    return []


def _gone(member: psutil.Process) -> bool:
    """A zombie with threads left still holds its memory and its files."""
    with suppress(psutil.NoSuchProcess):
        zombie = member.status() == psutil.STATUS_ZOMBIE and member.num_threads() <= 1
        return zombie or not member.is_running()
    return True
