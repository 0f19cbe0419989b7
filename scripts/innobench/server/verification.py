"""Proving from a running server that it is the engine, and has the settings, that the plan says."""

from innobench import settings
from innobench.model.cell import Mismatch
from innobench.model.contender import Contender
from innobench.model.engine import release_of
from innobench.model.families import dialect_of
from innobench.plan.server_spec import ServerSpec
from innobench.server.session import Session
from innobench.util.errors import InputError, RunFault

_TABLES = """SELECT DISTINCT table_collation, row_format FROM information_schema.tables
WHERE table_schema IN %s AND table_type = 'BASE TABLE'"""


def observe(server: Session, *databases: str | None) -> settings.Observation:
    """What SQL alone can show."""
    variables = server.show("VARIABLES")
    tables = server.query(_TABLES, databases)
    collation, row_format = (",".join(sorted({row[place] for row in tables if row[place]})) for place in (0, 1))
    fixed = {"collation": collation, "row_format": row_format, "page_size": variables.get("innodb_page_size", "")}
    return settings.Observation(variables=variables, status=server.show("STATUS"), tables=fixed if collation else {})


def check_version(contender: Contender, reported: str) -> None:
    engine = contender.engine
    if release_of(reported) != engine.release or dialect_of(reported) is not engine.traits.dialect:
        raise InputError(
            f"{engine.id} is pinned as {engine.family} {engine.version}, but its server reports {reported}",
            "Correct its entry in the catalogue, or pin it again with `innobench engines add`.",
        )


def insist(contender: Contender, mismatches: list[Mismatch]) -> list[Mismatch]:
    """The mismatches, if the suite tolerates them all."""
    if refused := [mismatch for mismatch in mismatches if not mismatch.tolerated]:
        raise settings.refusal(contender, refused)
    return mismatches


def verify(spec: ServerSpec, observation: settings.Observation) -> list[Mismatch]:
    check_version(spec.contender, observation.variables.get("version", "nothing"))
    if not spec.contender.can.configure:
        return []
    if spec.loads_a_dump:  # Its character sets and row formats are the data's, so only the server's are checked.
        observation = observation.changed(tables={})
    return settings.verify(spec.contender, spec.pool_bytes, spec.demand, observation)


def explain_failure(contender: Contender, fault: RunFault) -> InputError:
    """Why a server that has never run with this configuration would not start."""
    log = "\n".join(fault.details)
    if rejected := settings.explain_rejection(contender, log):
        refusal = settings.refusal(contender, rejected)
        return InputError(refusal.cause, *refusal.details, "Its error log says:", log)
    advice = "Change the setting or option that these lines name. `innobench plan --configs DIR` shows its my.cnf."
    return InputError(fault.cause, log, advice if "[ERROR]" in log else "")
