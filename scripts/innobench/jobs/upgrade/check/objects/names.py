"""Names that the candidate reads in another way. A dump quotes them all, but an application may not."""

from collections.abc import Iterator

from innobench.jobs.upgrade.check.objects.sessions import Sessions
from innobench.jobs.upgrade.check.pair import Pair
from innobench.jobs.upgrade.check.schema import literal
from innobench.jobs.upgrade.findings import causes
from innobench.jobs.upgrade.findings.model import Finding, plain
from innobench.util.grouping import grouped

_INDEXES = (
    "SELECT DISTINCT table_name, index_name FROM information_schema.statistics WHERE table_schema = %s ORDER BY 1, 2"
)
_NO_SUCH_FUNCTION = 1305


def _names(pair: Pair) -> Iterator[tuple[str, str]]:
    """Each with its subject."""
    for database in pair.databases:
        yield database, f"database {database}"
        for owner, index in pair.current.admin.texts(_INDEXES % literal(database)):
            yield index, f"index {database}.{owner}.{index}"
    for table in pair.current.schema.tables:
        yield table.name, f"table {table}"
        yield from ((column.name, f"column {table}.{column.name}") for column in table.columns)
    for program in pair.current.schema.programs:
        yield program.name, str(program)
        if program.kind == "view":
            for result in pair.current.admin.prepare(f"SELECT * FROM {program.quoted}".encode()).results:
                where = f"{program.database}.{program.name}"
                yield from ((column.label, f"column {where}.{column.label}") for column in result.columns)


def _has_new_objection(sessions: Sessions, name: str) -> bool:
    ours, theirs = (session.prepare(f"SELECT 1 AS {name}".encode()) for session in sessions.both)
    return not ours.code and bool(theirs.code or len(theirs.deprecations) > len(ours.deprecations))


def _is_built_in(sessions: Sessions, name: str) -> bool:
    """On the candidate alone. No stored function can be in this database."""
    for session in sessions.both:
        session.wire.use("information_schema")
    ours, theirs = (session.prepare(f"SELECT {name}()".encode()).code for session in sessions.both)
    return ours == _NO_SUCH_FUNCTION != theirs


def check_names(pair: Pair, sessions: Sessions) -> Iterator[Finding]:
    dollars = []
    for name, named in grouped(_names(pair), lambda found: found[0].lower()).items():
        subjects = [subject for _, subject in named]
        if sessions.reserved.is_new(name):
            cause = causes.reserved_word(name)
            error = plain(f"A statement that has the name {name} without backticks fails with a syntax error.")
            yield Finding(
                kind="object", cause=cause.name, subjects=subjects, blocks=False, error=error, remedy=cause.remedy
            )
        elif name.startswith("$") and name.replace("$", "_").isidentifier() and _has_new_objection(sessions, name):
            dollars += subjects
    if dollars:
        yield Finding(
            kind="object",
            cause="deprecated name that begins with $",
            subjects=dollars,
            blocks=False,
            error=plain("Without backticks, a name that begins with $ gives a warning or a syntax error."),
            remedy="Put backticks around the name in every statement, or rename it.",
        )
    for function in pair.current.schema.programs:
        name = function.name
        may_be_called = function.kind == "function" and name.isidentifier() and not sessions.reserved.is_new(name)
        if may_be_called and _is_built_in(sessions, name):
            yield Finding(
                kind="object",
                cause=f"built-in function {name.lower()}",
                subjects=[str(function)],
                blocks=False,
                error=plain(f"This engine has its own {name}(). A call without a database runs it, and not yours."),
                remedy=f"Write {function.database}.{name}(...) in every call, or rename your function.",
            )
