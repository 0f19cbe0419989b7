"""Writing a file that is made from campaigns, so that it is whole or absent, and in the place of nothing else."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from innobench.results.targets import Recogniser, check_file, is_page
from innobench.util.errors import InputError


def check_target(target: Path, campaigns: Sequence[Path], example: str, is_earlier: Recogniser = is_page) -> None:
    """`campaigns` are those that are being read, and `example` is a name for such a file."""
    if target.is_dir() and not target.is_symlink():
        raise InputError(f"{target} is a directory", f"Give --out a file, such as {target / example}.")
    if os.path.realpath(target) in map(os.path.realpath, campaigns):
        raise InputError(f"{target} would change the campaign's own files", "Give --out another file.")
    check_file(target, is_earlier)


@contextmanager
def whole_file(target: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """A `private` file is for its owner alone. One that replaces another is never open to more users than that was.

    A link at `target` is replaced and not followed, since a stranger's campaign could hold one.
    """
    draft = target.with_name(f".innobench-{secrets.token_hex(6)}.draft")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        earlier = target.stat() if target.is_file() else None
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private or earlier else 0o666)) as file:
            try:
                if earlier:
                    _keep_access(file.fileno(), earlier, private=private)
                yield file
                file.flush()
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        if error.filename not in (None, *map(str, (draft, target, *target.parents))):
            raise
        raise InputError(f"cannot write {target}: {error.strerror}", "Choose a place where you can write.") from None


def _keep_access(descriptor: int, earlier: os.stat_result, *, private: bool) -> None:
    """The rights of a group go only to that group, which not every user may give a file to."""
    with suppress(OSError):
        os.fchown(descriptor, -1, earlier.st_gid)
        if not private:  # Under sudo, its owner could otherwise no longer read it.
            os.fchown(descriptor, earlier.st_uid, -1)
    allowed = 0o600 if private else 0o666 if os.fstat(descriptor).st_gid == earlier.st_gid else 0o606
    with suppress(OSError):  # Some file systems have no modes.
        os.fchmod(descriptor, earlier.st_mode & allowed)


def write_whole(target: Path, content: bytes, *, private: bool = False) -> None:
    with whole_file(target, private=private) as file:
        file.write(content)
