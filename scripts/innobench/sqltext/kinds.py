"""What a statement does. The patterns here read it as `spelt` gives it."""

import re
from functools import lru_cache
from typing import Literal

from innobench.sqltext.tokens import words

# session: SET, USE, PREPARE and the like. begin, commit, rollback: of a whole transaction. locking: savepoints, LOCK
# TABLES and UNLOCK TABLES. definition: DDL and upkeep of tables. A CALL, and whatever is unknown, counts as a write.
StatementKind = Literal["read", "write", "definition", "session", "begin", "commit", "rollback", "locking"]

CHANGE = r"(create|alter|drop|rename) (or replace )?(definer = (\S+ ){1,3}?)?"

_WRAPPER = re.compile(
    r"(?:\( |set statement .*? for |(?:(?:explain|describe|desc) )?analyze (?:format = \S+ )?"
    r"(?=(?:select|insert|update|delete|replace|with|\() ))+"
)
_AFTER_WITH = ("select", "update", "delete", "insert", "replace", "table", "values")
_KINDS: dict[StatementKind, re.Pattern[str]] = {
    "locking": re.compile("(savepoint|release savepoint|rollback (work )?to|(un)?lock tables?) "),
    "begin": re.compile("begin (work )?$|start transaction "),
    "commit": re.compile("commit "),
    "rollback": re.compile("rollback "),
    "read": re.compile("(select|show|explain|describe|desc|table|values|do|help|handler|checksum) "),
    "session": re.compile("(set|use|prepare|deallocate|drop prepare|get) "),
    "definition": re.compile("(create|alter|drop|rename|truncate|analyze|optimize|repair|check) "),
}
_PROGRAM = re.compile(
    rf"{CHANGE}(aggregate )?(procedure|function|trigger|package) "
    r"|(begin not atomic|if|case|loop|while|repeat|for|declare) "
)


@lru_cache(maxsize=16)
def spelt(text: bytes | str, *, versioned: bool = True) -> tuple[str, ...]:
    """Each statement with one space after each of its `words`. A quoted name has only letters in it."""
    found = (word.text for word in words(text, versioned=versioned))
    joined = " ".join(re.sub(r"[^\w`]", "_", word) if word[0] == "`" else word for word in found)
    return tuple(f"{part.strip()} " for part in joined.split(";") if part.strip())


def core_of(statement: str) -> str:
    """From the word that says what it does."""
    if wrapper := _WRAPPER.match(statement):
        statement = statement[wrapper.end() :]
    if not statement.startswith("with "):
        return statement
    depth, parts = 0, statement.split(" ")
    for place, word in enumerate(parts):
        depth += {"(": 1, ")": -1}.get(word, 0)
        if not depth and word in _AFTER_WITH:
            return " ".join(parts[place:])
    return f"select {statement}"


def kind_of_spelt(statement: str) -> StatementKind:
    core = core_of(statement)
    return next((kind for kind, start in _KINDS.items() if start.match(core)), "write")


@lru_cache(maxsize=1024)
def kind_of(fingerprint: str) -> StatementKind:
    """Several statements of different kinds count as a write."""
    statements = spelt(fingerprint)
    kinds = {kind_of_spelt(statement) for statement in statements} or {"session"}
    if len(kinds) > 1:
        return "definition" if kind_of_spelt(statements[0]) == "definition" else "write"
    return kinds.pop()


def is_program(fingerprint: str) -> bool:
    """Whether its semicolons lie inside one statement, as in a stored routine or an event."""
    first = "".join(spelt(fingerprint)[:1])
    return bool(_PROGRAM.match(first) or re.match(rf"{CHANGE}event |\S+ : ", first))
