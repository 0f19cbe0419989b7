"""The files of a folder or an archive. A name from an archive is only a label, and never becomes a path."""

import os
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from innobench.jobs.importer.notices import Notices
from innobench.results.packed import Allowance, ending_of, reason_of, require_end_mark
from innobench.util.errors import InputError
from innobench.util.paths import is_dir, is_file
from innobench.util.text import decode, printable
from innobench.util.units import MIB, format_size
from innobench.util.unpacking import BROKEN_ARCHIVE, UNREADABLE, unpacked

FILE_LIMIT = 256 * MIB
_PACKED = (".gz", ".bz2", ".xz")
_TOO_LARGE = f"left out: it is larger than {format_size(FILE_LIMIT)}"


@dataclass(frozen=True, eq=False)
class File:
    """`name` is the path within the source, and `path` where the bytes lie now."""

    name: PurePosixPath
    path: Path
    notices: Notices

    def read(self, size: int = FILE_LIMIT) -> bytes | None:
        """At most `size` bytes, unpacked, or None after a notice that says why not."""
        try:
            with unpacked(self.path) if self.name.suffix in _PACKED else self.path.open("rb") as stream:
                content = stream.read(size)
        except UNREADABLE as error:
            self.damaged(f"left out: it cannot be read ({reason_of(error)})")
            return None
        if len(content) >= FILE_LIMIT:
            self.damaged(_TOO_LARGE)
            return None
        return content

    def text(self, size: int = FILE_LIMIT) -> str | None:
        return None if (content := self.read(size)) is None else decode(content, "replace")

    def damaged(self, what: str) -> None:
        self.notices.damaged(str(self.name), what)

    def remark(self, what: str) -> None:
        self.notices.remark(str(self.name), what)


def as_stored(content: bytes, text: str) -> bytes:
    """`text` in UTF-8. If the file's `content` differs from that only in its line endings, it is kept as it is."""
    return content if content.splitlines() == text.encode().splitlines() else text.encode()


def looks_like_campaign(folder: Path) -> bool:
    return os.path.lexists(folder / "manifest.json") and os.path.lexists(folder / "cells")


def list_files(source: Path, scratch: Path, notices: Notices) -> list[File]:
    """Every file of the source, by name. An archive's files are unpacked into `scratch`."""
    if is_dir(source):
        files = list(_walk(source, notices))
        allowance = Allowance(source, sum(file.path.stat().st_size for file in files if file.name.suffix in _PACKED))
    elif not source.is_file():
        problem = "is neither a folder nor a regular file" if source.exists() else "does not exist"
        raise InputError(f"{source} {problem}", "Give a folder of logs, an archive of one, or a single log.")
    else:
        allowance = Allowance(source, source.stat().st_size)
        if zipfile.is_zipfile(source):
            files = _unpack(source, _zip_members(source, allowance), scratch, notices)
        elif ending_of(source) or _is_tar(source):
            files = _unpack(source, _tar_members(source, allowance), scratch, notices)
        else:
            files = [File(_label(source.name), source, notices)]
    for file in files:
        # A compressed file states no size that can be trusted, so it is counted by reading it.
        if file.name.suffix in _PACKED:
            with suppress(*UNREADABLE), unpacked(file.path) as stream:
                while stream.tell() < FILE_LIMIT and (chunk := stream.read(MIB)):
                    allowance.spend(len(chunk))
    return sorted(files, key=lambda file: file.name)


def _is_tar(path: Path) -> bool:
    try:
        return tarfile.is_tarfile(path)
    except BROKEN_ARCHIVE:
        return False


def _label(name: str) -> PurePosixPath:
    return PurePosixPath(*(part for part in printable(name).replace("\\", "/").split("/") if part not in ("", "..")))


def _hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _walk(root: Path, notices: Notices) -> Iterator[File]:
    def unreadable(error: OSError) -> None:
        notices.damaged(os.path.relpath(error.filename, root), f"left out: it cannot be read ({reason_of(error)})")

    real_root = root.resolve()
    for folder, folders, names in os.walk(root, onerror=unreadable):
        if looks_like_campaign(Path(folder)):
            notices.remark(os.path.relpath(folder, root), "already a campaign, so not imported")
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _hidden(name)]
        links = [name for name in folders if Path(folder, name).is_symlink()]
        for path in (Path(folder, name) for name in [*names, *links] if not _hidden(name)):
            name = _label(path.relative_to(root).as_posix())
            if is_file(path) and (not path.is_symlink() or path.resolve().is_relative_to(real_root)):
                yield File(name, path, notices)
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
            allowance.spend(size)
            if not member.isdir():
                yield member.name, stream
        require_end_mark(archive)


def _zip_members(path: Path, allowance: Allowance) -> Members:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            allowance.spend(member.file_size)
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
                f"{source} cannot be read as an archive: {reason_of(error)}",
                "Fetch it again, or unpack it yourself and import the folder.",
            ) from None
        notices.damaged(source.name, f"the archive is cut off or damaged after {last} ({reason_of(error)})")


def _unpack(source: Path, members: Members, scratch: Path, notices: Notices) -> list[File]:
    files: dict[PurePosixPath, File] = {}
    for number, (name, content) in enumerate(_contents(source, members, notices)):
        if name in files:
            notices.damaged(str(name), "duplicate: the archive holds this name twice, and the later file is used")
        files[name] = File(name, scratch / str(number), notices)
        files[name].path.write_bytes(content)
    return list(files.values())
