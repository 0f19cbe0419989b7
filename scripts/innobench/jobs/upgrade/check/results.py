"""The rows that a statement returns on the two servers. A difference blocks unless SQL allows either answer."""

import re
from dataclasses import dataclass
from functools import partial

from innobench.jobs.upgrade.check import columns as labels
from innobench.jobs.upgrade.check.chance import only_fresh_uuids_differ, reads_in_another_order, unsteady_columns
from innobench.jobs.upgrade.check.outcome import (
    BY_CHANCE,
    UNASKED_ORDER,
    UNSORTED_GROUPS,
    Outcome,
    cause_of_values,
    finding,
    first_rows,
    known_to_differ,
)
from innobench.jobs.upgrade.check.pair import Pair, Side
from innobench.jobs.upgrade.check.session import Session, Step
from innobench.jobs.upgrade.check.values import GATHERED, NUMBERS, Column, Row, ignoring, same_rows, unlike
from innobench.jobs.upgrade.check.wire import Reply, Result
from innobench.jobs.upgrade.findings.causes import Cause
from innobench.sqltext.comparable import Ordering, limit_start, ordering, varying_results, with_ties_broken
from innobench.util.text import count, listing

# What the servers say of a schema, and is an estimate, a time or a detail of their files.
_ESTIMATES = re.compile(
    r"(?:table_)?rows|cardinality|\w+_length|data_free|(?:create|update|check)_time|auto_increment|version|checksum"
    r"|privileges|\w+_catalog|definer|create_options|tablespace_name|nodegroup",
    re.IGNORECASE,
)
_SETTINGS = re.compile(r"show (?:\w+ )?(?:variables|status)\b")
_INNER = Cause("inner order", "The order of a view or a subquery is not kept here. Add ORDER BY to the outer query.")
_DESCRIBED = Cause(
    "schema described", "Programs that read the schema, such as an ORM or a migration tool, must know this engine."
)
_NO_SETTING = "Ask for the name that this engine has. SHOW VARIABLES and SHOW STATUS list them."
_WHOLE = 20_000


def _ordering(step: Step, current: Side) -> Ordering:
    """With what its views and routines add. A procedure's results are those of its body."""
    read = partial(ordering, sorts_groups=current.sorts_groups)
    own = read(step.inner or step.text)
    called = [program for program in step.traits.reach.programs if program.kind != "trigger"]
    parts = [(program.kind, read(program.definition)) for program in called]
    sources = [part for kind, part in parts if kind != "function"]
    is_open = own.end is None and not own.grouped
    return own._replace(
        grouped=own.grouped or (is_open and any(part.grouped for part in sources)),
        inner=own.inner or (is_open and any(part.end is not None for part in sources)),
        collects=own.collects or any(part.collects for _, part in parts),
        loose=own.loose
        or any(part.loose or (part.limited and part.end is None and not part.grouped) for _, part in parts),
    )


@dataclass
class _Comparison:
    """Of two results with the same number of columns, which are not the same bytes."""

    pair: Pair
    session: Session
    step: Step
    ours: Result
    theirs: Result
    place: int
    outcome: Outcome

    def __post_init__(self) -> None:
        self.columns = self.ours.columns
        self.rows = self.ours.rows, self.theirs.rows

    def _same(self, ours: Result, theirs: Result) -> bool:
        if ours.is_whole and theirs.is_whole:
            return same_rows(ours.rows, theirs.rows, self.columns)
        return (ours.count, ours.in_order) == (theirs.count, theirs.in_order)

    def _same_in_any_order(self, columns: list[Column]) -> bool:
        if self.ours.is_whole and self.theirs.is_whole:
            return not unlike(*self.rows, columns)
        return (self.ours.count, self.ours.in_any_order) == (self.theirs.count, self.theirs.in_any_order)

    def _report(self, cause: Cause, said: str, *, blocks: bool = True) -> None:
        found = unlike(*self.rows, self.columns)
        shown = first_rows(*((found.ours, found.theirs) if found else self._from_first_difference()))
        self.outcome.findings.append(finding(self.step, cause, said, blocks=blocks, **shown))

    def _from_first_difference(self) -> tuple[list[Row], list[Row]]:
        pairs = enumerate(zip(*self.rows, strict=False))
        first = next((place for place, (our, their) in pairs if not same_rows([our], [their], self.columns)), 0)
        return self.rows[0][first:], self.rows[1][first:]

    def _only_ties_differ(self, end: int) -> bool | None:
        """Both run it again with every tie broken, upwards and downwards. It is None if they cannot."""
        if self.step.inner or not self.step.traits.only_reads:
            return None
        # Numbers first, since each engine may sort text in its own way.
        places = sorted(range(1, len(self.columns) + 1), key=lambda place: self.columns[place - 1].type not in NUMBERS)
        self.session.disturbed = True
        for direction in ("ASC", "DESC"):
            step = self.step._replace(text=with_ties_broken(self.step.text, end, places, direction))
            ours, theirs = self.session.run(step, step.setting)
            if ours.code or theirs.code or not (ours.results and theirs.results):
                return None
            if not self._same(ours.results[0], theirs.results[0]):
                return False
        return True

    def _other_values(self) -> None:
        if self.ours.is_whole and only_fresh_uuids_differ(*self.rows, self.columns):
            return
        types: list[str] = []
        said = f"It returns {count(self.theirs.count, 'row')} in place of {self.ours.count:,}."
        if self.ours.count == self.theirs.count:
            found = unlike(*self.rows, self.columns)
            differing = [self.columns[place] for place in found.columns] if found else []
            names = [str(labels.label_of(column, self.step)) for column in differing]
            types = [column.type for column in differing]
            where = f" in {listing(names, 4)}" if names and "?" not in names else ""
            said = f"It returns other values{where}."
        self._report(cause_of_values(self.step, self.pair, types), said)

    def _varying(self) -> set[int] | None:
        """The columns that need not be alike, or None if that is not known."""
        traits = self.step.traits
        if not (traits.varies or traits.hidden):
            return set()
        named = None if traits.hidden else varying_results(traits.query, len(self.columns))
        if named is None and not self._same(self.ours, self.theirs):
            return unsteady_columns(self.session, self.step, self.place, self.ours)
        return named if self.ours.is_whole else None

    def judge(self) -> None:
        traits, varying = self.step.traits, self._varying()
        self.columns = ignoring(self.columns, varying or ())
        is_blind = len(varying or ()) == len(self.columns) and self.ours.count == self.theirs.count
        if self._same(self.ours, self.theirs) and not is_blind:
            return
        if varying is None or is_blind:
            self.outcome.uncompared = f"it uses {traits.hidden or traits.varies}"
        elif traits.follows and self.session.disturbed:
            self.outcome.uncompared = "it asks about a statement that did not answer alike"
        else:
            self._judge_order(_ordering(self.step, self.pair.current))

    def _may_be_chance(self) -> bool:
        return reads_in_another_order(self.pair, self.session, self.step)

    def _only_pairs_otherwise(self) -> bool:
        """Each column has the same values, as when rows that tie get each other's numbers."""
        if not self.ours.is_whole or self.ours.count != self.theirs.count:
            return False
        places = range(len(self.columns))
        alone = (ignoring(self.columns, set(places) - {place}) for place in places)
        return all(map(self._same_in_any_order, alone)) and not known_to_differ(self.step, self.pair, collations=True)

    def _judge_order(self, order: Ordering) -> None:
        if order.collects:
            texts = ("text", "json", "binary")
            gathered = [column._replace(type=GATHERED) if column.type in texts else column for column in self.columns]
            if self._same_in_any_order(gathered) and not self._same_in_any_order(self.columns):
                self._report(UNASKED_ORDER, "It gathers the same values in another order.", blocks=False)
                return
        reordered = self._same_in_any_order(self.columns)
        picked = order.limited and self.ours.count == self.theirs.count
        said = "It returns the same rows in another order." if reordered else "Its LIMIT picks other rows."
        is_loose = (
            order.loose and not (reordered or order.inner) and (self._only_pairs_otherwise() or self._may_be_chance())
        )
        if not (reordered or picked or is_loose):
            self._other_values()
        elif order.grouped and (reordered or picked):
            if self.pair.candidate.sorts_groups:
                self._misordered(said, reordered=reordered)
            else:
                self._report(UNSORTED_GROUPS, said)
        elif is_loose:
            self._by_chance("It picks or numbers rows by an order that it does not fully state, and gives others.")
        elif order.end is not None:
            ties = self._only_ties_differ(order.end)
            if ties is None and (reordered or self._may_be_chance()):
                self._by_chance(f"{said} They may tie in its ORDER BY.")
            elif ties:
                self._report(UNASKED_ORDER, f"{said} They tie in its ORDER BY.", blocks=False)
            else:
                self._misordered(said, reordered=reordered)
        elif order.inner:
            self._report(_INNER, said)
        elif reordered:
            self._report(UNASKED_ORDER, said, blocks=False)
        elif self._picks_from_the_same_rows():
            self._by_chance(said)
        else:
            self._other_values()

    def _picks_from_the_same_rows(self) -> bool:
        """LIMIT without an order may pick any rows, but of the same ones. Of very many, only the plans can tell."""
        if self.step.inner or not self.step.traits.only_reads or not (start := limit_start(self.step.text)):
            return self._may_be_chance()
        self.session.disturbed = True
        step = self.step._replace(text=self.step.text[:start] + b"LIMIT %d" % _WHOLE)
        results = [
            reply.results[0] for reply in self.session.run(step, step.setting) if reply.results and not reply.code
        ]
        if len(results) < 2 or any(not result.is_whole or result.count == _WHOLE for result in results):
            return "rand(" in self.step.traits.query or self._may_be_chance()
        return not unlike(results[0].rows, results[1].rows, self.columns)

    def _misordered(self, said: str, *, reordered: bool) -> None:
        if reordered:
            self._report(cause_of_values(self.step, self.pair, ["order"]), said)
        else:
            self._other_values()

    def _by_chance(self, said: str) -> None:
        self._report(UNASKED_ORDER, said, blocks=False)
        self.outcome.uncompared = BY_CHANCE


def _compare_descriptions(step: Step, ours: Result, theirs: Result, outcome: Outcome) -> None:
    places = {column.label.lower(): place for place, column in enumerate(theirs.columns)}
    kept = [
        (place, column)
        for place, column in enumerate(ours.columns)
        if column.label.lower() in places
        and not any(_ESTIMATES.fullmatch(name) for name in (column.label, column.origin.rpartition(".")[2]))
    ]

    def spelt(row: Row, chosen: list[int]) -> Row:
        return tuple(row[place] and re.sub(rb" AUTO_INCREMENT=\d+", b"", row[place] or b"") for place in chosen)

    before = [spelt(row, [place for place, _ in kept]) for row in ours.rows]
    after = [spelt(row, [places[column.label.lower()] for _, column in kept]) for row in theirs.rows]
    if found := unlike(before, after, [column for _, column in kept]):
        names = listing(str(labels.label_of(kept[place][1], step)) for place in found.columns)
        said = f"It describes the schema differently, in {names}."
        if ours.count != theirs.count:
            said = f"It describes the schema in {count(theirs.count, 'row')} in place of {ours.count:,}."
        outcome.findings.append(finding(step, _DESCRIBED, said, blocks=False, **first_rows(found.ours, found.theirs)))


def compare(pair: Pair, session: Session, step: Step, before: Reply, after: Reply, outcome: Outcome) -> None:
    if len(before.results) != len(after.results):
        said = f"It returns {count(len(after.results), 'result')} in place of {len(before.results)}."
        outcome.findings.append(finding(step, cause_of_values(step, pair), said))
        return
    for place, (ours, theirs) in enumerate(zip(before.results, after.results, strict=True)):
        if ours.definitions != theirs.definitions and ours.shape != theirs.shape:
            outcome.findings += labels.differences(step, ours.columns, theirs.columns)
        if (ours.packets, ours.in_order) == (theirs.packets, theirs.in_order):
            continue
        if step.traits.topic == "schema":
            _compare_descriptions(step, ours, theirs, outcome)
        elif step.traits.topic == "server":
            if _SETTINGS.match(step.traits.query) and ours.count and not theirs.count:
                name = (ours.rows[0][0] or b"").decode(errors="replace")
                said = f"It returns no row, since this engine has no {name}."
                outcome.findings.append(finding(step, Cause(f"variable {name.lower()}", _NO_SETTING), said))
        elif len(ours.definitions) == len(theirs.definitions):
            _Comparison(pair, session, step, ours, theirs, place, outcome).judge()
