"""Statements that must not run, or that need more rights. Both servers read them, which shows what one has dropped."""

import re

from innobench.jobs.upgrade.check import columns
from innobench.jobs.upgrade.check.doubts import Doubts
from innobench.jobs.upgrade.check.errors import DENIED, MISSING, NOT_UNDERSTOOD, Errors
from innobench.jobs.upgrade.check.outcome import Outcome
from innobench.jobs.upgrade.check.pair import Pair
from innobench.jobs.upgrade.check.session import Session, Step, too_large
from innobench.jobs.upgrade.check.wire import Reply
from innobench.jobs.upgrade.findings.model import TOO_LARGE
from innobench.privacy.messages import SYNTAX_ERROR
from innobench.sqltext.schemas import is_system
from innobench.sqltext.tokens import pattern

_ON_ROWS = re.compile(r"(?:select|insert|replace|update|delete|with)\b|\(")
_INTO_FILE = pattern(
    rb"\binto\s+(?:out|dump)file\s*%(string)b(?:\s*(?:fields|columns|lines|optionally|character\s+set\s+\w+"
    rb"|(?:terminated|enclosed|escaped|starting)\s+by\s*%(string)b))*",
    re.IGNORECASE,
)


class Unrun:
    def __init__(self, pair: Pair, errors: Errors, doubts: Doubts) -> None:
        self._pair, self._errors, self._doubts = pair, errors, doubts

    def check(self, session: Session, step: Step, why: str) -> Outcome:
        if too_large(self._pair.current, step.text):
            return Outcome(uncompared=why, skipped=True)
        session.use(step.database if step.database in self._pair.databases else self._pair.databases[0])
        session.disturbed = True
        # A server asks for the right to write a file before it looks at the rest.
        step = step._replace(text=_INTO_FILE.sub(b" ", step.text))
        before = session.wires.current.prepare(step.text)
        after = too_large(self._pair.candidate, step.text) or session.wires.candidate.prepare(step.text)
        return self.judge(step, before, after, why)

    def judge(self, step: Step, before: Reply, after: Reply, why: str) -> Outcome:
        """A server does not tell an ordinary account whether one of its own tables exists."""
        outcome = Outcome(uncompared=why, skipped=True)
        on_system = is_system(step.database) or (step.traits.topic != "data" and DENIED & {before.code, after.code})
        if on_system and _ON_ROWS.match(step.traits.query) and after.code != TOO_LARGE:
            admins = self._pair.current.admin, self._pair.candidate.admin
            for admin in admins:
                admin.use(step.database)
            before, after = (admin.prepare(step.text) for admin in admins)
        refused = after.code in {*NOT_UNDERSTOOD, TOO_LARGE} or (not before.code and after.code in MISSING)
        if self._doubts.lacking(step.traits, after.code):
            return outcome
        if refused and before.code not in (SYNTAX_ERROR, after.code):
            outcome.findings += self._errors.explain(step, after, step.text)[0]
            outcome.error = outcome.findings[-1].error
        elif before.results and after.results and before.results[0].shape != after.results[0].shape:
            outcome.findings += columns.differences(step, before.results[0].columns, after.results[0].columns)
        return outcome
