"""This host's Nix store. No call here evaluates or runs anything of a campaign's."""

import re
from collections.abc import Iterable
from pathlib import Path

from innobench import catalogue
from innobench.catalogue import Catalogue, Nix, store
from innobench.model.engine import Closure
from innobench.results.verify import AlteredError
from innobench.util.errors import HostError
from innobench.util.processes import is_root


def installed_catalogue() -> Catalogue | None:
    """None after `pip install`, where nothing counts as this innobench's own."""
    catalogue.require_linux()
    return catalogue.load() if catalogue.is_installed() else None


def nix_of(installed: Catalogue | None) -> Nix:
    """Refuses if this user can reach no store. For root, scripts/nix-mirror may yet install Nix."""
    if installed:
        installed.require_store()
    elif not is_root():
        store.require()
    return installed.runner if installed else Nix("nixpkgs", Path())


def require_unaltered(nix: Nix, closures: Iterable[Closure]) -> None:
    """Nix reports hashes from its database, so the files themselves are hashed once as well."""
    paths = sorted({closure.path for closure in closures})
    try:
        nix.run("store", "verify", "--quiet", "--no-trust", "--recursive", *paths)
    except HostError as error:
        if not (modified := re.findall(r"path '(\S+)' was modified", str(error))):
            raise
        raise AlteredError(
            "files in this host's Nix store differ from what was built",
            *(f"{path} was modified" for path in modified),
            "`nix-store --repair-path PATH` builds a path again.",
        ) from None
