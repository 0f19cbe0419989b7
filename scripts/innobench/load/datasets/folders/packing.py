"""A folder as one tar file, which is how a campaign keeps it. The same files always give the same bytes."""

import hashlib
import re
import tarfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from innobench.load.datasets.folders.model import Files
from innobench.load.datasets.source import Source
from innobench.util.errors import InputError
from innobench.util.text import printable

# Loading a dump of MySQL Shell leaves a load-progress file in it, and macOS adds files that begin with a dot.
_OF_A_DUMP = re.compile(
    r"(?!\.|load-progress\b)(?:metadata.*|.*\.(?:json|sql|tsv|csv|txt|dat)(?:\.\w+)?(?<!\.idx))", re.DOTALL
)
_MAGIC_AT = 257
_BLOCK_BYTES = 2**20


def is_tar(start: bytes) -> bool:
    return start[_MAGIC_AT:].startswith((b"ustar\0", b"ustar  \0"))


def is_folder(path: Path) -> bool:
    """Or a tar file."""
    with suppress(OSError), path.open("rb") as file:
        return is_tar(file.read(tarfile.BLOCKSIZE))
    return path.is_dir()


def _in_tar(path: Path) -> Files:
    with tarfile.open(path, "r:") as archive:
        members = {PurePosixPath(member.name): member for member in archive if member.isfile()}
    names = [name for name in members if _OF_A_DUMP.fullmatch(name.name)]
    top = min((name.parent for name in names), key=lambda folder: len(folder.parts), default=None)
    return {name.name: Source(path, members[name]) for name in sorted(names) if name.parent == top}


def _in_folder(folder: Path) -> Files:
    paths = [path for path in sorted(folder.iterdir()) if _OF_A_DUMP.fullmatch(path.name) and not path.is_dir()]
    for path in paths:
        # A stranger's dump must not read this host's other files.
        if not path.is_file() or (path.is_symlink() and not path.resolve().is_relative_to(folder.resolve())):
            raise InputError(printable(f"{path} is no file inside that folder"), "Copy the file itself there.")
    return {path.name: Source(path) for path in paths}


def files_in(path: Path) -> Files:
    """Those that may belong to a dump, in the order of their names."""
    try:
        return _in_folder(path) if path.is_dir() else _in_tar(path)
    except (OSError, tarfile.TarError) as error:
        cause = f"cannot read {path}: {getattr(error, 'strerror', None) or error}"
        raise InputError(cause, "Check that the dump is whole, and that you may read it.") from None


def pack(folder: Path, write: Callable[[bytes], object]) -> None:
    for name, source in files_in(folder).items():
        header = tarfile.TarInfo(name)
        header.size = source.path.stat().st_size
        write(header.tobuf(tarfile.GNU_FORMAT, "utf-8"))
        with source.path.open("rb") as file:
            while block := file.read(_BLOCK_BYTES):
                write(block)
        write(bytes(-header.size % tarfile.BLOCKSIZE))
    write(bytes(2 * tarfile.BLOCKSIZE))


def digest(path: Path) -> str:
    """Of a file, or of the tar file that a folder becomes."""
    if not path.is_dir():
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    pack(path, (found := hashlib.sha256()).update)
    return found.hexdigest()
