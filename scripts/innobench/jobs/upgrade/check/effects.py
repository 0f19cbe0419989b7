"""What a statement has left behind on the two servers: rows and user variables.

They are brought in line in any case. But they are findings only if both servers ran the statement.
"""

from innobench.jobs.upgrade.check import state
from innobench.jobs.upgrade.check.chance import reads_in_another_order
from innobench.jobs.upgrade.check.outcome import (
    BY_CHANCE,
    UNASKED_ORDER,
    UNSORTED_GROUPS,
    Outcome,
    cause_of_values,
    finding,
    first_rows,
)
from innobench.jobs.upgrade.check.pair import Pair
from innobench.jobs.upgrade.check.session import Session, Step
from innobench.jobs.upgrade.check.unequal import Unequal
from innobench.jobs.upgrade.check.watch import Watch
from innobench.jobs.upgrade.check.wire import Reply
from innobench.jobs.upgrade.check.writes import Writes, are_uuids
from innobench.jobs.upgrade.findings.causes.cause import Cause
from innobench.jobs.upgrade.findings.model import Finding
from innobench.sqltext.comparable import ordering, varying_targets
from innobench.util.text import count, listing

_OTHER_IDS = Cause(
    "other AUTO_INCREMENT values",
    "Let the application read each new value with LAST_INSERT_ID(), and not work it out.",
)


class Effects:
    def __init__(self, pair: Pair, watch: Watch, writes: Writes) -> None:
        self._pair, self._watch, self._writes = pair, watch, writes

    def _is_by_chance(self, session: Session, step: Step, found: Outcome, *, may_pick: bool = True) -> bool:
        """Whether SQL allows either outcome. Then `found` is told. LIMIT is an excuse only if it `may_pick` rows."""
        order = ordering(step.inner or step.text, sorts_groups=self._pair.current.sorts_groups)
        picks = may_pick and order.limited and not order.grouped
        if not (picks or order.collects or order.loose) or not reads_in_another_order(self._pair, session, step):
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
        self._writes.other_ids = self._writes.other_order = self._writes.excused = False
        was_repaired = self._writes.is_unsettled
        if traits.changes_schema and not before.code:
            unequal = self._after_definition(step, found, failed=bool(after.code))
        elif traits.writes:
            session.disturbed = True
            if changes := self._watch.changes(session.wires):
                unequal = self._writes.reconcile(session.wires, step, changes)
            if changes or before.insert_id != after.insert_id:
                state.copy_insert_id(session.wires)
            if both_ran and self._watch.unwatched and self._watch.unwatched & set(map(str, traits.reach.tables)):
                found.uncompared = "the rows of its table cannot be watched"
        if unequal and before.code == after.code:
            # A statement that fails may still leave rows, in a table without transactions or through a procedure.
            may_pick = before.affected == after.affected and not (changes and changes.same_rows)
            self._judge_rows(session, step, unequal, found, may_pick=may_pick)
        elif both_ran and self._writes.excused:
            found.uncompared = f"it uses {traits.hidden or traits.varies}"
        elif both_ran and before.affected != after.affected:
            self._judge_count(step, before, after, found)
        elif both_ran and (self._writes.other_ids or self._writes.other_order) and not was_repaired:
            self._judge_ids(step, found)

    def _after_definition(self, step: Step, found: Outcome, *, failed: bool) -> list[Unequal]:
        if step.traits.keeps_definitions and not failed:
            return []
        watch = self._watch
        names = list(map(".".join, watch.defined_by(step.text, step.database)))
        known = [difference for name in names for difference in watch.differences(name)]
        watch.read_again(step.text, step.traits.query, step.database)
        for cause, said in (difference for name in names for difference in watch.differences(name)):
            if not failed and (cause, said) not in known and not any(cause is old for old, _ in known):
                found.findings.append(finding(step, cause, said))
        return self._writes.tables([name for name in names if name in watch.shared], step)

    def _judge_rows(
        self, session: Session, step: Step, unequal: list[Unequal], found: Outcome, *, may_pick: bool
    ) -> None:
        types = [column.type for rows in unequal for column in rows.columns]
        if self._writes.other_ids and step.traits.reach.programs and set(types) == {"integer"}:
            found.uncompared = "the servers gave it other AUTO_INCREMENT values"
        elif not self._is_by_chance(session, step, found, may_pick=may_pick):
            said, shown = f"It leaves {listing(map(str, unequal), 3)}.", first_rows(unequal[0].ours, unequal[0].theirs)
            found.findings.append(finding(step, cause_of_values(step, self._pair, types), said, **shown))

    def _judge_ids(self, step: Step, found: Outcome) -> None:
        """No engine promises values without gaps. But rows get theirs in the order that the statement gives."""
        current, candidate, _ = self._pair
        said = "Its rows get their AUTO_INCREMENT values in another order."
        if self._writes.other_ids:
            found.findings.append(finding(step, _OTHER_IDS, "Its rows get other AUTO_INCREMENT values.", blocks=False))
        elif ordering(
            step.inner or step.text, sorts_groups=current.sorts_groups and not candidate.sorts_groups
        ).grouped:
            found.findings.append(finding(step, UNSORTED_GROUPS, said))
        else:
            found.findings.append(finding(step, UNASKED_ORDER, said, blocks=False))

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
            drawn = varying_targets(step.text, []) if traits.varies and not traits.hidden else None
            steady = {name: values for name, values in unlike.items() if name not in (drawn or ())}
            steady = {name: values for name, values in steady.items() if not (traits.hidden and are_uuids(*values))}
            if not steady:
                pass
            elif not drawn and (why := traits.varies or traits.hidden):
                found.uncompared = f"it uses {why}"
            elif self._writes.other_ids or (traits.follows and was_disturbed):
                found.uncompared = "it asks about a statement that did not answer alike"
            elif not (found.obstacle or self._is_by_chance(session, step, found)):
                ours, theirs = zip(*steady.values(), strict=True)
                said, shown = f"It leaves other values in {listing(steady, 4)}.", first_rows([ours], [theirs])
                found.findings.append(finding(step, cause_of_values(step, self._pair), said, **shown))
        for name in traits.variables:
            session.copied.pop(name, None)
            session.saved_settings.discard(name)
            if name in unlike and found and "@@" in traits.code:
                # It is put back later, and the candidate may not take the current engine's.
                session.saved_settings.add(name)
            elif name in unlike:
                state.copy_variable(session.wires, name)
                if cause := obstacle or (found and found.obstacle):
                    session.copied[name] = cause
