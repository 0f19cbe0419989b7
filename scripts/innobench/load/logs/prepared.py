"""PREPARE, EXECUTE and DEALLOCATE PREPARE, as statements of SQL.

A slow log has the text that ran in the place of an EXECUTE, unless that failed. MariaDB's also has an EXECUTE IMMEDIATE
after its text. A general log has each EXECUTE, and then its text. MySQL often writes `PREPARE s FROM ...`, with dots.
"""

import re
from typing import Literal, NamedTuple

from innobench.sqltext.tokens import pattern, unquoted

_STATEMENT = pattern(
    rb"(?:%(space)b|%(opening)b)*+(?:set\s+statement\s[^;]*?\sfor\s+)?"
    rb"(?:(prepare)|(?:deallocate|drop)\s+prepare|(execute)(\s+immediate\b(?!\s*(?:using\b|$)))?)\b",
    re.IGNORECASE,
)
_NAME = pattern(rb"%(space)b*+(%(name)b|%(letter)b*)%(space)b*+(?:from\b)?", re.IGNORECASE).match
_START_OF_STRING = re.compile(rb"""['"]\s*([^'"\\?]*)""").match
_VARIABLES = re.compile(rb"@[\w$.]+").findall


class Step(NamedTuple):
    """`source` is what gives the text of a PREPARE or an EXECUTE IMMEDIATE."""

    verb: Literal["prepare", "execute", "immediate", "deallocate"]
    name: str
    source: bytes


def step_of(text: bytes) -> Step | None:
    if not (found := _STATEMENT.match(text)):
        return None
    if found[3]:
        return Step("immediate", "", text[found.end() :].strip())
    name = _NAME(text, found.end())
    assert name
    source = text[name.end() :].strip()
    return Step("prepare" if found[1] else "execute" if found[2] else "deallocate", unquoted(name[1]).lower(), source)


def executes(text: bytes) -> bool:
    return bool((found := _STATEMENT.match(text)) and found[2])


def repeats(text: bytes, last: bytes) -> bool:
    """Whether it is an EXECUTE IMMEDIATE of the statement before it, which begins with `last`."""
    if not last or not (step := step_of(text)) or step.verb != "immediate" or _STATEMENT.match(last):
        return False
    if start := _START_OF_STRING(step.source):
        return last.startswith(start[1][: len(last)].rstrip(b"; \t\r\n"))
    # Unless that one made the text.
    return not set(_VARIABLES(step.source.lower().partition(b" using ")[0])) & set(_VARIABLES(last.lower()))
