"""Finding suite files and reading them into plain tables."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from innobench.util.errors import InputError, nearest
from innobench.util.paths import is_file
from innobench.util.text import decode
from innobench.util.units import MIB, format_size

MAX_FILE_BYTES = 1 * MIB
MAX_DEPTH = 8

Document = dict[str, Any]


def shipped_dir() -> Path:
    return Path(os.environ.get("INNOBENCH_SUITES") or Path(__file__).parents[3] / "suites")


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped_dir().glob("*.toml"))}


def locate(name: str, beside: Path) -> Path:
    """A bare name is a shipped suite, so that a stray file in the working directory cannot shadow one."""
    if re.fullmatch(r"(include/)?[\w-]+", name) and (path := shipped_dir() / f"{name.lower()}.toml").is_file():
        return path
    if is_file(path := beside / name):
        return path
    if "/" in name or "." in name:
        raise InputError(f"there is no suite file {path}", "Check the path. `innobench suites` lists the shipped ones.")
    raise InputError(f"there is no suite {name}", nearest(name, shipped()), "Or give the path of a TOML file.")


def read_text(path: Path, errors: str = "strict") -> str:
    if not is_file(path):
        raise InputError(f"there is no file {path}", "Paths in a suite are relative to the suite file.")
    with path.open("rb") as stream:
        raw = stream.read(MAX_FILE_BYTES + 1)
    if len(raw) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {format_size(MAX_FILE_BYTES)}", "Is it the right file?")
    try:
        return decode(raw, errors)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path} is not UTF-8 text (line {line})", "Save it as UTF-8.") from None


def normal_key(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def _normalise(value: Any, path: Path, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        raise InputError(f"{path} is nested more than {MAX_DEPTH} levels deep", "See docs/suites.md for the layout.")
    if isinstance(value, list):
        return [_normalise(item, path, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    table: Document = {}
    for name, item in value.items():
        if normal_key(name) in table:
            raise InputError(f"{path} gives {normal_key(name)} twice, in two spellings", "Remove one of them.")
        table[normal_key(name)] = _normalise(item, path, depth + 1)
    return table


def _syntax_error(path: Path, text: str, error: Exception) -> InputError:
    place = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1].strip()[:200] if place else ""
    advice = "Correct that line. docs/suites.md has an example."
    if re.search("[“”„\u2018\u2019]", line):
        advice = 'Replace the curly quotes with straight ones (").'
    elif "\u00a0" in line:
        advice = "That line holds a non-breaking space, as text from a web page often does. Type a plain one."
    elif "Invalid value" in str(error) or "after a statement" in str(error) or "Unclosed array" in str(error):
        advice = 'Text, sizes and times need quotes, as in duration = "15m", and lists need commas and brackets.'
    return InputError(f"{path} is malformed: {error}", line, advice)


def read(path: Path) -> Document:
    """A TOML suite, or the resolved suite of a campaign saved as JSON, with its keys in one spelling."""
    text = read_text(path)
    try:
        document = json.loads(text) if path.suffix == ".json" else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise _syntax_error(path, text, error) from None
    if not isinstance(document, dict) or not document:
        raise InputError(f"{path} holds no suite", "docs/suites.md has an example.")
    table: Document = _normalise(document, path)
    return table
