"""What the importer has to say about single files."""

from collections import defaultdict
from dataclasses import dataclass, field

from innobench.text import first_names, printable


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
        return [f"{name}: {what}" for name, found in sorted(self.damage.items()) for what in found]

    def remark_lines(self, limit: int) -> list[str]:
        """One line for each kind of remark, which names at most `limit` files."""
        return [f"{what}: {first_names(sorted(set(found)), limit)}" for what, found in sorted(self.remarks.items())]

    def every_line(self) -> list[str]:
        remarks = {f"{name}: {what}" for what, names in self.remarks.items() for name in names}
        return [*self.damage_lines(), *sorted(remarks)]
