"""Telling what innobench made, and so may remove, from a user's files. It marks each folder when it makes it."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from innobench.results.layout import STAGING, TOP_FOLDERS
from innobench.util.errors import InputError
from innobench.util.locks import LOCK

MARK = ".innobench-made"
_INPUT_COPY = re.compile(r"[0-9a-f]{16}-[a-z0-9.-]+|\.innobench-\w+\.draft")


def _mark_text(name: str) -> bytes:
    """It holds the folder's name, so a copy that a user has given another name is theirs."""
    return f"innobench made {name}, and may remove it.\n".encode(errors="replace")


def mark(folder: Path, name: str = "") -> None:
    """`name` is the one that the folder is about to get."""
    (folder / MARK).unlink(missing_ok=True)
    (folder / MARK).touch(mode=0o600, exist_ok=False)
    (folder / MARK).write_bytes(_mark_text(name or folder.name))


def refuse_link(folder: Path) -> None:
    if folder.is_symlink():
        raise InputError(f"{folder} is a link", "Remove it. innobench needs that name for a folder.")


def make_marked(folder: Path) -> None:
    """Make a folder that only its owner can enter. If it exists, the caller must know that it is innobench's."""
    refuse_link(folder)
    folder.mkdir(mode=0o700, exist_ok=True)
    if not is_marked(folder):
        mark(folder)


def is_marked(folder: Path) -> bool:
    with suppress(OSError):
        return (
            not folder.is_symlink()
            and (folder / MARK).is_file()
            and (folder / MARK).read_bytes() == _mark_text(folder.name)
        )
    return False


def remove(folder: Path) -> None:
    """The mark goes last, so that the rest is still known after an interruption. Links are not followed."""
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name == MARK):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    folder.rmdir()


def is_input_copy(path: Path) -> bool:
    """innobench names its copy of a user's file after the file's hash."""
    return bool(_INPUT_COPY.fullmatch(path.name)) and path.is_file() and not path.is_symlink()


def foreign_inputs(root: Path) -> list[Path]:
    """The user's files in inputs/, or the user's file or link of that name."""
    folder = root / "inputs"
    if folder.is_symlink() or not folder.is_dir():
        return [folder] if os.path.lexists(folder) else []
    return [path for path in sorted(folder.iterdir()) if not is_input_copy(path)]


def foreign_entries(root: Path) -> list[Path]:
    """The user's files in a folder that has no manifest yet. A marked staging folder shows that a run began there."""
    ours = {LOCK, "lost+found", *((STAGING, *TOP_FOLDERS, "schema.json") if is_marked(root / STAGING) else ())}
    found = [path for path in sorted(root.iterdir()) if path.name not in ours or path.is_symlink()]
    return [*found, *foreign_inputs(root)]
