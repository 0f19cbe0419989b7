"""All that the candidate has against one statement. A server names only the first fault, so each is mended in turn."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from innobench.jobs.upgrade.check.objects.body import items, name_of, readable, words_in
from innobench.jobs.upgrade.check.objects.sessions import Answer, Session, Sessions, new_deprecations
from innobench.jobs.upgrade.check.objects.variables import Span, replaced, span_of
from innobench.jobs.upgrade.check.pair import Side
from innobench.jobs.upgrade.check.schema import Program
from innobench.jobs.upgrade.findings import causes
from innobench.jobs.upgrade.findings.model import Finding, plain
from innobench.privacy.messages import SYNTAX_ERROR, server_message, shown_fingerprint
from innobench.privacy.statements import words_of
from innobench.privacy.text import UserText
from innobench.sqltext.beyond import beyond_data
from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.schemas import is_system
from innobench.sqltext.tables import names, tables
from innobench.sqltext.tokens import Word
from innobench.util.grouping import grouped

_NO_DATABASE, _NO_COLUMN, _NO_TABLE, _NO_ROUTINE, _BROKEN_VIEW = 1049, 1054, 1146, 1305, 1356
_NO_SYSTEM_VIEW, _NO_VARIABLE, _WRONG_VALUE, _WRONG_ARGUMENT_COUNT = 1109, 1193, 1292, 1582
_NO_FUNCTION = (_NO_ROUTINE, 1630)
# A server finds these after it has read the whole statement.
_AFTER_PARSING = (_NO_DATABASE, _NO_COLUMN, _NO_TABLE, _NO_ROUTINE, _BROKEN_VIEW)
_BEFORE_NO_CALL = {"key", "index", "unique", "fulltext", "spatial", "with", "recursive", "as", ")", "constraint", "."}
# What stands in for a missing function has another type and value. It can cause none of these.
_OF_NAMES = (SYNTAX_ERROR, _NO_COLUMN, _NO_TABLE, _NO_SYSTEM_VIEW, _NO_VARIABLE, *_NO_FUNCTION)
_CANNOT_REOPEN = 1137
_REWRITE = "Rewrite that statement so that this engine accepts it. Then drop the object, and create it again."
_LATER = "It still works. Change the definition as the warning says before a later release removes it."
_MISSING_NAME = re.compile(r"(?:Table '|FUNCTION |PROCEDURE |View '|database ')(.+?)(?:'| does not exist)")


class Fault(NamedTuple):
    """`statement` is the one that gave it. A reserved `word` has no message. A warning does not block."""

    code: int
    message: str
    statement: bytes
    word: str = ""
    blocks: bool = True
    function: str = ""


def finding_of(fault: Fault, subject: str, candidate: Side, sql_mode: str = "") -> Finding:
    statement = fault.statement.decode(errors="replace").strip()
    query = shown_fingerprint(readable(fault.statement, sql_mode).decode(errors="replace"))
    if fault.word:
        cause = causes.reserved_word(fault.word)
        error = plain(f"Error {fault.code}: it uses {fault.word} as a name, without backticks.")
    elif fault.function and fault.code == SYNTAX_ERROR:
        as_usual = f"FUNCTION {fault.function} does not exist"
        cause = causes.of_error(_NO_ROUTINE, as_usual, query, candidate.contender.engine)
        error = plain(f"Error {fault.code}: this engine does not understand the call of {fault.function}().")
    else:
        said = server_message(fault.code, fault.message, words_of(query), statement=statement)
        cause = causes.of_error(fault.code, said.masked, query, candidate.contender.engine)
        start = f"{'Error' if fault.blocks else 'Warning'} {fault.code}: "
        error = UserText(start + said.literal, start + said.masked)
    return Finding(
        kind="object",
        cause=cause.name or (f"{subject}: {error.masked}" if fault.blocks else error.masked),
        subjects=[subject],
        blocks=fault.blocks,
        error=error,
        code=fault.code,
        remedy=cause.remedy or (_REWRITE if fault.blocks else _LATER),
        example=UserText(statement, query),
    )


def one_of_each_cause(findings: Iterable[Finding]) -> list[Finding]:
    return [first for first, *_ in grouped(findings, lambda finding: finding.cause).values()]


class Examined(NamedTuple):
    """It is not `whole` if a server could not look up all its names. `mended` is as far as it could be mended."""

    faults: list[Fault]
    whole: bool
    mended: bytes


class Examiner:
    """`made_temporary` names the tables that a program creates for good, but that are temporary ones here."""

    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions
        schema = sessions.current.side.schema
        self._dumped = {f"{held.database}.{held.name}".lower() for held in schema.programs}
        self.made_temporary: set[str] = set()

    def examine(self, text: bytes, program: Program) -> Examined:
        """Both sessions have entered the program."""
        current, candidate = self._sessions.both
        ours, theirs = current.prepare(text), candidate.prepare(text)
        faults, lacking = list(self._of_values(text, program)), []
        if ours.code or theirs.code:
            if theirs.code == SYNTAX_ERROR:
                quoted, reserved = self._sessions.reserved.quote(text)
                faults += [Fault(SYNTAX_ERROR, "", text, word) for word in reserved]
                text = quoted
            lacking = list(self._lacking(text, program))
            faults += [fault._replace(statement=text) for fault, _, _ in lacking]
            text = replaced(text, {span: instead for _, span, instead in lacking})
            ours, theirs = current.prepare(text), candidate.prepare(text)
        if not (ours.code or theirs.code):
            faults += [Fault(*warning, text, blocks=False) for warning in new_deprecations(ours, theirs)]
        elif (not lacking or theirs.code in _OF_NAMES) and self._is_new(ours, theirs, text, program):
            return Examined([*faults, Fault(theirs.code, theirs.message, text)], whole=True, mended=text)
        return Examined(faults, not (ours.code or theirs.code), text)

    def _is_new(self, ours: Answer, theirs: Answer, text: bytes, program: Program) -> bool:
        if ours.code:
            return theirs.code == SYNTAX_ERROR and ours.code in _AFTER_PARSING
        if (
            theirs.code == _WRONG_VALUE
            and not self._sessions.current.side.schema.reach(text, program.database).programs
        ):
            # MySQL 5.7 looks at such a value only when it plans the statement.
            return self._sessions.current.run(b"EXPLAIN " + text).code != _WRONG_VALUE
        if theirs.code == _CANNOT_REOPEN:
            return self.made_temporary.isdisjoint(name for _, name in tables(readable(text, program.sql_mode)))
        return not self.is_only_missing(theirs)

    def is_only_missing(self, answer: Answer) -> bool:
        """Whether it names something that the dump or the program makes, and which has a finding of its own."""
        missing = _MISSING_NAME.search(answer.message)
        if answer.code not in (_NO_DATABASE, _NO_TABLE, _BROKEN_VIEW, *_NO_FUNCTION) or not missing:
            return False
        if answer.code in _NO_FUNCTION:
            return missing[1].lower() in self._dumped
        return not is_system(missing[1].partition(".")[0])

    def _lacking(self, text: bytes, program: Program) -> Iterator[tuple[Fault, Span, bytes]]:
        """Each function and system variable that only the current engine has, and what can stand in its place."""
        found = [*words_in(text, program.sql_mode), *[Word("", b"", len(text))] * 3]
        calls = {name.start for name in names(readable(text, program.sql_mode)) if name.kind == "call"}
        # A function that is a keyword gives a syntax error. So may one that only dislikes NULL or wants OVER.
        parses = self._sessions.candidate.prepare(text).code != SYNTAX_ERROR
        for place, word in enumerate(found[:-3]):
            if word.start in calls and found[place + 1].text == "(" and found[place - 1].text not in _BEFORE_NO_CALL:
                if f"{program.database}.{name_of(word)}".lower() in self._dumped:
                    continue
                spans = list(items(found, place + 2))
                arguments = [_if_literal(text, found[start:end]) for start, end in spans]
                has_window = any(found[end + 1].text == "over" for _, end in spans[-1:] if end < len(found))
                fault = self._probe(b"SELECT %b(%b)" % (word.written, b", ".join(arguments)))
                if fault and not (fault.code == SYNTAX_ERROR and (parses or has_window)):
                    instead = b"COALESCE(" if arguments else b"COALESCE(NULL"
                    yield fault._replace(function=name_of(word)), span_of(word, found[place + 1]), instead
            elif word.text == "@@" and found[0].text != "set":
                span = span_of(word, found[place + (3 if found[place + 2].text == "." else 1)])
                if fault := self._probe(b"SELECT " + text[slice(*span)]):
                    yield fault, span, b"NULL"

    def _probe(self, text: bytes) -> Fault | None:
        lacks = (*_NO_FUNCTION, SYNTAX_ERROR, _WRONG_ARGUMENT_COUNT, _NO_VARIABLE)
        theirs = self._sessions.candidate.prepare(text)
        is_new = theirs.code in lacks and self._sessions.current.prepare(text).code not in lacks
        return Fault(theirs.code, theirs.message, text) if is_new else None

    def _of_values(self, text: bytes, program: Program) -> Iterator[Fault]:
        """A server reads a pattern, and the value of a setting, only when the statement runs."""
        found = [*words_in(text, program.sql_mode), Word("", b"", len(text))]
        for place, word in enumerate(found[:-2]):
            if word.text in ("regexp", "rlike") and (pattern := found[place + 1]).text == "?":
                probe = b"SELECT 'a' REGEXP " + text[slice(*span_of(pattern))]
                ours, theirs = (session.run(probe) for session in self._sessions.both)
                if theirs.code and not ours.code and found[place + 2].text not in ("?", "|"):
                    yield Fault(theirs.code, theirs.message, probe)
        spelt = " ".join(word.text for word in found)
        setting = re.fullmatch(r"set (?:session |local |@@ (?:session \. |local \. )?)?(\w+) (?:: )?= \? ", spelt)
        if setting and not beyond_data(fingerprint(readable(text, program.sql_mode))):
            ours, theirs = (_set_for_a_moment(session, setting[1], text) for session in self._sessions.both)
            if theirs.code not in (0, _NO_VARIABLE) and not ours.code:
                yield Fault(theirs.code, theirs.message, text)


def _if_literal(text: bytes, argument: list[Word]) -> bytes:
    return text[slice(*span_of(argument[0]))] if [word.text for word in argument] == ["?"] else b"NULL"


def _set_for_a_moment(session: Session, variable: str, text: bytes) -> Answer:
    if saved := session.run(f"SET @innobench_saved = @@SESSION.{variable}".encode()).code:
        return Answer(saved)
    answer = session.run(text)
    session.wire.run(f"SET SESSION {variable} = @innobench_saved")
    return answer
