"""A plain file of statements, as the mysql client would run it."""

import itertools
import re
from collections.abc import Iterator

from innobench.load.logs.files import A_DUMP, Text
from innobench.load.logs.model import Entry
from innobench.load.logs.reading import Reading
from innobench.load.logs.records import LoggedConnection
from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.kinds import core_of, is_program, spelt
from innobench.sqltext.splitter import Statement, Unfinished, split
from innobench.sqltext.statements import quotes_close, used_database
from innobench.sqltext.tokens import pattern, tokens, unquoted
from innobench.util.errors import InputError

_SQL = pattern(
    rb"(?:%(space)b|%(opening)b|\()*+(?:alter|analyze|backup|begin|binlog|cache|call|case|change|check|checksum|clone"
    rb"|commit|create|deallocate|declare|delete|desc|describe|do|drop|execute|explain|flush|for|get|grant|handler|help"
    rb"|if|import|insert|install|kill|load|lock|loop|optimize|prepare|purge|release|rename|repair|repeat|replace|reset"
    rb"|resignal|restart|revoke|rollback|savepoint|select|set|show|shutdown|signal|start|stop|table|truncate|uninstall"
    rb"|unlock|update|use|values|while|with|xa)(?![\w:,-])",
    re.IGNORECASE,
).match
_SENTENCE = re.compile(r"[a-z]{2}[.!:](?: |$)").search
_HAS_ENDS = re.compile(rb"(?im)(?:;|\\g)[ \t]*(?:(?:#|-- |/\*).*)?\r?$|^\s*delimiter\s").search
# These match a line as `spelt` gives it. The first can be the start of a statement, and the second the rest of one.
_OPEN = re.compile(
    r"(?:.* )?(?:union|all|distinct|except|intersect|as|for|in|exists|,|=) $"
    r"|(?:explain|describe|desc|analyze) (?:format = \S+ )?$"
    r"|update (?!.* set )|(?:insert|replace) (?!.*\b(?:values?|select|set|table) \S)|alter table \S+ (?:\. \S+ )?$"
).match
_REST = re.compile(
    r"(?:\(|values|desc|for|if|case|change|check \(|lock in|with rollup|replace \(|use (?:index|key)) "
).match
_QUERY = re.compile(r"(?:select|with|table) ").match
_OF_A_DUMP = re.compile(rb"(?i)/\*|(?:create|drop|insert|set|lock|unlock|begin|start|commit)\b").match
_MAKES_TABLE = re.compile(rb"(?i)create\s+table\b").match
_FIRST = 20
_NO_BREAK = "\u00a0".encode()


def statement_entries(text: Text, reading: Reading) -> Iterator[Entry]:
    statements = _statements(text)
    first = list(itertools.islice(statements, _FIRST))
    if 2 * sum(bool(statement.command) or _is_sql(statement.text) for statement in first) <= len(first) > 0:
        raise text.refusal()
    connection = LoggedConnection()
    makes_tables, only_loads = False, True
    for line, statement, command in itertools.chain(first, statements):
        if command == "source":
            raise InputError(f"line {line} of {text.path} reads another file", "Remove it, and give that file too.")
        if _NO_BREAK in statement and any(
            _NO_BREAK in token for kind, token, *_ in tokens(statement) if kind == "word"
        ):
            raise InputError(
                f"the statement on line {line} of {text.path} has a non-breaking space, which no server takes",
                "Text from a web page often has those. Type plain spaces.",
            )
        if (database := unquoted(statement) if command == "use" else used_database(statement)) is not None:
            connection.database = database
        elif command:
            continue
        elif not _SQL(statement):
            reading.lose(f"Left out: {{}} of {text.path.name} with a first word that is not SQL.")
        else:
            makes_tables = makes_tables or bool(_MAKES_TABLE(statement))
            only_loads = only_loads and bool(_OF_A_DUMP(statement))
            yield Entry(reading.connections.number(connection), connection.database, statement)
    if makes_tables and only_loads:
        raise InputError(f"{text.path} only makes and fills tables, so it is {A_DUMP[0]}", A_DUMP[1])


def _is_sql(statement: bytes) -> bool:
    if not _SQL(statement):
        return False
    return not _SENTENCE(re.sub("`[^`]*`", "", query := fingerprint(statement))) or is_program(query)


def _statements(text: Text) -> Iterator[Statement]:
    try:
        yield from split(text.lines()) if _HAS_ENDS(text.start) else _by_line(text)
    except Unfinished as error:
        if not _SQL(text.start):
            raise text.refusal() from None
        raise InputError(f"{text.path} cannot be split into statements: {error}") from None


def _by_line(text: Text) -> Iterator[Statement]:
    """For a file with no semicolons. Each line must be a whole statement, which cannot belong to the one before."""
    before = ""
    for number, line in enumerate(text.lines(), 1):
        try:
            statements = list(split([line]))
        except Unfinished:
            statements = [Statement(number, line)]
        for statement in statements:
            if not before and not (statement.command or _is_sql(statement.text)):
                raise text.refusal()
            words = "use " if statement.command else "".join(spelt(fingerprint(statement.text)))
            if not statement.command and not (_is_sql(statement.text) and _stands_alone(statement.text, words, before)):
                raise InputError(
                    f"line {number} of {text.path} may be only a part of a statement",
                    "End each statement with a semicolon.",
                )
            before = words
            yield statement._replace(line=number)


def _stands_alone(statement: bytes, words: str, before: str) -> bool:
    if words.count("(") != words.count(")") or not quotes_close(statement) or is_program(fingerprint(statement)):
        return False
    if words.startswith("with ") and core_of(words).startswith("select with "):
        return False
    return not (_OPEN(words) or (before and _REST(words)) or (before.startswith("create ") and _QUERY(words)))
