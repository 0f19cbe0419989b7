"""The nearest thing that a server has, where it lacks a collation or an SQL mode that a dump names."""

import re
from collections.abc import Collection
from typing import NamedTuple

_UNKNOWN_COLLATION, _WRONG_VALUE = 1273, 1231


class Equivalent(NamedTuple):
    text: bytes
    said: str


def nearest_collation(name: str, known: Collection[str]) -> str | None:
    """Of the same character set, and with the same regard for case."""
    name = name.lower()
    character_set, _, rest = (f"utf8mb4_{name}" if name.startswith("uca") else name).partition("_")
    if rest.endswith("bin"):
        rests = [rest, *(["0900_bin", "nopad_bin"] if "0900" in rest or "nopad" in rest else []), "bin"]
    else:
        accents = "as" if "_as_" in rest else "ai"
        case = "cs" if "_cs" in rest else "ci"
        unicode = [f"0900_{accents}_{case}", f"uca1400_nopad_{accents}_{case}"]
        # The older ones know no accents, and one that tells case apart is nearer to a binary collation.
        rests = [rest, *unicode, *(["bin"] if case == "cs" else ["unicode_520_ci", "unicode_ci", "general_ci"])]
    sets = ("utf8mb3", "utf8") if character_set in ("utf8", "utf8mb3") else (character_set,)
    nearest = (f"{prefix}_{rest}" for rest in rests for prefix in sets)
    return next((near for near in nearest if near in known and near != name), None)


def equivalent(text: bytes, code: int, error: str, collations: Collection[str]) -> Equivalent | None:
    """The statement without the one thing that this error is about."""
    named = re.findall(r"'(\w+)'", error, re.ASCII)
    if code == _UNKNOWN_COLLATION and named and (near := nearest_collation(named[0], collations)):
        # Servers report utf8 under its newer name.
        word = re.sub(r"^utf8(mb3)?_", "utf8(?:mb3)?_", named[0])
        changed = re.sub(rb"(?i)\b%b\b" % word.encode(), near.encode(), text)
        found = Equivalent(changed, f"{near} in place of {named[0]}")
    elif code == _WRONG_VALUE and named[:1] == ["sql_mode"] and named[1:]:
        mode = named[1].encode()
        found = Equivalent(re.sub(rb"(?i),%b\b|\b%b\b,?" % (mode, mode), b"", text), f"sql_mode without {named[1]}")
    else:
        return None
    return found if found.text != text else None
