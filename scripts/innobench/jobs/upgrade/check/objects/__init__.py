"""What a log may never reach: the stored programs and the schema itself."""

from innobench.jobs.upgrade.check.objects.calls import trials
from innobench.jobs.upgrade.check.objects.in_place import check_in_place
from innobench.jobs.upgrade.check.objects.names import check_names
from innobench.jobs.upgrade.check.objects.programs import check_programs
from innobench.jobs.upgrade.check.objects.sessions import sessions_on
from innobench.jobs.upgrade.check.objects.tables import check_tables
from innobench.jobs.upgrade.check.pair import Pair
from innobench.jobs.upgrade.findings.model import Checked

__all__ = ["check", "trials"]


def check(pair: Pair) -> Checked:
    """It leaves both servers as they were."""
    with sessions_on(pair) as sessions:
        checked = check_programs(pair, sessions)
    with sessions_on(pair) as sessions:
        checked.findings += [*check_tables(pair, sessions), *check_names(pair, sessions), *check_in_place(pair)]
    return checked
