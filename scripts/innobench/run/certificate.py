"""A throwaway TLS certificate, of the same kind for every engine."""

import subprocess

from innobench.errors import HostError
from innobench.processes import ENVIRONMENT
from innobench.run.launch import Launcher
from innobench.run.storage import hand_over


def provide(launcher: Launcher) -> list[str]:
    """Make a key and a certificate in the server's folder, and return the options that name them."""
    request = ["req", "-x509", "-config", "/dev/null", "-newkey", "rsa:2048", "-nodes", "-days", "365"]
    made = subprocess.run(
        [
            launcher.catalogue.tool("openssl"),
            *request,
            "-subj",
            "/CN=innobench",
            "-keyout",
            "key.pem",
            "-out",
            "cert.pem",
        ],
        cwd=launcher.folder,
        env={**ENVIRONMENT, "OPENSSL_CONF": "/dev/null"},
        capture_output=True,
        text=True,
        check=False,
    )
    if made.returncode:
        raise HostError("openssl could not make a TLS certificate", made.stderr[-500:], 'Or set tls = "off".')
    for name in ("key.pem", "cert.pem"):
        hand_over(launcher.folder / name)
    return [f"--ssl-key={launcher.inside / 'key.pem'}", f"--ssl-cert={launcher.inside / 'cert.pem'}"]
