"""Writing a file so that it is whole or absent, also for another process that reads it meanwhile."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from innobench.util.errors import InputError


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
    """The group keeps its rights only if the new file can be given to that same group."""
    with suppress(OSError):
        os.fchown(descriptor, -1, earlier.st_gid)
        if not private:  # Under sudo, its owner could otherwise no longer read it.
            os.fchown(descriptor, earlier.st_uid, -1)
    allowed = 0o600 if private else 0o666 if os.fstat(descriptor).st_gid == earlier.st_gid else 0o606
    with suppress(OSError):  # Some file systems have no modes.
        os.fchmod(descriptor, earlier.st_mode & allowed)


def write_whole(target: Path, content: bytes | str, *, private: bool = False) -> None:
    with whole_file(target, private=private) as file:
        file.write(content.encode() if isinstance(content, str) else content)
