"""The contenders' options side by side, under the servers' own names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from innobench.analysis.audit.evidence import Server, gather, representatives, values_of
from innobench.analysis.audit.options import mismatches_of, verb_of, written
from innobench.model.cell import Start
from innobench.results.reader import Campaign
from innobench.settings.known import SETTINGS
from innobench.settings.variables import is_incidental, plain_value
from innobench.util.text import listing
from innobench.util.units import KIB, exact_size

_LONGEST_VALUE = 300
_IN_BYTES = re.compile(r"_size$|_capacity$(?<!io_capacity)|_packet$|_mem|_ram$|_mmap$")


@dataclass
class OptionValues:
    """`values` and `marks` are by contender id. A mark says how a server departed from its my.cnf.

    It is `chosen` if some my.cnf sets it. `meaning` is set where the row sums up several options.
    """

    name: str
    chosen: bool = False
    meaning: str = ""
    values: dict[str, str] = field(default_factory=dict)
    marks: dict[str, str] = field(default_factory=dict)

    @property
    def differs(self) -> bool:
        """A variable that an engine lacks is no difference in itself."""
        return bool(self.marks) or len(set(self.values.values())) > 1


@dataclass(frozen=True)
class Configuration:
    """What ran at the scenario, workload and tier of `start`. The options that matter most come first."""

    start: Start
    contenders: list[str]
    options: list[OptionValues]


def configurations(campaign: Campaign) -> Iterator[Configuration]:
    for group in gather(campaign):
        servers = representatives(group)
        options: dict[str, OptionValues] = {}
        for server in servers.values():
            _add(campaign, server, options)
        ordered = sorted(options.values(), key=lambda row: (not row.chosen, not row.name.startswith("inno"), row.name))
        yield Configuration(group[0].start, list(servers), [*_in_force(servers), *ordered])


def _add(campaign: Campaign, server: Server, options: dict[str, OptionValues]) -> None:
    contender, stated = server.contender.id, written(campaign, server)
    marks = {
        mismatch.name: f"{verb_of(mismatch)}; asked for {mismatch.requested[:_LONGEST_VALUE]}"
        for mismatch in mismatches_of(campaign, server)
    }
    # Some options have no variable, and only the file tells of them.
    values = {name: option.asked for name, option in stated.items() if name not in marks} | server.seen.variables
    for name in values.keys() | marks.keys():
        if name in marks or not is_incidental(name, values[name]):
            option = options.setdefault(name, OptionValues(name))
            option.chosen |= name in stated or name in marks
            if name in values:
                option.values[contender] = _shown(name, values[name])
            if name in marks:
                option.marks[contender] = marks[name]


def _shown(name: str, value: str) -> str:
    if _IN_BYTES.search(name) and re.fullmatch("[0-9]{1,18}", value) and int(value) > 8 * KIB:
        return exact_size(int(value))
    return plain_value(value)[:_LONGEST_VALUE]


def _in_force(servers: dict[str, Server]) -> Iterator[OptionValues]:
    """Where several options make one setting, one can mislead: MySQL 8.0 shows a redo size that is not in use."""
    shown = {name for server in servers.values() for name in server.seen.variables}
    for setting in SETTINGS.values():
        values = dict(values_of(servers.values(), partial(Server.effective, setting=setting)))
        if len(setting.options) != 1 and len(set(values.values())) > 1:
            names = [name for name in setting.options if name in shown]
            yield OptionValues(listing(names, 3) or setting.name, True, f"{setting.name} in force", values)
