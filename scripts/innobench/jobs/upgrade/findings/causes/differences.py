"""Why two engines return or store other values, where the statement uses something that they are known to differ in."""

import re
from collections.abc import Callable
from typing import NamedTuple

from innobench.jobs.upgrade.findings.causes.cause import UNKNOWN, Cause, either, mariadb, mysql
from innobench.model.engine import Engine


class _Difference(NamedTuple):
    """Engines differ in it if `behaviour` does. The columns that differ must be of `types`, if it has any."""

    name: str
    behaviour: Callable[[Engine], object]
    pattern: str
    types: tuple[str, ...]
    remedy: str


def _regexp_library(engine: Engine) -> str:
    return "PCRE" if mariadb()(engine) else "ICU" if mysql(8)(engine) else "Spencer"


def _utf8mb4_collation(engine: Engine) -> str:
    return "0900_ai_ci" if mysql(8)(engine) else "uca1400_ai_ci" if mariadb(11, 5)(engine) else "general_ci"


def _series(engine: Engine) -> str:
    return engine.series


_WRITES = r"^(?:insert|replace|update)\b"
_JSON = (
    "MySQL compares and sorts JSON by its content, and MariaDB as text. Compare single values, with JSON_VALUE() and "
    "CAST(). On MariaDB, JSON_EQUALS() compares whole documents."
)
_DIFFERENCES = [
    _Difference(
        "format of EXPLAIN",
        mysql(9, 5),
        r"^(?:explain|describe|desc) \(?(?:select|insert|update|delete|replace|with)\b",
        (),
        "From MySQL 9.5 on, EXPLAIN prints a tree. Write EXPLAIN FORMAT=TRADITIONAL, or set explain_format in my.cnf.",
    ),
    _Difference(
        "descriptions of the schema",
        _series,
        r"\binformation_schema`?\.|^show (?:create|(?:full )?(?:columns|fields)|index|keys)\b|^desc(?:ribe)? \S+$",
        (),
        "Each release describes types, defaults and collations in its own words, such as int for int(11). Make the "
        "code that reads them accept both, or update the library that sends this.",
    ),
    _Difference(
        "back references in REGEXP_REPLACE",
        mariadb(),
        r"\bregexp_replace\(",
        (),
        r"In the replacement, MySQL writes a group as $1 and MariaDB as \\1. Use this engine's form.",
    ),
    _Difference(
        "REGEXP library",
        _regexp_library,
        r"\b(?:regexp|rlike)\b|\bregexp_\w+\(",
        (),
        r"The engines use other libraries for patterns, which differ in line ends, in escapes such as \\d, and in "
        "characters of several bytes. Write classes out, as in [0-9]. On MySQL 8, (?s) lets a dot match a line end.",
    ),
    _Difference(
        "geographic coordinates",
        mysql(8),
        r"\bst_(?:distance|length|area|x|y|astext|aswkt|contains|within|intersects)\(",
        (),
        "With an SRID such as 4326, MySQL 8 computes on the globe, in metres, and puts the latitude first. Other "
        "engines compute on a plane. Use SRID 0 for a plane, or ST_Distance_Sphere() for metres on both.",
    ),
    _Difference(
        "bit operation on binary strings",
        mysql(8),
        r"(?<![|&])[|&^~](?![|&])|<<|(?<!-)>>|\bbit_(?:and|or|xor|count)\(",
        ("binary", "integer", "text"),
        "MySQL 8 works on the bytes of binary strings, and other engines turn them into numbers. Write "
        "CAST(value AS UNSIGNED) to get the same on both.",
    ),
    _Difference(
        "times after 2038",
        either(mysql(8, 0, 28), mariadb(11, 5)),
        r"\b(?:unix_timestamp|from_unixtime)\((?!\))",
        ("integer", "decimal", "datetime"),
        "Only one of the engines converts times after January 2038. TIMESTAMPDIFF(SECOND, '1970-01-01', time) gives "
        "the same on both, for times in UTC.",
    ),
    _Difference(
        "hint MAX_EXECUTION_TIME",
        either(mysql(5, 7), mariadb(12)),
        r"/\*\+.*\bmax_execution_time\b",
        (),
        "MariaDB 11 ignores that hint. Write SET STATEMENT max_statement_time=seconds FOR before the SELECT.",
    ),
    _Difference("JSON as text", mariadb(), r"\bjson_\w+\(", (), _JSON),
    _Difference("JSON as text", mariadb(), "", ("json",), _JSON),
    _Difference(
        "fractions of a second",
        mariadb(),
        rf"{_WRITES}|\b(?:cast|convert)\(",
        ("datetime", "time"),
        "MySQL rounds the digits that do not fit, and MariaDB cuts them off. Add TIME_ROUND_FRACTIONAL to "
        "sql_mode on MariaDB, or TIME_TRUNCATE_FRACTIONAL on MySQL.",
    ),
    _Difference(
        "explicit_defaults_for_timestamp",
        either(mysql(8), mariadb(10, 10)),
        _WRITES,
        ("datetime",),
        "Only the older engine fills a TIMESTAMP column by itself. Declare it with DEFAULT CURRENT_TIMESTAMP and leave "
        "it out of the statement, or set explicit_defaults_for_timestamp=OFF.",
    ),
    _Difference(
        "GROUP_CONCAT",
        mariadb(),
        r"\bgroup_concat\(",
        ("text", "binary"),
        "Put an ORDER BY inside GROUP_CONCAT(), and set group_concat_max_len, whose default differs.",
    ),
    _Difference(
        "default collation",
        _utf8mb4_collation,
        r"\b(?:order by|group by|distinct)\b|\b(?:min|max|strcmp)\(",
        ("text",),
        "Text without a COLLATE gets another collation here, which may sort otherwise and count trailing spaces. State "
        "the current collation with COLLATE in each table, and in SET NAMES.",
    ),
]


def of_difference(query: str, types: tuple[str, ...], current: Engine, candidate: Engine) -> Cause:
    """For a statement that returns or stores other values. `types` are those of the columns that differ, if known."""
    for known in _DIFFERENCES:
        fits_types = not known.types or (types and set(types) <= set(known.types))
        if fits_types and known.behaviour(current) != known.behaviour(candidate) and re.search(known.pattern, query):
            return Cause(known.name, known.remedy)
    return UNKNOWN
