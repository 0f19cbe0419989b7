"""Syntax that an engine lacks, and what to write in its place."""

import re
from typing import NamedTuple

from innobench.jobs.upgrade.findings.causes.cause import (
    UNKNOWN,
    Cause,
    Engines,
    either,
    mariadb,
    mysql,
    not_on,
    percona,
)
from innobench.jobs.upgrade.findings.causes.functions import built_in
from innobench.model.engine import Engine
from innobench.privacy import HIDDEN


class _Syntax(NamedTuple):
    """The group `at` of `pattern` is where a server stops reading. Without it, it may stop anywhere."""

    name: str
    lacking: Engines
    pattern: str
    remedy: str


def _renamed(old: str, new: str, lacking: Engines, pattern: str = "") -> _Syntax:
    return _Syntax(old, lacking, pattern or rf"\b{old.lower()}\b", f"Write {new} in place of {old}.")


_8_0, _8_4, _NOT_8 = mysql(8), mysql(8, 4), not_on(mysql(8))
_NOT_PERCONA = not_on(percona())
_SYNTAX = [
    _Syntax(
        "GROUP BY DESC",
        _8_0,
        r"\bgroup by (?:(?!\border by\b)[^;])*?\b(?P<at>asc|desc)\b",
        "Remove ASC and DESC from GROUP BY, and add an ORDER BY with the same columns and directions.",
    ),
    _Syntax("SQL_CACHE", _8_0, r"\bsql_cache\b", "Remove SQL_CACHE. There is no query cache."),
    _Syntax("QUERY CACHE", _8_0, r"\b(?:reset|flush) query cache\b", "Remove the statement. There is no query cache."),
    _Syntax(
        "EXPLAIN EXTENDED",
        _8_0,
        r"^(?:explain|describe|desc) (?:extended|partitions) \(?(?:select|insert|update|delete|replace)\b",
        "Remove EXTENDED or PARTITIONS. A plain EXPLAIN shows those columns.",
    ),
    _Syntax(
        "PROCEDURE ANALYSE",
        _8_0,
        r"\b(?P<at>procedure analyse)\b",
        "Remove PROCEDURE ANALYSE, and ask for MIN(), MAX() and COUNT(DISTINCT) of each column.",
    ),
    _Syntax(
        "locking clause before UNION",
        either(_8_0, mariadb()),
        r"\b(?:for update|lock in share mode) (?P<at>union)\b",
        "Put each SELECT of the UNION in parentheses, together with its locking clause.",
    ),
    _Syntax(
        "GRANT with account options",
        _8_0,
        r"\bgrant .*\b(?:identified|require|max_user_connections)\b",
        "Make the account with CREATE USER, or change it with ALTER USER. Then GRANT only the privileges.",
    ),
    _Syntax(
        "IDENTIFIED BY PASSWORD",
        _8_0,
        r"\bidentified by password\b",
        "Write IDENTIFIED WITH mysql_native_password AS and the hash, or set a new password with IDENTIFIED BY.",
    ),
    _Syntax(
        "IDENTIFIED WITH ... BY",
        mariadb(),
        r"\bidentified with \S+ (?P<at>by)\b",
        "Write IDENTIFIED BY and the password, or IDENTIFIED VIA plugin USING PASSWORD(...).",
    ),
    _Syntax(
        "SHOW SLAVE STATUS",
        _8_4,
        r"\bshow slave status\b",
        "Write SHOW REPLICA STATUS. Its columns have Replica and Source in their names, for Slave and Master.",
    ),
    _renamed("SHOW SLAVE HOSTS", "SHOW REPLICAS", _8_4),
    _renamed("SHOW MASTER STATUS", "SHOW BINARY LOG STATUS", _8_4),
    _renamed("SHOW MASTER LOGS", "SHOW BINARY LOGS", _8_4),
    _renamed("PURGE MASTER LOGS", "PURGE BINARY LOGS", _8_4),
    _renamed("RESET MASTER", "RESET BINARY LOGS AND GTIDS", _8_4),
    _renamed("CHANGE MASTER TO", "CHANGE REPLICATION SOURCE TO, with SOURCE_ for MASTER_ in its options,", _8_4),
    *(_renamed(f"{verb} SLAVE", f"{verb} REPLICA", _8_4) for verb in ("START", "STOP", "RESET")),
    _renamed("FLUSH HOSTS", "TRUNCATE TABLE performance_schema.host_cache", mysql(8, 3)),
    _renamed("LOW_PRIORITY WRITE", "WRITE", _8_4),
    _renamed("SET_USER_ID", "SET_ANY_DEFINER and ALLOW_NONEXISTENT_DEFINER", _8_4),
    _Syntax("ENGINE of a tablespace", _8_4, r"^(?:drop|alter) tablespace .*\bengine\b", "Remove the ENGINE clause."),
    _Syntax("name that begins with $", mysql(8, 1), r"(?<![\w$`.])\$\w*\$", "Write the name in backticks."),
    _renamed("SHOW REPLICAS", "SHOW SLAVE HOSTS", _NOT_8),
    _renamed("SHOW BINARY LOG STATUS", "SHOW MASTER STATUS", not_on(mysql(8, 2))),
    _renamed("CHANGE REPLICATION SOURCE", "CHANGE MASTER, with MASTER_ for SOURCE_ in its options,", _NOT_8),
    _Syntax(
        "operator ->",
        mariadb(),
        r"-(?P<at>>)",
        "Write JSON_EXTRACT(column, path) for column->path, and JSON_UNQUOTE(JSON_EXTRACT(column, path)) for ->>.",
    ),
    _Syntax(
        "CAST AS JSON",
        mariadb(),
        r"\bas (?P<at>json)\)",
        "Write JSON_EXTRACT(text, '$') in place of CAST(text AS JSON).",
    ),
    _Syntax(
        "MEMBER OF",
        _NOT_8,
        r"\bmember of\b",
        "Write JSON_CONTAINS(array, JSON_ARRAY(value)) in place of value MEMBER OF (array).",
    ),
    _Syntax(
        "LATERAL",
        _NOT_8,
        r"\blateral ?(?P<at>\()",
        "Move the subquery into the SELECT list, or join a derived table that is grouped by the outer column.",
    ),
    _renamed("FOR SHARE", "LOCK IN SHARE MODE", _NOT_8, r"\bfor (?P<at>share)\b"),
    _Syntax(
        "FOR UPDATE OF",
        _NOT_8,
        r"\bfor update (?P<at>of)\b",
        "Remove OF and its tables. The rows of all tables of the join are then locked.",
    ),
    _Syntax(
        "alias of inserted rows",
        _NOT_8,
        r"\b(?P<at>as) [\w`$]+ ?(?:\([^()]*\) ?)?on duplicate key update\b",
        "Remove the alias, and write VALUES(column) in place of alias.column.",
    ),
    _renamed("TABLE statement", "SELECT * FROM", _NOT_8, r"^(?P<at>table) "),
    _Syntax(
        "SET PERSIST",
        _NOT_8,
        r"\bset (?:@@)?persist(?:_only)?\b",
        "Use SET GLOBAL, and also write the option into my.cnf.",
    ),
    _Syntax(
        "SRID of a column",
        _NOT_8,
        r"\bsrid (?P<at>\?)",
        "Remove SRID and its number from the column. The engine then takes values with any SRID.",
    ),
    _Syntax(
        "index on an expression",
        _NOT_8,
        r"\b(?:key|index)(?: [\w`$]+)?(?: on [\w`$.]+)? ?\((?:[^()]*, )?(?P<at>\()",
        "Add a generated column with that expression, and index the column.",
    ),
    _Syntax(
        "CREATE TABLESPACE",
        mariadb(),
        r"^(?:create|alter|drop) tablespace\b",
        "Remove the statement. MariaDB keeps each table in a file of its own.",
    ),
    _Syntax(
        "RETURNING",
        mysql(),
        r"^(?:insert|replace|delete)\b.*\b(?P<at>returning)\b",
        "Remove RETURNING, and read the rows with a SELECT in the same transaction, or use LAST_INSERT_ID().",
    ),
    _Syntax(
        "sequence",
        mysql(),
        r"^(?:create|drop|alter) (?:or replace )?sequence\b|\b(?:next|previous) value for\b",
        "MySQL has no sequences. Use a table with an AUTO_INCREMENT column.",
    ),
    _Syntax(
        "CREATE OR REPLACE",
        mysql(),
        r"^create or replace (?P<at>table|procedure|function|trigger|event|index)\b",
        "Run DROP first, and then a plain CREATE.",
    ),
    _Syntax(
        "IF EXISTS in ALTER TABLE",
        mysql(),
        r"^(?:alter table .*|(?:create|drop) (?:unique )?index )\b(?P<at>if) (?:not )?exists\b",
        "Remove IF EXISTS or IF NOT EXISTS, and look in information_schema first.",
    ),
    _Syntax(
        "SET STATEMENT",
        mysql(),
        r"^set statement \w+=",
        "Use the hint SET_VAR, or SET SESSION before the statement and again after it.",
    ),
    _Syntax(
        "system versioning",
        mysql(),
        r"\bwith system versioning\b|\bfor system_time\b",
        "MySQL keeps no old versions of rows. Copy them into a history table with triggers.",
    ),
    _Syntax(
        "type UUID or INET",
        mysql(),
        r"^(?:create|alter) .*[\w`] (?P<at>uuid|inet[46])\b(?!\()",
        "Store such values in a CHAR or BINARY column.",
    ),
    _Syntax(
        "trigger on several events",
        not_on(mariadb(12)),
        r"\btrigger \S+ (?:before|after) (?:insert|update|delete) (?P<at>or)\b",
        "Create one trigger for each event, and leave INSERTING, UPDATING and DELETING out of their bodies.",
    ),
    _Syntax(
        "compressed column",
        _NOT_PERCONA,
        r"(?P<at>(?<=column_format )compressed|\bcompression_dictionary)\b",
        "Only Percona Server has this. Dump without --enable-compressed-columns and "
        "--enable-compressed-columns-with-dictionaries, or change each such column to COLUMN_FORMAT DEFAULT.",
    ),
    _Syntax(
        "LOCK TABLES FOR BACKUP",
        _NOT_PERCONA,
        r"^lock tables? for backup\b",
        "Only Percona Server has this lock. Use a backup tool for this engine, or FLUSH TABLES WITH READ LOCK.",
    ),
    _Syntax(
        "SEQUENCE_TABLE",
        _NOT_PERCONA,
        r"(?:\bfrom|\bjoin|,) (?:percona_)?sequence_table ?(?P<at>\()",
        "Only Percona Server has this function. Make the numbers with WITH RECURSIVE, or read them from a table.",
    ),
]
# These are keywords, so a server that lacks the function stops at its parenthesis.
_KEYWORD_FUNCTION = re.compile(r"(?<![\w$.`])(?P<name>password|contains) ?(?P<at>\()")


def _stops_at(found: re.Match[str], near: str) -> bool:
    """A message whose words are hidden does not say where the server stopped."""
    if "at" not in found.re.groupindex or not near or near.startswith(HIDDEN):
        return True
    return near.startswith(found["at"])


def of_syntax_error(message: str, query: str, candidate: Engine) -> Cause:
    near = message.partition(" near '")[2].removesuffix("'")
    if near.startswith(r"\N") and _8_0(candidate):
        return Cause(r"\N", r"Write NULL in place of \N.")
    text = query or near
    # Where the server stopped is better evidence than what the statement holds elsewhere.
    for syntax in sorted(_SYNTAX, key=lambda syntax: "(?P<at>" not in syntax.pattern):
        if syntax.lacking(candidate) and any(_stops_at(found, near) for found in re.finditer(syntax.pattern, text)):
            return Cause(syntax.name, syntax.remedy)
    if (found := _KEYWORD_FUNCTION.search(text)) and _stops_at(found, near):
        return built_in(found["name"], candidate)
    return UNKNOWN
