"""Whether a back end works on this host, found by starting a program in it the way a server would be started."""

import resource
import secrets
import subprocess
import tempfile
from pathlib import Path

from innobench.catalogue import Catalogue
from innobench.server.host.machine import Machine
from innobench.server.isolation import BACKENDS
from innobench.server.isolation.backend import Obstacle, Sandbox
from innobench.util.processes import ENVIRONMENT

_TIMEOUT = 60


def probe(catalogue: Catalogue, data_dir: Path, name: str) -> Obstacle | None:
    """It leaves nothing behind, and `data_dir` need not exist yet."""
    backend = BACKENDS[name]
    if obstacle := backend.refuse(data_dir.absolute()):
        return obstacle
    with tempfile.TemporaryDirectory(prefix="innobench-probe-") as work:
        # Named like a server's folder, since nspawn makes a machine's name of it.
        (folder := Path(work, secrets.token_hex(6))).mkdir()
        sandbox = Sandbox(catalogue, folder, resource.getrlimit(resource.RLIMIT_NOFILE)[0], ENVIRONMENT)
        try:
            done = subprocess.run(
                backend.wrap(sandbox, [catalogue.tool("cp"), "--version"]),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env={**sandbox.environment, **backend.environment},
                errors="replace",
                timeout=_TIMEOUT,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return Obstacle(cause=f"did not start within {_TIMEOUT} s")
        finally:
            backend.tidy(folder)
    if not done.returncode:
        return None
    output = " ".join(done.stderr.split()) or f"exit code {done.returncode}"
    obstacle = backend.explain(output, Machine(data_dir))
    return obstacle.changed(output=output) if obstacle else Obstacle(cause=f"fails ({output})")
