"""Functions that a candidate refuses only because it keeps a binary log, which a server that loads a dump does not."""

from innobench.jobs.upgrade.check.pair import Pair, Side
from innobench.jobs.upgrade.check.schema import literal
from innobench.jobs.upgrade.findings.model import Checked, Finding, plain
from innobench.util.units import switch

_UNDECLARED = """SELECT routine_name FROM information_schema.routines WHERE routine_schema = %s
AND routine_type = 'FUNCTION' AND is_deterministic = 'NO' AND sql_data_access NOT IN ('NO SQL', 'READS SQL DATA')
ORDER BY 1"""
_REMEDY = (
    "Add DETERMINISTIC, NO SQL or READS SQL DATA to each function of which that is true. Or add "
    "`log_bin_trust_function_creators = ON` under [mysqld], or `skip_log_bin` if you need no binary log."
)


def _insists(side: Side) -> bool:
    return bool(switch(side.variables["log_bin"])) and not switch(side.variables["log_bin_trust_function_creators"])


def check_functions(pair: Pair) -> Checked:
    if _insists(pair.current) or not _insists(pair.candidate):
        return Checked()
    names = [
        f"function {database}.{name}"
        for database in pair.databases
        for (name,) in pair.candidate.admin.texts(_UNDECLARED % literal(database))
    ]
    error = (
        f"{pair.candidate.label} keeps a binary log, so it refuses to create a function that is not declared as "
        "DETERMINISTIC, NO SQL or READS SQL DATA. A restore of the dump stops there."
    )
    finding = Finding(
        kind="object",
        cause="function without a declaration",
        subjects=names,
        blocks=True,
        route="restore",
        error=plain(error),
        code=1418,
        remedy=_REMEDY,
    )
    return Checked([finding] if names else [])
