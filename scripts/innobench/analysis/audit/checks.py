"""What differed between contenders, and why, from a campaign's stored files alone."""

from collections.abc import Iterator
from typing import get_args

from innobench.analysis.audit.connected import unapplied, unpinned
from innobench.analysis.audit.context import compare_context
from innobench.analysis.audit.evidence import Group, by_contender, gather, spread, values_of
from innobench.analysis.audit.model import Audit, Reason
from innobench.analysis.audit.settings import beyond_its_release, compare_settings, departures, raw_options
from innobench.analysis.audit.variables import not_compared, other_variables
from innobench.results.reader import Campaign
from innobench.settings.known import SETTINGS
from innobench.settings.known.file_io import native_back_ends
from innobench.settings.model import DEFAULT, Target


def audit(campaign: Campaign) -> Audit:
    groups = gather(campaign)
    unequal, equal = compare_settings(campaign, groups)
    unstatable = [difference for difference in unequal if beyond_its_release(campaign, difference)]
    unequal = [difference for difference in unequal if difference not in unstatable]
    differences = [*unequal, *departures(campaign, groups), *raw_options(campaign), *compare_context(campaign)]
    differences = [*unpinned(campaign), *differences, *unapplied(campaign, groups, {one.subject for one in unequal})]
    notes = [*_gaps(campaign, groups), *_async_io(campaign, groups, equal), *_defaults(campaign)]
    notes += dict.fromkeys(note for start in campaign.starts.values() for note in start.dataset_notes)
    notes += [
        f"{one.subject} was {spread(campaign, one.values)}. The innobench that ran this campaign had no such setting."
        for one in unstatable
    ]
    if hidden := not_compared(groups):
        notes.append(f"These variables were not compared, since their values are hidden: {', '.join(hidden)}.")
    return Audit(
        differences=sorted(differences, key=lambda difference: get_args(Reason).index(difference.reason)),
        equal=equal,
        other_variables=other_variables(campaign, groups),
        not_compared=hidden,
        notes=notes,
    )


def _gaps(campaign: Campaign, groups: list[Group]) -> Iterator[str]:
    """What could not be checked, so that silence is not taken for fairness."""
    heard = {witness.start.contender for group in groups for witness in group}
    if silent := [contender.label for contender in campaign.manifest.contenders if contender.id not in heard]:
        yield f"No server variables are stored for {', '.join(silent)}, so their settings could not be checked."
    elif unheard := len(campaign.starts) - sum(map(len, groups)):
        yield f"{unheard} of {len(campaign.starts)} server starts have no stored variables, and could not be checked."


def _async_io(campaign: Campaign, groups: list[Group], equal: dict[str, str]) -> Iterator[str]:
    if (back_end := equal.get("async_io")) and len(campaign.contenders) > 1:
        contenders = campaign.manifest.contenders
        natives = {contender.id: " or ".join(native_back_ends(Target(contender))) or "none" for contender in contenders}
        how = f"Asynchronous I/O was equal: every contender ran with {back_end}."
        if back_end == "simulated":
            how = "Asynchronous I/O was made equal: every contender ran InnoDB's simulated I/O threads."
            if campaign.manifest.origin == "run" and not any(contender.connected for contender in contenders):
                how += f" The builds' native back ends are {spread(campaign, natives)}."
        yield how
        return
    setting = SETTINGS["async_io"]
    untold = (
        pair
        for group in groups
        for pair in values_of(group, lambda witness: None if setting.effective(witness.seen, witness.target) else "")
    )
    if labels := [campaign.contenders[contender].label for contender in by_contender(campaign, untold)]:
        yield f"The stored files do not tell which asynchronous I/O back end ran on {', '.join(labels)}."


def _defaults(campaign: Campaign) -> Iterator[str]:
    if any(DEFAULT in contender.settings.values() for contender in campaign.manifest.contenders):
        yield "The suite leaves settings at their defaults. Those are each build's own, and may not be its vendor's."
