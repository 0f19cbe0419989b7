"""A statement without its values. Reports show this in place of the statement, so no value may get through."""

import hashlib
import re

# Ends the fingerprint of a statement in which text cannot be told from values.
UNCLOSED = "'?"

_LETTER = rb"[\w$\x80-\xff]"
_STRING = rb"""'[^'\\]*(?:(?:\\.|'')[^'\\]*)*'(?!')|"[^"\\]*(?:(?:\\.|"")[^"\\]*)*"(?!")"""
_NAME = rb"`[^`]*(?:``[^`]*)*`(?!`)"
_LINE_COMMENT = rb"(?:\#|--(?![^\x00-\x20]))[^\n]*"
_COMMENT = rb"/\*(?![!+]|M!).*?(?:\*/|\Z)|" + _LINE_COMMENT
_DOLLARS = rb"(?<!%b)\$(?P<tag>\w*)\$(?=\s).*?\$(?P=tag)\$" % _LETTER
_NUMBER = (
    rb"0[xX][0-9a-fA-F]+(?!%b)|0[bB][01]+(?!%b)|(?:\d+\.\d*|\.\d+|\d+(?=[eE][-+]?\d))(?:[eE][-+]?\d+)?|\d+(?!%b)"
    % ((_LETTER,) * 3)
)
_TOKEN = re.compile(
    rb"(?P<space>(?:[\x00-\x20]+|%b)+)|(?P<value>(?:[nNxXbB](?=')|_[a-zA-Z0-9]+(?=['\"]))?(?:%b)|%b|(?!(?<=[\w`\x80-\xff])\.)(?:%b)|\\N|\?)"
    rb"|(?P<name>%b)|(?P<word>%b+|/\*(?:\+|M?!(?:\d{5,6}(?!\d))?)|\*/)|(?P<unclosed>['\"`\\])|(?P<sign>[<>=!:]+|.)"
    % (_COMMENT, _STRING, _DOLLARS, _NUMBER, _NAME, _LETTER),
    re.DOTALL,
)
# What lies between the plain values. Statements that are alike in this have the same fingerprint.
_BETWEEN = re.compile(
    rb"""((?:[^'"`\d/\#-]+|(?<=[\w$.!\x80-\xff])\d+|%b|%b|/(?!\*(?![!+]|M!))|-)*(?:/\*)?)"""
    rb"""(?:(?<=/\*).*?\*/|%b|(?:0x[0-9a-fA-F]+|\d+(?:\.\d+)?)(?![\w$.\x80-\xff])|(?=(.)).|\Z)"""
    % (_NAME, _LINE_COMMENT, _STRING),
    re.DOTALL,
)
_HIDDEN = re.compile(rb"%b|%b|%b|%b|['\"`].*" % (_STRING, _NAME, _COMMENT, _DOLLARS), re.DOTALL)
_ROW = r"\(\?(?:, \?)*\)"
_LISTS = re.compile(rf"(`[^`]*`)|\b(in|values?) ?(?:(?:row ?)?{_ROW}(?:, (?:row ?)?{_ROW})*|\({_ROW}(?:, {_ROW})*\))")
_CONSTANTS = {b"null", b"true", b"false"}
_BEFORE_KEYWORD = {b"is", b"not", b"set", b"default", b"."}
_BEFORE_SIGN = {b"(", b",", b"select", b"between", b"and", b"or", b"then", b"else", b"when", b"interval", b"*", b"-"}
_TIGHT = {b"=", b"<", b">", b"<=", b">=", b"<>", b"!=", b"<=>", b":=", b"+", b"/", b"%"}
_known: dict[tuple[bytes, ...], str] = {}


def fingerprint(text: bytes) -> str:
    """In lower case except for quoted names, with `?` for a value and `(?+)` for a list of values."""
    if len(text) > 4096:
        return _worked_out(text)
    key = tuple(_BETWEEN.findall(text))
    if (known := _known.get(key)) is None:
        if len(_known) >= 5000:
            _known.clear()
        known = _worked_out(text)
        if not known.endswith(UNCLOSED):
            _known[key] = known
    return known


def _worked_out(text: bytes) -> str:
    parts: list[bytes] = []
    last, spaced, doubtful = b"", False, None
    for match in _TOKEN.finditer(text):
        kind, token = match.lastgroup, match[0]
        if kind == "space":
            spaced = True
            continue
        if kind == "unclosed":
            # Under NO_BACKSLASH_ESCAPES, or in GBK, an earlier string may have ended where it seemed to go on.
            parts[len(parts) if doubtful is None else doubtful :] = [b" ", UNCLOSED.encode()]
            break
        if kind == "word":
            token = token.lower()
        if kind == "value" or (token in _CONSTANTS and last not in _BEFORE_KEYWORD):
            if doubtful is None and (b"\\'" in token or b'\\"' in token):
                doubtful = len(parts)
            token = b"?"
            if last == b"-" and len(parts) > 2 and (parts[-3] in _BEFORE_SIGN or parts[-3] in _TIGHT):
                parts[-1] = last = token
                spaced = False
                continue
        tight = last in _TIGHT or token in _TIGHT or last == b"(" or token in (b")", b",", b";")
        parts += (b" " if last in (b",", b";") or (spaced and not tight) else b"", token)
        last, spaced = token, False
    joined = b"".join(parts).strip(b"; ").decode(errors="backslashreplace")
    return _LISTS.sub(lambda match: match[1] or f"{match[2]}(?+)", joined)


def class_id(fingerprint: str) -> str:
    return hashlib.sha256(fingerprint.encode()).hexdigest()[:12]


def masked(text: bytes) -> bytes:
    """As long as `text`, with spaces for comments that are not run and for the inside of strings and quoted names."""
    return _HIDDEN.sub(_blank, text)


def _blank(match: re.Match[bytes]) -> bytes:
    found = match[0]
    quote = found[:1]
    if quote not in b"'\"`":
        return b" " * len(found)
    return (
        quote + b" " * (len(found) - 2) + quote if len(found) > 1 and found.endswith(quote) else quote.ljust(len(found))
    )
