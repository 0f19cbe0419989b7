"""What a statement does, judged by its fingerprint."""

import re
from functools import lru_cache

from innobench.queries.fingerprint import UNCLOSED
from innobench.queries.model import StatementKind

_WORD = re.compile(r"`(?:[^`]|``)*`|/\*\+.*?\*/|/\*m?!\d*|\*/|@@|[\w$@]+|\S")
_WRAPPER = re.compile(
    r"(?:\( |set statement .*? for |analyze (?:format = \S+ )?(?=select|insert|update|delete|replace|with|\()|(?:explain|describe|desc) analyze (?:format = \S+ )?)+"
)
_KINDS: dict[StatementKind, str] = {
    "locking": r"savepoint|release savepoint|rollback (work )?to|(un)?lock tables?",
    "begin": r"begin( work)?$|start transaction",
    "commit": "commit",
    "rollback": "rollback",
    "read": "select|show|explain|describe|desc|table|values|do|help|handler|checksum",
    "session": "set|use|prepare|deallocate|drop prepare|get",
    "definition": "create|alter|drop|rename|truncate|analyze|optimize|repair|check",
}
_CHANGE = r"(create|alter|drop|rename) (or replace )?(definer = .*? )?"
_SYSTEM = r"`?(mysql|performance_schema|sys)`? \. "
_BEYOND = {
    "it changes a server setting": r"set (.* , )?(global|persist|persist_only) |set (.* , )?@@ (global|persist|persist_only) \.",
    "it changes accounts or privileges": rf"(grant|revoke|set password|set (default )?role|{_CHANGE}(user|role)) ",
    "it reads or writes a file on the server": r"load (data|xml) |import table |.* (into (outfile|dumpfile)|load_file \()",
    "it is about replication or the binary log": r"(change|binlog|purge|(start|stop) (?!transaction)\w+) ",
    "it acts on the whole server": r"(flush|reset|kill|shutdown|restart|install|uninstall|clone|backup|cache|(alter|lock|unlock) instance) ",
    "it changes a whole database": rf"{_CHANGE}(database|schema) ",
    "it changes a tablespace, a server link or an event": rf"{_CHANGE}((undo )?tablespace|logfile group|server|event) ",
    "it is part of an XA transaction": "xa ",
}


def _statements(fingerprint: str) -> list[str]:
    """Each with one space between its words and signs, and with versioned comments opened."""
    words = [word for word in _WORD.findall(fingerprint.lower()) if not word.startswith(("/*", "*/"))]
    words = [word if word[0] != "`" else re.sub(r"[^\w`]", "_", word) for word in words]
    return [part.strip() for part in " ".join(words).split(";") if part.strip()]


def _core(statement: str) -> str:
    if wrapper := _WRAPPER.match(statement):
        statement = statement[wrapper.end() :]
    if statement.startswith("with "):
        depth, words = 0, statement.split()
        for place, word in enumerate(words):
            depth += {"(": 1, ")": -1}.get(word, 0)
            if not depth and word in ("select", "update", "delete", "insert", "replace", "table", "values"):
                return " ".join(words[place:])
        return "select " + statement
    return statement


def _kind(statement: str) -> StatementKind:
    core = _core(statement)
    return next((kind for kind, start in _KINDS.items() if re.match(rf"(?:{start})(?: |$)", core)), "write")


@lru_cache(maxsize=1024)
def kind_of(fingerprint: str) -> StatementKind:
    kinds = [_kind(statement) for statement in _statements(fingerprint)] or ["session"]
    return "write" if len(set(kinds)) > 1 else kinds[0]


def beyond_data(fingerprint: str) -> str:
    """Why the statement must not be run, or nothing if it touches only the data and its own session."""
    if fingerprint.endswith(UNCLOSED):
        return "its quotes do not close"
    for statement in _statements(fingerprint):
        core = _core(statement) + " "
        for reason, pattern in _BEYOND.items():
            if re.match(pattern, core):
                return reason
        if _kind(statement) in ("write", "definition") and re.search(rf"(?<!\S){_SYSTEM}", core):
            return "it changes the server's own tables"
    return ""
