"""The one tokenizer. Its rules are those of the servers' lexer, in sql/sql_lex.cc.

Where a token at a time would be too slow, a pattern is put together from `RULES`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple


def rest_of_quote(quote: bytes, *, escapes: bool = True) -> bytes:
    """A pattern for what follows an opening quote. Under NO_BACKSLASH_ESCAPES a string has no `escapes`."""
    rest = rb"[^Q\\]*+(?:\\.[^Q\\]*+)*+Q" if escapes and quote != b"`" else rb"[^Q]*+Q"
    return rest.replace(b"Q", quote)


def _string(*, escapes: bool) -> bytes:
    """A doubled quote reads as two strings that touch."""
    single, double = (rest_of_quote(quote, escapes=escapes) for quote in (b"'", b'"'))
    return rb"""(?:(?:'%b)++(?!')|(?:"%b)++(?!"))""" % (single, double)


RULES = {
    b"letter": rb"[\w$\x80-\xff]",
    b"string": _string(escapes=True),
    b"raw_string": _string(escapes=False),
    b"dollar_string": rb"\$(?<![\w$\x80-\xff]\$)(?P<tag>\w*)\$.*?\$(?P=tag)\$",
    b"name": rb"(?:`%b)++" % rest_of_quote(b"`"),
    b"number": rb"(?:\d+\.\d*|(?<![\w`\x80-\xff])\.\d+|\d+(?=[eE][-+]?\d))(?:[eE][-+]?\d+)?"
    rb"|(?:0[xX][0-9a-fA-F]+|0[bB][01]+|\d+)(?![\w$\x80-\xff])",
    b"plain_number": rb"(?:0x[0-9a-fA-F]++|\d++(?:\.\d++)?+)(?![\w$.\x80-\xff])",
    # Two dashes begin a comment only before a space, a control character or the end.
    b"line_comment": rb"(?:\#|--(?![^\x00-\x20\x7f]))[^\n]*",
    b"comment_start": rb"/\*(?![!+]|M!)",
    b"comment_rest": rb".*?\*/",
    # A hint or a versioned comment, whose inside a server reads.
    b"opening": rb"/\*(?:\+|M?!(?:\d{5,6}(?!\d))?)",
}
RULES[b"space"] = rb"(?:[\x00-\x20]+|%(line_comment)b|%(comment_start)b%(comment_rest)b)" % RULES


def pattern(source: bytes, flags: int = 0) -> re.Pattern[bytes]:
    """Compile it, with one of the `RULES` in place of each `%(rule)b`."""
    return re.compile(source % RULES, re.DOTALL | flags)


_TOKEN_KINDS = (
    rb"(?P<space>%(space)b++)|(?P<string>[nNxXbB]?%(string)b)|(?P<value>%(number)b|%(dollar_string)b|\\N|\?)"
    rb"|(?P<name>%(name)b)|(?P<opening>%(opening)b)|(?P<word>%(letter)b+)"
    rb"""|(?P<unclosed>['"`\\]|/\*)|(?P<sign>\*/|[<>=!:]+|.)"""
)
_TOKEN = pattern(_TOKEN_KINDS)
# A fingerprint has no comments or strings left. What looks like one, such as `a-- b` from `a--/**/b`, hides nothing.
_FINGERPRINT_TOKEN = re.compile(
    _TOKEN_KINDS.replace(rb"|/\*)", b")") % (RULES | {b"space": b"[ ]", b"dollar_string": b"(?!)"}), re.DOTALL
)
_ITEM = rb"\s*+(?:-?%(plain_number)b|%(string)b|NULL|null)\s*+"
_ROW = rb"\(%b(?:,%b)*+\)" % (_ITEM, _ITEM)
_PLAIN_ROWS = pattern(rb"%b(?:\s*+,\s*+%b)*+" % (_ROW, _ROW))


class Word(NamedTuple):
    """A token that the grammar reads. `text` is in lower case, and `?` for a value. `written` is as it was sent."""

    text: str
    written: bytes
    start: int


def tokens(text: bytes | str) -> Iterator[tuple[str | None, bytes, int, bool]]:
    """Each with its kind, where it starts, and whether space or a comment precedes it.

    A word is in lower case. Rows of plain values, which may take megabytes, are the one token `(?)`.
    """
    next_token, source = (_TOKEN.match, text) if isinstance(text, bytes) else (_FINGERPRINT_TOKEN.match, text.encode())
    place, spaced, in_comment, last = 0, False, False, b""
    while match := next_token(source, place):
        kind, token, start, place = match.lastgroup, match[0], place, match.end()
        if kind == "space":
            spaced = True
            continue
        if kind == "word":
            token = token.lower()
        elif kind == "opening":
            in_comment = True
        elif token == b"*/":
            if not in_comment and source is text:
                token, place = b"*", start + 1
            in_comment = False
        elif token == b"(" and last in (b"in", b"values") and (rows := _PLAIN_ROWS.match(source, start)):
            token, place = b"(?)", rows.end()
        yield kind, token, start, spaced
        last, spaced = token, False


def words(text: bytes | str, *, versioned: bool = True) -> list[Word]:
    """Without hints, and up to a quote that does not close. A sign is one character, but for `@@` and `@variable`.

    What versioned comments hold may be left out: a server runs it or not, by its version and family.
    """
    source = text if isinstance(text, bytes) else text.encode()
    found: list[Word] = []
    skipping = False
    for kind, token, start, spaced in tokens(text):
        if kind == "opening" or token == b"*/":
            skipping = token == b"/*+" or (kind == "opening" and not versioned)
        elif skipping:
            continue
        elif kind in ("string", "value"):
            found.append(Word("?", token, start))
        elif found and found[-1].text == "@" and not spaced and (kind == "word" or token == b"@"):
            found[-1] = Word(f"@{token.decode(errors='replace')}", b"@" + token, start - 1)
        elif kind == "sign":
            found += [Word(chr(sign), bytes([sign]), start) for sign in token]
        else:
            found.append(Word(token.decode(errors="replace").lower(), source[start : start + len(token)], start))
            if kind == "unclosed" and token != b"\\":
                break
    return found


def unquoted(written: bytes) -> str:
    text = written.decode(errors="replace")
    return text[1:-1].replace(text[0] * 2, text[0]) if text[1:] and text[0] == text[-1] and text[0] in "`'\"" else text
