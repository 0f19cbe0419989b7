"""A user's my.cnf while it is rewritten for one engine. Every line keeps its place."""

from dataclasses import dataclass, field
from typing import Literal

from innobench.jobs.upgrade.options.review import Action, OptionChange
from innobench.model.engine import Engine
from innobench.settings.option_file import Fate, Line, as_one_file, groups_of
from innobench.settings.options import Option
from innobench.settings.persisted import PERSISTED
from innobench.util.text import printable


@dataclass
class Edit:
    """The work on one line. `options` are what it says now, and `findings` are those that did not change it."""

    line: Line
    options: list[Option]
    action: Literal["translated", "dropped", "ignored"] | None = None
    reason: str = ""
    findings: list[OptionChange] = field(default_factory=list)
    header: str = ""

    @property
    def _successors(self) -> list[str]:
        return [self.header] if self.header else list(map(str, self.options))

    @property
    def lines(self) -> list[Line]:
        if not self.action:
            return [self.line]
        masked = self.changes[0]
        rewritten = self.line.becomes(masked.option, Fate.REWRITTEN, printable(masked.reason))
        return [rewritten, *map(self.line.becomes, self._successors)]

    @property
    def changes(self) -> list[OptionChange]:
        if not self.action:
            return self.findings
        becomes = ", ".join(self._successors)
        return [self._change(self.action, becomes, self.reason), *self.findings]

    def _change(self, action: Action, becomes: str, reason: str) -> OptionChange:
        file = PERSISTED if self.line.file == PERSISTED else ""
        return OptionChange(option=self.line.written, action=action, becomes=becomes, reason=reason, file=file)

    def replace(self, old: Option, new: list[Option], reason: str, *, ignored: bool = False) -> None:
        place = self.options.index(old)
        self.options[place : place + 1] = new
        self.action = "translated" if self.options else "ignored" if ignored else "dropped"
        self.reason = f"{self.reason} {reason}".lstrip() if self.options else reason

    def note(self, action: Literal["set aside", "clamped", "ignored"], becomes: str, reason: str) -> None:
        self.findings.append(self._change(action, becomes, reason))


def _header_for(group: str, engine: Engine) -> str:
    program = engine.traits.dialect.programs[0]
    return "[{}-{}.{}]".format(program, *engine.release) if group[-1].isdigit() else f"[{program}]"


class Draft:
    """What the current engine reads, the candidate must read too, unless the file has a group made for it."""

    def __init__(self, lines: list[Line], current: Engine, engine: Engine) -> None:
        before, after, in_use = groups_of(current), groups_of(engine), {line.group for line in lines if line.option}
        lost = set() if in_use & (after - before) else (before - after) & in_use
        self._edits = [Edit(line, [line.option] if line.option else []) for line in lines]
        self._read = [edit for edit in self._edits if edit.line.group in after | lost]
        for edit in self._read:
            if edit.line.opens_group and edit.line.group in lost:
                edit.header, edit.action = _header_for(edit.line.group or "", engine), "translated"
                edit.reason = f"{engine.id} does not read this group."

    def options(self, *variables: str) -> list[tuple[Edit, Option]]:
        """All that the engine reads, or only those for some variables."""
        pairs = ((edit, option) for edit in self._read for option in edit.options)
        return [(edit, option) for edit, option in pairs if not variables or option.variable in variables]

    @property
    def asked(self) -> dict[str, str]:
        return {option.variable: option.asked for _, option in self.options()}

    @property
    def lines(self) -> list[Line]:
        return as_one_file(line for edit in self._edits for line in edit.lines)

    @property
    def changes(self) -> list[OptionChange]:
        return [change for edit in self._edits for change in edit.changes]
