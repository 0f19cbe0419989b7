"""`innobench doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from innobench import catalogue
from innobench.campaign import vms
from innobench.cli.common import option
from innobench.model.host import Finding, Host
from innobench.model.vm import VM
from innobench.results.writer import to_json
from innobench.server import host
from innobench.server.host.hardware import in_words
from innobench.server.isolation.choice import Isolations
from innobench.suite.values import ISOLATIONS
from innobench.util.errors import Exit, HostError, InputError, nearest
from innobench.util.locks import host_lock, host_lock_if_free, this_process
from innobench.util.paths import cache_dir
from innobench.util.progress import say


def _show(found: Host) -> None:
    print(f"{found.name}: {in_words(found.hardware)}")
    width = max(len(finding.check) for finding in found.findings)
    for finding in found.findings:
        print(f"{finding.level:8}{finding.check:{width}}  {finding.state}")
        if finding.advice:
            print(f"{'':{8 + width}}  $ {finding.advice}")


def _nix_and_isolation(data_dir: Path, isolation: str) -> list[Finding]:
    if not catalogue.is_installed():
        state = "this innobench was installed without Nix, so it can read results but not measure"
        return [Finding(check=check, level="unknown", state=state) for check in ("nix", "isolation")]
    installed = catalogue.load()
    try:
        installed.require_store()
        nix = Finding(check="nix", level="ok", state="its store can be reached")
    except HostError as error:
        nix = Finding(check="nix", level="warn", state=f"{error.cause}. {' '.join(error.details)}")
    if isolation == VM:
        return [nix, vms.finding(installed, say)] if nix.level == "ok" else [nix]
    return [nix, Isolations.here(installed, data_dir).finding(isolation)]


def _probed(data_dir: Path, *, wait: bool) -> Host:
    """The probe would disturb a campaign, and be disturbed by it. Only --strict waits for the campaign to end."""
    holder = this_process("the disk probe of innobench doctor")
    with host_lock(holder, say) if wait else host_lock_if_free(holder) as other:
        if other is not None:
            say(f"The disk is not probed, since this host is in use: {other}")
        return host.inspect(data_dir, probe=other is None)


def doctor(
    data_dir: Annotated[Path | None, option("DIR", "Where servers will keep their data. [default: the cache]")] = None,
    probe: Annotated[bool, typer.Option(help="Time the disk for about a second, on a temporary file.")] = True,
    isolation: Annotated[
        str | None, option("KIND", "Check this one; vm fetches a guest. [default: the first that works]")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if there is a warning.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the facts as a manifest stores them.")] = False,
) -> None:
    """Check that this host is fit for measuring, and print the command that fixes each finding. Changes nothing."""
    catalogue.require_linux()
    if (isolation := (isolation or "").strip().lower()) not in ("", *ISOLATIONS):
        raise InputError(f"there is no isolation {isolation}", nearest(isolation, ISOLATIONS))
    if data_dir and data_dir.exists() and not data_dir.is_dir():
        raise InputError(f"{data_dir} is not a directory", "Give a folder on the disk that the servers will use.")
    data_dir = data_dir or cache_dir()
    found = _probed(data_dir, wait=strict) if probe else host.inspect(data_dir, probe=False)
    found = found.changed(findings=[*found.findings, *_nix_and_isolation(data_dir, isolation)])
    if as_json:
        print(to_json(found), end="")
    else:
        _show(found)
    if warnings := [finding.check for finding in found.findings if finding.level == "warn"]:
        harmless = "" if {"nix", "isolation"} & set(warnings) else " A campaign still runs, and records them."
        say(f"{len(warnings)} of {len(found.findings)} checks warn.{harmless}")
        if strict:
            raise typer.Exit(Exit.FINDING)
