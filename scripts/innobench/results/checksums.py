"""SHA256SUMS files, in the format that `sha256sum -c` reads."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

SUMS = "SHA256SUMS"


def digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def render(folder: Path, files: Iterable[Path]) -> str:
    return "".join(f"{digest(path)}  {path.relative_to(folder).as_posix()}\n" for path in files)


def parse(text: str) -> dict[str, str]:
    """Digests by file name."""
    entries = (line.partition("  ") for line in text.splitlines())
    return {name: checksum for checksum, _, name in entries if name}
