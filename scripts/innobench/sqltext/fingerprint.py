"""A statement without its values. Reports show this in place of the statement, so no value may get through."""

import hashlib
import re

from innobench.sqltext.tokens import pattern, tokens

# Ends the fingerprint of a statement in which the values cannot be told from the rest.
UNCLOSED = "'?"

# What lies between the plain values and comments. Statements that are alike in this have the same fingerprint.
_BETWEEN = pattern(
    rb"""((?:[^'"`\d/\#$*-]++|(?<=[\w$.!\x80-\xff])\d++|(?!%(plain_number)b)\d++|%(name)b|%(line_comment)b"""
    rb"|%(opening)b|/(?!\*)|\$\w*\$.*|\*/\*.*|[$*-])*+(?:/\*)?)"
    rb"(?:(?<=/\*)%(comment_rest)b|%(string)b|%(plain_number)b|.*)"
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
    key = b"'".join(_BETWEEN.findall(text + b"\n\0"))
    if len(key) > _LONGEST_KNOWN:
        key = hashlib.sha256(key).digest()
    if (known := _known.get(key)) is None:
        if len(_known) >= _MOST_KNOWN:
            _known.clear()
        known = _fingerprint(text)
        if len(known) <= _LONGEST_KNOWN and not known.endswith(UNCLOSED):
            _known[key] = known
        elif known.endswith(UNCLOSED) and (mended := _HINT_WITH_APOSTROPHE.sub(b"/*+ ? */", text)) != text:
            return _fingerprint(mended)
    return known


def _fingerprint(text: bytes) -> str:
    parts: list[bytes] = []
    last, last_kind, first_string = b"", None, None
    for kind, token, _, spaced in tokens(text):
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
