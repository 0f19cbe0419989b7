"""The cause of an error or a warning, by its number. Above 1900 the two families give a number other meanings."""

import re
from collections.abc import Callable

from innobench.jobs.upgrade.findings.causes import names
from innobench.jobs.upgrade.findings.causes.cause import ANY_ENGINE, UNKNOWN, Cause, Engines, mariadb, mysql, not_on
from innobench.jobs.upgrade.findings.causes.deprecations import of_deprecation
from innobench.jobs.upgrade.findings.causes.functions import built_in, called_in
from innobench.jobs.upgrade.findings.causes.syntax import of_syntax_error
from innobench.jobs.upgrade.findings.model import CRASHED, TOO_LARGE, TOO_SLOW
from innobench.model.engine import Engine
from innobench.privacy.messages import SYNTAX_ERROR

_BAD_SYNTAX = (SYNTAX_ERROR, 1149)
_DEPRECATED = (1287, 1681, 3719, 3778, 3856, 4095, 4096)
_NO_DATABASE = 1046


def _function(name: str, candidate: Engine) -> Cause:
    """The server says the same of a stored function, a loadable one and one that is no longer built in."""
    if (known := built_in(name, candidate)).name:
        return known
    remedy = f"Create a stored function {name}() that does the same, or rewrite the statement without it."
    return Cause(f"function {name.lower()}", remedy)


def _in_information_schema(name: str, candidate: Engine) -> Cause:
    return names.system_table(f"information_schema.{name}", candidate)


# The numbers, a pattern whose group is a name in the message, and what knows about such names.
_NAMED: list[tuple[tuple[int, ...], str, Callable[[str, Engine], Cause]]] = [
    ((1305, 1630), r"^FUNCTION (?:\S+\.)?(\w+) does not exist", _function),
    ((1370,), r"for routine '\S+\.(\w+)'", built_in),
    ((3763,), r"(?i)function: `(?!md5`|sha1?`)(\w+)`", built_in),
    ((1193,), r"variable '(\w+)'", names.variable),
    ((1231,), r"^Variable 'sql_mode' .* '(\w+)'$", names.sql_mode),
    ((1273,), r"collation: '(\w+)'", names.collation),
    ((1109,), r"table '(\w+)' in information_schema", _in_information_schema),
    ((1146,), r"^Table '(\S+)' doesn't exist", names.system_table),
    ((3167,), r"^The '(\S+)' feature is disabled", names.system_table),
]

_IGNORE = r"\b(?:insert|update|delete) (?:\w+ )*?ignore\b"
_EMPTY_DATE = "Write NULL, or IS NULL in a condition, in place of the empty string."
_ZERO_DATE = (
    "Store NULL in place of zero dates, and test with IS NULL. To keep them, remove NO_ZERO_DATE and NO_ZERO_IN_DATE "
    "from sql_mode."
)
_STRICT = "Correct the value, or change the column's type so that it fits. A strict sql_mode refuses it."
_ONE_NAME = (
    "Give each foreign key a name that no other in its database has. From 12.1 on, MariaDB lets tables share such a "
    "name, and calls the first key of each table 1."
)
# The numbers, the engines, a pattern in the message and the query on the line below it, the cause and its remedy.
# The last two may use the pattern's groups.
_RULES: list[tuple[tuple[int, ...], Engines, str, str, str]] = [
    (
        (TOO_SLOW,),
        ANY_ENGINE,
        "",
        "",
        "Compare its EXPLAIN on both engines. Then run ANALYZE TABLE, add an index, or fix the plan with FORCE INDEX.",
    ),
    (
        (CRASHED,),
        ANY_ENGINE,
        "",
        "",
        "Try a later release, and report the crash to the engine's makers. The server's error.log is in the "
        "campaign's starts/.",
    ),
    (
        (TOO_LARGE, 1301),
        ANY_ENGINE,
        "",
        "max_allowed_packet",
        "Set max_allowed_packet in my.cnf to at least its value on the current server, or send less in one statement.",
    ),
    ((1054,), mysql(8), "(?i)^Unknown column 'sql_cache'", "SQL_CACHE", "Remove SQL_CACHE. There is no query cache."),
    (
        (1055, 1140, 3065),
        ANY_ENGINE,
        "",
        "sql_mode ONLY_FULL_GROUP_BY",
        "Add the column to GROUP BY or to the DISTINCT list, or put it in MIN(). Or remove ONLY_FULL_GROUP_BY from "
        "sql_mode.",
    ),
    ((1292, 1525), ANY_ENGINE, r"(?i)(?:date|time|timestamp) value: ''", "empty date", _EMPTY_DATE),
    ((1292, 1525), ANY_ENGINE, r"(?i)(?:date|time|timestamp) value: '(?:0000|[?-]*-00)", "zero date", _ZERO_DATE),
    (
        (1292, 1525),
        ANY_ENGINE,
        r"(?i)incorrect (?:date|datetime|timestamp) value",
        "invalid date",
        "Send a whole and valid date, as 'YYYY-MM-DD' or 'YYYY-MM-DD hh:mm:ss'.",
    ),
    (
        (1067,),
        ANY_ENGINE,
        "",
        "invalid default",
        "Give the column a default that fits its type. If it is a zero date, allow NULL and use DEFAULT NULL.",
    ),
    (
        (1048,),
        mysql(8),
        r"(?i)^Column '\w+' cannot be null",
        "NULL in a NOT NULL column",
        "Send a value. For a TIMESTAMP column, send CURRENT_TIMESTAMP, or set explicit_defaults_for_timestamp=OFF.",
    ),
    (
        (1062,),
        ANY_ENGINE,
        "",
        "",
        "This engine takes two values of the key for equal. If they are text, give the column the current collation "
        "with COLLATE, or change one of them.",
    ),
    ((3140, 3141), mysql(), "", "invalid JSON", "Find such text with JSON_VALID(), and correct it or store NULL."),
    ((1364,), ANY_ENGINE, "", "column without a default", "Name the column in the INSERT, or give it a DEFAULT."),
    (
        (1300, 1366, 3854, 3988),
        ANY_ENGINE,
        r"(?i)string|conversion from collation",
        "text outside the character set",
        "Convert the column to utf8mb4 if it holds text, or to VARBINARY or BLOB if it holds bytes.",
    ),
    ((1264, 1265, 1366, 1406), ANY_ENGINE, "", "value that does not fit its column", _STRICT),
    (
        (1267, 1270, 1271),
        ANY_ENGINE,
        "",
        "mix of collations",
        "Give both sides one collation: add COLLATE to the expression, or run ALTER TABLE ... CONVERT TO CHARACTER SET "
        "... COLLATE.",
    ),
    (
        (1253,),
        ANY_ENGINE,
        r"^COLLATION '(\w+)'",
        r"collation \1 on another character set",
        "Name the character set beside the collation, or write CONVERT(text USING ...) before COLLATE.",
    ),
    (
        (1115,),
        ANY_ENGINE,
        r"character set: '(\w+)'",
        r"character set \1",
        "Convert the data on the current server, with ALTER TABLE ... CONVERT TO CHARACTER SET utf8mb4.",
    ),
    (
        (1286,),
        ANY_ENGINE,
        r"engine '(\w+)'",
        r"storage engine \1",
        r"Run ALTER TABLE ... ENGINE=InnoDB on the current server, or install a plugin for \1 if there is one.",
    ),
    (
        (1178,),
        mysql(8),
        "partitioning",
        "partitions outside InnoDB",
        "Run ALTER TABLE ... ENGINE=InnoDB, or ALTER TABLE ... REMOVE PARTITIONING, on the current server.",
    ),
    (
        (1478,),
        mysql(8),
        "partitioned table is not allowed in a shared tablespace",
        "partitions in a shared tablespace",
        "Move them with ALTER TABLE ... REORGANIZE PARTITION, and TABLESPACE=innodb_file_per_table.",
    ),
    (
        (3500, 4047),
        ANY_ENGINE,
        r"ROW_FORMAT=COMPRESSED.*\n(?:create temporary|$)",
        "compressed temporary table",
        "Remove ROW_FORMAT=COMPRESSED and KEY_BLOCK_SIZE from the temporary table.",
    ),
    (
        (1063,),
        mysql(8, 4),
        r"\n(?:$|.*\b(?:float|double|real)\b[^,]*(?:, \?\)[^,]*)?\bauto_increment)",
        "AUTO_INCREMENT on FLOAT or DOUBLE",
        "Change the column to an integer on the current server: ALTER TABLE ... MODIFY ... BIGINT AUTO_INCREMENT.",
    ),
    (
        (6123,),
        mysql(),
        "",
        "index prefix in a partitioning key",
        "Name only columns that are indexed whole in PARTITION BY KEY (...), or index the whole column.",
    ),
    (
        (6125,),
        mysql(),
        "",
        "foreign key to a key that is not unique",
        "Add a UNIQUE key on exactly the referenced columns, or set restrict_fk_on_non_standard_key=OFF in my.cnf.",
    ),
    (
        (3780,),
        mysql(),
        "",
        "foreign key between unlike columns",
        "Give both columns the same type, sign, character set and collation, with ALTER TABLE ... MODIFY.",
    ),
    (
        (1451, 1452),
        ANY_ENGINE,
        r"\(`[^`]+`\.`(\w+)`, CONSTRAINT `(\w+)`",
        r"foreign key \2 of \1",
        "Write parent rows first and delete them last. If REFERENCES stands beside the column and is not meant to be "
        "enforced, remove it from CREATE TABLE.",
    ),
    (
        (1091,),
        mariadb(12, 1),
        r"(?i)^Can't DROP FOREIGN KEY `[^`]+_ibfk_\d+`",
        "generated name of a foreign key",
        "This engine names a new foreign key 1, 2 and so on, without table_ibfk_. Name it yourself with CONSTRAINT, "
        "or read its name from information_schema.table_constraints.",
    ),
    ((1826,), mysql(), "", "foreign keys with one name", _ONE_NAME),
    ((1005,), not_on(mariadb(12, 1)), r"errno: 121\b", "foreign keys with one name", _ONE_NAME),
    (
        (3819,),
        mysql(8),
        r"constraint '(\w+)'",
        r"check \1",
        r"Correct the values, or run ALTER TABLE ... ALTER CHECK \1 NOT ENFORCED.",
    ),
    (
        (4025,),
        mariadb(),
        r"^CONSTRAINT `([\w.]+)` failed for `[^`]+`\.`(\w+)`",
        r"check \1 of \2",
        "Correct the values, or remove the CHECK from the table. A JSON column has one that asks for valid JSON.",
    ),
    (
        (1071, 1709),
        ANY_ENGINE,
        "",
        "index too long",
        "Use ROW_FORMAT=DYNAMIC, index only a prefix of the column, or give it a character set with fewer bytes.",
    ),
    (
        (1074, 1118),
        ANY_ENGINE,
        "",
        "row too long",
        "Use ROW_FORMAT=DYNAMIC, and change the longest VARCHAR columns to TEXT.",
    ),
    (
        (1101,),
        mysql(8, 0, 13),
        "",
        "default of a TEXT or BLOB column",
        "Put the default in parentheses, as in DEFAULT ('text').",
    ),
    (
        (1059, 1166),
        mysql(8),
        r"too long|\n.*\bview\b",
        "name too long",
        "Use a name of at most 64 characters. Give each expression in a view a short alias.",
    ),
    (
        (1128,),
        mariadb(),
        "(?i)'(ngram|mecab)'",
        r"full-text parser \1",
        "Remove WITH PARSER from the index. Text without spaces then needs LIKE, or the storage engine Mroonga.",
    ),
    ((1911,), mariadb(), r"option '(\w+)'", r"table option \1", r"Remove \1 from the table's definition."),
    (
        (3763,),
        mysql(9, 6),
        r"(?i)function: `?(?:md5|sha1?)\b",
        "MD5 or SHA1 in a generated column",
        "Use SHA2() in the column, or make it an ordinary column that the application fills. The component "
        "classic_hashing does not help here.",
    ),
    (
        (1901, 3102, 3763),
        ANY_ENGINE,
        "",
        "expression of a generated column",
        "Make it an ordinary column, and fill it with a trigger or from the application.",
    ),
    (
        (1418, 1419),
        ANY_ENGINE,
        "",
        "stored function with the binary log on",
        "Declare the function DETERMINISTIC, NO SQL or READS SQL DATA if it is, or set "
        "log_bin_trust_function_creators=ON.",
    ),
    (
        (1524,),
        mysql(8, 4),
        "'mysql_native_password'",
        "plugin mysql_native_password",
        "Write IDENTIFIED WITH caching_sha2_password BY, and check that the account's connector knows that plugin.",
    ),
    (
        (1242,),
        mysql(9),
        _IGNORE,
        "IGNORE with a subquery of several rows",
        "IGNORE no longer hides this error. Make the subquery return one row, with MIN() or ORDER BY ... LIMIT 1.",
    ),
    (
        (1093,),
        ANY_ENGINE,
        "",
        "subquery on the table that is written",
        "Wrap the subquery in a derived table, as in (SELECT * FROM (SELECT ...) AS old), or write a join.",
    ),
    (
        (1221,),
        ANY_ENGINE,
        "ROLLUP and ORDER BY",
        "ROLLUP with ORDER BY",
        "Put the query with ROLLUP into a derived table, and sort outside it.",
    ),
    (
        (1192,),
        mariadb(),
        r"\nrename table",
        "RENAME TABLE under LOCK TABLES",
        "Run UNLOCK TABLES first, or rename each table with ALTER TABLE ... RENAME TO.",
    ),
    (
        (1231,),
        ANY_ENGINE,
        r"^Variable 'optimizer_switch' .* '(\w+)=",
        r"optimizer_switch \1",
        r"Remove \1 from optimizer_switch. SELECT @@optimizer_switch lists the switches of this engine.",
    ),
    (
        (1582,),
        mariadb(),
        r"(?i)function '(regexp_\w+)'",
        "arguments of REGEXP functions",
        "Leave out the position, occurrence and flags. Use SUBSTRING() for the position, and flags such as (?i) in the "
        "pattern.",
    ),
    (
        (3995,),
        mysql(8),
        "",
        "REGEXP BINARY",
        "For a match that heeds case, write REGEXP_LIKE(text, pattern, 'c'). For bytes, CAST both sides AS BINARY.",
    ),
    (
        (3685, *range(3688, 3698), 3887, 3900),
        mysql(8),
        "",
        "REGEXP pattern",
        r"Patterns follow the rules of ICU. Write \\b for [[:<:]] and [[:>:]], and put \\ before a bracket or brace "
        "that stands for itself.",
    ),
    (
        (3699,),
        mysql(8),
        "",
        "regexp_time_limit",
        "Raise regexp_time_limit in my.cnf, or write a pattern that goes back less often.",
    ),
    (
        (1139,),
        mariadb(),
        "",
        "REGEXP pattern",
        r"Patterns follow the rules of PCRE. Put \\ before a bracket or brace that stands for itself.",
    ),
    (
        (3513, 3514),
        mysql(8),
        "",
        "bit operation on binary strings",
        "Write CAST(value AS UNSIGNED) to work on numbers as before, or give both strings the same length.",
    ),
    (
        (3037,),
        mysql(8),
        r"(?i)function \w+fromwkb",
        "geometry in place of WKB",
        "Pass the geometry as it is, or write ST_SRID(geometry, srid). These functions now take only WKB.",
    ),
    (
        (3616, 3617, 3731, 3732),
        mysql(8),
        "",
        "order of latitude and longitude",
        "In SRID 4326 the latitude comes first. Swap the two, or pass 'axis-order=long-lat' as the last argument.",
    ),
    (
        (3548,),
        mysql(8),
        "",
        "unknown SRID",
        "Use SRID 0, or define the system with CREATE SPATIAL REFERENCE SYSTEM.",
    ),
    (
        (1785, 1786, 1787),
        mysql(),
        "",
        "enforce_gtid_consistency",
        "Write to MyISAM or MEMORY tables in a transaction of their own, or convert them to InnoDB. Or set "
        "gtid_mode=OFF and enforce_gtid_consistency=OFF.",
    ),
    (
        (1148, 3948),
        mysql(8),
        "",
        "local_infile",
        "Set local_infile=ON in my.cnf, and allow it in the client too.",
    ),
    (
        (1038,),
        ANY_ENGINE,
        "",
        "sort_buffer_size",
        "Raise sort_buffer_size, or sort only the keys and join the large columns afterwards.",
    ),
    ((3636,), mysql(8), "", "cte_max_recursion_depth", "Raise cte_max_recursion_depth in my.cnf or in the session."),
]


def of_error(code: int, message: str, query: str, candidate: Engine) -> Cause:
    """For an error or a warning that only the candidate gives. `message` is masked, and `query` is a fingerprint."""
    if code in _BAD_SYNTAX:
        return of_syntax_error(message, query, candidate)
    if code == _NO_DATABASE:
        # The server takes a function that it does not know for a stored one, and has no database to look in.
        return called_in(query, candidate)
    if code in _DEPRECATED:
        return of_deprecation(message)
    for codes, pattern, cause_of in _NAMED:
        if code in codes and (found := re.search(pattern, message)) and (cause := cause_of(found[1], candidate)).name:
            return cause
    for codes, engines, pattern, name, remedy in _RULES:
        if code in codes and engines(candidate) and (found := re.search(pattern, f"{message}\n{query}")):
            return Cause(found.expand(name), found.expand(remedy) if found.groups() else remedy)
    return UNKNOWN
