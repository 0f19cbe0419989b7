"""A statement without its values. Reports show this in place of the statement, so no value may get through."""

import hashlib
import re
from collections.abc import Iterator

# Ends the fingerprint of a statement in which the values cannot be told from the rest.
UNCLOSED = "'?"

_PIECES = {
    b"letter": rb"[\w$\x80-\xff]",
    b"string": rb"""(?:'[^'\\]*+(?:(?:\\.|'')[^'\\]*+)*+'|"[^"\\]*+(?:(?:\\.|"")[^"\\]*+)*+")""",
    b"name": rb"(?:`[^`]*`)++",
    b"remark": rb"(?:\#|--(?![^\x00-\x20]))[^\n]*",
    b"comment": rb"/\*(?![!+]|M!).*?\*/",
    b"opening": rb"/\*(?:\+|M?!(?:\d{5,6}(?!\d))?)",
    b"dollars": rb"\$(?<![\w$\x80-\xff]\$)(?P<tag>\w*)\$.*?\$(?P=tag)\$",
    b"plain": rb"(?:0x[0-9a-fA-F]++|\d++(?:\.\d++)?+)(?![\w$.\x80-\xff])",
    b"number": rb"(?:\d+\.\d*|(?<![\w`\x80-\xff])\.\d+|\d+(?=[eE][-+]?\d))(?:[eE][-+]?\d+)?"
    rb"|(?:0[xX][0-9a-fA-F]+|0[bB][01]+|\d+)(?![\w$\x80-\xff])",
}
_PIECES[b"item"] = rb"\s*+(?:-?%(plain)b|%(string)b|NULL|null)\s*+" % _PIECES
_PIECES[b"row"] = rb"\(%(item)b(?:,%(item)b)*+\)" % _PIECES
_TOKEN = re.compile(
    rb"(?P<space>(?:[\x00-\x20]+|%(remark)b|%(comment)b)++)|(?P<string>[nNxXbB]?%(string)b)"
    rb"|(?P<value>%(number)b|%(dollars)b|\\N|\?)|(?P<name>%(name)b)|(?P<opening>%(opening)b)|(?P<word>%(letter)b+)"
    rb"""|(?P<unclosed>['"`\\]|/\*)|(?P<sign>\*/|[<>=!:]+|.)""" % _PIECES,
    re.DOTALL,
)
_PLAIN_ROWS = re.compile(rb"%(row)b(?:\s*+,\s*+%(row)b)*+" % _PIECES, re.DOTALL)
# What lies between the plain values and comments. Statements that are alike in this have the same fingerprint.
_BETWEEN = re.compile(
    rb"""((?:[^'"`\d/\#$*-]++|(?<=[\w$.!\x80-\xff])\d++|(?!%(plain)b)\d++|%(name)b|%(remark)b|%(opening)b|/(?!\*)"""
    rb"|\$\w*\$.*|\*/\*.*|[$*-])*+(?:/\*)?)(?:(?<=/\*).*?\*/|%(string)b|%(plain)b|.*)" % _PIECES,
    re.DOTALL,
)
_HIDDEN = re.compile(
    rb"""%(string)b|%(name)b|%(remark)b|%(comment)b|%(dollars)b|['"`].*"""
    rb"""|%(opening)b(?P<run>(?:%(string)b|%(name)b|%(comment)b|(?!\*/)[^'"`])*+)\*/|/\*(?![!+]|M!).*""" % _PIECES,
    re.DOTALL,
)
_VALUES = r"\(\?(?:, \?)*+\)"
_LISTS = re.compile(
    rf"(`[^`]*`)|\b(in|values?) ?(?:(?:row ?)?{_VALUES}(?:, (?:row ?)?{_VALUES})*+(?!, \()"
    rf"|\({_VALUES}(?:, {_VALUES})*+\))"
    r"|(?<=\bvalues) ?(\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))(?:, \3)*+"
)
# A server gives up on such a hint with a warning, and runs the statement.
_HINT_WITH_APOSTROPHE = re.compile(rb"/\*\+[^'*]*+(?:'[^'*]*+'[^'*]*+)*+'[^'*]*+\*/")
_INTRODUCER = re.compile(rb"_(?:binary|utf\w+|latin\d|ascii)")
_CONSTANTS = {b"null", b"true", b"false"}
_BEFORE_KEYWORD = {b"is", b"not", b"set", b"default", b"."}
_TIGHT = {b"=", b"<", b">", b"<=", b">=", b"<>", b"!=", b"<=>", b":=", b"+", b"/", b"%"}
_BEFORE_SIGN = _TIGHT | set(b"( , * - select between and or then else when interval".split())
_AFTER_STRING = set(
    b"and or xor not as from where then else end when order group having limit union like regexp collate is in between"
    b" escape on set join left inner for into using asc desc year month day hour minute second".split()
)
_MOST_KNOWN, _LONGEST_KNOWN = 10_000, 2000
_known: dict[bytes, str] = {}


def fingerprint(text: bytes) -> str:
    """In lower case except for quoted names, with `?` for a value and `(?+)` for a list of values."""
    # A quote that does not close swallows the ending, so its statement never has the key of a sound one.
    key = b"'".join(_BETWEEN.findall(text + b"\n;"))
    if len(key) > _LONGEST_KNOWN:
        key = hashlib.sha256(key).digest()
    if (known := _known.get(key)) is None:
        if len(_known) >= _MOST_KNOWN:
            _known.clear()
        known = _worked_out(text)
        if len(known) <= _LONGEST_KNOWN and not known.endswith(UNCLOSED):
            _known[key] = known
        elif known.endswith(UNCLOSED) and (mended := _HINT_WITH_APOSTROPHE.sub(b"/*+ ? */", text)) != text:
            return _worked_out(mended)
    return known


def _tokens(text: bytes) -> Iterator[tuple[str | None, bytes, bool]]:
    """Each with its kind, and whether space or a comment precedes it."""
    place, spaced, in_comment, last = 0, False, False, b""
    while match := _TOKEN.match(text, place):
        kind, token, place = match.lastgroup, match[0], match.end()
        if kind == "space":
            spaced = True
            continue
        if kind == "word":
            token = token.lower()
        elif kind == "opening":
            in_comment = True
        elif token == b"*/":
            token, place, in_comment = (token, place, False) if in_comment else (b"*", place - 1, False)
        elif token == b"(" and last in (b"in", b"values") and (rows := _PLAIN_ROWS.match(text, place - 1)):
            token, place = b"(?)", rows.end()
        yield kind, token, spaced
        last, spaced = token, False


def _worked_out(text: bytes) -> str:
    parts: list[bytes] = []
    last, last_kind, first_string = b"", None, None
    for kind, token, spaced in _tokens(text):
        if kind == "unclosed" or (
            last_kind == "string" and kind == "word" and not spaced and token not in _AFTER_STRING
        ):
            # As in 'O'Brien', or under NO_BACKSLASH_ESCAPES. What looked like words since then may be values.
            parts[len(parts) if first_string is None else first_string :] = [b" ", UNCLOSED.encode()]
            break
        last_kind = kind
        if kind in ("string", "value") or (token in _CONSTANTS and last not in _BEFORE_KEYWORD):
            is_sign = last == b"-" and len(parts) > 2 and parts[-3] in _BEFORE_SIGN
            if is_sign or _INTRODUCER.fullmatch(last):
                parts[-1] = last = b"?"
            else:
                parts += (_gap(last, b"?", spaced=spaced), last := b"?")
            if kind == "string" and first_string is None:
                first_string = len(parts) - 2
        else:
            parts += (_gap(last, token, spaced=spaced), last := token)
    joined = b"".join(parts).strip(b"; ").decode(errors="backslashreplace")
    return _LISTS.sub(lambda match: match[1] or match[3] or f"{match[2]}(?+)", joined)


def _gap(before: bytes, token: bytes, *, spaced: bool) -> bytes:
    if before in (b",", b";"):
        return b" "
    tight = before in _TIGHT or token in _TIGHT or before == b"(" or token in (b")", b",", b";")
    return b" " if spaced and not tight else b""


def class_id(fingerprint: str) -> str:
    return hashlib.sha256(fingerprint.encode()).hexdigest()[:12]


def masked(text: bytes) -> bytes:
    """As long as `text`, with spaces for comments that are not run and for the inside of strings and quoted names."""
    return _HIDDEN.sub(_blank, text)


def _blank(match: re.Match[bytes]) -> bytes:
    found = match[0]
    if match["run"] is not None:
        return found[: match.start("run") - match.start()] + masked(match["run"]) + b"*/"
    if (quote := found[:1]) not in b"'\"`$":
        return b" " * len(found)
    return quote.ljust(len(found) - 1) + quote if found[1:].endswith(quote) else quote.ljust(len(found))
