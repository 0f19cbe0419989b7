"""An audit as text for a terminal."""

import textwrap
from collections.abc import Iterator

from innobench.analysis.audit.evidence import spread
from innobench.analysis.audit.model import Audit
from innobench.results.reader import Campaign
from innobench.util.text import count, first_names, printable

HEADINGS = {
    "unintended": "Unintended",
    "connected": "On a server that already runs",
    "ability": "Beyond an engine's ability",
    "builds": "Came with the builds",
    "asked": "Asked for by the suite",
}
_WRAPPER = textwrap.TextWrapper(118, initial_indent="  ", subsequent_indent="      ", break_on_hyphens=False)
_MOST_NAMES = 20


def _section(heading: str, items: list[str]) -> Iterator[str]:
    if items:
        yield "\n".join([heading, *(_WRAPPER.fill(printable(item)) for item in items)])


def _others(campaign: Campaign, audit: Audit, in_full: bool) -> list[str]:
    if in_full:
        return [f"{other.name}: {spread(campaign, other.values)}" for other in audit.other_variables]
    names = [other.name for other in audit.other_variables]
    parts = ([name for name in names if name.startswith("innodb") == first] for first in (True, False))
    return [first_names(part, _MOST_NAMES) for part in parts if part]


def audit_text(campaign: Campaign, audit: Audit, runs: list[str], *, in_full: bool = False) -> str:
    sections: list[str] = []
    for reason, heading in HEADINGS.items():
        sentences = [difference.sentence for difference in audit.differences if difference.reason == reason]
        sections += _section(f"{heading} ({len(sentences)})", sentences)
    equal = ", ".join(f"{name}={value}" for name, value in audit.equal.items())
    sections += _section(f"The same on every contender ({len(audit.equal)})", [equal] if equal else [])
    hint = "" if in_full else "; --all shows their values"
    heading = f"Other variables that differ ({len(audit.other_variables)}{hint})"
    sections += _section(heading, _others(campaign, audit, in_full))
    sections += _section("Runs", runs)
    sections += _section("Notes", [*audit.notes, *campaign.warnings])
    return "\n\n".join([*sections, _verdict(audit)])


def _verdict(audit: Audit) -> str:
    if audit.unintended:
        return f"{count(len(audit.unintended), 'unintended difference')}."
    if not audit.equal:
        return "Nothing unintended was found, but no settings could be compared."
    allowed = sum(difference.tolerated for difference in audit.differences)
    parts = ["Nothing unintended."]
    parts += [f"The suite allows {count(allowed, 'difference')} under `tolerate`."] if allowed else []
    parts += [f"{count(len(audit.not_compared), 'variable')} could not be compared."] if audit.not_compared else []
    return " ".join(parts)
