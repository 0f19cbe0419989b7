"""SHA256SUMS files, in the format that `sha256sum -c` reads."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from innobench.util.paths import is_file

SUMS = "SHA256SUMS"


def digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if is_file(path) and not path.is_symlink())


def digests(folder: Path, files: Iterable[Path]) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): digest(path) for path in files}


def as_text(listed: Mapping[str, str]) -> str:
    return "".join(f"{checksum}  {name}\n" for name, checksum in listed.items())


def write(folder: Path, listed: Mapping[str, str]) -> None:
    (folder / SUMS).write_text(as_text(listed), encoding="utf-8")


def read(folder: Path) -> dict[str, str]:
    """The digests in a folder's list, by file name."""
    entries = (line.partition("  ") for line in (folder / SUMS).read_text("utf-8", "replace").splitlines())
    return {name: checksum for checksum, _, name in entries if name}
