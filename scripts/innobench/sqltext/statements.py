"""Where the logged statements of a client begin and end."""

import re

from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.kinds import is_program
from innobench.sqltext.tokens import pattern, unquoted

# The mysql client also takes a name in any quotes, or with any signs.
USE = pattern(rb"(?:%(space)b|%(opening)b)*+use(?:\s+|(?=`))(%(name)b|%(string)b|[^\s;`#]+)", re.IGNORECASE)

_NOTHING = pattern(rb"(?:%(space)b|;|\*/)*+").fullmatch
_SEMICOLON = pattern(
    rb"""(?:[^'"`#/$;-]++|%(string)b|%(name)b|%(space)b|%(dollar_string)b|(?!%(comment_start)b)/|[$-])*+;"""
).match
# A server passes over an odd quote in a hint, and in a versioned comment that it does not run.
_CLOSED = rb"""(?:[^'"`#/-]++|%b|%%(name)b|%%(line_comment)b|/\*%%(comment_rest)b|/(?!\*)|-)*+"""
_CLOSED_WITH_ESCAPES = pattern(_CLOSED % b"%(string)b").fullmatch
_CLOSED_WITHOUT_ESCAPES = pattern(_CLOSED % b"%(raw_string)b").fullmatch
# And no string runs into a word, as it does when a quote that was meant to open a string closes one.
quotes_close_well = pattern(_CLOSED % rb"%(string)b(?![\w%%])").fullmatch


def quotes_close(text: bytes) -> bool:
    """With NO_BACKSLASH_ESCAPES or without."""
    return bool(_CLOSED_WITH_ESCAPES(text) or _CLOSED_WITHOUT_ESCAPES(text))


def used_database(text: bytes) -> str | None:
    """If the text is one USE statement."""
    found = USE.match(text)
    return unquoted(found[1]) if found and _NOTHING(text, found.end()) else None


def statements(text: bytes) -> list[bytes]:
    """Those that a client sent together. A stored program has semicolons of its own, and takes all the rest."""
    if b";" not in text or not _SEMICOLON(text):
        return [text] if text else []
    found, start = [], 0
    while ended := _SEMICOLON(text, start):
        if is_program(fingerprint(statement := ended[0][:-1])):
            break
        found.append(statement)
        start = ended.end()
    return [statement.strip() for statement in (*found, text[start:]) if not _NOTHING(statement)]
