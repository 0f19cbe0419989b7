"""Percona Toolkit's description of a running server, which the published studies keep for each tier."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

from innobench.catalogue import Catalogue
from innobench.load.sql import Endpoint
from innobench.util.processes import NO_DEFAULT_SERVER

_DEADLINE = 120
# The tool finds these by searching the host, so they can tell of other servers, and quote the host's own my.cnf.
_FOREIGN = "Instances|MySQL Executable|Configuration File|Memory management library"
_FOREIGN_SECTION = re.compile(rf"^(# (?:{_FOREIGN}) #+\n).*?(?=^# [^\n]+ #+$|\Z)", re.M | re.S)


def _login(endpoint: Endpoint) -> str:
    """Each client knows one of the two ways to refuse TLS, and `loose` lets it pass over the other."""
    options = {"user": endpoint.user, "password": endpoint.password, **endpoint.address}
    quoted = {name: value.replace("\\", "\\\\").replace('"', '\\"') for name, value in options.items()}
    lines = [f'{name}="{value}"' for name, value in quoted.items()]
    return "\n".join(["[client]", *lines, "loose-skip-ssl", "loose-ssl-mode=DISABLED", ""])


def without_foreign_sections(text: str) -> str:
    return _FOREIGN_SECTION.sub(r"\1  Left out: it may tell of other servers. See my.cnf and manifest.json.\n", text)


def write(catalogue: Catalogue, endpoint: Endpoint, target: Path) -> list[str]:
    """Write the summary. It is no measurement, so a failure gives a sentence for the notes, and no file."""
    with tempfile.TemporaryDirectory(prefix="innobench-summary-") as name:
        private = Path(name)
        # A client ignores an option file that anyone may write.
        (private / "login.cnf").touch(mode=0o600)
        (private / "login.cnf").write_text(_login(endpoint), encoding="utf-8")
        # The tool splits its arguments at spaces, hence the relative path.
        options = ["--config=/dev/null", "--defaults-file=login.cnf", "--sleep=0"]
        process = catalogue.spawner.spawn(
            [catalogue.tool("pt-mysql-summary"), *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={"HOME": name, "TMPDIR": name, **NO_DEFAULT_SERVER},
            cwd=private,
        )
        with process:
            try:
                output, errors = (part.decode(errors="replace") for part in process.communicate(timeout=_DEADLINE))
            except subprocess.TimeoutExpired:
                return [f"pt-mysql-summary did not end within {_DEADLINE} s."]
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    if process.returncode or "# The End #" not in output:
        return [f"pt-mysql-summary failed: {' '.join(errors.split())[-300:]}"]
    text = without_foreign_sections(output)
    target.write_text(text.replace(endpoint.password, "?") if endpoint.password else text, encoding="utf-8")
    return []
