"""What a statement does, judged by its fingerprint.

The patterns here read a statement with one space after each word and sign.
"""

import re
from functools import lru_cache
from typing import Literal

from innobench.sqltext.fingerprint import UNCLOSED

# session: SET, USE, PREPARE and the like. begin, commit, rollback: of a whole transaction. locking: savepoints, LOCK
# TABLES and UNLOCK TABLES. definition: DDL and upkeep of tables. A CALL, and whatever is unknown, counts as a write.
StatementKind = Literal["read", "write", "definition", "session", "begin", "commit", "rollback", "locking"]

SYSTEM_DATABASES = ("mysql", "performance_schema", "sys")
CHANGES_SYSTEM = "it changes the server's own tables"

_WORD = re.compile(r"(?:`[^`]*`)+|/\*\+.*?\*/|/\*m?!\d*|\*/|@@|@?[\w$]+|\S", re.DOTALL)
_WRAPPER = re.compile(
    r"(?:\( |set statement .*? for |(?:(?:explain|describe|desc) )?analyze (?:format = \S+ )?"
    r"(?=(?:select|insert|update|delete|replace|with|\() ))+"
)
_AFTER_WITH = ("select", "update", "delete", "insert", "replace", "table", "values")
_KINDS: dict[StatementKind, re.Pattern[str]] = {
    "locking": re.compile("(savepoint|release savepoint|rollback (work )?to|(un)?lock tables?) "),
    "begin": re.compile("begin (work )?$|start transaction "),
    "commit": re.compile("commit "),
    "rollback": re.compile("rollback "),
    "read": re.compile("(select|show|explain|describe|desc|table|values|do|help|handler|checksum) "),
    "session": re.compile("(set|use|prepare|deallocate|drop prepare|get) "),
    "definition": re.compile("(create|alter|drop|rename|truncate|analyze|optimize|repair|check) "),
}
_CHANGE = r"(create|alter|drop|rename) (or replace )?(definer = (\S+ ){1,3}?)?"
_PROGRAM = re.compile(
    rf"{_CHANGE}(aggregate )?(procedure|function|trigger|package) "
    r"|(begin not atomic|if|case|loop|while|repeat|for|declare) "
)
_SET = r"set (.* , )?"
_SCOPE = "`?(global|persist|persist_only)`?"
_BEYOND = {
    "it changes a server setting": rf"{_SET}({_SCOPE} [\w`]|@@ {_SCOPE} \. )|(set|create|alter|drop) resource group "
    rf"|{_CHANGE}spatial reference ",
    "it changes accounts or privileges": rf"(grant|revoke|set (default )?role|{_CHANGE}(user|role)) "
    rf"|{_SET}password (=|for) ",
    "it reads or writes a file on the server": r"load (data|xml) |import table "
    r"|.*(?<!\S)(into (outfile|dumpfile)|`?load_file`? \(|soname \?|(data|index) directory (= )?\?"
    r"|(discard|import) (partition .* )?tablespace) ",
    "it is about replication or the binary log": r"(change|binlog|purge|(start|stop) (?!transaction )\w+) "
    rf"|{_SET}(session |local |@@ (\w+ \. )?)?"
    r"`?(sql_log_bin|gtid_next|gtid_seq_no|gtid_domain_id|pseudo_\w+|wsrep_\w+)`? (: )?= "
    r"|.*(?<!\S)((master|source)_(pos|gtid)_wait|wait_\w+_gtid\w+"
    r"|(group_replication|asynchronous_connection_failover)_\w+) \( ",
    "it acts on the whole server": r"(flush|reset|kill|shutdown|restart|install|uninstall|clone|backup) "
    r"|(cache|load) index |(alter|lock|unlock) (instance|binlog) |lock tables? for backup "
    r"|.*(?<!\S)((keyring|audit_log|version_tokens)_\w+|sys_exec|sys_eval) \( ",
    "it changes a whole database": rf"{_CHANGE}(database|schema) ",
    "it changes a tablespace or an event": rf"{_CHANGE}((undo )?tablespace|logfile group|event) ",
    "it links to another server": rf"{_CHANGE}server "
    r"|(create|alter) .* (engine (= )?`?(federated|connect|spider|s3)`?|connection (= )?\?) ",
    "it is part of an XA transaction": "xa ",
    "it runs a statement that is given as a value": r"(prepare|execute) ",
}
_AT_START = {reason: re.compile(pattern).match for reason, pattern in _BEYOND.items()}
_SYSTEM_TABLE = re.compile(
    r" `?(mysql|performance_schema)`? \. |\b(update|into|from|table|call|truncate|exists|view) `?sys`? \. "
)


def _statements(fingerprint: str, *, versioned: bool = True) -> list[str]:
    """With what the versioned comments hold, or without: a server runs them or not, by its version and family."""
    words, left_out = [], False
    for word in _WORD.findall(fingerprint.lower()):
        if word.startswith(("/*", "*/")):
            left_out = not versioned and not word.endswith("*/")
        elif not left_out:
            words.append(re.sub(r"[^\w`]", "_", word) if word[0] == "`" else word)
    return [f"{part.strip()} " for part in " ".join(words).split(";") if part.strip()]


def _core(statement: str) -> str:
    """From the word that says what it does."""
    if wrapper := _WRAPPER.match(statement):
        statement = statement[wrapper.end() :]
    if not statement.startswith("with "):
        return statement
    depth, words = 0, statement.split(" ")
    for place, word in enumerate(words):
        depth += {"(": 1, ")": -1}.get(word, 0)
        if not depth and word in _AFTER_WITH:
            return " ".join(words[place:])
    return f"select {statement}"


def _kind(statement: str) -> StatementKind:
    core = _core(statement)
    return next((kind for kind, start in _KINDS.items() if start.match(core)), "write")


@lru_cache(maxsize=1024)
def kind_of(fingerprint: str) -> StatementKind:
    """Several statements of different kinds count as a write."""
    statements = _statements(fingerprint)
    kinds = {_kind(statement) for statement in statements} or {"session"}
    if len(kinds) > 1:
        return "definition" if _kind(statements[0]) == "definition" else "write"
    return kinds.pop()


def is_program(fingerprint: str) -> bool:
    """Whether its semicolons lie inside one statement, as in a stored routine or an event."""
    first = "".join(_statements(fingerprint)[:1])
    return bool(_PROGRAM.match(first) or re.match(rf"{_CHANGE}event |\S+ : ", first))


def beyond_data(fingerprint: str) -> str:
    """Why the statement must not be run, or nothing if it touches only the data and its own session."""
    if fingerprint.endswith(UNCLOSED):
        return "its quotes do not match"
    statements = _statements(fingerprint)
    if "/*" in fingerprint:
        statements += _statements(fingerprint, versioned=False)
    if is_program(fingerprint):
        starts = re.compile(
            r"(?<!\S)(?:begin|atomic|then|else|do|loop|repeat|row|deterministic|sql|data|definer|invoker|\?|\)) "
        )
        statements += [whole[start.end() :] for whole in statements for start in starts.finditer(whole)]
    for statement in statements:
        core = _core(statement)
        for reason, matches in _AT_START.items():
            if matches(core) or (core != statement and matches(statement)):
                return reason
        target = core.partition(" select ")[0] if core.startswith(("insert ", "replace ", "create ")) else core
        if _SYSTEM_TABLE.search(target) and _kind(statement) in ("write", "definition"):
            return CHANGES_SYSTEM
    return ""
