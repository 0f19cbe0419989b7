"""A campaign's own copies of the user's files. Whatever runs, runs from these."""

import secrets
import shutil
from functools import cache
from pathlib import Path

from innobench.load.datasets.folders import packing
from innobench.results import checksums
from innobench.results.verify import AlteredError
from innobench.suite.schema import Suite
from innobench.util.errors import InputError
from innobench.util.text import slug

_DIGITS = 16


def _name(content: Path, original: Path) -> Path:
    prefix = f"{packing.digest(content)[:_DIGITS]}-"
    return Path("inputs") / (prefix + slug(original.name.removeprefix(prefix)))


@cache
def input_name(path: Path) -> Path:
    """Where a user's file is kept in a campaign. The name holds its hash, so the suite pins its content."""
    return _name(path, path)


def keep(root: Path, suite: Suite, path: Path) -> Path:
    """Copy a file of the suite into `root`, for no more readers than it had. A user's data is for that user alone.

    The name comes from the copy, so it is right even if the file changes meanwhile. A folder becomes a tar file.
    """
    private = suite.has_user_data or any(contender.my_cnf_file for contender in suite.contenders)
    (root / "inputs").mkdir(parents=True, exist_ok=True)
    draft = root.absolute() / "inputs" / f".innobench-{secrets.token_hex(6)}.draft"
    try:
        draft.touch(0o600 if private else 0o600 | path.stat().st_mode & 0o044)
        if path.is_dir():
            with draft.open("wb") as tar:
                packing.pack(path, tar.write)
        else:
            shutil.copyfile(path, draft)
        draft.chmod(draft.stat().st_mode & ~0o222)
        return draft.replace(root.absolute() / _name(draft, path))
    finally:
        draft.unlink(missing_ok=True)


def _namesakes(root: Path, path: Path) -> list[Path]:
    return sorted(root.absolute().glob(f"inputs/{'?' * _DIGITS}-{slug(path.name)}"))


def or_recorded(root: Path, path: Path) -> Path:
    """A campaign can be continued after the user's own file is gone."""
    return copies[0] if not path.exists() and len(copies := _namesakes(root, path)) == 1 else path


def kept(root: Path, path: Path) -> Path:
    """The copy that a campaign has of this file."""
    if (copy := root.absolute() / input_name(path)).is_file():
        return copy
    raise InputError(
        f"{root} holds a different campaign, so this one cannot continue there",
        f"{path} is not among the files that it began with.",
        *(f"If that file was edited, put it back from {copy}" for copy in _namesakes(root, path)),
        "Or choose another --out.",
    )


def require_unchanged(copies: list[Path]) -> None:
    for copy in copies:
        if not copy.is_file() or not copy.name.startswith(checksums.digest(copy)[:_DIGITS]):
            raise AlteredError(f"{copy} was changed while the campaign ran", "Put it back as it was.")
