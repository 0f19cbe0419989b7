"""What the answers on a query log do not cover."""

from innobench.jobs.upgrade.findings import speed, words
from innobench.jobs.upgrade.findings.candidate import Candidate
from innobench.jobs.upgrade.findings.findings import LogFindings


def gaps(log: LogFindings) -> list[str]:
    """What holds for all candidates is said once."""
    sides = log.candidates or [Candidate(log.current, log.current, log.check)]
    said = {candidate.label: list(words.gaps(candidate)) for candidate in sides}
    common = [gap for gap in said[sides[0].label] if all(gap in own for own in said.values())]
    own = [f"{label}: {gap}" for label, listed in said.items() for gap in listed if gap not in common]
    return [*common, *own, *speed.gaps(log)]
