"""Two hosts on this machine: network namespaces joined by a veth pair, with no route to anything else.

The server has its own processes, /etc, /home, caches and an empty /nix, and runs a real sshd and Nix daemon.
"""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

CLIENT, SERVER, BYSTANDER = "192.0.2.1", "192.0.2.2", "192.0.2.3"
USERS = {"root": 0, "trusted": 1000, "guest": 1001, "sshd": 100, "nobody": 65534}
PATH = f"{os.environ.get('PATH', '')}:/usr/sbin:/sbin"
# `inner` is the server again, with the server itself as the jump host.
SSH_CONFIG = f"""\
Host db
  HostName {SERVER}
Host inner
  HostName 127.0.0.1
  ProxyJump guest@db
Host *
  Port 2222
  BatchMode yes
  IdentityAgent none
"""
SSHD_CONFIG = """\
Port 2222
HostKey /etc/ssh/host_key
AuthorizedKeysFile /etc/ssh/authorized_keys
PasswordAuthentication no
PidFile /run/sshd.pid
"""


def _program(name):
    if not (found := shutil.which(name, path=PATH)):
        pytest.skip(f"the two hosts need {name}")
    return found


def _run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env={"PATH": PATH}, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def _write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def _key(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    _run(_program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", path)
    return path.with_suffix(".pub").read_text()


def _furnish(client, server):
    user_key, host_key = _key(client / ".ssh/id_ed25519"), _key(server / "etc/ssh/host_key")
    _write(
        client,
        {
            "passwd": f"root:x:0:0::{client}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
            ".ssh/config": SSH_CONFIG,
            ".ssh/known_hosts": f"[{SERVER}]:2222,[127.0.0.1]:2222 {host_key}",
        },
    )
    _write(
        server / "etc",
        {
            "passwd": "".join(f"{name}:*:{n}:{n}::/home/{name}:/bin/sh\n" for name, n in USERS.items()),
            "group": "".join(f"{name}:*:{n}:\n" for name, n in USERS.items()),
            "nix/nix.conf": "build-users-group =\nsubstituters =\ntrusted-users = root trusted\n",
            "ssh/sshd_config": SSHD_CONFIG,
            "ssh/authorized_keys": user_key,
        },
    )
    for name in ("cache", *(f"home/{user}" for user in USERS)):
        (server / name).mkdir(parents=True)
    for name, number in USERS.items():
        os.chown(server / "home" / name, number, number)


class Hosts:
    def __init__(self, folder, client, server):
        self.server_folder = folder / "server"
        self._server = psutil.Process(server)
        self.on_client = [_program("nsenter"), f"--target={client}", "--net", "--mount", "--uts", "--"]
        self.on_server = [_program("nsenter"), f"--target={server}", "--net", "--mount", "--pid", "--"]
        _run("ip", "link", "add", "eth0", "netns", client, "type", "veth", "peer", "name", "eth0", "netns", server)
        for host, address in ((self.on_client, CLIENT), (self.on_client, BYSTANDER), (self.on_server, SERVER)):
            _run(*host, "ip", "address", "add", f"{address}/24", "dev", "eth0")
            _run(*host, "ip", "link", "set", "eth0", "up")

    def run_on_server(self, *command):
        return _run(*self.on_server, *command)

    def set_link(self, state):
        """`down` is a pulled cable: neither end is told."""
        _run(*self.on_client, "ip", "link", "set", "eth0", state)
        if state == "up":
            for host in (self.on_client, self.on_server):
                _run(*host, "ip", "neighbour", "flush", "dev", "eth0")

    def server_processes(self):
        """Those that are not the host's own, by name."""
        found = {}
        for process in self._server.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if not process.name().startswith(("sshd", "nix-daemon")) and process.status() != psutil.STATUS_ZOMBIE:
                    found[process.name()] = process
        return found

    def server_store(self):
        return set(self.run_on_server("ls", "/nix/store").split())


@contextlib.contextmanager
def _host(role, folder):
    unshare = [_program("unshare"), "--net", "--mount", "--uts", "--fork", "--kill-child"]
    unshare += ["--pid", "--mount-proc"] if role == "server" else []
    script = Path(__file__).with_suffix(".sh")
    command = [_program("setpriv"), "--pdeathsig=KILL", *unshare, "sh", script, role, folder, _program("sshd")]
    log = folder.with_suffix(".log")
    with (
        log.open("wb") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, env={"PATH": PATH}, cwd="/") as process,
    ):
        try:
            assert process.stdout.readline() == b"ready\n", log.read_text()
            yield psutil.Process(process.pid).children()[0].pid
        finally:
            process.kill()


@contextlib.contextmanager
def two_hosts(folder):
    if os.geteuid():
        pytest.skip("making network namespaces needs root")
    for name in ("sh", "ip", "sshd", "nix-store", "nix-daemon"):
        if Path(_program(name)).resolve().is_relative_to("/nix"):
            pytest.skip(f"the server starts with an empty /nix, so it needs a {name} from outside the store")
    _furnish(folder / "client", folder / "server")
    with _host("client", folder / "client") as client, _host("server", folder / "server") as server:
        yield Hosts(folder, client, server)
