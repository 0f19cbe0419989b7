"""The checks that a campaign has stored."""

from collections.abc import Iterator
from typing import TypeVar

from innobench.jobs.upgrade.check.record import Check
from innobench.jobs.upgrade.older.migration import migrated
from innobench.jobs.upgrade.older.query_check import QueryCheck
from innobench.privacy.text import LITERALS
from innobench.results.private import ANSWERS, CHECK, MASKED_ANSWERS, MASKED_CHECK
from innobench.results.reader import Campaign
from innobench.util.record import Record

_Stored = TypeVar("_Stored", bound=Record)


def _read(
    campaign: Campaign, model: type[_Stored], names: tuple[str, str], masked: str
) -> dict[str, dict[str, _Stored]]:
    """From the first of `names` that a start has. The `masked` one prints as it is."""
    found: dict[str, dict[str, _Stored]] = {}
    for start in campaign.starts.values():
        texts: Iterator[tuple[str, str]] = ((name, text) for name in names if (text := campaign.text(start, name)))
        name, text = next(texts, ("", ""))
        try:
            if text:
                record = model.model_validate_json(
                    text, context=LITERALS if campaign.literals or name == masked else None
                )
                found.setdefault(start.workload, {}).setdefault(start.contender, record)
        except ValueError:
            if (problem := f"starts/{start.id}/{name} cannot be read") not in campaign.problems:
                campaign.problems.append(problem)
    return found


def stored_checks(campaign: Campaign) -> dict[str, dict[str, Check]]:
    """By workload and candidate. A contender that was alone has one against itself.

    Merged shards have one each, of which the first counts.
    """
    found = _read(campaign, Check, (CHECK, MASKED_CHECK) if campaign.literals else (MASKED_CHECK, CHECK), MASKED_CHECK)
    for workload, answers in _read(campaign, QueryCheck, (ANSWERS, MASKED_ANSWERS), MASKED_ANSWERS).items():
        labels = {name: contender.label for name, contender in campaign.contenders.items()}
        found[workload] = migrated(answers, campaign.manifest.baseline or "", labels)
    return found
