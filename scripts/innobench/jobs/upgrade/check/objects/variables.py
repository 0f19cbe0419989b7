"""User variables in place of a program's own, so that one of its statements can be prepared outside of it.

Each has the type and collation of what it stands for, since a mix of collations may be refused on one server only.
"""

from collections.abc import Mapping

from innobench.jobs.upgrade.check.objects.body import Body, Piece, name_of, words_in
from innobench.jobs.upgrade.check.objects.sessions import Session, Sessions
from innobench.jobs.upgrade.check.objects.types import kind_of, made_up
from innobench.jobs.upgrade.check.schema import Program, literal
from innobench.load.sql import quote_name
from innobench.privacy.messages import SYNTAX_ERROR
from innobench.sqltext.tokens import Word

Span = tuple[int, int]

_PARAMETERS = """
SELECT parameter_name, collation_name FROM information_schema.parameters WHERE specific_schema = %s
AND specific_name = %s AND routine_type = %s AND ordinal_position > 0 AND collation_name IS NOT NULL"""
_DEFAULT = "Database Collation"
_NULL = b"@innobench_null"
_TYPED = {kind: b"CAST(%b AS %b)" % (_NULL, kind.encode()) for kind in ("date", "datetime", "time")}
_TYPED["geometry"] = b"POINT(1, 1)"


def replaced(text: bytes, changes: Mapping[Span, bytes]) -> bytes:
    parts, place = [], 0
    for (start, end), new in sorted(changes.items()):
        parts += [text[place:start], new]
        place = end
    return b"".join([*parts, text[place:]])


def span_of(first: Word, last: Word | None = None) -> Span:
    return first.start, (last or first).start + len((last or first).written)


def _column_types(session: Session, program: Program) -> dict[str, str]:
    """Of the table of a trigger."""
    tables = session.side.schema.tables
    table = next((table for table in tables if (table.database, table.name) == (program.database, program.table)), None)
    return {
        column.name.lower(): f"text COLLATE {column.collation}" if column.collation else column.type
        for column in (table.columns if table else ())
    }


def _parameter_types(session: Session, program: Program) -> dict[str, str]:
    """Of those that hold text. A server settled their collations when the routine was created."""
    rows = session.wire.texts(
        _PARAMETERS % (literal(program.database), literal(program.name), literal(program.kind.upper()))
    )
    return {name.lower(): f"text COLLATE {collation}" for name, collation in rows}


def _default_collation(session: Session, program: Program) -> str:
    """That of its database when it was created. It is empty if this server lacks the program."""
    results = session.wire.run(f"SHOW CREATE {program.kind} {program.quoted}").results
    shown = (zip(result.columns, row, strict=True) for result in results for row in result.rows)
    return next((value.decode() for row in shown for column, value in row if value and column.label == _DEFAULT), "")


class Variables:
    """For one program, which both sessions have entered."""

    def __init__(self, sessions: Sessions, body: Body) -> None:
        self._sessions, self._program = sessions, (program := body.program)
        self._declared = {parameter.name: parameter.type for parameter in body.parameters}
        self._parameters = [_parameter_types(session, program) if body.parameters else {} for session in sessions.both]
        self._defaults = {session: _default_collation(session, program) for session in sessions.both}
        self._columns = [_column_types(session, program) for session in sessions.both]
        self._made: dict[tuple[str, str], bytes] = {}

    def _variable(self, current: str, candidate: str) -> bytes:
        """With its type on each server."""
        if (current, candidate) not in self._made:
            name = self._made[current, candidate] = b"@innobench_%d" % len(self._made)
            for session, declared in zip(self._sessions.both, (current, candidate), strict=True):
                self._set(session, name, declared)
        return self._made[current, candidate]

    def _set(self, session: Session, name: bytes, declared: str) -> None:
        session.wire.run(b"SET %b = %b" % (name, made_up(declared)))
        if kind_of(declared) in ("text", "binary") or declared.lower().startswith(("enum", "set")):
            # A column takes its collation from the defaults just as a variable does.
            table = f"{quote_name(self._program.database)}.innobench_variable"
            default = self._defaults[session] and f"COLLATE {self._defaults[session]}"
            if not session.wire.run(f"CREATE TEMPORARY TABLE {table} (v {declared}\n) {default}").code:
                [(_, _, collation, *_)] = session.wire.texts(f"SHOW FULL COLUMNS FROM {table}")
                charset = (collation := collation or "binary").partition("_")[0]
                session.wire.run(f"SET {name.decode()} = CONVERT('1' USING {charset}) COLLATE `{collation}`")
                session.wire.run(f"DROP TEMPORARY TABLE {table}")

    def _types(self, piece: Piece, found: list[Word], place: int) -> tuple[str, str] | None:
        """If a variable, or a column of NEW or OLD, may begin here."""
        name = name_of(found[place])
        if found[place].text == "?" or found[place - 1].text in (".", "@@") or found[place + 1].text == "(":
            return None
        if found[place + 1].text != ".":
            declared = piece.variables.get(name, b"").decode(errors="replace").strip()
            is_parameter = piece.variables.get(name) == self._declared.get(name)
            ours, theirs = (types.get(name, declared) if is_parameter else declared for types in self._parameters)
            return (ours, theirs) if declared else None
        current, candidate = (columns.get(name_of(found[place + 2])) for columns in self._columns)
        return (current, candidate or current) if current and name in ("new", "old") else None

    def without(self, piece: Piece) -> bytes:
        """The statement with none of the program's variables. The current engine says where a word is a column."""
        found = [*words_in(piece.text, self._program.sql_mode), *[Word("", b"", len(piece.text))] * 2]
        sure: dict[Span, bytes] = {}
        likely: dict[Span, bytes] = {}
        clause = ""
        for place, word in enumerate(found[:-2]):
            before = found[place - 1].text
            clause = before if before in ("into", "limit", "offset") else clause if "," in (before, word.text) else ""
            if clause == "into" and found[0].text in ("insert", "replace"):
                clause = ""
            if word.text[0] == "@" and word.text[1:] not in ("", "@"):
                # One that is not set counts as binary, and ASCII mixes with any collation.
                for session in self._sessions.both:
                    session.wire.run(b"SET %b = _ascii'1'" % word.written)
            elif types := self._types(piece, found, place):
                span = span_of(word, found[place + 2] if found[place + 1].text == "." else None)
                variable = self._variable(*types)
                if clause:
                    sure[span] = b" %b " % (variable if clause == "into" else b"1")
                else:
                    typed = variable if found[0].text == "call" else _TYPED.get(kind_of(types[0]), variable)
                    likely[span] = b" %b " % typed
        if not likely or self._parses(replaced(piece.text, sure | likely)):
            return replaced(piece.text, sure | likely)
        for span, new in likely.items():
            if self._parses(replaced(piece.text, sure | {span: new})):
                sure[span] = new
        return replaced(piece.text, sure)

    def _parses(self, text: bytes) -> bool:
        return self._sessions.current.prepare(text).code != SYNTAX_ERROR
