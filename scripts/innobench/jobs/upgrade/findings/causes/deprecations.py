"""What to use in place of something that still works, but that a server warns of."""

import re

from innobench.jobs.upgrade.findings.causes.cause import UNKNOWN, Cause

# A pattern in the warning, the name of what is deprecated, and the remedy.
_KNOWN = [
    (
        "VALUES function",
        "VALUES()",
        "Write INSERT ... VALUES (...) AS new, and new.column in place of VALUES(column).",
    ),
    (
        r"FOUND_ROWS",
        "SQL_CALC_FOUND_ROWS",
        "Remove SQL_CALC_FOUND_ROWS, and run SELECT COUNT(*) with the same WHERE in place of FOUND_ROWS().",
    ),
    ("BINARY expr", "operator BINARY", "Write CAST(value AS BINARY) in place of BINARY value."),
    ("SQL_NO_CACHE", "SQL_NO_CACHE", "Remove SQL_NO_CACHE. There is no query cache."),
    (
        "Setting user variables within expressions",
        "assignment in an expression",
        "Set the variable with SET or SELECT ... INTO. To number rows, use ROW_NUMBER().",
    ),
    ("Integer display width", "display width", "Write integer types without a width: INT in place of INT(11)."),
    ("ZEROFILL", "ZEROFILL", "Remove ZEROFILL, and pad the numbers with LPAD() when you read them."),
    ("number of digits for floating point", "FLOAT(M,D)", "Use DECIMAL(M,D), or FLOAT or DOUBLE without digits."),
    ("UNSIGNED for decimal", "UNSIGNED fractions", "Remove UNSIGNED, and add CHECK (column >= 0)."),
    (r"YEAR\(4\)", "YEAR(4)", "Write YEAR in place of YEAR(4)."),
    (
        "(?i)utf8mb3",
        "utf8mb3",
        "Write utf8mb4 for utf8 and utf8mb3. Convert tables with ALTER TABLE ... CONVERT TO CHARACTER SET utf8mb4.",
    ),
    (r"\$ as the first character", "name that begins with $", "Write the name in backticks."),
    ("AUTO_INCREMENT support for FLOAT", "AUTO_INCREMENT on FLOAT or DOUBLE", "Change the column to BIGINT."),
    (
        "prefix key part",
        "index prefix in a partitioning key",
        "Name only columns that are indexed whole in PARTITION BY KEY (...).",
    ),
    (
        r"^Delimiter .* in datetime value",
        "delimiters in dates",
        "Write dates and times as 'YYYY-MM-DD hh:mm:ss', with no other characters between their parts.",
    ),
]
_QUOTED = re.compile(
    r"'(?P<old>[^']+)' is deprecated and will be removed in a future release\.?(?: Please use (?P<new>.+?) instead\.?)?"
)


def of_deprecation(message: str) -> Cause:
    for pattern, name, remedy in _KNOWN:
        if re.search(pattern, message):
            return Cause(f"deprecated {name}", remedy)
    if not (found := _QUOTED.fullmatch(message)):
        return UNKNOWN
    old, new = found["old"], (found["new"] or "").strip("'")
    remedy = f"Use {new} in place of {old}." if new else f"Remove {old} before you move to a later release."
    return Cause(f"deprecated {old}", remedy)
