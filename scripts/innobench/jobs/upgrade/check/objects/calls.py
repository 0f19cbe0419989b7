"""Statements that run each view, routine, trigger and event, and each expression of a table."""

import re
from collections.abc import Iterator
from functools import cache

from innobench.jobs.upgrade.check.objects.body import Body, Parameter, name_of, readable, words_in
from innobench.jobs.upgrade.check.objects.rows import Writes, first_row, has_computed_default
from innobench.jobs.upgrade.check.objects.sessions import sessions_on
from innobench.jobs.upgrade.check.objects.types import MADE_UP, kind_of, made_up
from innobench.jobs.upgrade.check.pair import Pair
from innobench.jobs.upgrade.check.schema import Program, Table, literal
from innobench.jobs.upgrade.check.trial import Trial
from innobench.load.sql import quote_name
from innobench.sqltext.beyond import beyond_data
from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.tokens import Word, words

_MOST_ROWS = 10_000
# What may commit comes last, since later trials would find other rows than they were made for.
_ORDER = ("view", "function", "trigger", "procedure", "event")
_PREFIX = re.compile(r"^(?:(?:p|v|in|arg|param|par)?_)+|_(?:in|param|arg)$")
_OF_A_DATE = re.compile(r"(?<!up)(?<!vali)date|day|time|month|since|until")


@cache
def _reaches_beyond(program: Program) -> bool:
    body = Body(program)
    as_procedure = b"CREATE PROCEDURE p() BEGIN %b\n; END" % readable(body.text, program.sql_mode)
    pieces = (readable(piece.text, program.sql_mode) for piece in body.pieces)
    return bool(
        not body.is_understood or body.built or any(beyond_data(fingerprint(text)) for text in (as_procedure, *pieces))
    )


class _Trials:
    def __init__(self, pair: Pair) -> None:
        self._pair, self._schema, self._admin = pair, pair.current.schema, pair.current.admin
        self._is_large = cache(self._has_many_rows)

    def stays_in_the_data(self, text: bytes, database: str) -> bool:
        return not any(map(_reaches_beyond, self._schema.reach(text, database).programs))

    def _has_many_rows(self, table: Table) -> bool:
        return any(
            result.count for result in self._admin.run(f"SELECT 1 FROM {table.quoted} LIMIT {_MOST_ROWS}, 1").results
        )

    def of_program(self, program: Program) -> Iterator[Trial]:
        if _reaches_beyond(program) or not self.stays_in_the_data(program.definition, program.database):
            return
        if program.kind == "event":
            yield self._event(program)
            return
        made = {"view": self._view, "trigger": self._trigger}.get(program.kind, self._routine)
        for statements in made(program):
            if all(self.stays_in_the_data(text, program.database) for text in statements):
                yield Trial(str(program), program.database, statements)

    def _view(self, view: Program) -> Iterator[list[bytes]]:
        whole = f"SELECT * FROM {view.quoted}".encode()
        if not any(map(self._is_large, self._schema.reach(view.definition, view.database).tables)):
            yield [whole]
            return
        for result in self._admin.prepare(whole).results:
            # The families sort these two types in different ways.
            sortable = [column.label for column in result.columns if column.type not in ("json", "geometry")]
            if labels := ", ".join(map(quote_name, sortable)):
                yield [f"SELECT {labels} FROM {view.quoted} ORDER BY {labels} LIMIT 1000".encode()]

    def _trigger(self, trigger: Program) -> Iterator[list[bytes]]:
        for table in self._schema.tables:
            if (table.database, table.name) == (trigger.database, trigger.table):
                writes = Writes(self._admin, table)
                for event in trigger.events:
                    yield {"UPDATE": writes.update, "DELETE": writes.delete}.get(event, writes.insert)()

    def _routine(self, routine: Program) -> Iterator[list[bytes]]:
        body = Body(routine)
        stored, found = self._stored_values(body), words_in(body.text, routine.sql_mode)
        types = {parameter.name: _type_in_use(parameter, found) for parameter in body.parameters}
        choices = [
            tuple(stored.get(name) or made_up(declared, number) for name, declared in types.items())
            for number in range(MADE_UP)
        ]
        # One call asks for a number that the rows may not have.
        other_numbers = tuple(
            made_up(declared, 1) if kind_of(declared) == "integer" else value
            for declared, value in zip(types.values(), choices[0], strict=True)
        )
        for values in dict.fromkeys([*choices, other_numbers]):
            yield _call(routine, body.parameters, values)

    def _stored_values(self, body: Body) -> dict[str, bytes]:
        """For each parameter, a value of a column that it is compared with or named after."""
        found = words_in(body.text, body.program.sql_mode)
        signs = [place for place, word in enumerate(found[:-1]) if word.text in ("=", "<", ">", "like", "between")]
        sides = [(name_of(found[place - 1 - (place - 1 in signs)]), name_of(found[place + 1])) for place in signs]
        tables = self._schema.reach(body.program.definition, body.program.database).tables
        values = {}
        for parameter in body.parameters:
            compared = [other for pair in sides if parameter.name in pair for other in pair]
            kind = kind_of(parameter.type.decode(errors="replace"))
            sources = (
                (table, column)
                for name in (*compared, _PREFIX.sub("", parameter.name))
                for table in tables
                for column in table.columns
                if column.name.lower() == name and kind in ("text", kind_of(column.type))
            )
            if source := next(sources, None):
                table, column = source
                value = first_row(self._admin, table, [column]).get(column.name, b"NULL")
                values[parameter.name] = made_up(column.type) if value == b"NULL" else value
        return values

    def _event(self, event: Program) -> Trial:
        with sessions_on(self._pair) as sessions:
            sql_mode = sessions.candidate.known_of(event.sql_mode)
            set_collation = f"SET collation_connection = {literal(event.collation)}".encode()
            has_collation = not sessions.candidate.run(set_collation).code
        procedure = f"{quote_name(event.database)}.innobench_event"
        as_admin = (
            b"SET @innobench_mode = @@sql_mode, @innobench_collation = @@collation_connection",
            f"SET sql_mode = {literal(sql_mode)}".encode(),
            *([set_collation] if has_collation else []),
            f"DROP PROCEDURE IF EXISTS {procedure}".encode(),
            f"CREATE PROCEDURE {procedure}() SQL SECURITY INVOKER ".encode() + Body(event).text,
            b"SET sql_mode = @innobench_mode, collation_connection = @innobench_collation",
        )
        return Trial(str(event), event.database, [f"CALL {procedure}()".encode()], as_admin)

    def of_table(self, table: Table) -> Iterator[Trial]:
        if any(column.is_computed or has_computed_default(column) for column in table.columns) or self._has_check(
            table
        ):
            statements = Writes(self._admin, table).insert(with_defaults=True)
            if self.stays_in_the_data(statements[-1], table.database):
                yield Trial(f"table {table}", table.database, statements)

    def _has_check(self, table: Table) -> bool:
        shown = (row for result in self._admin.run(f"SHOW CREATE TABLE {table.quoted}").results for row in result.rows)
        return any(word.text == "check" for row in shown for word in words(row[1] or b""))


def _type_in_use(parameter: Parameter, found: list[Word]) -> str:
    """A text that holds a date or a document must get one: engines differ in what they make of anything else."""
    declared = parameter.type.decode(errors="replace")
    if kind_of(declared) != "text":
        return declared
    uses = (place for place, word in enumerate(found) if name_of(word) == parameter.name and place > 1)
    hints = " ".join([parameter.name, *(found[place - 2].text for place in uses if found[place - 1].text == "(")])
    return "json" if "json" in hints else "date" if _OF_A_DATE.search(hints) else declared


def _call(routine: Program, parameters: list[Parameter], values: tuple[bytes, ...]) -> list[bytes]:
    if routine.kind == "function":
        return [b"SELECT %b(%b) AS result" % (routine.quoted.encode(), b", ".join(values))]
    given = {place: b"@out_%d" % (place + 1) for place, parameter in enumerate(parameters) if parameter.mode != "in"}
    before = [
        b"SET %b = %b" % (name, values[place]) for place, name in given.items() if parameters[place].mode != "out"
    ]
    arguments = b", ".join(given.get(place, value) for place, value in enumerate(values))
    return [*before, b"CALL %b(%b)" % (routine.quoted.encode(), arguments)]


def trials(pair: Pair) -> Iterator[Trial]:
    """Each is made when it is asked for, from the rows that the current engine holds then.

    There is none for what the candidate lacks, or for a program that reaches beyond the data.
    """
    maker, theirs = _Trials(pair), pair.candidate.schema
    tables, programs = set(map(str, theirs.tables)), set(map(str, theirs.programs))
    for table in pair.current.schema.tables:
        if str(table) in tables:
            yield from maker.of_table(table)
    for program in sorted(pair.current.schema.programs, key=lambda program: _ORDER.index(program.kind)):
        if str(program) in programs:
            yield from maker.of_program(program)
