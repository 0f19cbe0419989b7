"""What takes the place of a built-in function that an engine lacks."""

import re

from innobench.jobs.upgrade.findings.causes.cause import UNKNOWN, Cause, Engines, mariadb, mysql, not_on
from innobench.model.engine import Engine

_SPATIAL = (
    r"area|as(?:binary|text|wk[bt])|buffer|centroid|convexhull|crosses|dimension|distance|(?:end|start)point|envelope"
    r"|(?:geom(?:coll|etry|etrycollection)?|m?line|m?point|m?poly|(?:multi)?(?:linestring|point|polygon))from(?:text|wkb)"
    r"|exteriorring|(?:geometry|interiorring|point)n|geometrytype|is(?:closed|empty|simple)"
    r"|num(?:geometries|interiorrings|points)|srid|touches|x|y"
)
_BEFORE_MYSQL_8 = not_on(mysql(8))
# The names, the engines that lack them, and the remedy, in which {} is the name.
_FUNCTIONS: list[tuple[str, Engines, str]] = [
    (
        "encrypt",
        mysql(8),
        "Hash with SHA2(text, 256), or in the application. Hashes that are stored already can be checked only in the "
        "application, with crypt().",
    ),
    (
        "(?:en|de)code|des_(?:en|de)crypt",
        mysql(8),
        "Use AES_ENCRYPT() and AES_DECRYPT(). Convert the stored values on the current server, since this engine "
        "cannot read them.",
    ),
    (
        "password",
        mysql(8),
        "CONCAT('*', UPPER(SHA1(UNHEX(SHA1(text))))) gives the same value, where the engine has SHA1(). For an "
        "account, use ALTER USER ... IDENTIFIED BY.",
    ),
    (
        "md5|sha1?",
        mysql(9, 6),
        "Run INSTALL COMPONENT 'file://component_classic_hashing' to get {}() back. Or use SHA2(text, 256), which "
        "gives other values.",
    ),
    (_SPATIAL, mysql(8), "Write ST_{0}() in place of {0}()."),
    ("contains|disjoint|equals|intersects|overlaps|within", mysql(8), "Write MBR{0}() in place of {0}()."),
    ("glength", mysql(8), "Write ST_LENGTH() in place of GLENGTH()."),
    ("wait_until_sql_thread_after_gtids", mysql(8, 3), "Use WAIT_FOR_EXECUTED_GTID_SET()."),
    (
        "wait_until_sql_thread_after_gtids|wait_for_executed_gtid_set",
        mariadb(),
        "Use MASTER_GTID_WAIT(), with a position in MariaDB's own format, such as @@gtid_binlog_pos.",
    ),
    ("gtid_sub(?:set|tract)", mariadb(), "MariaDB's GTIDs have another format. Compare them with MASTER_GTID_WAIT()."),
    ("source_pos_wait", _BEFORE_MYSQL_8, "Use MASTER_POS_WAIT()."),
    ("any_value", mariadb(), "Use MIN() or MAX() in place of ANY_VALUE()."),
    ("regexp_like", _BEFORE_MYSQL_8, "Write text REGEXP pattern. On MariaDB, flags go into the pattern, as in (?i)."),
    (
        "grouping",
        _BEFORE_MYSQL_8,
        "Test the column with IS NULL, and give it a value with COALESCE() where it is NULL.",
    ),
    (
        "uuid_to_bin",
        _BEFORE_MYSQL_8,
        "Write UNHEX(REPLACE(text, '-', '')). If you pass the swap flag, also put the third and second groups first.",
    ),
    (
        "bin_to_uuid",
        _BEFORE_MYSQL_8,
        "Write LOWER(HEX(value)), and add the dashes with INSERT(). If you pass the swap flag, also undo the swap.",
    ),
    ("is_uuid", _BEFORE_MYSQL_8, "Test the text with REGEXP."),
    ("json_storage_size", mariadb(), "Use LENGTH(), since MariaDB stores JSON as text."),
    ("st_l(?:at|ong)itude", _BEFORE_MYSQL_8, "Use ST_X() and ST_Y(). They return the coordinates as they are stored."),
    ("nvl", mysql(), "Write IFNULL() in place of NVL()."),
    ("nvl2", mysql(), "Write IF(a IS NOT NULL, b, c) in place of NVL2(a, b, c)."),
    ("to_char", mysql(), "Use DATE_FORMAT(), with a format such as '%Y-%m-%d'."),
    ("add_months", mysql(), "Write date + INTERVAL n MONTH."),
    ("chr", mysql(), "Write CHAR(n USING utf8mb4)."),
    ("lengthb", mysql(), "Write OCTET_LENGTH() in place of LENGTHB()."),
    ("sys_guid", mysql(), "Write REPLACE(UUID(), '-', '')."),
    ("json_query", mysql(), "Use JSON_EXTRACT()."),
    ("json_exists", mysql(), "Write JSON_CONTAINS_PATH(document, 'one', path)."),
    ("json_detailed", mysql(), "Use JSON_PRETTY()."),
    ("json_(?:compact|loose|normalize)", mysql(), "Write CAST(text AS JSON)."),
    ("json_equals", mysql(), "Write CAST(a AS JSON) = CAST(b AS JSON)."),
    ("(?:next|last|set)val", mysql(), "MySQL has no sequences. Use a table with an AUTO_INCREMENT column."),
    (
        "column_(?:add|check|create|delete|exists|get|json|list)",
        mysql(),
        "MySQL has no dynamic columns. Convert them with COLUMN_JSON() on the current server, and use JSON functions.",
    ),
]


def built_in(name: str, candidate: Engine) -> Cause:
    """Unknown, unless it is a function that other engines have built in and this one lacks."""
    for names, lacking, remedy in _FUNCTIONS:
        if lacking(candidate) and re.fullmatch(names, name.lower()):
            return Cause(f"function {name.lower()}", remedy.format(name.upper()))
    return UNKNOWN


def called_in(query: str, candidate: Engine) -> Cause:
    """The first such function that the query calls."""
    causes = (built_in(name, candidate) for name in re.findall(r"(?<![\w$.`@])(\w+)\(", query))
    return next((cause for cause in causes if cause.name), UNKNOWN)
