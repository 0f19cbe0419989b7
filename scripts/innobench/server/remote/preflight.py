"""Whether a host can serve, asked before anything is copied to it."""

import platform
import re
from dataclasses import dataclass
from importlib.resources import files

from innobench.server.remote.ssh import SshTarget, last_lines
from innobench.util.errors import HostError


@dataclass(frozen=True)
class Facts:
    """`address` is the one on which the host took the SSH connection."""

    system: str = ""
    uid: str = ""
    user: str = ""
    groups: str = ""
    connection: str = ""
    nix_store: str = ""
    store: str = ""
    trusted_users: str = ""
    finished: str = ""

    @classmethod
    def parse(cls, output: str) -> "Facts":
        """A login script may print anything before and between the facts."""
        found = dict(re.findall(r"innobench-fact (\w+)=([^\r\n]*)", output))
        return cls(**{name: value for name, value in found.items() if name in cls.__dataclass_fields__})

    @property
    def root(self) -> bool:
        return self.uid == "0"

    @property
    def address(self) -> str | None:
        words = self.connection.split()
        return words[2] if len(words) == 4 else None

    @property
    def trusted(self) -> bool:
        names = {"*", self.user, *(f"@{group}" for group in self.groups.split())}
        return self.root or self.store == "own" or not names.isdisjoint(self.trusted_users.split())


def lacks(facts: Facts, isolations: set[str], system: str) -> list[str]:
    """Everything that is missing, each with its fix, so that one round of repairs is enough."""
    found = []
    if facts.system != system:
        found.append(f"It is {facts.system}, and the programs built here are for {system}. Choose a host of that kind.")
    if not facts.nix_store:
        found.append("It has no Nix. Install Nix there (on Debian: apt-get install nix-setup-systemd).")
    elif not facts.root and not facts.store:
        found.append(f"{facts.user} can neither write to /nix nor reach a Nix daemon. Start it, or log in as root.")
    elif not facts.trusted:
        found.append(
            f"{facts.user} is not a Nix trusted user, and so cannot receive unsigned paths. Add "
            f"`extra-trusted-users = {facts.user}` to /etc/nix/nix.conf there and restart nix-daemon, "
            "or log in as root."
        )
    if not facts.root and "nspawn" in isolations:
        found.append(f"nspawn needs root, and {facts.user} is not. Log in as root, or pass --isolation bwrap.")
    return found


def check(target: SshTarget, isolations: set[str]) -> Facts:
    """`isolations` are those that the user chose. The agent tries them for real, before any engine is fetched."""
    output = target.run_script(files(__package__).joinpath("preflight.sh").read_text(encoding="utf-8"))
    facts = Facts.parse(output)
    if not facts.finished:
        raise HostError(
            f"{target} did not run the command that it was sent",
            last_lines(output),
            "The account needs an ordinary shell, with no forced command.",
        )
    if missing := lacks(facts, isolations, f"{platform.system()} {platform.machine()}"):
        raise HostError(f"{target} cannot run a server for innobench", *missing)
    return facts
