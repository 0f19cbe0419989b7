"""A campaign's closures as a Nix binary cache. It is unsigned: the manifest's NAR hashes are what vouch for it."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from innobench.catalogue import Nix
from innobench.catalogue.closures import sri
from innobench.jobs.reproduce.original import Original
from innobench.results.verify import AlteredError
from innobench.util.errors import HostError


@contextmanager
def _address(folder: Path) -> Iterator[str]:
    """Nix versions disagree on how a URL spells a space or a `?`, so the folder is reached through a link."""
    with tempfile.TemporaryDirectory(prefix="innobench-") as plain:
        (link := Path(plain) / "cache").symlink_to(folder.resolve())
        yield f"file://{link}/."


def _roots(original: Original) -> list[str]:
    return sorted({closure.path for closure in original.closures.values()})


def _fault(folder: Path, path: str, hashes: dict[str, str]) -> str | None:
    """Nix would import whatever an entry refers to, so each must be just what the manifest records."""
    entry = folder / f"{PurePosixPath(path).name[:32]}.narinfo"
    if not entry.is_file():
        return "is missing"
    rows = [line.partition(": ") for line in entry.read_text(errors="replace").split("\n") if line]
    fields = {name: value for name, _, value in rows}
    if len(fields) < sum(name != "Sig" for name, _, _ in rows) or fields.get("StorePath") != path:
        return "has a malformed entry"
    if not re.fullmatch(r"nar/\w[\w.]*", fields.get("URL", ""), re.ASCII):
        return "is not stored inside the archive"
    if any(f"/nix/store/{name}" not in hashes for name in fields.get("References", "").split()):
        return "refers to a path that the campaign did not use"
    try:
        return None if sri(fields["NarHash"]) == hashes[path] else "has another hash than the campaign recorded"
    except (KeyError, ValueError, OverflowError):
        return "has a malformed entry"


def faults(folder: Path, original: Original) -> list[str]:
    hashes = original.hashes
    return [f"{path} {fault}" for path in hashes if (fault := _fault(folder, path, hashes))]


def write(nix: Nix, original: Original, folder: Path) -> None:
    folder.mkdir()
    with _address(folder) as address:
        nix.run("copy", "--to", f"{address}?compression=zstd", *_roots(original))
    if found := faults(folder, original):
        raise AlteredError(
            "this host's store does not hold the bytes that the campaign ran",
            *found[:10],
            "Archive it on the host that ran it.",
        )


def load(nix: Nix, original: Original, folder: Path) -> None:
    """Nix hashes each path as it unpacks it, and keeps none that differs from its entry."""
    if found := faults(folder, original):
        raise AlteredError(f"{folder} does not hold the campaign's closures", *found[:10], "Get an intact archive.")
    try:
        with _address(folder) as address:
            nix.run("copy", "--no-check-sigs", "--from", address, *_roots(original))
    except HostError as error:
        evidence = [error.cause, *error.details]
        if re.search("mismatch|compress|bad archive|input doesn.t look|serialis|end-of-file", "\n".join(evidence)):
            raise AlteredError(f"a closure in {folder} is damaged", *evidence, "Get an intact archive.") from None
        raise HostError(
            f"Nix could not import {folder}",
            *evidence,
            "Unsigned paths need root, a user in Nix's `trusted-users`, or your own store (`nix-mirror --store DIR`).",
            "Any user can build the same programs instead, with --from-source.",
        ) from None
