"""Every branch of every view, trigger, routine and event is prepared on both servers. None of them is run."""

from collections.abc import Iterator

from innobench.jobs.upgrade.check.objects.body import Body, Piece, name_of, next_of, readable, words_in
from innobench.jobs.upgrade.check.objects.faults import Examiner, Fault
from innobench.jobs.upgrade.check.objects.sessions import Sessions
from innobench.jobs.upgrade.check.objects.variables import Variables
from innobench.jobs.upgrade.check.pair import Pair
from innobench.jobs.upgrade.check.schema import Program
from innobench.jobs.upgrade.findings import causes
from innobench.jobs.upgrade.findings.model import Checked, Finding, plain
from innobench.load.sql import quote_name
from innobench.model.engine import Engine
from innobench.privacy.messages import SYNTAX_ERROR, server_message, shown_fingerprint
from innobench.privacy.statements import words_of
from innobench.privacy.text import UserText
from innobench.sqltext.beyond import beyond_data
from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.tables import names
from innobench.util.text import count, listing


def finding_of(fault: Fault, subject: str, candidate: Engine, sql_mode: str = "") -> Finding:
    statement = fault.statement.decode(errors="replace").strip()
    query = shown_fingerprint(readable(fault.statement, sql_mode).decode(errors="replace"))
    if fault.word:
        cause = causes.reserved_word(fault.word)
        error = plain(f"Error {fault.code}: it uses {fault.word} as a name, without backticks.")
    else:
        said = server_message(fault.code, fault.message, words_of(query), statement=statement)
        cause = causes.of_error(fault.code, said.masked, query, candidate)
        start = f"{'Error' if fault.blocks else 'Warning'} {fault.code}: "
        error = UserText(start + said.literal, start + said.masked)
    return Finding(
        kind="object",
        cause=cause.name or (f"{subject}: {error.masked}" if fault.blocks else error.masked),
        subjects=[subject],
        blocks=fault.blocks,
        error=error,
        code=fault.code,
        remedy=cause.remedy or "Change that statement in the definition, and create the object again.",
        example=UserText(statement, query),
    )


class _Check:
    def __init__(self, pair: Pair, sessions: Sessions) -> None:
        self._pair, self._sessions, self._examiner = pair, sessions, Examiner(sessions)
        self._loaded = set(map(str, pair.candidate.schema.programs))
        self._tables = {str(table).lower() for table in pair.current.schema.tables}
        self._tables |= {f"{view.database}.{view.name}".lower() for view in pair.current.schema.programs}
        self.partly: list[str] = []
        self.dynamic: list[str] = []

    def faults(self, body: Body) -> Iterator[Fault]:
        program = body.program
        for session in self._sessions.both:
            session.enter(program)
        variables = Variables(self._sessions, program)
        for word in body.declared:
            if self._sessions.reserved.is_new(word.text):
                yield Fault(SYNTAX_ERROR, "", word.written, word.written.decode())
        shadows = []
        for piece in self._pieces(body):
            examined = self._examiner.examine(variables.without(piece), program)
            yield from examined.faults
            if not examined.whole:
                self.partly.append(str(program))
            shadows += self._make_table(examined.mended, program)
        for table in shadows:
            self._on_both(f"DROP TEMPORARY TABLE {table}".encode())
        yield from self._of_built(body)

    def _pieces(self, body: Body) -> list[Piece]:
        if body.program.kind != "view":
            return body.pieces
        if str(body.program) in self._loaded:
            return [Piece(f"SELECT * FROM {body.program.quoted}".encode(), {})]
        query = body.text.removesuffix(b" WITH CASCADED CHECK OPTION").removesuffix(b" WITH LOCAL CHECK OPTION")
        return [Piece(query, {})]

    def _of_built(self, body: Body) -> Iterator[Fault]:
        wire = self._sessions.current.wire
        for possible in body.built:
            understood = []
            for built in possible:
                reply = wire.run(b"SELECT " + built.expression)
                text = b"" if reply.code else reply.results[0].rows[0][0] or b""
                if is_statement := self._sessions.current.prepare(text).code != SYNTAX_ERROR and bool(text.strip()):
                    examined = self._examiner.examine(text, body.program)
                    yield from examined.faults
                    is_statement = examined.whole
                understood.append(built.exact and is_statement)
            if not all(understood):
                self.dynamic.append(str(body.program))

    def _on_both(self, text: bytes) -> None:
        for session in self._sessions.both:
            session.wire.run(text)

    def _make_table(self, text: bytes, program: Program) -> list[str]:
        """If the statement makes a table, an empty temporary one lets the servers look up its columns.

        It stays for other programs, unless it hides a table of the dump. Then its name is returned.
        """
        found = words_in(text, program.sql_mode)
        start = [word.text for word in found[:5]]
        if (
            start[:1] != ["create"]
            or "table" not in start
            or beyond_data(fingerprint(readable(text, program.sql_mode)))
        ):
            return []
        name = next(names(readable(text, program.sql_mode)), None)
        if not name:
            return []
        database = name.database or program.database
        hides = f"{database}.{name.name}".lower() in self._tables
        selects = any(word.text == "select" for word in found)
        calls = self._pair.current.schema.reach(text, program.database).programs
        if (hides and "temporary" not in start) or any(called.kind == "function" for called in calls):
            return []
        limit = next_of(found, 0, ("limit",))
        rest = text[found[start.index("table")].start : found[limit].start if limit < len(found) else None]
        table = f"{quote_name(database)}.{quote_name(name.name)}"
        self._on_both(f"DROP TEMPORARY TABLE IF EXISTS {table}".encode())
        self._on_both(b"CREATE TEMPORARY %b%b" % (rest, b"\nLIMIT 0" if selects else b""))
        return [table] if hides else []


def _makes_tables(body: Body) -> bool:
    return any(name_of(word) == "create" for word in words_in(body.text, body.program.sql_mode))


def _without_refusal(faults: list[Fault]) -> list[Fault]:
    """Of a program that did not load. The first syntax error is why, and the load has reported it."""
    first = next((fault for fault in faults if fault.code == SYNTAX_ERROR), None)
    return [fault for fault in faults if fault is not first or fault.word]


def check_programs(pair: Pair, sessions: Sessions) -> Checked:
    checked, check = Checked(), _Check(pair, sessions)
    bodies = [Body(program) for program in pair.current.schema.programs]
    loaded = set(map(str, pair.candidate.schema.programs))
    # One program may use the temporary table of another.
    for body in sorted((body for body in bodies if body.is_understood), key=lambda body: not _makes_tables(body)):
        program, faults = body.program, list(check.faults(body))
        if str(program) not in loaded:
            faults = _without_refusal(faults)
        found = [finding_of(fault, str(program), pair.candidate.contender.engine, program.sql_mode) for fault in faults]
        checked.findings += {finding.cause: finding for finding in reversed(found)}.values()
    if unread := [str(body.program) for body in bodies if not body.is_understood]:
        checked.limits.append(f"The statements of {listing(unread, 5)} could not be read, and were not checked.")
    if check.partly:
        checked.limits.append(
            f"{count(len(check.partly), 'statement')} in {listing(check.partly, 5)} could be checked only in part, "
            "because the current engine cannot prepare them alone, or a table or routine that they use is missing."
        )
    if check.dynamic:
        checked.limits.append(
            f"The SQL that is put together at run time in {listing(check.dynamic, 5)} could not be checked in full."
        )
    return checked
