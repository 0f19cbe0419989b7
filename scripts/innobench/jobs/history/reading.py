"""The little that a history needs of each campaign."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from innobench.analysis.drills.figures import not_made
from innobench.analysis.failures import Tallies
from innobench.analysis.metrics import DEFAULT_METRICS, METRICS, of_drill
from innobench.analysis.points import ContenderResults, PointResult, results_of, unsound
from innobench.jobs.history.model import Place
from innobench.model.contender import Contender
from innobench.model.manifest import Manifest
from innobench.model.vm import NO_MEASUREMENT
from innobench.privacy.options import harmless_values
from innobench.results.reader import Campaign, parse_table
from innobench.settings.server_files import is_foreign
from innobench.settings.variables import is_incidental, plain_value
from innobench.util.text import count, listing, printable

_COMMIT = re.compile("([0-9a-f]{12})[0-9a-f]{28,}")


@dataclass(frozen=True, eq=False)
class Appearance:
    """One contender in one campaign. `figures` has each planned place, with its values by repeat.

    `lost` says in words which cells have no result. At an `unsustained` place, none kept up with the offered rate.
    At a `skipped` one, the engine cannot run the workload. The places in `operations` share their server starts.
    """

    contender: Contender
    build: str
    variables: dict[str, str]
    figures: dict[str, dict[Place, dict[int, float]]]
    lost: dict[Place, str] = field(default_factory=dict)
    unsustained: set[Place] = field(default_factory=set)
    failures: dict[Place, Tallies] = field(default_factory=dict)
    skipped: set[Place] = field(default_factory=set)
    operations: set[Place] = field(default_factory=set)

    @property
    def places(self) -> list[Place]:
        return list(dict.fromkeys(place for places in self.figures.values() for place in places))


@dataclass(frozen=True, eq=False)
class PastCampaign:
    """`folder` is as the user gave it, and `path` where that is."""

    folder: str
    date: str | None
    manifest: Manifest
    appearances: list[Appearance]
    warnings: list[str]
    path: str = ""


def _build(contender: Contender, variables: dict[str, str]) -> str:
    """A user's own build may have the same version every night, so it also gets its revision or its hash.

    MariaDB reports a revision itself, but the same one for a patched tree.
    """
    engine, closure = contender.engine, contender.closure
    if stated := contender.build.get("revision"):
        commit = _COMMIT.fullmatch(stated)
        return f"{engine.family}-{engine.version}, revision {commit[1] if commit else stated}"
    if engine.origin != "added" or not closure:
        return engine.id
    reported = _COMMIT.fullmatch(variables.get("version_source_revision", ""))
    return f"{engine.id}, {f'revision {reported[1]}, ' if reported else ''}build {Path(closure.path).name[:8]}"


def _appearance(side: ContenderResults, metrics: Sequence[str]) -> Appearance:
    campaign = side.campaign
    start = next((cell.start for result in side.points.values() for cell in result.valid if cell.start), "")
    variables = parse_table(campaign.read(campaign.root / "starts" / start / "variables.txt") or "")
    if is_foreign(campaign, side.contender.id, "variables.txt"):
        variables = harmless_values(variables)
    figures: dict[str, dict[Place, dict[int, float]]] = {metric: {} for metric in METRICS}
    results = {
        Place(**point.model_dump(exclude={"buffer_pool_bytes"}), tier=result.keys[0].tier): result
        for point, result in side.points.items()
    }
    for place, result in results.items():
        for metric in metrics:
            if METRICS[metric].applies_at(result.point):
                figures[metric][place] = (
                    {} if unsound([result], metric) or not_made(result) else result.for_ratios(metric)
                )
    settings = {name: plain_value(value) for name, value in variables.items() if not is_incidental(name, value)}
    sharing = {spec.label or spec.name for spec in campaign.manifest.suite.workloads if spec.shares_start}
    return Appearance(
        side.contender,
        _build(side.contender, variables),
        settings,
        figures,
        lost={place: words for place, result in results.items() if (words := _lost(result))},
        unsustained={place for place, result in results.items() if result.lost["unsustained"] == len(result.keys)},
        failures={place: result.failures for place, result in results.items()},
        skipped={place for place, result in results.items() if result.skipped},
        operations={place for place in results if place.workload in sharing},
    )


def _lost(result: PointResult) -> str:
    if not result.lost:
        return (reason := not_made(result)) and f"a server that {printable(reason)}"
    cause = f" ({result.causes[0].splitlines()[0][:200]})" if result.causes else ""
    cells = listing(count(amount, f"{status} cell") for status, amount in result.lost.items())
    return f"{cells} of {len(result.keys):,}{cause}"


def summarise(campaign: Campaign, asked: Sequence[str]) -> PastCampaign:
    """Unless metrics are `asked` for, it has the default ones and those of its drill."""
    metrics = asked or list(dict.fromkeys([*DEFAULT_METRICS, *of_drill(campaign.manifest.suite)]))
    sides = results_of(campaign, metrics).values()
    lost = sum(result.lost.total() for side in sides for result in side.points.values() if not result.skipped)
    warnings = [*campaign.warnings, *([f"It has no result for {count(lost, 'cell')}."] if lost else [])]
    warnings += (f"{side.contender.label}: {NO_MEASUREMENT}." for side in sides if side.contender.emulated)
    manifest = campaign.manifest.changed(planned=[])
    appearances = [_appearance(side, metrics) for side in sides]
    warnings += (
        f"{seen.contender.label} skips {listing(sorted(place.workload for place in seen.skipped), 4)}, "
        "so it has no result there, and nothing can be set against it."
        for seen in appearances
        if seen.skipped
    )
    path = str(campaign.given.resolve())
    return PastCampaign(str(campaign.given), campaign.date, manifest, appearances, warnings, path)
