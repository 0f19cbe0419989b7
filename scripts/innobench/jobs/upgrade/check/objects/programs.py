"""Every branch of every view, trigger, routine and event is prepared on both servers. None of them is run."""

from collections.abc import Iterator

from innobench.jobs.upgrade.check.objects.body import Body, Piece, name_of, next_of, readable, words_in
from innobench.jobs.upgrade.check.objects.faults import Examiner, Fault, finding_of, one_of_each_cause
from innobench.jobs.upgrade.check.objects.sessions import Sessions
from innobench.jobs.upgrade.check.objects.variables import Variables
from innobench.jobs.upgrade.check.pair import Pair, Side
from innobench.jobs.upgrade.check.schema import Program
from innobench.jobs.upgrade.findings.model import Checked
from innobench.load.sql import quote_name
from innobench.privacy.messages import SYNTAX_ERROR
from innobench.sqltext.beyond import beyond_data
from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.tables import names
from innobench.util.text import count, listing


class _Check:
    def __init__(self, pair: Pair, sessions: Sessions) -> None:
        self._pair, self._sessions, self._examiner = pair, sessions, Examiner(sessions)
        self._loaded = set(map(str, pair.candidate.schema.programs))
        self._tables = {str(table).lower() for table in pair.current.schema.tables}
        self._tables |= {f"{view.database}.{view.name}".lower() for view in pair.current.schema.programs}
        self._hiding: list[str] = []
        self.partly: list[str] = []
        self.dynamic: list[str] = []

    def faults(self, body: Body) -> Iterator[Fault]:
        program = body.program
        for session in self._sessions.both:
            session.enter(program)
        variables = Variables(self._sessions, body)
        for word in body.declared:
            if self._sessions.reserved.is_new(word.text):
                yield Fault(SYNTAX_ERROR, "", word.written, word.written.decode())
        for piece in self._pieces(body):
            examined = self._examiner.examine(variables.without(piece), program)
            refusal = self._make_table(examined.mended, program)
            yield from examined.faults or refusal
            if not examined.whole:
                self.partly.append(str(program))
        for text in self._built(body):
            examined = self._examiner.examine(variables.without(Piece(text, {})), program)
            yield from examined.faults
            if not examined.whole:
                self.partly.append(str(program))
        while self._hiding:
            self._drop(self._hiding.pop())

    def _pieces(self, body: Body) -> list[Piece]:
        if body.program.kind != "view":
            return body.pieces
        if str(body.program) in self._loaded:
            return [Piece(f"SELECT * FROM {body.program.quoted}".encode(), {})]
        query = body.text.removesuffix(b" WITH CASCADED CHECK OPTION").removesuffix(b" WITH LOCAL CHECK OPTION")
        return [Piece(query, {})]

    def _built(self, body: Body) -> Iterator[bytes]:
        """The statements that it may PREPARE. The current engine works out their texts."""
        current = self._sessions.current
        for built in body.built:
            reply = current.wire.run(b"SELECT " + built.expression)
            text = b"" if reply.code else reply.results[0].rows[0][0] or b""
            if text.strip() and current.prepare(text).code != SYNTAX_ERROR:
                yield text
            elif text.strip():
                self.dynamic.append(str(body.program))
            if not built.exact:
                self.dynamic.append(str(body.program))

    def _drop(self, table: str) -> None:
        for session in self._sessions.both:
            session.run(f"DROP TEMPORARY TABLE IF EXISTS {table}".encode())

    def _make_table(self, text: bytes, program: Program) -> list[Fault]:
        """If the statement makes a table, an empty temporary one lets the servers look up its columns.

        It stays for other programs, unless it hides a table of the dump.
        """
        found, plain_text = words_in(text, program.sql_mode), readable(text, program.sql_mode)
        start = [word.text for word in found[:5]]
        if start[:1] != ["create"] or "table" not in start or not (name := next(names(plain_text), None)):
            return []
        database, is_temporary = name.database or program.database, "temporary" in start
        hides = f"{database}.{name.name}".lower() in self._tables
        reached = self._pair.current.schema.reach(text, program.database).programs
        may_run_code = any(called.kind == "function" for called in reached)
        if (hides and not is_temporary) or may_run_code or beyond_data(fingerprint(plain_text)):
            return []
        self._drop(table := f"{quote_name(database)}.{quote_name(name.name)}")
        self._hiding += [table] if hides else []
        self._examiner.made_temporary |= set() if is_temporary else {name.name.lower()}
        limit = next_of(found, 0, ("limit",))
        rest = text[found[start.index("table")].start : found[limit].start if limit < len(found) else None]
        no_rows = b"\nLIMIT 0" if any(word.text == "select" for word in found) else b""
        ours, theirs = (session.run(b"CREATE TEMPORARY " + rest + no_rows) for session in self._sessions.both)
        is_refused = is_temporary and theirs.code and not ours.code and not self._examiner.is_only_missing(theirs)
        return [Fault(theirs.code, theirs.message, text)] if is_refused else []


def _makes_tables(body: Body) -> bool:
    return any(name_of(word) == "create" for word in words_in(body.text, body.program.sql_mode))


def _without_refusal(faults: list[Fault], program: Program, candidate: Side) -> list[Fault]:
    """The fault for which the candidate refused the program has been reported with the load."""
    codes = {refused.code for refused in candidate.loaded.refused if refused.subject == str(program)}
    first = next((fault for fault in faults if fault.code in codes), None)
    return [fault for fault in faults if not first or fault.word or fault[:2] != first[:2]]


def check_programs(pair: Pair, sessions: Sessions) -> Checked:
    checked, check = Checked(), _Check(pair, sessions)
    bodies = [Body(program) for program in pair.current.schema.programs]
    loaded = set(map(str, pair.candidate.schema.programs))
    # One program may use the temporary table of another.
    for body in sorted((body for body in bodies if body.is_understood), key=lambda body: not _makes_tables(body)):
        program, faults = body.program, list(check.faults(body))
        if str(program) not in loaded:
            faults = _without_refusal(faults, program, pair.candidate)
        found = [finding_of(fault, str(program), pair.candidate, program.sql_mode) for fault in faults]
        checked.findings += one_of_each_cause(found)
    if unread := [str(body.program) for body in bodies if not body.is_understood]:
        checked.limits.append(f"The statements of {listing(unread, 5)} could not be read, and were not checked.")
    if check.partly:
        checked.limits.append(
            f"{count(len(check.partly), 'statement')} in {listing(check.partly, 5)} could be checked only in part, "
            "because a table or routine is missing, or the current engine cannot prepare the statement on its own."
        )
    if check.dynamic:
        checked.limits.append(
            f"The SQL that is put together at run time in {listing(check.dynamic, 5)} could not be checked in full."
        )
    return checked
