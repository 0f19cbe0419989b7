"""Continuing a campaign on servers that already run. One may have another address, but must be the same server."""

from pathlib import Path

from innobench.analysis import differences
from innobench.model.manifest import Manifest


def moved_servers(root: Path, stored: Manifest, fresh: Manifest) -> list[str]:
    """A note on each that has moved, as a container does."""
    before = {contender.label: contender.connected for contender in stored.contenders}
    notes = []
    for contender in fresh.contenders:
        if contender.connected and (earlier := before.get(contender.label)):
            changes = differences.values("pin", earlier.model_dump(), contender.connected.model_dump())
            differences.refuse(
                [change for change in changes if change.subject not in ("address", "database")],
                f"{contender.label} has changed since {root} was begun, so the campaign cannot continue",
                "Choose another --out, and set the two campaigns side by side with `compare`.",
            )
            for change in changes:
                place = "another address" if change.subject == "address" else f"the database {change.after}"
                notes.append(f"The campaign was continued with {contender.label} at {place}.")
    return notes
