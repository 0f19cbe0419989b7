"""What a statement has left behind on the two servers: rows and user variables.

They are brought in line in any case. But they are findings only if both servers ran the statement.
"""

from innobench.jobs.upgrade.check import state
from innobench.jobs.upgrade.check.outcome import (
    BY_CHANCE,
    UNASKED_ORDER,
    Outcome,
    cause_of_values,
    finding,
    first_rows,
    known_to_differ,
)
from innobench.jobs.upgrade.check.pair import Pair
from innobench.jobs.upgrade.check.session import Session, Step
from innobench.jobs.upgrade.check.unequal import Unequal
from innobench.jobs.upgrade.check.watch import Watch
from innobench.jobs.upgrade.check.wire import Reply
from innobench.jobs.upgrade.check.writes import Writes
from innobench.jobs.upgrade.findings.model import Finding
from innobench.sqltext.comparable import ordering
from innobench.util.text import count, listing


class Effects:
    def __init__(self, pair: Pair, watch: Watch, writes: Writes) -> None:
        self._pair, self._watch, self._writes = pair, watch, writes

    def _is_by_chance(self, step: Step, found: Outcome, *, same_rows: bool = False) -> bool:
        """Whether SQL allows either outcome. Then `found` is told. LIMIT has no say if it picked the `same_rows`."""
        order = ordering(step.inner or step.text, sorts_groups=self._pair.current.sorts_groups)
        picks = order.limited and order.end is None and not (order.grouped or same_rows)
        # A variable that SET assigns with := counts no rows.
        is_open = picks or order.collects or (order.loose and step.traits.kind != "session")
        if not is_open or known_to_differ(step, self._pair):
            return False
        said = "It picks or numbers rows by an order that it does not fully state, and leaves other values."
        found.findings.append(finding(step, UNASKED_ORDER, said, blocks=False))
        found.uncompared = BY_CHANCE
        return True

    def before_definition(self, session: Session, step: Step) -> None:
        session.wires.run(b"COMMIT")
        self._writes.settle()
        if not step.traits.keeps_definitions:
            self._watch.end(map(".".join, self._watch.defined_by(step.text, step.database)))

    def compare_rows(self, session: Session, step: Step, before: Reply, after: Reply, found: Outcome) -> None:
        traits, both_ran = step.traits, not (before.code or after.code)
        unequal: list[Unequal] = []
        changes = None
        self._writes.other_ids = self._writes.excused = False
        if traits.changes_schema and not before.code:
            unequal = self._after_definition(step, failed=bool(after.code))
        elif traits.writes:
            session.disturbed = True
            if changes := self._watch.changes(session.wires):
                unequal = self._writes.reconcile(session.wires, step, changes)
            if changes or before.insert_id != after.insert_id:
                state.copy_insert_id(session.wires)
            if both_ran and self._watch.unwatched and self._watch.unwatched & set(map(str, traits.reach.tables)):
                found.uncompared = "the rows of its table cannot be watched"
        if both_ran and unequal:
            self._judge_rows(step, unequal, found, same_rows=bool(changes and changes.same_rows))
        elif both_ran and self._writes.excused:
            found.uncompared = f"it uses {traits.hidden or traits.varies}"
        elif both_ran and before.affected != after.affected:
            self._judge_count(step, before, after, found)

    def _after_definition(self, step: Step, *, failed: bool) -> list[Unequal]:
        if step.traits.keeps_definitions and not failed:
            return []
        watch = self._watch
        watch.read_again(step.text, step.traits.query, step.database)
        names = [name for name in map(".".join, watch.defined_by(step.text, step.database)) if name in watch.shared]
        return self._writes.tables(names, step)

    def _judge_rows(self, step: Step, unequal: list[Unequal], found: Outcome, *, same_rows: bool) -> None:
        types = [column.type for rows in unequal for column in rows.columns]
        if self._writes.other_ids and step.traits.reach.programs and set(types) == {"integer"}:
            found.uncompared = "the servers gave it other AUTO_INCREMENT values"
        elif not self._is_by_chance(step, found, same_rows=same_rows):
            said, shown = f"It leaves {listing(map(str, unequal), 3)}.", first_rows(unequal[0].ours, unequal[0].theirs)
            found.findings.append(finding(step, cause_of_values(step, self._pair, types), said, **shown))

    def _judge_count(self, step: Step, before: Reply, after: Reply, found: Outcome) -> None:
        """Each family counts the rows of a CALL or a definition in its own way."""
        traits = step.traits
        if traits.kind == "write" and not (traits.query.startswith("call ") or traits.varies or traits.hidden):
            said = f"It reports {count(after.affected, 'changed row')} in place of {before.affected:,}."
            found.findings.append(finding(step, cause_of_values(step, self._pair), said))

    def compare_variables(self, session: Session, step: Step, found: Outcome | None, obstacle: Finding | None) -> None:
        """`found` is None unless both servers ran it, and `obstacle` is why the candidate did not."""
        traits, was_disturbed = step.traits, session.disturbed
        session.disturbed = True
        unlike = state.unlike_variables(session.wires, traits.variables)
        if unlike and found and traits.topic == "data" and "@@" not in traits.query:
            if why := traits.varies or traits.hidden:
                found.uncompared = f"it uses {why}"
            elif self._writes.other_ids or (traits.follows and was_disturbed):
                found.uncompared = "it asks about a statement that did not answer alike"
            elif not (found.obstacle or self._is_by_chance(step, found)):
                ours, theirs = zip(*unlike.values(), strict=True)
                said, shown = f"It leaves other values in {listing(unlike, 4)}.", first_rows([ours], [theirs])
                found.findings.append(finding(step, cause_of_values(step, self._pair), said, **shown))
        for name in traits.variables:
            session.copied.pop(name, None)
            # A setting that was saved is put back later, and each engine has its own.
            if name in unlike and not (found and "@@" in traits.query):
                state.copy_variable(session.wires, name)
                if cause := obstacle or (found and found.obstacle):
                    session.copied[name] = cause
