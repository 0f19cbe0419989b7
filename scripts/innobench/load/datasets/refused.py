"""The statements of a dump that a server refused."""

import re
from typing import Any

from pydantic import model_validator

from innobench.privacy.messages import server_message
from innobench.privacy.statements import words_of
from innobench.privacy.text import UserText
from innobench.sqltext.tables import tables
from innobench.util.errors import InputError
from innobench.util.grouping import grouped
from innobench.util.record import Record
from innobench.util.text import count, first_lines, listing, printable

_MOST_KEPT = 500
_MOST_SHOWN = 100
_LONGEST_MESSAGE = 500
# Errors that only say that a table, view, sequence or function is missing.
_MISSING = (1005, 1051, 1146, 1215, 1305, 1356, 1824, 4091)

_ADVICE = {
    (1046, 1049): "Add the database that it names to the dump, as `mysqldump --databases` does.",
    (1050,): "The dump creates this twice. Check whether a file is given twice.",
    (1062,): "The rows repeat a key. Check whether a file is given twice, or this server compares text in another way.",
    (1064,): "This server does not know that syntax. It may be another family's, or use a word that is reserved here.",
    (1115, 1273): "This server lacks that character set or collation. Replace it with one that every contender has.",
    (1146, 1305): "The dump uses this before it creates it. Give all of its files, with the schema first.",
    (1067, 1292): "This server's default sql_mode refuses that value. Begin the dump with SET sql_mode = ''.",
    (1231,): "This server does not take that value. Remove it from the SET statement.",
    (1286,): "This server lacks that storage engine. Change the table to ENGINE=InnoDB.",
    (1290,): "A dump may not use the server's files. Write LOAD DATA LOCAL, and put the file beside the dump.",
    (1366,): "The text may not be UTF-8. Begin the dump with SET NAMES and its character set, such as latin1.",
    (6125,): "This server wants a unique key on the columns that a foreign key refers to. Add one.",
}


class Refused(Record):
    """A statement that a server refused.

    names      the words of `error` that the statement has outside of its values
    definition the fingerprint of a statement that defines an object, where nothing was loaded in its place
    signalled  whether a stored program raised `error`
    count      includes the statements that failed in the same way, or because of this one
    instead    what was loaded in its place, if anything
    absent     the objects that were not made because of it, as `database.name` in lower case
    """

    place: str
    subject: str
    code: int
    error: UserText
    names: list[str] = []
    definition: str = ""
    signalled: bool = False
    count: int = 1
    instead: str = ""
    absent: list[str] = []

    @model_validator(mode="before")
    @classmethod
    def _mask(cls, data: Any) -> Any:
        if not (isinstance(data, dict) and isinstance(data.get("error"), str) and isinstance(data.get("code"), int)):
            return data
        names = words_of(f"{data.get('subject')} {data.get('names', '')}")
        error = printable(re.sub(r"\s", " ", data["error"][:_LONGEST_MESSAGE]))
        return data | {"error": server_message(data["code"], error, names, signalled=bool(data.get("signalled")))}


class Refusals:
    def __init__(self) -> None:
        self._found: dict[tuple[str, int, str], Refused] = {}
        self._absent: dict[str, tuple[str, int, str]] = {}
        self._lost = 0

    def all(self) -> list[Refused]:
        absent = grouped(self._absent, self._absent.__getitem__)
        return [refused.changed(absent=absent.get(key, [])) for key, refused in self._found.items()]

    def add(self, refused: Refused, target: str, *, creates: bool) -> None:
        """`target` is the statement's object as `database.name`, and `creates` whether it was to make that."""
        key = self._cause(refused, target, creates=creates) or (refused.subject, refused.code, refused.instead)
        if key not in self._found and not refused.instead and self._lost >= _MOST_KEPT:
            key = "", 0, ""
            refused = refused.changed(subject="this and further statements", instead="")
        earlier = self._found.get(key)
        self._lost += not (earlier or refused.instead)
        self._found[key] = earlier.changed(count=earlier.count + 1) if earlier else refused
        if creates and not refused.instead:
            self._absent[target.lower()] = key

    def made(self, target: str) -> None:
        self._absent.pop(target.lower(), None)

    def _cause(self, refused: Refused, target: str, *, creates: bool) -> tuple[str, int, str] | None:
        names = [] if creates else [target]
        if refused.code in _MISSING:
            error = refused.error.literal
            named = re.findall(r"'([^']+)'", error) or re.findall(r"(\S+) does not exist", error)
            # Not every server names the table that a foreign key lacks.
            named += [".".join(filter(None, pair)) for pair in tables(refused.definition)[1:]]
            names += [name if "." in name else f"{target.partition('.')[0]}.{name}" for name in named]
        return next((self._absent[name.lower()] for name in names if name.lower() in self._absent), None)


def _line(alike: list[Refused]) -> str:
    first, more = alike[0], sum(statement.count for statement in alike) - 1
    subjects = listing((statement.subject for statement in alike), 5)
    return f"{first.place}: {subjects}: Error {first.code}: {first.error}" + (
        f" (and {count(more, 'more statement')})" if more else ""
    )


def describe(refused: list[Refused]) -> list[str]:
    """A line for each cause."""
    causes = grouped(refused, lambda statement: (statement.code, str(statement.error))).values()
    return first_lines([_line(alike) for alike in causes], _MOST_SHOWN)


def refusal(refused: list[Refused], server: str, dump: str, remarks: list[str], last_advice: str) -> InputError:
    codes = {statement.code for statement in refused}
    return InputError(
        f"{server} refused {count(sum(statement.count for statement in refused), 'statement')} of {dump}",
        *describe(refused),
        *remarks,
        *(
            f"Error {listing(map(str, sorted(codes.intersection(known))))}: {advice}"
            for known, advice in _ADVICE.items()
            if codes.intersection(known)
        ),
        last_advice,
    )
