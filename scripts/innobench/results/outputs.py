"""Writing a file that is made from campaigns, so that it is whole or absent, and never in the place of a raw file."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from innobench.errors import InputError
from innobench.results.verify import CAMPAIGN_NAMES


def check_target(target: Path, campaigns: Sequence[Path], example: str) -> None:
    """`example` is a name for such a file."""
    if target.is_dir():
        raise InputError(f"{target} is a directory", f"Give --out a file, such as {target / example}.")
    place = target.parent.resolve() / target.name
    for root in map(Path.resolve, campaigns):
        if place == root or (place.is_relative_to(root) and place.relative_to(root).parts[0] in CAMPAIGN_NAMES):
            raise InputError(f"{target} would change the campaign's own files", "Give --out another file.")
    if target.exists() and not target.is_file():
        raise InputError(f"{target} is not a regular file", "Give --out a file.")


@contextmanager
def whole_file(target: Path) -> Iterator[BinaryIO]:
    """A link at `target` is replaced and not followed, since a stranger's campaign could hold one."""
    draft = target.with_name(f".innobench-{os.getpid()}.draft")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            try:
                yield file
                file.flush()
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        if error.filename not in (None, *map(str, (draft, *target.parents))):
            raise
        raise InputError(f"cannot write {target}: {error.strerror}", "Give --out a file that you can write.") from None


def write_whole(target: Path, content: bytes) -> None:
    with whole_file(target) as file:
        file.write(content)
