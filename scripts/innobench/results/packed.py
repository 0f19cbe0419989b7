"""A campaign as one file: packing it, and unpacking one that may be a stranger's."""

import errno
import re
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from innobench.util.errors import HostError, InputError
from innobench.util.paths import is_file
from innobench.util.text import first_names, printable
from innobench.util.units import format_size
from innobench.util.unpacking import BROKEN_ARCHIVE, LEAST_FILE_BYTES, most_unpacked

# What can be written, with tarfile's name for each. A zip file can only be read, since it loses executable bits.
COMPRESSIONS = {".tar": "", ".tar.gz": "gz", ".tgz": "gz", ".tar.xz": "xz", ".txz": "xz", ".tar.bz2": "bz2"}
_ENDING = re.compile(r"(?:\.tar(?:\.\w{1,4})?|\.t[gx]z|\.tbz2|\.zip)$", re.IGNORECASE)
# Each is removed when the program ends.
_UNPACKED: dict[tuple[Path, int], tempfile.TemporaryDirectory[str]] = {}


class Allowance:
    """How much may be unpacked from a source that takes `packed` bytes."""

    def __init__(self, source: Path, packed: int) -> None:
        self._source, self._packed = source, packed
        self._limit = self._left = most_unpacked(packed)

    def spend(self, size: int) -> None:
        self._left -= max(size, LEAST_FILE_BYTES)
        if self._left < 0:
            raise InputError(
                f"{self._source} unpacks to more than {format_size(self._limit)}, "
                f"which is the limit for {format_size(self._packed)} of packed files",
                "Real results do not pack so well. If you trust it, unpack it yourself and give the folder.",
            )


def require_end_mark(archive: tarfile.TarFile) -> None:
    """Call it after the last member. tarfile takes an archive that stops between two members for a whole one."""
    if stored := archive.fileobj:
        stored.seek(archive.offset)
        if stored.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("it has no end mark")


def reason_of(error: Exception) -> str:
    return printable(str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(":"))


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
    """Its name tells what kind of archive this is, with no need to unpack what may be a large backup."""
    with suppress(*BROKEN_ARCHIVE):
        if not tarfile.is_tarfile(path):
            with zipfile.ZipFile(path) as zipped:
                return PurePosixPath(next((entry.filename for entry in zipped.infolist() if not entry.is_dir()), ""))
        with tarfile.open(path) as archive:
            return PurePosixPath(next((entry.name for entry in archive if entry.isfile()), ""))
    return PurePosixPath()


def folder_of(path: Path) -> Path:
    """The path itself or, for an archive file, a temporary copy of the campaign in it."""
    if not is_file(path):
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
        raise InputError(
            f"{path} cannot be read as an archive: {reason_of(error)}",
            "It must be a whole tar or zip file, packed with gzip, xz or bzip2. Fetch it again, or unpack it yourself.",
        ) from None
    return _campaign_in(Path(_UNPACKED[key].name), path)


def _unpack(path: Path, target: Path) -> None:
    allowance = Allowance(path, path.stat().st_size)
    if zipfile.is_zipfile(path) and not tarfile.is_tarfile(path):
        with zipfile.ZipFile(path) as zipped:
            wanted = [entry for entry in zipped.infolist() if _wanted(entry.filename, entry.file_size, allowance)]
            zipped.extractall(target, wanted)
        return
    with tarfile.open(path) as archive:
        members = (member for member in archive if _wanted(member.name, member.size, allowance))
        archive.extractall(target, members, filter="data")
        require_end_mark(archive)


def _wanted(name: str, size: int, allowance: Allowance) -> bool:
    """The files that macOS adds to an archive are left out."""
    allowance.spend(size)
    return not any(part.startswith(("._", "__MACOSX", ".DS_Store")) for part in PurePosixPath(name).parts)


def _campaign_in(top: Path, path: Path) -> Path:
    for depth in range(6):
        found = sorted(place.parent for place in top.glob("*/" * depth + "manifest.json"))
        if len(found) > 1:
            names = first_names([printable(place.name) for place in found], 5)
            raise InputError(f"{path} holds several campaigns: {names}", "Unpack it, and give their folders.")
        if found:
            return found[0]
    return top
