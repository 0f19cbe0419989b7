"""A connection to each server, set up as a server sets itself up to run a stored program."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from typing import NamedTuple

from innobench.jobs.upgrade.check.pair import Pair, Side
from innobench.jobs.upgrade.check.reserved import ReservedWords
from innobench.jobs.upgrade.check.schema import Program, Table, literal
from innobench.jobs.upgrade.check.wire import Reply, Wire
from innobench.server.process import ADMINISTRATOR

# A server says this only once it has read the statement.
_CANNOT_BE_PREPARED = 1295
# A view is read without these, whatever the session has.
_NOT_FOR_VIEWS = {"ANSI", "ANSI_QUOTES", "PIPES_AS_CONCAT", "IGNORE_SPACE", "NO_BACKSLASH_ESCAPES", "ORACLE"}


class Answer(NamedTuple):
    """`deprecations` are warnings, each with its code."""

    code: int = 0
    message: str = ""
    deprecations: tuple[tuple[int, str], ...] = ()


def new_deprecations(ours: Answer, theirs: Answer) -> list[tuple[int, str]]:
    """Releases give other advice on the same feature, so only what comes before it counts."""
    known = {message.partition("deprecated")[0] for _, message in ours.deprecations}
    warnings = () if ours.code else dict.fromkeys(theirs.deprecations)
    return [(code, message) for code, message in warnings if message.partition("deprecated")[0] not in known]


class Session:
    """What is done here ends with the connection."""

    def __init__(self, side: Side) -> None:
        self.side = side
        self.wire = Wire(side.login.changed(user=ADMINISTRATOR))
        self.wire.rows("SET wait_timeout = 2000000, autocommit = 1, sql_notes = 1")
        self.has_mode = cache(self._has_mode)

    def close(self) -> None:
        self.wire.close()

    def _has_mode(self, flag: str) -> bool:
        return not self.wire.run(f"SET sql_mode = '{flag}'").code

    def known_of(self, sql_mode: str) -> str:
        return ",".join(filter(self.has_mode, sql_mode.split(",")))

    def enter(self, program: Program) -> None:
        flags = self.side.variables["sql_mode"].split(",")
        for_views = ",".join(flag for flag in flags if flag not in _NOT_FOR_VIEWS)
        sql_mode = for_views if program.kind == "view" else self.known_of(program.sql_mode)
        self.wire.use(program.database)
        # SHOW CREATE has turned the text into utf8mb4, and the server turns its strings back.
        self.wire.run("SET NAMES utf8mb4")
        if self.wire.run(f"SET collation_connection = {literal(program.collation)}").code:
            self.wire.run(f"SET character_set_connection = {literal(program.character_set)}")
        self.wire.rows(f"SET sql_mode = '{sql_mode}'")

    def definition_of(self, table: Table) -> bytes:
        results = self.wire.run(f"SHOW CREATE TABLE {table.quoted}").results
        return b"".join(row[1] or b"" for result in results for row in result.rows)

    def prepare(self, text: bytes) -> Answer:
        """A server may work out a constant while it prepares, and a stored function in it may write."""
        self.wire.run("START TRANSACTION")
        answer = self._answer(self.wire.prepare(text))
        self.wire.run("ROLLBACK")
        return answer

    def run(self, text: bytes) -> Answer:
        return self._answer(self.wire.run(text))

    def _answer(self, reply: Reply) -> Answer:
        if reply.code:
            return Answer() if reply.code == _CANNOT_BE_PREPARED else Answer(reply.code, reply.message)
        warnings = self.wire.texts("SHOW WARNINGS") if reply.warnings else []
        return Answer(deprecations=tuple((int(code), text) for _, code, text in warnings if "deprecated" in text))


class Sessions(NamedTuple):
    current: Session
    candidate: Session
    reserved: ReservedWords

    @property
    def both(self) -> tuple[Session, Session]:
        return self.current, self.candidate


@contextmanager
def sessions_on(pair: Pair) -> Iterator[Sessions]:
    with closing(Session(pair.current)) as current, closing(Session(pair.candidate)) as candidate:
        yield Sessions(current, candidate, ReservedWords(current.wire, candidate.wire))
