"""The parts of a report that answer the upgrade question. Each has a `PLACE` and `build`, as in report/sections/."""

from functools import lru_cache

from innobench.jobs.upgrade.findings import findings
from innobench.report.head import weaknesses
from innobench.report.source import Source
from innobench.report.study import Study


@lru_cache(maxsize=8)
def logs_of(source: Source) -> list[findings.LogFindings]:
    """Several sections show them, and they are worked out once."""
    return findings.of_campaign(source.campaign)


def anchor_of(section: str, source: Source, part: str, log: findings.LogFindings | None = None) -> str:
    """Of a part of a section, such as a candidate's. The first campaign and its first log need no number."""
    place = [other.workload for other in logs_of(source)].index(log.workload) if log else 0
    return f"{section}-{part}" + (f"_{source.index}_{place}" if source.index or place else "")


def doubts_of_timing(study: Study, log: findings.LogFindings) -> list[str]:
    """What fails or differs is certain, however short the runs were. These bear only on how long things took."""
    return [weakness.clause for weakness in weaknesses(study)] if log.point else []
