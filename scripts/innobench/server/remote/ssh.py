"""Reaching a host through the system's OpenSSH, so that the user's keys, config and known hosts all apply."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass

from innobench.util.errors import HostError, InputError

_TARGET = re.compile(
    r"(?:ssh://)?(?:(?P<user>\w[\w.@$-]*)@)?"
    r"(?:(?P<name>\w[\w.-]*)|\[(?P<literal>[\da-f:.]+(?:%[\w.-]+)?)\])(?::(?P<port>\d{1,5}))?/?",
    re.ASCII | re.IGNORECASE,
)
_BARE_IPV6 = re.compile(r"(?<![^@])((?:[\da-f]*:){2,}[\da-f.]*(?:%[\w.-]+)?)$", re.ASCII | re.IGNORECASE)
# These undo what a config meant for interactive logins may ask for, and bound every wait on a dead link.
_OPTIONS = (
    "RequestTTY=no",
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "ConnectTimeout=30",
    "ServerAliveInterval=15",
    "ServerAliveCountMax=4",
)
_ADVICE = {
    "Could not resolve hostname": "Check the host's name.",
    "Host key verification failed": "Log in once by hand, to check and accept the host's key.",
    "Permission denied": "Check the user's name, and give that user your public key with ssh-copy-id.",
    "Connection refused": "Check that sshd runs there, and on which port.",
}


@dataclass(frozen=True)
class SshTarget:
    host: str
    user: str | None = None
    port: int | None = None

    @classmethod
    def parse(cls, text: str) -> "SshTarget":
        # It may hold a password, so it is not repeated.
        if re.match(r"(?!ssh://)[\w+:-]+://|(?:ssh://)?[^@/]*:[^@/]*@", text.strip(), re.IGNORECASE):
            raise InputError(
                "--server is not an SSH target, but looks like the address of a database",
                "innobench logs in there over SSH, and starts a server of its own. Write HOST or USER@HOST.",
            )
        match = _TARGET.fullmatch(_BARE_IPV6.sub(r"[\1]", text.strip()))
        if not match or not 0 < int(match["port"] or 22) < 2**16:
            raise InputError(
                f"--server {text!r} is not an SSH target",
                "Write HOST, USER@HOST or USER@HOST:PORT, where HOST may be a name from ~/.ssh/config.",
            )
        return cls(match["name"] or match["literal"], match["user"], int(match["port"]) if match["port"] else None)

    @property
    def destination(self) -> str:
        return f"{self.user}@{self.host}" if self.user else self.host

    def __str__(self) -> str:
        return f"{self.destination} port {self.port}" if self.port else self.destination

    def options(self) -> list[str]:
        """Options for ssh. The first value of an option wins, so the user's NIX_SSHOPTS override the rest."""
        try:
            users = shlex.split(os.environ.get("NIX_SSHOPTS", ""))
        except ValueError as error:
            raise InputError(f"NIX_SSHOPTS cannot be read: {error}", "Close its quotation marks.") from None
        return [*(["-p", str(self.port)] if self.port else []), *users, *(f"-o{option}" for option in _OPTIONS)]

    def command(self, remote: Sequence[str]) -> list[str]:
        return [_ssh(), *self.options(), "--", self.destination, shlex.join(remote)]

    def hostname(self) -> str:
        """The name or address that an alias in the user's config stands for."""
        config = run([_ssh(), "-G", *self.options(), "--", self.destination]).stdout
        match = re.search(r"^hostname (\S+)$", config, re.MULTILINE)
        return match[1] if match else self.host

    def run_script(self, script: str) -> str:
        """The output of a POSIX shell script, whatever the user's login shell is."""
        if (done := run(self.command(["sh", "-s"]), script)).returncode:
            advice = next((advice for sign, advice in _ADVICE.items() if sign in done.stderr), "")
            port = f"-p {self.port} " if self.port else ""
            raise HostError(
                f"cannot run a command on {self} over SSH",
                last_lines(done.stderr),
                f"{advice} `ssh {port}{self.destination} true` must work.".strip(),
            )
        return done.stdout


def _ssh() -> str:
    if program := shutil.which("ssh"):
        return program
    raise HostError("--server needs OpenSSH, and there is no ssh on PATH", "Install this system's OpenSSH client.")


def run(command: Sequence[str], stdin: str = "", **variables: str) -> subprocess.CompletedProcess[str]:
    """Errors go to a file, since a connection-sharing master can keep a pipe open long after ssh has ended."""
    env = os.environ | variables
    with tempfile.TemporaryFile() as errors:
        done = subprocess.run(
            command, input=stdin, stdout=subprocess.PIPE, stderr=errors, env=env, errors="replace", check=False
        )
        errors.seek(0)
        done.stderr = errors.read().decode(errors="replace")
    return done


def last_lines(text: str) -> str:
    return "\n".join(text.strip().splitlines()[-6:])
