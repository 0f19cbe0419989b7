"""The nearest thing that a server takes, where it refuses a statement of a dump."""

import re
from collections.abc import Collection
from typing import NamedTuple

import pymysql

from innobench.load.sql import Connection, query
from innobench.privacy.messages import NEAR, SYNTAX_ERROR
from innobench.sqltext.subjects import engine_of
from innobench.sqltext.tokens import words

UNKNOWN_COLLATION, WRONG_VALUE, UNKNOWN_ENGINE, NOT_IN_ENGINE = 1273, 1231, 1286, 1178
ROW_TOO_LARGE, KEY_NOT_UNIQUE = 1118, 6125
# Checks that a server makes of a new table, but not of one that it has already.
SWITCHES = {KEY_NOT_UNIQUE: "restrict_fk_on_non_standard_key", ROW_TOO_LARGE: "innodb_strict_mode"}
QUOTED = "backticks around "

# Some release takes these as names. Any other word that a server stops at is taken to be meant as syntax.
_ONCE_NAMES = frozenset(
    """array conversion cube cume_dist current_role delete_domain_id dense_rank do_domain_ids empty except external
    first_value function general generated get grouping groups ignore_domain_ids intersect json_table lag last_value
    lateral lead library manual member nth_value ntile of offset optimizer_costs over page_checksum parallel
    parse_vcol_expr percent_rank portion qualify rank recursive ref_system_id returning row row_number rows sets slow
    stats_auto_recalc stats_persistent stats_sample_pages stored system tablesample to_date vector virtual
    window""".split()  # noqa: SIM905
)
# These say only how MariaDB stores a table.
_STORAGE_OPTION = re.compile(
    r"`?(PAGE_CHECKSUM|TRANSACTIONAL|PAGE_COMPRESSED|PAGE_COMPRESSION_LEVEL)`?=('?)\w+\2", re.IGNORECASE
)


class Equivalent(NamedTuple):
    """`switch` is a variable that must be off while `text` runs."""

    text: bytes
    said: str
    switch: str = ""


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


def with_nearest_collation(text: bytes, name: str, known: Collection[str]) -> Equivalent | None:
    if not (near := nearest_collation(name, known)):
        return None
    # Servers report utf8 under its newer name.
    word = re.sub(r"^utf8(mb3)?_", "utf8(?:mb3)?_", name)
    return Equivalent(re.sub(rb"(?i)\b%b\b" % word.encode(), near.encode(), text), f"{near} in place of {name}")


def _near(error: str) -> str:
    return found[1] if (found := NEAR.search(error)) else ""


def made_no_way(earlier: str, later: str) -> bool:
    """Whether a server stops at the same place after a word was quoted, which then was no name."""
    before, after = (_near(error).replace("`", "")[:40] for error in (earlier, later))
    return bool(NEAR.search(earlier) and NEAR.search(later)) and before == after


class Equivalents:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        listed = query(connection, "SELECT collation_name FROM information_schema.collations")
        self._collations = {row[0] for row in (*listed, *query(connection, "SHOW COLLATION"))}

    def of(self, text: bytes, code: int, error: str) -> Equivalent | None:
        """The statement without the one thing that this error is about."""
        if code in SWITCHES:
            return Equivalent(text, f"{SWITCHES[code]} = OFF", SWITCHES[code])
        found = self._for_syntax(text, error) if code == SYNTAX_ERROR else self._for_name(text, code, error)
        return found if found and found.text != text else None

    def _for_name(self, text: bytes, code: int, error: str) -> Equivalent | None:
        named = re.findall(r"'(\w+)'", error, re.ASCII)
        if code == UNKNOWN_COLLATION and named:
            return with_nearest_collation(text, named[0], self._collations)
        if code == WRONG_VALUE and named[:1] == ["sql_mode"] and named[1:]:
            mode = named[1].encode()
            return Equivalent(re.sub(rb"(?i),%b\b|\b%b\b,?" % (mode, mode), b"", text), f"sql_mode without {named[1]}")
        if code in (UNKNOWN_ENGINE, NOT_IN_ENGINE) and (engine := engine_of(text)).lower() not in ("", "innodb"):
            changed = re.sub(rb"(?i)\b(ENGINE\s*=\s*`?)%b\b" % engine.encode(), rb"\1InnoDB", text)
            return Equivalent(changed, f"InnoDB in place of {engine}")
        return None

    def _for_syntax(self, text: bytes, error: str) -> Equivalent | None:
        """A server stops at a reserved word, or just after it if the word might have begun a function."""
        if option := _STORAGE_OPTION.match(near := _near(error)):
            start, _, end = text.rpartition(option[0].encode())
            return Equivalent(start + end, f"no table option {option[1].upper()}")
        rest = re.split(r"[^\x00-\x3e\x40-\x7f]|\.\.\.$", near)[0].encode()  # the server rewrites other characters
        found = words(text)
        stops = [number for number, word in enumerate(found) if rest and text.startswith(rest, word.start)]
        for stop in stops if near else [len(found)]:
            for word in reversed(found[max(stop - 1, 0) : stop + 1]):
                if word.text in _ONCE_NAMES and self._is_reserved(word.text):
                    end = text[word.start + len(word.written) :]
                    return Equivalent(b"%b`%b`%b" % (text[: word.start], word.written, end), QUOTED + word.text)
        return None

    def _is_reserved(self, word: str) -> bool:
        try:
            query(self._connection, f"SELECT 1 FROM (SELECT 1 AS {word}) AS {word} ORDER BY {word}")
        except pymysql.ProgrammingError:
            return True
        return False
