"""What the text of a user's Lua script shows. Planning runs none of it."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

# Strings come first, so that two dashes in one begin no comment.
_STRING_OR_COMMENT = re.compile(
    rb"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\[(=*)\[.*?\]\2\])|--(?:\[(=*)\[.*?\]\3\]|[^\n]*)""", re.DOTALL
)
_REQUIRED = re.compile(rb"""\brequire\s*[(,]?\s*["']([\w-]+(?:[./][\w-]+)*)["']""")
_READ = re.compile(rb"""\b(?:dofile|loadfile)\b[^\n"']*["']/?(?:\./)?([\w-]+(?:/[\w-]+)*)\.lua["']""")
# A function or a command of that name, but no option. sysbench's own prepare calls a script's create_table.
_PREPARE = re.compile(
    rb"""\b(local\s+)?(?:function\s+prepare\s*\(|prepare(?:["']\])?\s*=(?!=|\s*(?:nil\b|true\b|false\b|\{\s*["'])))"""
)
_OWN_TABLES = re.compile(rb"""\b(local\s+)?function\s+create_table\s*\(""")


def _code(path: Path) -> bytes:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or b" ", path.read_bytes())


def modules_beside(script: Path, listed: Mapping[str, Path]) -> dict[str, Path]:
    """The listed modules, and the files in the script's folder that it or they load by a fixed name."""
    found, unread = dict(listed), [script, *listed.values()]
    while unread:
        code = _code(unread.pop())
        for written in map(bytes.decode, (*_REQUIRED.findall(code), *_READ.findall(code))):
            name, path = written.replace("/", "."), script.parent / f"{written.replace('.', '/')}.lua"
            if name not in found and path != script and path.is_file():
                found[name] = path
                unread.append(path)
    return found


def has_prepare(files: Iterable[Path]) -> bool:
    """Whether it makes tables of its own. A script that only takes `prepare` from sysbench's files does not."""
    code = b"\n".join(map(_code, files))
    patterns = [_PREPARE, _OWN_TABLES] if b"oltp_common" in code else [_PREPARE]
    return any(not found[1] for pattern in patterns for found in pattern.finditer(code))
