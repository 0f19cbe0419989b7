"""Running Nix's programs, and asking its store. That goes through nix-store, which every version answers alike."""

import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from innobench.catalogue.closures import sri
from innobench.model.engine import Closure
from innobench.util.errors import HostError, InputError

STORE = Path("/nix/store")
# sudo and ssh give a PATH without Nix.
_PROFILES = ("/nix/var/nix/profiles/default/bin", "/run/current-system/sw/bin", "~/.nix-profile/bin")
_PROGRESS = re.compile(r"nix-mirror: |building '|copying path ")
_DOWNLOAD_FAILED = re.compile(r"error: (cannot download |.* the lock \S+ pins)")


def program(name: str) -> str:
    profiles = os.pathsep.join(map(os.path.expanduser, _PROFILES))
    if found := shutil.which(name) or shutil.which(name, path=profiles):
        return found
    under_sudo = 'sudo changes PATH. To keep yours, begin the command with: sudo env "PATH=$PATH"'
    raise HostError(f"{name} is not on PATH", under_sudo if "SUDO_USER" in os.environ else "Install Nix.")


def _log_of(derivation: str) -> str:
    try:
        return call([program("nix-store"), "--read-log", derivation])
    except HostError:
        return ""


def _failure(lines: list[str]) -> HostError | InputError:
    """A builder's own refusal or failed download if there is one, and otherwise Nix's error without its trace."""
    failed = re.search(r"(?:builder for|Cannot build) '(/nix/store/[^']+\.drv)'", "".join(lines))
    for line in lines:
        if refusal := re.search(r"> innobench: (.*)", line):
            log = f"The whole log: nix-store --read-log {failed[1]}" if failed and "compiled" in failed[1] else ""
            return InputError(f"the engine cannot be used: {refusal[1]}", log)
    output = [line.partition("> ")[2] for line in lines if line.lstrip().startswith("> ")]
    for number, line in enumerate(output):
        if _DOWNLOAD_FAILED.match(line):
            advice = itertools.takewhile(lambda later: later.startswith("  "), output[number + 1 :])
            # Nix shows only the end of a log, and each address of a file has given its own answer.
            whole = _log_of(failed[1]) if failed else ""
            answers = dict.fromkeys(re.findall(r"curl: \(\d+\) .*", whole or "".join(output)))
            return HostError(line.removeprefix("error:").strip(), *answers, *map(str.strip, advice))
    start = next((number for number, line in enumerate(lines) if line.startswith("error:")), 0)
    cause, *details = [line.strip() for line in lines[start:] if line.strip()] or ["it gave no reason"]
    cause = cause.removeprefix("error:").strip()
    if any("hash mismatch" in line for line in lines):
        details.append("The download was not used. Check the pin under engines/ against the vendor's published hash.")
    return HostError(cause or "Nix failed", *details[-16:])


def call(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> str:
    """Return what one of Nix's programs prints, passing on its lines about fetching and building as they come."""
    lines = []
    with (
        tempfile.TemporaryFile("w+") as output,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            env={**os.environ, **(env or {})},
            errors="replace",
        ) as process,
    ):
        try:
            for line in process.stderr or ():
                if _PROGRESS.match(line):
                    print(re.sub(r"'/nix/store/\w+-(.*?)(\.drv)?'.*", r"\1", line), end="", file=sys.stderr)
                else:
                    lines.append(line)
        except BaseException:
            process.terminate()
            raise
        if process.wait():
            raise _failure(lines)
        output.seek(0)
        return output.read()


def query(what: str, *paths: str | Path) -> list[str]:
    return call([program("nix-store"), "--query", f"--{what}", *paths]).split()


def require(*paths: Path) -> None:
    """Refuse unless this user reaches a store, and it holds these paths."""
    nix_store, question = program("nix-store"), paths or ["--print-invalid", f"/nix/store/{0:032}-any"]
    try:
        call([nix_store, "--check-validity", *question])
    except HostError as error:
        raise HostError(
            "this user can reach no Nix store",
            f"Nix says: {error.cause}",
            "Start the Nix daemon with `sudo systemctl start nix-daemon`. On Debian, also join the group nix-users.",
            "Without a daemon, `scripts/nix-mirror run` makes a store of your own.",
        ) from None


def closure(path: str | Path) -> Closure:
    paths = sorted(query("requisites", path))
    hashes = dict(zip(paths, map(sri, query("hash", *paths)), strict=True))
    return Closure(path=str(path), nar_hash=hashes[str(path)], requisites=hashes)


def add(folder: Path) -> str:
    """Copy a folder into the store under its own name, and return its path there."""
    return call([program("nix-store"), "--add", folder]).strip()


def realise(derivation: str, root: Path) -> list[str]:
    """Build a .drv file, and return its outputs, which `root` and links beside it keep."""
    call([program("nix-store"), "--realise", derivation, "--add-root", root])
    return query("outputs", derivation)
