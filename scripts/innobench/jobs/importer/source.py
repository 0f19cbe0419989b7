"""The files of a folder or an archive. A name from an archive is only a label, and never becomes a path."""

import bz2
import codecs
import gzip
import lzma
import os
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from innobench.jobs.importer.notices import Notices
from innobench.util.errors import InputError
from innobench.util.text import printable
from innobench.util.units import MIB, format_size
from innobench.util.unpacking import BROKEN_ARCHIVE, LEAST_FILE_BYTES, most_unpacked

FILE_LIMIT = 256 * MIB
_PACKED: dict[str, Callable[[Path], gzip.GzipFile | bz2.BZ2File | lzma.LZMAFile]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
_ARCHIVES = (".tar", ".tgz", ".txz", ".tbz2", ".zip")
_TOO_LARGE = f"left out: it is larger than {format_size(FILE_LIMIT)}"


@dataclass(frozen=True, eq=False)
class File:
    """`name` is the path within the source, and `path` where the bytes lie now."""

    name: PurePosixPath
    path: Path

    def read(self, notices: Notices, size: int = FILE_LIMIT) -> bytes | None:
        """At most `size` bytes, unpacked and in UTF-8, or None after a notice that says why not."""
        try:
            with _PACKED.get(self.name.suffix, lambda path: path.open("rb"))(self.path) as stream:
                content = stream.read(size)
        except BROKEN_ARCHIVE as error:
            notices.damaged(str(self.name), f"left out: it cannot be read ({_reason(error)})")
            return None
        if len(content) >= FILE_LIMIT:
            notices.damaged(str(self.name), _TOO_LARGE)
            return None
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return content.decode("utf-16", "replace").encode()
        return content


class Allowance:
    """How much may be unpacked from a source, which takes `packed` bytes."""

    def __init__(self, source: Path, packed: int) -> None:
        self._source, self._packed = source, packed
        self._limit = self._left = most_unpacked(packed)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise InputError(
                f"{self._source} unpacks to more than {format_size(self._limit)}, "
                f"which is the limit for {format_size(self._packed)} of packed files",
                "Real logs do not pack so well. If you trust it, unpack it yourself and import the folder.",
            )

    def spend_on(self, file: File) -> None:
        """A compressed file states no size that can be trusted, so it is counted by reading it."""
        if unpacker := _PACKED.get(file.name.suffix):
            with suppress(*BROKEN_ARCHIVE), unpacker(file.path) as stream:
                while stream.tell() < FILE_LIMIT and (chunk := stream.read(MIB)):
                    self.spend(len(chunk))


def decode(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def is_campaign(folder: Path) -> bool:
    return (folder / "manifest.json").is_file() and (folder / "cells").is_dir()


def list_files(source: Path, scratch: Path, notices: Notices) -> list[File]:
    """Every file of the source, by name. An archive's files are unpacked into `scratch`."""
    if source.is_dir():
        files = list(_walk(source, notices))
        allowance = Allowance(source, sum(file.path.stat().st_size for file in files if file.name.suffix in _PACKED))
    elif not source.is_file():
        problem = "is neither a folder nor a regular file" if source.exists() else "does not exist"
        raise InputError(f"{source} {problem}", "Give a folder of logs, an archive of one, or a single log.")
    else:
        allowance = Allowance(source, source.stat().st_size)
        if zipfile.is_zipfile(source):
            files = _unpack(source, _zip_members(source, allowance), scratch, notices)
        elif any(suffix in _ARCHIVES for suffix in source.suffixes[-2:]) or _is_tar(source):
            files = _unpack(source, _tar_members(source, allowance), scratch, notices)
        else:
            files = [File(_label(source.name), source)]
    for file in files:
        allowance.spend_on(file)
    return sorted(files, key=lambda file: file.name)


def _is_tar(path: Path) -> bool:
    try:
        return tarfile.is_tarfile(path)
    except BROKEN_ARCHIVE:
        return False


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(":")


def _label(name: str) -> PurePosixPath:
    return PurePosixPath(*(part for part in printable(name).replace("\\", "/").split("/") if part not in ("", "..")))


def _hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _walk(root: Path, notices: Notices) -> Iterator[File]:
    def unreadable(error: OSError) -> None:
        notices.damaged(os.path.relpath(error.filename, root), f"left out: it cannot be read ({_reason(error)})")

    real_root = root.resolve()
    for folder, folders, names in os.walk(root, onerror=unreadable):
        if {"cells", "manifest.json"} <= {*folders, *names}:
            notices.remark(os.path.relpath(folder, root), "already a campaign, so not imported")
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _hidden(name)]
        links = [name for name in folders if Path(folder, name).is_symlink()]
        for path in (Path(folder, name) for name in [*names, *links] if not _hidden(name)):
            name = _label(path.relative_to(root).as_posix())
            if path.is_file() and (not path.is_symlink() or path.resolve().is_relative_to(real_root)):
                yield File(name, path)
            else:
                notices.damaged(str(name), "left out: a link to a folder or out of the source, or a special file")


Members = Iterator[tuple[str, IO[bytes] | None]]


def _tar_members(path: Path, allowance: Allowance) -> Members:
    with tarfile.open(path) as archive:
        for member in archive:
            try:
                stream = archive.extractfile(member) if member.isfile() or member.islnk() else None
            except KeyError:
                stream = None
            # A hard link states no size, and yet gives all the bytes of its target.
            size = stream.seek(0, os.SEEK_END) - stream.seek(0) if stream and member.islnk() else member.size
            allowance.spend(max(size, LEAST_FILE_BYTES))
            if not member.isdir():
                yield member.name, stream
        # tarfile takes an archive that stops between two members for a whole one.
        if stored := archive.fileobj:
            stored.seek(archive.offset)
            if stored.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError("it has no end mark")


def _zip_members(path: Path, allowance: Allowance) -> Members:
    with zipfile.ZipFile(path) as archive:
        allowance.spend(sum(max(member.file_size, LEAST_FILE_BYTES) for member in archive.infolist()))
        for member in archive.infolist():
            if not member.is_dir():
                yield member.filename, archive.open(member)


def _contents(source: Path, members: Members, notices: Notices) -> Iterator[tuple[PurePosixPath, bytes]]:
    last = None
    try:
        for stored_name, stream in members:
            name = _label(stored_name)
            if any(map(_hidden, name.parts)):
                continue
            if stream is None:
                notices.damaged(str(name), "left out: it is not a regular file")
            elif len(content := stream.read(FILE_LIMIT)) >= FILE_LIMIT:
                notices.damaged(str(name), _TOO_LARGE)
            else:
                last = name
                yield name, content
    except BROKEN_ARCHIVE as error:
        if last is None:
            raise InputError(
                f"{source} cannot be read as an archive: {_reason(error)}",
                "Fetch it again, or unpack it yourself and import the folder.",
            ) from None
        notices.damaged(source.name, f"the archive is cut off or damaged after {last} ({_reason(error)})")


def _unpack(source: Path, members: Members, scratch: Path, notices: Notices) -> list[File]:
    files: dict[PurePosixPath, File] = {}
    for number, (name, content) in enumerate(_contents(source, members, notices)):
        if name in files:
            notices.damaged(str(name), "duplicate: the archive holds this name twice, and the later file is used")
        files[name] = File(name, scratch / str(number))
        files[name].path.write_bytes(content)
    return list(files.values())
