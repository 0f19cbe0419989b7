"""Servers that already ran: what nothing could make equal, and how they differed from what the suite states."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from innobench.analysis.audit.evidence import Group, Witness, by_contender, spread
from innobench.analysis.audit.model import Inequality
from innobench.analysis.audit.settings import effective
from innobench.results.reader import Campaign
from innobench.settings import readback
from innobench.settings.kinds import show
from innobench.settings.known import SETTINGS
from innobench.settings.model import Target


def unpinned(campaign: Campaign) -> Iterator[Inequality]:
    for contender in campaign.manifest.contenders:
        if facts := contender.connected:
            values = dict.fromkeys(campaign.contenders, "") | {contender.id: "already runs"}
            sentence = f"{facts.sentence(contender.label)} Its host, build and other clients are unknown."
            yield Inequality(subject="server", kind="host", reason="connected", values=values, sentence=sentence)


def _departures(campaign: Campaign, witness: Witness) -> Iterator[tuple[str, str, str]]:
    """The name, what the suite states, and what the server had."""
    suite = campaign.manifest.suite.document()
    stated = {key: table for key in ("settings", "my_cnf") if isinstance(table := suite.get(key), dict)}
    as_told: Target = replace(witness.target, contender=witness.target.contender.model_copy(update=stated))
    for name, setting in SETTINGS.items():
        # Words such as `auto` stand for values that were worked out for the pinned contenders.
        is_value = (wanted := setting.wanted(as_told)) is not None and wanted == setting.stated(as_told)
        if is_value and (found := effective(setting, witness)) not in (None, show(wanted)):
            yield name, show(wanted), str(found)
    for option in as_told.raw_options:
        if mismatch := readback.check(option, witness.seen):
            yield mismatch.name, mismatch.requested, mismatch.effective


def unapplied(campaign: Campaign, groups: list[Group], told: Collection[str]) -> Iterator[Inequality]:
    """`told` are the subjects that the comparison between contenders has brought up."""
    found: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for witness in (witness for group in groups for witness in group if witness.target.contender.connected):
        for name, wanted, value in _departures(campaign, witness):
            found.setdefault((name, wanted), []).append((witness.start.contender, value))
    for (name, wanted), pairs in found.items():
        if name not in told:
            values = by_contender(campaign, pairs)
            sentence = f"{name} was {spread(campaign, values)}. The suite's {wanted} was not applied."
            yield Inequality(subject=name, kind="setting", reason="connected", values=values, sentence=sentence)
