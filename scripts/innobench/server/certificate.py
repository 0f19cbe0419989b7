"""A throwaway TLS certificate, of the same kind for every engine."""

import subprocess

from innobench.server.launch import Launcher
from innobench.server.storage import hand_over
from innobench.util.errors import HostError
from innobench.util.processes import ENVIRONMENT

FILES = ("cert.pem", "key.pem")


def read(launcher: Launcher) -> dict[str, str]:
    """sysbench will not use TLS without a certificate of its own, so it is lent the server's."""
    return {name: path.read_text(encoding="ascii") for name in FILES if (path := launcher.folder / name).exists()}


def provide(launcher: Launcher) -> list[str]:
    """Make a key and a certificate in the server's folder, and return the options that name them."""
    request = "req -x509 -config /dev/null -newkey rsa:2048 -nodes -days 365 -subj /CN=innobench"
    made = subprocess.run(
        [launcher.catalogue.tool("openssl"), *request.split(), "-keyout", "key.pem", "-out", "cert.pem"],
        cwd=launcher.folder,
        env={**ENVIRONMENT, "OPENSSL_CONF": "/dev/null"},
        capture_output=True,
        text=True,
        check=False,
    )
    if made.returncode:
        raise HostError("openssl could not make a TLS certificate", made.stderr[-500:], 'Or set tls = "off".')
    for name in FILES:
        hand_over(launcher.folder / name)
    cert, key = (launcher.inside / name for name in FILES)
    return [f"--ssl-ca={cert}", f"--ssl-cert={cert}", f"--ssl-key={key}"]
