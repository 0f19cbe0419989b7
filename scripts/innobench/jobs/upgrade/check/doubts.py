"""Where the two servers are known not to be alike. What differs there is no new finding."""

from innobench.jobs.upgrade.check.errors import MISSING, NOT_UNDERSTOOD
from innobench.jobs.upgrade.check.ledger import Ledger
from innobench.jobs.upgrade.check.outcome import Outcome
from innobench.jobs.upgrade.check.session import Session
from innobench.jobs.upgrade.check.traits import Traits
from innobench.jobs.upgrade.findings.model import Finding


class Doubts:
    """`lasting` has the objects that stay unlike, by name in lower case, each with its finding.

    `unrepaired` has the tables whose rows could not be copied yet. Their difference may have been no finding.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.lasting: dict[str, Finding] = {}
        self.unrepaired: dict[str, Finding | None] = {}

    def lacking(self, traits: Traits, code: int) -> Finding | None:
        """Why the candidate lacks something that the statement needs, if that is what its error says."""
        return self._ledger.absent(traits.names) if code in MISSING else None

    def behind_error(self, session: Session, traits: Traits, code: int) -> Finding | None:
        if session.unprepared or code < 0 or code in NOT_UNDERSTOOD - MISSING:
            return session.unprepared
        return self.lacking(traits, code) or self._unlike(session, traits)

    def behind_difference(self, session: Session, traits: Traits) -> Finding | None:
        return self._ledger.absent(traits.names) or self._unlike(session, traits)

    def sift(self, session: Session, traits: Traits, found: Outcome, outcome: Outcome) -> None:
        """Pass on to `outcome` what was `found`, or else what it follows from."""
        outcome.uncompared = outcome.uncompared or found.uncompared
        if found.obstacle and (earlier := self.behind_difference(session, traits)):
            outcome.follows_from(earlier)
        elif found.obstacle and any(str(table) in self.unrepaired for table in traits.reach.tables):
            outcome.uncompared = "its table could not be kept alike on both servers"
        else:
            outcome.findings += found.findings

    def _unlike(self, session: Session, traits: Traits) -> Finding | None:
        unrepaired = (self.unrepaired.get(str(table)) for table in traits.reach.tables)
        return session.doubt or next(filter(None, (*map(self.lasting.get, sorted(traits.names)), *unrepaired)), None)
