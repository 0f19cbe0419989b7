"""What SET PERSIST wrote to mysqld-auto.cnf, as lines of a my.cnf. Who set a value, and from where, is never read."""

import json
import re
from collections.abc import Iterator

from innobench.settings.option_file import Fate, Line
from innobench.settings.options import Option
from innobench.util.errors import InputError

PERSISTED = "mysqld-auto.cnf"
_ADVICE = "Copy it again from the server's data directory, or move it away to go on without it."
_NAME = re.compile(r"[\w.-]{1,100}", re.ASCII)
_AS_OPTIONS = {"time_zone": "default_time_zone"}
_LINE_ENDS = str.maketrans({"\n": r"\n", "\r": r"\r"})


def is_persisted(text: str) -> bool:
    return text.lstrip("\ufeff \t\r\n").startswith("{")


def _lines(section: object) -> Iterator[Line]:
    """Version 1 has one section with another inside it, and version 2 has several."""
    if not isinstance(section, dict):
        raise ValueError("it has an entry that is no variable")
    for name, entry in section.items():
        if re.fullmatch(r"mysql_\w*sensitive_\w*variables", name):
            yield Line("its sensitive variables are left out", Fate.NOTE)
        elif not (isinstance(entry, dict) and "Value" in entry):
            yield from _lines(entry)
        elif _NAME.fullmatch(name) and isinstance(entry["Value"], str):
            yield Line(str(Option(_AS_OPTIONS.get(name) or name, entry["Value"])).translate(_LINE_ENDS))
        else:
            raise ValueError("it has an entry that is no variable")


def persisted_lines(text: str) -> list[Line]:
    try:
        document = json.loads(text.removeprefix("\ufeff"))
        if not isinstance(document, dict) or document.pop("Version", None) not in (1, 2):
            raise ValueError("its Version is not 1 or 2")
        lines = [Line(PERSISTED, Fate.PASTED), Line("[mysqld]"), *_lines(document)]
    except (ValueError, RecursionError) as error:
        raise InputError(f"{PERSISTED} cannot be read: {error}", _ADVICE) from None
    return [Line(line.text, line.fate, file=PERSISTED) for line in lines]
