"""Giving the agent a file of the user's."""

from collections.abc import Callable
from pathlib import Path

from innobench.results.checksums import digest
from innobench.server.remote.caller import Caller
from innobench.server.remote.service import HostService
from innobench.util.units import MIB


def send_file(caller: Caller, host: str, say: Callable[[str], None], path: Path) -> Path:
    """Returns where it lies there. One that is there already is not sent again."""
    sha256 = digest(path)
    if found := caller.call("setup", HostService.find_file, sha256, path.name):
        return found
    say(f"copying {path.name} to {host}")
    with path.open("rb") as file:
        while True:
            caller.call("setup", HostService.append_to_file, sha256, data := file.read(4 * MIB))
            if not data:
                return caller.call("setup", HostService.finish_file, sha256, path.name)
