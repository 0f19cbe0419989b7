"""Errors and warnings that only the candidate gives: their causes, and how the statement can be tried all the same."""

import re
from collections.abc import Iterator

from innobench.jobs.upgrade.check.outcome import finding
from innobench.jobs.upgrade.check.pair import Pair
from innobench.jobs.upgrade.check.reserved import ReservedWords
from innobench.jobs.upgrade.check.session import Session, Step, Wires
from innobench.jobs.upgrade.check.wire import Reply
from innobench.jobs.upgrade.findings import causes
from innobench.jobs.upgrade.findings.causes import Cause
from innobench.jobs.upgrade.findings.model import TOO_LARGE, Finding
from innobench.load.datasets.equivalents import UNKNOWN_COLLATION, with_nearest_collation
from innobench.privacy.messages import SYNTAX_ERROR, server_message
from innobench.privacy.text import UserText

DENIED = {1044, 1045, 1095, 1142, 1143, 1227, 1370}
# An engine gives these whatever the rows are.
NOT_UNDERSTOOD = {SYNTAX_ERROR, 1109, 1115, 1193, 1235, 1273, 1305, 1630}
# A table, a column or a routine is not there, or a view or a foreign key needs one that is not.
MISSING = {1005, 1051, 1054, 1091, 1136, 1146, 1176, 1215, 1305, 1356, 1452, 1824}
SIGNALLED = 1644
# A row was refused for its values.
REFUSED_ROW = {1048, 1062, 1264, 1265, 1292, 1364, 1365, 1366, 1406, 1451, 1452, 1644, 3140, 3819, 4025}

_UNKNOWN_VARIABLE = 1193
_NOT_UNDONE = 1196
_REWRITE = "Run the statement on this engine, and change it until the error is gone."


def message_of(step: Step, code: int, message: str, word: str = "Error") -> UserText:
    """As a sentence."""
    text, traits = (step.inner or step.text)[:100_000].decode(errors="replace"), step.traits
    said = UserText(message, message)
    if code != TOO_LARGE:
        said = server_message(code, message, traits.words, statement=text, signalled=traits.may_signal(code))
    forms = (form.removesuffix(".") for form in (said.literal, said.masked))
    literal, masked = (f"{word} {code}: {form}." if code > 0 else f"{form[:1].upper()}{form[1:]}." for form in forms)
    return UserText(literal, masked)


class Errors:
    def __init__(self, pair: Pair) -> None:
        self._engine = pair.candidate.contender.engine
        self._parser = Session(pair)
        self._reserved = ReservedWords(*self._parser.wires)
        self._collations = {name for name, *_ in pair.candidate.admin.texts("SHOW COLLATION")}
        self._warned: dict[tuple[str, int, int], list[Finding]] = {}

    def close(self) -> None:
        self._parser.close()

    def only_read(self, step: Step) -> Reply:
        """What the candidate makes of its text. Even that would leave traces in the statement's own session."""
        self._parser.use(step.database)
        return self._parser.wires.candidate.prepare(step.text)

    def explain(self, step: Step, reply: Reply, text: bytes) -> tuple[list[Finding], bytes | None]:
        """Why the candidate refused `text`, and that text without the cause, if it can be taken out."""
        said = message_of(step, reply.code, reply.message)
        if reply.code == SYNTAX_ERROR:
            self._parser.use(step.database)
            quoted, words = self._reserved.quote(text)
            if words:
                return [finding(step, causes.reserved_word(word), said, code=reply.code) for word in words], quoted
        message = said.masked.partition(": ")[2].removesuffix(".") if reply.code > 0 else said.masked
        cause = causes.of_error(reply.code, message, step.traits.shown, self._engine)
        if not cause.name and step.traits.reach.programs:
            cause = causes.of_error(reply.code, message, step.traits.code, self._engine)
        found = finding(step, Cause(cause.name, cause.remedy or _REWRITE), said, code=reply.code)
        return [found], self._mended(step, reply, text)

    def _mended(self, step: Step, reply: Reply, text: bytes) -> bytes | None:
        name = re.search(r"'(\w+)'", reply.message, re.ASCII)
        if (
            reply.code == UNKNOWN_COLLATION
            and name
            and (near := with_nearest_collation(text, name[1], self._collations))
        ):
            return near.text if near.text != text else None
        if reply.code == _UNKNOWN_VARIABLE and name and step.traits.kind == "read":
            mended = re.sub(rb"(?i)@@(?:\w+\.)?%b\b" % name[1].encode(), b"NULL", text)
            return mended if mended != text else None
        return None

    def new_warnings(self, session: Session, step: Step, before: Reply, after: Reply) -> list[Finding]:
        """The servers are asked once for each query and number of warnings."""
        key = step.traits.query, before.warnings, after.warnings
        if key not in self._warned:
            session.disturbed = True
            self._warned[key] = list(self._read_warnings(session.wires, step))
        return self._warned[key]

    def _read_warnings(self, wires: Wires, step: Step) -> Iterator[Finding]:
        ours, theirs = (reply.results[0].rows if reply.results else [] for reply in wires.run(b"SHOW WARNINGS"))
        known: set[object] = {_NOT_UNDONE}
        # One number serves every deprecation, so there the text tells them apart.
        for side, rows in enumerate((ours, theirs)):
            for level, number, text in rows:
                code, message = int(number or 0), (text or b"").decode(errors="replace")
                key = message.partition(" deprecated")[0] if " deprecated" in message and code in (1287, 1681) else code
                if side and level == b"Warning" and key not in known:
                    yield self._warning(step, code, message)
                known.add(key)

    def _warning(self, step: Step, code: int, message: str) -> Finding:
        said = message_of(step, code, message, "Warning")
        cause = causes.of_error(code, said.masked.partition(": ")[2].removesuffix("."), step.traits.shown, self._engine)
        remedy = cause.remedy or "Change the statement as the warning says. A later release may refuse it."
        return finding(step, Cause(f"warning: {cause.name or said.masked}", remedy), said, blocks=False, code=code)
