"""Which statements reach beyond the data. A replay skips them all, and loading a dump leaves some of them out."""

import re
from typing import Literal, NamedTuple

from innobench.sqltext.fingerprint import UNCLOSED
from innobench.sqltext.kinds import CHANGE, core_of, is_program, kind_of_spelt, spelt
from innobench.sqltext.schemas import SYSTEM_SCHEMAS, is_system
from innobench.sqltext.tables import names

CHANGES_SYSTEM = "it changes the server's own tables"


class _Rule(NamedTuple):
    """`start` matches a statement as `spelt` gives it.

    In a dump, a statement with a `topic` describes the server that the dump came from, and not its data.
    """

    reason: str
    topic: Literal["", "replication", "accounts", "server"]
    start: str


_SETTING = "it changes a server setting"
_FILE = "it reads or writes a file on the server"
_REPLICATION = "it is about replication or the binary log"
_SERVER = "it acts on the whole server"
_LINK = "it links to another server"

_SET = r"set (.* , )?"
_SCOPE = "`?(global|persist|persist_only)`?"
_SET_GLOBAL = rf"{_SET}({_SCOPE} |@@ {_SCOPE} \. )"
_SET_SESSION = rf"{_SET}(session |local |@@ (\w+ \. )?)?`?"
_ANYWHERE = r".*(?<!\S)"
_RULES = (
    _Rule(_SETTING, "replication", f"{_SET_GLOBAL}gtid_"),
    _Rule(_SETTING, "server", rf"{_SET_GLOBAL}[\w`]"),
    _Rule(_SETTING, "", f"(set|create|alter|drop) resource group |{CHANGE}spatial reference "),
    _Rule(
        "it changes accounts or privileges",
        "accounts",
        f"(grant|revoke|set (default )?role|{CHANGE}(user|role)) |{_SET}password (=|for) ",
    ),
    _Rule(_FILE, "server", r"create [^(]* returns \w+ soname "),
    _Rule(
        _FILE,
        "",
        rf"load (data|xml) |import table |{_ANYWHERE}(into (outfile|dumpfile)|`?load_file`? \("
        r"|soname \?|(data|index) directory (= )?\?|(discard|import) (partition .* )?tablespace) ",
    ),
    _Rule(
        _REPLICATION,
        "replication",
        rf"(change|purge|(start|stop) (?!transaction )\w+) |{_SET_SESSION}gtid_\w+`? (: )?= ",
    ),
    _Rule(
        _REPLICATION,
        "",
        rf"binlog |{_SET_SESSION}(sql_log_bin|pseudo_\w+|wsrep_\w+)`? (: )?= "
        rf"|{_ANYWHERE}((master|source)_(pos|gtid)_wait|wait_\w+_gtid\w+"
        r"|(group_replication|asynchronous_connection_failover)_\w+) \( ",
    ),
    _Rule(_SERVER, "replication", "(flush|reset) "),
    _Rule(_SERVER, "server", "(kill|shutdown|restart|install|uninstall|clone|alter instance) "),
    _Rule(
        _SERVER,
        "",
        r"backup |(cache|load) index |(alter|lock|unlock) (instance|binlog) |lock tables? for backup "
        rf"|{_ANYWHERE}((keyring|audit_log|version_tokens)_\w+|sys_exec|sys_eval) \( ",
    ),
    _Rule("it changes a whole database", "", f"{CHANGE}(database|schema) "),
    _Rule("it changes a tablespace or an event", "", f"{CHANGE}((undo )?tablespace|logfile group|event) "),
    _Rule(_LINK, "server", f"{CHANGE}server "),
    _Rule(_LINK, "", r"(create|alter) .* (engine (= )?`?(federated|connect|spider|s3)`?|connection (= )?\?) "),
    _Rule("it is part of an XA transaction", "", "xa "),
    _Rule("it runs a statement that is given as a value", "", "(prepare|execute|(deallocate|drop) prepare) "),
)
_MATCHERS = [(rule, re.compile(rule.start).match) for rule in _RULES]
_BEFORE_INNER_STATEMENT = re.compile(
    r"(?<!\S)(?:begin|atomic|then|else|do|loop|repeat|row|deterministic|sql|data|definer|invoker|\?|\)) "
)


def topic_of(statement: str) -> str:
    """Why a dump's statement, as `spelt` gives it, is left out, if it is."""
    return next((rule.topic for rule, matches in _MATCHERS if rule.topic and matches(statement)), "")


def is_writable_system(database: str) -> bool:
    return is_system(database) and database.lower() != "information_schema"


def _changes_system(statement: str, core: str) -> bool:
    target = core.partition(" select ")[0] if core.startswith(("insert ", "replace ", "create ")) else core
    mentioned = any(schema in target for schema in SYSTEM_SCHEMAS)
    if not mentioned or kind_of_spelt(statement) not in ("write", "definition"):
        return False
    # In doubt it is skipped. But `sys` is also a likely alias, and the functions of that schema only read.
    suspects = (name for name in names(target) if name.database != "sys" or name.kind not in ("", "call"))
    return any(is_writable_system(name.database) for name in suspects)


def beyond_data(fingerprint: str) -> str:
    """Why the statement must not be run, or nothing if it touches only the data and its own session."""
    if fingerprint.endswith(UNCLOSED):
        return "its quotes do not match"
    statements = list(spelt(fingerprint))
    if "/*" in fingerprint:
        statements += spelt(fingerprint, versioned=False)
    if is_program(fingerprint):
        statements += [whole[word.end() :] for whole in statements for word in _BEFORE_INNER_STATEMENT.finditer(whole)]
    for statement in statements:
        core = core_of(statement)
        for rule, matches in _MATCHERS:
            if matches(core) or (core != statement and matches(statement)):
                return rule.reason
        if _changes_system(statement, core):
            return CHANGES_SYSTEM
    return ""
