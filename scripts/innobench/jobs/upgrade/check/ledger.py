"""The findings on one candidate so far, one for each cause."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from innobench.jobs.upgrade.check.traits import Traits
from innobench.jobs.upgrade.findings.model import Finding
from innobench.privacy.statements import words_of


@dataclass
class _Entry:
    first: Finding
    subjects: dict[str, None] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)
    calls: Counter[str] = field(default_factory=Counter)

    @property
    def finding(self) -> Finding:
        return self.first.changed(subjects=list(self.subjects), absent=sorted(self.absent), calls=dict(self.calls))


class Ledger:
    """`tell` gets each obstacle when it is first seen."""

    def __init__(self, tell: Callable[[Finding], None] = lambda _: None) -> None:
        self._tell = tell
        self._entries: dict[tuple[str, str, bool], _Entry] = {}
        self._absent: dict[str, Finding] = {}

    @property
    def findings(self) -> list[Finding]:
        return [entry.finding for entry in self._entries.values()]

    def add(self, finding: Finding, query_id: str = "") -> None:
        """With `query_id`, it counts one call of that class."""
        if (entry := self._entries.get(key := (finding.kind, finding.cause, finding.blocks))) is None:
            entry = self._entries[key] = _Entry(finding)
            if finding.blocks:
                self._tell(finding)
        entry.subjects |= dict.fromkeys(finding.subjects)
        if not entry.absent.issuperset(finding.absent):
            entry.absent.update(finding.absent)
            self._absent = dict.fromkeys(finding.absent, finding) | self._absent
        if query_id:
            entry.calls[query_id] += 1

    def absent(self, names: Collection[str]) -> Finding | None:
        """Why the candidate lacks one of these objects, if it does."""
        return next((self._absent[name] for name in sorted(names) if name in self._absent), None)

    def was_mended(self, traits: Traits) -> bool:
        """Whether a stored program that the statement reaches was loaded with backticks around a word."""
        programs = set(map(str, traits.reach.programs))
        quoted = (entry for entry in self._entries.values() if entry.first.cause.startswith("reserved word"))
        return any(programs & entry.subjects.keys() for entry in quoted)

    def of_subject(self, finding: Finding) -> Finding | None:
        """What a made-up call shows again: an error in the program's text, or other values that the log has met."""
        if not finding.code and ("statement", finding.cause, True) in self._entries:
            return finding.changed(kind="statement")
        alike = (entry for entry in self._entries.values() if entry.first.blocks and entry.first.code == finding.code)
        return next((entry.first for entry in alike if finding.code and finding.subjects[0] in entry.subjects), None)

    def in_program(self, finding: Finding, traits: Traits) -> Finding | None:
        """The known fault of a stored program that a statement has run into, unless it has that fault itself."""
        if not traits.reach.programs:
            return None
        is_named = not finding.cause.startswith(f"{finding.code} in ")
        if is_named and finding.cause.lower().rpartition(" ")[2] in words_of(traits.query):
            return None
        programs = set(map(str, traits.reach.programs))
        alike = (
            entry.first
            for entry in self._entries.values()
            if entry.first.blocks and entry.first.code == finding.code and programs & entry.subjects.keys()
        )
        return next((known for known in alike if known.cause == finding.cause or not is_named), None)
