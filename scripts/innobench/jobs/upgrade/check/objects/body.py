"""A stored program taken apart: its parameters, and the statements and expressions of all its branches."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from innobench.jobs.upgrade.check.schema import Program
from innobench.sqltext.tokens import Word, unquoted, words

_CHARACTERISTICS = {"comment", "?", "language", "sql", "not", "deterministic", "contains", "no", "reads", "modifies"}
_CHARACTERISTICS |= {"data", "security", "definer", "invoker"}
_FUNCTION_BODY = {"return", "begin", "if", "case", "loop", "while", "repeat", "for"}
_CONDITION_ENDS = {"if": "then", "elseif": "then", "when": "then", "case": "when", "while": "do", "until": "end"}
_CONDITION_ENDS |= {"return": ";"}
# These hold only names and plain values, so a server has checked them once it has accepted the program.
_NOTHING_TO_ASK = {"end", "open", "close", "fetch", "leave", "iterate", "signal", "resignal", "get", "deallocate"}
# With these, MariaDB reads a program as PL/SQL. MySQL 5.7 has only the first, which leaves the grammar as it is.
_OTHER_GRAMMAR = {"ORACLE", "SIMULTANEOUS_ASSIGNMENT"}
_LONGEST_TEXT = 2**16


class Parameter(NamedTuple):
    """`mode` is `in`, `out` or `inout`."""

    mode: str
    name: str
    type: bytes


class Piece(NamedTuple):
    """One statement. An expression is given as a SELECT of it. `variables` are those in scope, with their types."""

    text: bytes
    variables: dict[str, bytes]


class Built(NamedTuple):
    """An expression for the text that a PREPARE is given. If it is not `exact`, 1 stands for each unknown part."""

    expression: bytes
    exact: bool


_UNKNOWN = Built(b"1", exact=False)


def readable(text: bytes, sql_mode: str) -> bytes:
    """A text of the same length that the tokenizer splits as a server in this mode splits the given one."""
    return text.replace(b"\\", b"/") if "NO_BACKSLASH_ESCAPES" in sql_mode else text


def words_in(text: bytes, sql_mode: str) -> list[Word]:
    found = words(readable(text, sql_mode))
    if "ANSI_QUOTES" not in sql_mode:
        return found
    return [word._replace(text=f"`{name_of(word)}`") if word.written[:1] == b'"' else word for word in found]


def name_of(word: Word) -> str:
    return unquoted(word.written).lower()


def next_of(found: Sequence[Word], place: int, wanted: Collection[str]) -> int:
    """The place of the first such word outside of parentheses and CASE expressions, or of the statement's end."""
    opened: list[str] = []
    for index in range(place, len(found)):
        word = "" if index and found[index - 1].text == "." else found[index].text
        # END is not reserved, so it is a name wherever an operand is due.
        if word == "end" and found[index - 1].text in (*"=<>+-*/(,", "when", "then", "else", "and", "or", "until"):
            continue
        if word == ";" or (not opened and word in wanted):
            return index
        if word in ("(", "case"):
            opened.append(word)
        elif opened and (opened[-1], word) in (("(", ")"), ("case", "end")):
            opened.pop()
    return len(found)


def items(found: Sequence[Word], place: int, closer: str = ")") -> Iterator[tuple[int, int]]:
    """Where each item of a list with commas begins and ends."""
    while place < len(found) and found[place].text not in (closer, ";"):
        yield place, (end := next_of(found, place, (",", closer)))
        place = end + (end < len(found) and found[end].text == ",")


class Body:
    """`declared` has the names that it gives, as they are written. `built` is all that it may PREPARE."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.parameters: list[Parameter] = []
        self.pieces: list[Piece] = []
        self.built: list[Built] = []
        self.declared: list[Word] = []
        self._scopes: list[dict[str, bytes]] = [{}]
        self._assigned: dict[str, list[Built]] = {}
        self._words = [*words_in(program.definition, program.sql_mode), *[Word(";", b";", len(program.definition))] * 9]
        place = self._header()
        self.text = program.definition[self._words[place].start :]
        in_other_language = self._at(place - 1) == "language" or _OTHER_GRAMMAR.issubset(program.sql_mode.split(","))
        self.is_understood = bool(self.text) and not in_other_language
        while self.is_understood and place < len(self._words) - 9:
            place = self._statement(place)

    def _at(self, place: int) -> str:
        return self._words[place].text if place < len(self._words) else ";"

    def _next(self, place: int, *wanted: str) -> int:
        return next_of(self._words, place, wanted)

    def _between(self, start: int, end: int) -> bytes:
        return self.program.definition[self._words[start].start : self._words[end].start]

    def _add(self, start: int, end: int, before: bytes = b"") -> None:
        if start < end:
            self.pieces.append(Piece(before + self._between(start, end), self._scopes[-1]))

    def _declare(self, place: int, declared_type: bytes) -> None:
        self.declared.append(self._words[place])
        self._scopes[-1] = self._scopes[-1] | {name_of(self._words[place]): declared_type}

    def _header(self) -> int:
        """Returns where the body begins."""
        if self.program.kind in ("view", "event"):
            return self._next(0, "as" if self.program.kind == "view" else "do") + 1
        if self.program.kind == "trigger":
            place = self._next(0, "each") + 2
            return place + 2 * (self._at(place) in ("follows", "precedes") and self._at(place + 1) != ":")
        opening = self._next(0, "(") + 1
        for start, end in items(self._words, opening):
            mode = self._at(start) if self._at(start) in ("in", "out", "inout") else ""
            name = start + bool(mode)
            self.parameters.append(Parameter(mode or "in", name_of(self._words[name]), self._between(name + 1, end)))
            self._declare(name, self.parameters[-1].type)
            self._assigned[self.parameters[-1].name] = [_UNKNOWN]
        place = self._next(opening, ")") + 1
        in_return_type = self._at(place) == "returns"
        while self._at(place) != ";" and self._at(place + 1) != ":":
            if self._at(place) in _FUNCTION_BODY if in_return_type else self._at(place) not in _CHARACTERISTICS:
                break
            place += 1
        return place

    def _statement(self, place: int) -> int:
        """Takes in what begins here, and returns where the next statement or branch begins."""
        word = self._at(place)
        if self._at(place + 1) == ":":
            self.declared.append(self._words[place])
            return place + 2
        if word == "begin":
            self._scopes.append(self._scopes[-1])
            return place + (3 if self._at(place + 1) == "not" else 1)
        if word in (";", "else", "loop", "repeat"):
            return place + 1
        if word in _CONDITION_ENDS:
            end = self._next(place + 1, _CONDITION_ENDS[word])
            self._add(place + 1, end, b"SELECT ")
            return end + (word not in ("case", "until"))
        if word == "for":
            self._declare(place + 1, b"int")
            if self._at(place + 3) == "(":
                self._add(place + 4, self._next(place + 4, ")"))
            return self._next(place, "do") + 1
        if word == "declare" and self._at(place + 2) == "handler":
            return self._after_conditions(place + 4)
        self._simple(place, end := self._next(place))
        if word in ("select", "fetch"):
            self._forget(place, end)
        return end + 1

    def _forget(self, place: int, end: int) -> None:
        """What INTO or := puts in a variable is not known."""
        into = [start for start, _ in items(self._words, self._next(place, "into") + 1, "from") if start < end]
        for target in (*into, *(index for index in range(place, end) if self._at(index + 1) == ":")):
            self._assigned.setdefault(name_of(self._words[target]), []).append(_UNKNOWN)

    def _after_conditions(self, place: int) -> int:
        while True:
            place += 1 + (self._at(place) in ("not", "sqlstate")) + (self._at(place + 1) == "value")
            if self._at(place) != ",":
                return place
            place += 1

    def _simple(self, place: int, end: int) -> None:
        match self._at(place), self._at(place + 1):
            case "end", ended if ended not in ("if", "case", "loop", "while", "repeat", "for"):
                self._scopes = self._scopes[:-1] or self._scopes
            case "declare", _:
                self._declaration(place + 1, end)
            case "set", _:
                self._set(place, end)
            case "prepare", _:
                self.built.extend(self._values(place + 3, end))
            case "execute", "immediate" if place + 2 < end:
                self.built.extend(self._values(place + 2, self._next(place, "using")))
            case word, following if word not in (*_NOTHING_TO_ASK, "execute") and following != "prepare":
                self._add(place, end)

    def _declaration(self, place: int, end: int) -> None:
        if self._at(place + 1) in ("cursor", "condition"):
            self.declared.append(self._words[place])
            if self._at(place + 1) == "cursor":
                self._add(self._next(place, "for") + 1, end)
            return
        names = [place]
        while self._at(names[-1] + 1) == ",":
            names.append(names[-1] + 2)
        default = self._next(place, "default")
        self._add(default + 1, end, b"SELECT ")
        for name in names:
            self._declare(name, self._between(names[-1] + 1, default))
            self._assigned[name_of(self._words[name])] = [self._folded(default + 1, end)] if default < end else []

    def _set(self, place: int, end: int) -> None:
        if re.match(r"(statement|(session |global )?transaction) \w", " ".join(map(self._at, range(place + 1, end)))):
            self._add(place, end)
            return
        for start, stop in items(self._words, place + 1):
            target, value = name_of(self._words[start]), self._next(start, "=") + 1
            is_user_variable = target[0] == "@" and target != "@@"
            if value < stop and (is_user_variable or target in self._scopes[-1] or self._is_new_row(start)):
                self._add(value, stop, b"SELECT ")
                self._assigned.setdefault(target, []).append(self._folded(value, stop))
            else:
                self._add(start, stop, b"SET ")

    def _is_new_row(self, place: int) -> bool:
        return name_of(self._words[place]) == "new" and self._at(place + 1) == "."

    def _values(self, start: int, end: int) -> list[Built]:
        """All that a variable was set to, since any branch may have done it."""
        known = self._assigned.get(name_of(self._words[start])) if end == start + 1 and self._at(start) != "?" else None
        return list(known or [self._folded(start, end)])

    def _folded(self, start: int, end: int) -> Built:
        if start < end and all(word.text == "?" or word.text[:4] == "_utf" for word in self._words[start:end]):
            return Built(self._between(start, end) + b"\n", exact=True)
        if end == start + 1 and (known := self._assigned.get(name_of(self._words[start]))):
            return Built(known[-1].expression, known[-1].exact and len(known) == 1)
        if self._at(start) in ("concat", "concat_ws") and self._next(start + 2, ")") == end - 1:
            parts = [self._folded(*item) for item in items(self._words, start + 2)]
            expression = b"%b(%b)" % (self._words[start].written, b", ".join(part.expression for part in parts))
            if len(expression) < _LONGEST_TEXT:
                return Built(expression, all(part.exact for part in parts))
        return _UNKNOWN
