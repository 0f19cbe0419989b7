"""What else differs between a campaign and the one before, and so may explain a change."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from innobench.analysis import differences
from innobench.analysis.differences import Difference
from innobench.jobs.history.lineage import Lineage
from innobench.jobs.history.model import Event
from innobench.jobs.history.reading import Appearance, PastCampaign
from innobench.model.manifest import Manifest
from innobench.privacy import HIDDEN
from innobench.privacy.suites import without_values
from innobench.util.text import listing

# These are told with each contender, or change no result.
_NOT_OF_THE_SUITE = {
    *("contenders", "settings", "my_cnf", "isolation", "kernel", "vm_cpus", "vm_memory"),
    *("baseline", "description", "margin", "tolerate"),
}
_NAMED = 6


def _told(found: Iterable[Difference]) -> str:
    def side(value: object) -> str:
        plain = value[0] if isinstance(value, list) and len(value) == 1 else value
        return "not set" if value is None else str(plain)[:60]

    return listing((f"{change.subject} ({side(change.before)} → {side(change.after)})" for change in found), _NAMED)


def _of_hosts(before: Manifest, after: Manifest) -> list[Difference]:
    names = differences.values(
        "hardware", differences.joined(before.hosts), differences.joined(after.hosts), name="name"
    )
    found = *names, *differences.hosts(before.hosts.values(), after.hosts.values())
    return [change for change in found if change.known]


def _of_suite(before: Manifest, after: Manifest) -> list[Difference]:
    """A key that only one release of innobench knows is no change."""
    old, new = before.suite.document(), after.suite.document()
    shared = sorted(old.keys() & new.keys() - _NOT_OF_THE_SUITE)
    found = differences.values("suite", {key: old[key] for key in shared}, {key: new[key] for key in shared})
    if not ("workloads" in shared and (before.suite.has_user_data or after.suite.has_user_data)):
        return found
    hidden = differences.values("suite", *({key: without_values(side)[key] for key in shared} for side in (old, new)))
    shown = {change.subject: change for change in hidden}
    return [shown.get(change.subject, replace(change, before=HIDDEN, after=HIDDEN)) for change in found]


def _of_settings(before: Appearance, after: Appearance) -> list[Difference]:
    """What the suite states, or else what the servers showed: an import states nothing, and a build has defaults."""
    shown = (change for change in differences.values("settings", before.variables, after.variables) if change.known)
    return differences.contenders(before.contender, after.contender) or list(shown)


def of_lineage(
    lineage: Lineage, campaigns: Sequence[PastCampaign], *, is_baseline: bool
) -> Iterator[tuple[int, Event]]:
    """Each with the index of its campaign. Those of the host and the suite are the same for all that were there."""
    rebuilt = lineage.rebuilt if is_baseline else []
    for (earlier, before), (at, after) in pairwise(lineage.appearances.items()):
        folder, old, new = campaigns[at].folder, campaigns[earlier].manifest, campaigns[at].manifest
        if told := _told(_of_hosts(old, new)):
            yield at, Event(campaign=folder, kind="host", text=f"The host changed: {told}.")
        if told := _told(_of_suite(old, new)):
            yield at, Event(campaign=folder, kind="suite", text=f"The suite changed: {told}.")
        if told := _told(_of_settings(before, after)):
            yield at, Event(campaign=folder, kind="settings", text=f"The settings of {lineage.label} changed: {told}.")
        if at in rebuilt:
            text = f"The baseline changed from {before.build} to {after.build}. "
            text += "Across that, a contender is also judged by its own figures."
            yield at, Event(campaign=folder, kind="baseline", text=text)
        if len({closure.path for manifest in (old, new) if (closure := manifest.closures.get("innobench"))}) > 1:
            yield at, Event(campaign=folder, kind="innobench", text="Another build of innobench measured it.")
