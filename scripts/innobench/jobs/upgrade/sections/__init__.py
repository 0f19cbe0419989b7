"""The parts of a report that answer the upgrade question. Each has a `PLACE` and `build`, as in report/sections/."""

from functools import lru_cache

from innobench.jobs.upgrade.findings import findings
from innobench.report.source import Source


@lru_cache(maxsize=8)
def logs_of(source: Source) -> list[findings.LogFindings]:
    """Several sections show them, and they are worked out once."""
    return findings.of_campaign(source.campaign)
