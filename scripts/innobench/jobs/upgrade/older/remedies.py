"""What to do about a query that fails. Where the error does not show its cause, there is no advice."""

import re

from innobench.jobs.upgrade.findings.model import CRASHED, TOO_SLOW
from innobench.jobs.upgrade.older.query_check import Answer
from innobench.privacy.messages import NEAR, SYNTAX_ERROR

# Words that a release of either family has reserved since MySQL 5.7 or MariaDB 10.1, or that only one family reserves.
_RESERVED = frozenset(
    """array cube cume_dist current_role delete_domain_id dense_rank do_domain_ids empty except external first_value
    function general generated get grouping groups ignore_domain_ids intersect json_table lag last_value lateral lead
    library manual member nth_value ntile of offset optimizer_costs over page_checksum parallel parse_vcol_expr
    percent_rank portion position qualify rank recursive ref_system_id returning row row_number rows slow
    stats_auto_recalc stats_persistent stats_sample_pages stored system tablesample vector virtual window""".split()  # noqa: SIM905
)
# Beside these, such a word is used as a name, and not as syntax that the engine lacks.
_AS_A_NAME = (
    r"(?:\b(?:select|from|join|where|and|or|by|as|set|into|update|on)\s+|[(,]\s*)(\w+)(?=\s*[,=<>)]|\s+\w|\s*$)"
)
_BY_CODE = {
    1055: "Add the column to GROUP BY, or remove ONLY_FULL_GROUP_BY from sql_mode.",
    1193: "This engine has no such variable. Remove it from the query.",
    1273: "Use a collation that this engine has.",
    1305: "This engine has no such function or procedure. Rewrite the query without it.",
    1630: "This engine has no such function. Rewrite the query without it.",
    TOO_SLOW: "Compare its plans, and try an index or a hint.",
    CRASHED: "Report this to the engine's makers. The server's error.log is in the campaign's starts/.",
}


def _reserved_word(answer: Answer) -> str | None:
    """The server stops at the word, or just after it if the word might have begun a function."""
    near, text = NEAR.search(answer.error.literal), answer.text.literal
    if not near or (place := text.find(near[1]) if near[1] else len(text)) < 0:
        return None
    for found in re.finditer(f"(?={_AS_A_NAME})", text, re.IGNORECASE):
        touches = found.start(1) == place or (found.end(1) <= place and not text[found.end(1) : place].strip())
        if touches and found[1].lower() in _RESERVED:
            return found[1]
    return None


def remedy(answer: Answer) -> str:
    if answer.remedy:
        return answer.remedy
    if answer.code != SYNTAX_ERROR:
        return _BY_CODE.get(answer.code, "")
    if word := _reserved_word(answer):
        return f"{word.upper()} is a reserved word on this engine. Write `{word}`, with backticks."
    return "This engine does not have that syntax. Rewrite the query."
