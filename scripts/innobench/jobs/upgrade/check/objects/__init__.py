"""What a log may never reach: the stored programs and the schema itself."""

from innobench.jobs.upgrade.check.objects.calls import trials
from innobench.jobs.upgrade.check.objects.programs import check_programs
from innobench.jobs.upgrade.check.objects.sessions import sessions_on
from innobench.jobs.upgrade.check.pair import Pair
from innobench.jobs.upgrade.findings.model import Checked

__all__ = ["check", "trials"]


def check(pair: Pair) -> Checked:
    """It leaves both servers as they were."""
    with sessions_on(pair) as sessions:
        return check_programs(pair, sessions)
