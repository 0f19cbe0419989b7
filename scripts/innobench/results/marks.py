"""Folders that innobench may remove. It marks each one when it makes it, and removes no other."""

import shutil
from contextlib import suppress
from pathlib import Path

from innobench.util.errors import InputError

MARK = ".innobench-made"


def _text(name: str) -> bytes:
    """It holds the folder's name, so a copy that a user has given another name is theirs."""
    return f"innobench made {name}, and may remove it.\n".encode(errors="replace")


def mark(folder: Path, name: str = "") -> None:
    """`name` is the one that the folder is about to get."""
    (folder / MARK).unlink(missing_ok=True)
    (folder / MARK).touch(mode=0o600, exist_ok=False)
    (folder / MARK).write_bytes(_text(name or folder.name))


def make_marked(folder: Path) -> None:
    """Make a folder that only its owner can enter. If it exists, the caller must know that it is innobench's."""
    if folder.is_symlink():
        raise InputError(f"{folder} is a link", "Remove it. innobench needs that name for a folder.")
    folder.mkdir(mode=0o700, exist_ok=True)
    if not is_marked(folder):
        mark(folder)


def is_marked(folder: Path) -> bool:
    with suppress(OSError):
        return (
            not folder.is_symlink() and (folder / MARK).is_file() and (folder / MARK).read_bytes() == _text(folder.name)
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
