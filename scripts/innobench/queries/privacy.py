"""A server's message without the values that it quotes."""

import re

from innobench.queries.fingerprint import fingerprint

_SYNTAX = 1064
_RAISED_BY_USER = (1642, 1643, 1644)
# These name only tables, columns, functions, collations, variables or syntax.
_NAMES_ONLY = {1050, 1055, 1091, 1140, 1146, 1176, 1193, 1235, 1253, 1267, 1273, 1287, 1305, 1364, 1630, 1681, 3719}
_OF_TEMPLATES = "and at by clause column failed field for function in is key list not of on order row table to where"


def without_values(code: int, message: str, query: str) -> str:
    """Between its first and last quote, a word stays only if the fingerprint `query` has it too."""
    if code in _NAMES_ONLY:
        return message
    if code in _RAISED_BY_USER:
        return "a stored program raised this"
    if code == _SYNTAX and (near := re.search(r" near '(.*)' at line \d+$", message, re.DOTALL)):
        rest = fingerprint(near[1].encode(errors="replace"))
        # The server may begin its quotation inside a string, where the quotes then mean the opposite.
        return f"syntax error near '{_known_words(rest, query)[:60]}'"
    first, quoted, last = [
        *re.split(r"""((?<!\w)['"`].*['"`]|(?<!\w)['"`].*)""", message, maxsplit=1, flags=re.S),
        "",
        "",
    ][:3]
    first, last = (re.sub(r"(?<![\w#])\d[\w.:-]*", "?", part) for part in (first, last))
    return first + _known_words(quoted, f"{query} {_OF_TEMPLATES}") + last


def _known_words(text: str, known: str) -> str:
    words = set(re.findall(r"[^\W\d]\w*", known.lower()))
    return re.sub(r"\w+", lambda word: word[0] if word[0].lower() in words else "?", text)
