"""What is worth knowing about tables that the candidate has loaded without an error."""

from collections.abc import Iterator

from innobench.jobs.upgrade.check.objects.faults import Fault, finding_of, one_of_each_cause
from innobench.jobs.upgrade.check.objects.sessions import Session, Sessions, new_deprecations
from innobench.jobs.upgrade.check.objects.types import kind_of
from innobench.jobs.upgrade.check.pair import Pair
from innobench.jobs.upgrade.check.schema import Table, literal
from innobench.jobs.upgrade.findings.model import Finding, plain
from innobench.load.sql import quote_name

# MySQL itself still writes TINYINT(1), and ZEROFILL has a warning of its own.
_OF_NO_USE = "Integer display width"
_ZERO_DATES = ("0000-00-00", "2000-00-00")
_UNUSED_SPATIAL_INDEX = 3674
_WITHOUT_SRID = """
SELECT table_name, column_name FROM information_schema.statistics
JOIN information_schema.columns USING (table_schema, table_name, column_name)
WHERE table_schema = %s AND index_type = 'SPATIAL' AND srs_id IS NULL ORDER BY 1, 2"""


def _deprecated(pair: Pair, sessions: Sessions, tables: list[Table]) -> Iterator[Finding]:
    """Each server is asked about the definition that it would itself put in a dump."""
    for table in tables:
        ours, theirs = (session.prepare(session.definition_of(table)) for session in sessions.both)
        faults = (Fault(code, message, b"", blocks=False) for code, message in new_deprecations(ours, theirs))
        of_use = (fault for fault in faults if not fault.message.startswith(_OF_NO_USE))
        yield from one_of_each_cause(finding_of(fault, f"table {table}", pair.candidate) for fault in of_use)


def _warnings_on_table(session: Session, columns: str) -> list[int] | None:
    """It is None if such a table is refused."""
    if session.wire.run(f"CREATE TEMPORARY TABLE innobench_probe ({columns})").code:
        return None
    codes = [int(code) for _, code, _ in session.wire.texts("SHOW WARNINGS")]
    session.wire.run("DROP TEMPORARY TABLE innobench_probe")
    return codes


def _zero_dates(pair: Pair, sessions: Sessions, tables: list[Table]) -> Iterator[Finding]:
    def is_refused(date: str) -> bool:
        ours, theirs = (_warnings_on_table(session, f"d DATE DEFAULT '{date}'") for session in sessions.both)
        return ours is not None and theirs is None

    if not (refused := list(filter(is_refused, _ZERO_DATES))):
        return
    defaults, stored = [], []
    for table in tables:
        columns = [column for column in table.columns if kind_of(column.type) in ("date", "datetime")]
        values = [f"CAST({quote_name(column.name)} AS CHAR)" for column in columns]
        found = _has_zeros(pair, values, refused, f"FROM {table.quoted}")
        stored += [f"column {table}.{column.name}" for column, has in zip(columns, found, strict=True) if has]
        found = _has_zeros(pair, [literal(column.default.strip("'")) for column in columns], refused, "")
        defaults += [f"column {table}.{column.name}" for column, has in zip(columns, found, strict=True) if has]
    keep = "Or take NO_ZERO_DATE and NO_ZERO_IN_DATE out of the new server's sql_mode."
    if defaults:
        yield Finding(
            kind="object",
            cause="zero date as a default",
            subjects=defaults,
            blocks=False,
            error=plain("The default is a zero date. In this engine's sql_mode, ALTER TABLE on the table then fails."),
            remedy=f"Use ALTER TABLE ... MODIFY to make the column NULL DEFAULT NULL, or give it a real date. {keep}",
        )
    if stored:
        yield Finding(
            kind="data",
            cause="zero dates in rows",
            subjects=stored,
            blocks=False,
            error=plain(
                "Rows hold dates with zeros. They load, but this engine's sql_mode refuses to write them again."
            ),
            remedy=f"Use UPDATE to change them to NULL or to a real date. {keep}",
        )


def _has_zeros(pair: Pair, values: list[str], refused: list[str], source: str) -> list[bool]:
    """For each value, whether it is ever a date of a kind that is refused."""
    if not values:
        return []
    tests = (
        f"MAX({value} LIKE '%-00%' AND IF({value} LIKE '0000-00-00%', {_ZERO_DATES[0] in refused}, "
        f"{_ZERO_DATES[1] in refused}))"
        for value in values
    )
    results = pair.current.admin.run(f"SELECT {', '.join(tests)} {source}").results
    return [answer == b"1" for answer in results[0].rows[0]] if results and results[0].count else [False] * len(values)


def _unused_spatial_indexes(pair: Pair, sessions: Sessions) -> Iterator[Finding]:
    warnings = (_warnings_on_table(session, "g GEOMETRY NOT NULL, SPATIAL KEY (g)") for session in sessions.both)
    if [_UNUSED_SPATIAL_INDEX in (codes or ()) for codes in warnings] != [False, True]:
        return
    if subjects := [
        f"column {database}.{table}.{column}"
        for database in pair.databases
        for table, column in pair.candidate.admin.texts(_WITHOUT_SRID % literal(database))
    ]:
        yield Finding(
            kind="object",
            cause="spatial index without an SRID",
            subjects=subjects,
            blocks=False,
            error=plain("This engine does not use a spatial index on a column without an SRID, so it reads every row."),
            code=_UNUSED_SPATIAL_INDEX,
            remedy="After the move, drop the index, use ALTER TABLE ... MODIFY to add SRID 0 (or the SRID of your "
            "data) to the column, and add the index again.",
        )


def check_tables(pair: Pair, sessions: Sessions) -> Iterator[Finding]:
    loaded = set(map(str, pair.candidate.schema.tables))
    if tables := [table for table in pair.current.schema.tables if str(table) in loaded]:
        for session in sessions.both:
            session.wire.use(tables[0].database)
        yield from _deprecated(pair, sessions, tables)
        yield from _zero_dates(pair, sessions, tables)
        yield from _unused_spatial_indexes(pair, sessions)
