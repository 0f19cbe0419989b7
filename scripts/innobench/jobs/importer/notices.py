"""What the importer has to say about single files."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from innobench.util.grouping import grouped
from innobench.util.text import count, first_names, printable

_FEWEST_SUMMED = 3


@dataclass
class Notices:
    """`damage` is what is wrong with a file. `remarks` are harmless, and are grouped so that they do not bury it."""

    damage: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def damaged(self, name: str, what: str) -> None:
        if (what := printable(what)) not in (known := self.damage[printable(name)]):
            known.append(what)

    def remark(self, name: str, what: str) -> None:
        self.remarks[printable(what)].append(printable(name))

    def damage_lines(self) -> list[str]:
        """Notes that differ only in their names and numbers are summed up in one line, if there are several."""
        lines = []
        for (name, what), *others in grouped(self._damage(), lambda note: _kind(note[1])).values():
            if len(others) < _FEWEST_SUMMED:
                lines += [f"{name}: {what}" for name, what in [(name, what), *others]]
            else:
                lines.append(f"{name}: {what}. Likewise {count(len(others), 'more file')}.")
        return sorted(lines)

    def _damage(self) -> list[tuple[str, str]]:
        return [(name, what) for name, found in sorted(self.damage.items()) for what in found]

    def remark_lines(self, limit: int) -> list[str]:
        """One line for each kind of remark, which names at most `limit` files."""
        lines = []
        for alike in grouped(sorted(self.remarks), lambda what: _kind(re.sub("'.*'", "", what))).values():
            shown, others = (alike[:1], alike[1:]) if len(alike) > _FEWEST_SUMMED else (alike, [])
            lines += [f"{what}: {first_names(sorted(set(self.remarks[what])), limit)}" for what in shown]
            if more := {name for what in others for name in self.remarks[what]}:
                lines[-1] += f". Likewise {count(len(more), 'more file')}."
        return lines

    def every_line(self) -> list[str]:
        remarks = {f"{name}: {what}" for what, names in self.remarks.items() for name in names}
        return [*(f"{name}: {what}" for name, what in self._damage()), *sorted(remarks)]


def _kind(what: str) -> str:
    """A server's error keeps its number."""
    return re.sub(r"\S+[/.]\w\S*|(?<!error )(?<!\d)\d+", "", what)
