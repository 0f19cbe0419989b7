"""A user's my.cnf while it is rewritten for one engine. Every line keeps its place."""

from dataclasses import dataclass, field
from typing import Literal

from innobench.jobs.upgrade.options.review import OptionChange
from innobench.model.engine import Engine
from innobench.settings.option_file import REMARK, FileLine, groups_of, lines_of
from innobench.settings.options import Option


@dataclass
class DraftLine:
    """`options` are what the line says now. `remarks` tell of what was found and did not change it."""

    line: FileLine
    options: list[Option]
    action: Literal["translated", "dropped", "ignored"] | None = None
    reasons: list[str] = field(default_factory=list)
    remarks: list[OptionChange] = field(default_factory=list)
    header: str = ""

    @property
    def text(self) -> list[str]:
        if not self.action:
            return [self.line.text]
        change, new = self.changes[0], [self.header] if self.header else map(str, self.options)
        return [f"{REMARK}{change.reason}", f"{REMARK}this was {change.option}", *new]

    @property
    def changes(self) -> list[OptionChange]:
        if not self.action:
            return self.remarks
        becomes = self.header or ", ".join(map(str, self.options))
        change = OptionChange(
            option=self.line.written, action=self.action, becomes=becomes, reason=" ".join(self.reasons)
        )
        return [change, *self.remarks]

    def replace(self, old: Option, new: list[Option], reason: str, *, ignored: bool = False) -> None:
        place = self.options.index(old)
        self.options[place : place + 1] = new
        self.action = "translated" if self.options else "ignored" if ignored else "dropped"
        self.reasons = [*self.reasons, reason] if self.options else [reason]

    def remark(self, action: Literal["set aside", "clamped", "ignored"], becomes: str, reason: str) -> None:
        self.remarks.append(OptionChange(option=self.line.written, action=action, becomes=becomes, reason=reason))


def _successor(group: str, engine: Engine) -> str:
    program = engine.traits.dialect.programs[0]
    return "{}-{}.{}".format(program, *engine.release) if group[-1].isdigit() else program


class Draft:
    """What the current engine reads, the candidate must read too, unless the file has a group made for it."""

    def __init__(self, text: str, current: Engine, engine: Engine) -> None:
        lines, own = lines_of(text), groups_of(engine)
        prepared = any(line.option and line.group in own - groups_of(current) for line in lines)
        lost = set() if prepared else (groups_of(current) - own) & {line.group for line in lines if line.option}
        self._lines = [DraftLine(line, [line.option] if line.option else []) for line in lines]
        self._read = [one for one in self._lines if one.line.group in own | lost]
        for one in self._read:
            if one.line.opens_group and one.line.group in lost:
                one.header, one.action = f"[{_successor(one.line.group or '', engine)}]", "translated"
                one.reasons.append(f"{engine.id} does not read this group.")

    @property
    def options(self) -> list[tuple[DraftLine, Option]]:
        """Those that the engine reads, each with its line."""
        return [(one, option) for one in self._read for option in one.options]

    @property
    def asked(self) -> dict[str, str]:
        return {option.variable: option.asked for _, option in self.options}

    @property
    def text(self) -> str:
        return "".join(f"{part}\n" for one in self._lines for part in one.text)

    @property
    def changes(self) -> list[OptionChange]:
        return [change for one in self._lines for change in one.changes]
