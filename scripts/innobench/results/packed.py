"""A campaign as one file: packing it, and unpacking one that may be a stranger's."""

import errno
import re
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from innobench.util.errors import HostError, InputError
from innobench.util.text import first_names, printable
from innobench.util.units import format_size
from innobench.util.unpacking import BROKEN_ARCHIVE, LEAST_FILE_BYTES, most_unpacked

# What can be written, with tarfile's name for each. A zip file can only be read, since it loses executable bits.
COMPRESSIONS = {".tar": "", ".tar.gz": "gz", ".tgz": "gz", ".tar.xz": "xz", ".txz": "xz", ".tar.bz2": "bz2"}
_ENDING = re.compile(r"(?:\.tar(?:\.\w{1,4})?|\.t[gx]z|\.zip)$", re.IGNORECASE)
# Each is removed when the program ends.
_UNPACKED: dict[tuple[Path, int], tempfile.TemporaryDirectory[str]] = {}


def ending_of(path: Path) -> str:
    """Such as `.tar.gz`, if its name is that of an archive file."""
    return match[0].lower() if (match := _ENDING.search(path.name)) else ""


def stem_of(path: Path) -> str:
    return _ENDING.sub("", path.name) or "campaign"


def pack(parts: Iterable[Path], name: Path, stream: BinaryIO) -> None:
    """Write these files and folders as the archive `name`, within one folder that is named after it."""

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=int(member.mtime), deep=False)

    with tarfile.open(name.name, f"w:{COMPRESSIONS[ending_of(name)]}", stream) as archive:  # type: ignore[call-overload]
        for part in sorted(parts, key=lambda part: part.name):
            archive.add(part, f"{stem_of(name)}/{part.name}", filter=anonymous)


def first_file_in(path: Path) -> PurePosixPath:
    """It tells what kind of archive this is, without unpacking what may be a large backup."""
    with suppress(*BROKEN_ARCHIVE):
        if not tarfile.is_tarfile(path):
            with zipfile.ZipFile(path) as zipped:
                return PurePosixPath(next((one.filename for one in zipped.infolist() if not one.is_dir()), ""))
        with tarfile.open(path) as archive:
            return PurePosixPath(next((one.name for one in archive if one.isfile()), ""))
    return PurePosixPath()


def folder_of(path: Path) -> Path:
    """The path itself or, for an archive file, a temporary copy of the campaign in it."""
    if not path.is_file():
        return path
    try:
        if not (ending_of(path) or zipfile.is_zipfile(path) or tarfile.is_tarfile(path)):
            return path
        if (key := (path.resolve(), path.stat().st_mtime_ns)) not in _UNPACKED:
            scratch = tempfile.TemporaryDirectory(prefix="innobench-unpacked-")
            _unpack(path, Path(scratch.name))
            _UNPACKED[key] = scratch
    except tarfile.FilterError as error:
        raise InputError(
            f"{path} is not safe to unpack: {printable(str(error))}", "Ask its author for one from `innobench archive`."
        ) from None
    except BROKEN_ARCHIVE as error:
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise HostError(f"no room is left to unpack {path}", "Set TMPDIR to a folder with more.") from None
        reason = printable(str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(":"))
        raise InputError(
            f"{path} cannot be read as an archive: {reason}",
            "It must be a whole tar or zip file, packed with gzip, xz or bzip2. Fetch it again, or unpack it yourself.",
        ) from None
    return _campaign_in(Path(_UNPACKED[key].name), path)


def _unpack(path: Path, target: Path) -> None:
    wanted = _admitting(path)
    if zipfile.is_zipfile(path) and not tarfile.is_tarfile(path):
        with zipfile.ZipFile(path) as zipped:
            zipped.extractall(target, [one for one in zipped.infolist() if wanted(one.filename, one.file_size)])
        return
    with tarfile.open(path) as archive:
        archive.extractall(target, (one for one in archive if wanted(one.name, one.size)), filter="data")
        # tarfile takes an archive that stops between two members for a whole one.
        if (stored := archive.fileobj) and not stored.read(tarfile.BLOCKSIZE):
            raise EOFError("it is cut off")


def _admitting(path: Path) -> Callable[[str, int], bool]:
    """A test of each member. It leaves out the files that macOS adds, and stops at what no campaign unpacks to."""
    limit = left = most_unpacked(path.stat().st_size)

    def wanted(name: str, size: int) -> bool:
        nonlocal left
        if (left := left - max(size, LEAST_FILE_BYTES)) < 0:
            raise InputError(
                f"{path} unpacks to more than {format_size(limit)}, which is the limit for a file of its size",
                "If you trust it, unpack it yourself and give the folder.",
            )
        return not any(part.startswith(("._", "__MACOSX", ".DS_Store")) for part in PurePosixPath(name).parts)

    return wanted


def _campaign_in(top: Path, path: Path) -> Path:
    for depth in range(6):
        found = sorted(one.parent for one in top.glob("*/" * depth + "manifest.json"))
        if len(found) > 1:
            names = first_names([printable(one.name) for one in found], 5)
            raise InputError(f"{path} holds several campaigns: {names}", "Unpack it, and give their folders.")
        if found:
            return found[0]
    return top
