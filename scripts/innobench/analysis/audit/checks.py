"""What differed between contenders, and why, from a campaign's stored files alone."""

from collections.abc import Iterator
from typing import get_args

from innobench.analysis.audit import connected
from innobench.analysis.audit.context import compare_context
from innobench.analysis.audit.evidence import Group, gather, spread
from innobench.analysis.audit.model import Audit, Reason
from innobench.analysis.audit.options import departures, raw_options, unapplied
from innobench.analysis.audit.settings import compare_settings, could_not_be_stated, without_variables
from innobench.analysis.audit.variables import not_compared, other_variables
from innobench.analysis.audit.vms import compare_vms, on_vms
from innobench.results.reader import Campaign
from innobench.settings.known.file_io import ASYNC_IO, native_back_ends
from innobench.settings.model import DEFAULT, Target

_OWN_DEFAULTS = "The suite leaves settings at their defaults. Those are each build's own, and may not be its vendor's."


def audit(campaign: Campaign) -> Audit:
    groups = gather(campaign)
    unequal, equal = compare_settings(campaign, groups)
    unstatable = [difference for difference in unequal if could_not_be_stated(campaign, difference)]
    unequal = [difference for difference in unequal if difference not in unstatable]
    differences = [
        *connected.unpinned(campaign),
        *unequal,
        *departures(campaign, groups),
        *raw_options(campaign),
        *compare_context(campaign),
        *compare_vms(campaign),
        *unapplied(campaign, groups, {difference.subject for difference in unequal}),
    ]
    notes = [*_gaps(campaign, groups), *_async_io(campaign, groups, equal), *on_vms(campaign)]
    if any(DEFAULT in contender.settings.values() for contender in campaign.manifest.contenders):
        notes.append(_OWN_DEFAULTS)
    notes += dict.fromkeys(note for start in campaign.starts.values() for note in start.dataset_notes)
    notes += [
        f"{difference.subject} was {spread(campaign, difference.values)}. "
        "The innobench that ran this campaign had no such setting."
        for difference in unstatable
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
    if silent := without_variables(campaign, groups):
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
            if campaign.manifest.origin == "run" and all(contender.can.rebuild for contender in contenders):
                how += f" The builds' native back ends are {spread(campaign, natives)}."
        yield how
        return
    untold = {server.contender.id for group in groups for server in group if not server.effective(ASYNC_IO)}
    if labels := [contender.label for contender in campaign.manifest.contenders if contender.id in untold]:
        yield f"The stored files do not tell which asynchronous I/O back end ran on {', '.join(labels)}."
