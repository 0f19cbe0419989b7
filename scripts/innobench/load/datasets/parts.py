"""What a dump holds besides its tables, and what it says of how it was made."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from innobench.load.datasets.accounts import Name, definer_of
from innobench.sqltext.schemas import is_system
from innobench.sqltext.subjects import Subject
from innobench.util.grouping import grouped
from innobench.util.record import Record

# With `no`, it was made without them. With `unknown` it has none, and nothing tells whether they were asked for.
Held = Literal["yes", "no", "unknown"]

_ACCOUNT_TABLES = ("user", "global_priv")

_PART_OF = {"procedure": "routines", "function": "routines", "event": "events", "trigger": "triggers"}
_MAKES_ACCOUNT = re.compile(
    rb"(?:/\*\S*\s*)?(?:CREATE\s+(?:OR\s+REPLACE\s+)?USER|GRANT\b.*\bIDENTIFIED|INSERT|REPLACE|LOAD)\b", re.I | re.S
)
_OF_ACCOUNTS = re.compile(rb"CREATE TABLE .*(?:`Select_priv`.*`ssl_cipher`|`Host`.*`User`.*`Priv`)", re.S)
_COMMENT = re.compile(
    rb"-- (?:(?P<begun>(?:MySQL|MariaDB) dump \d)|(?P<completed>Dump completed)"
    rb"|Dumping (?P<part>routines|events) for database '(?P<of>.*)'|Server version:?\s+(?P<version>\d+\.\d+\.\d+)"
    rb"|(?:Host: .*?\s)?Database: `?(?P<origin>[^`\r\n]*?[^`\s])`?(?:    Table: .*)?\s*$)"
)
_HEADER_BYTES = 2000


class Parts(Record):
    accounts: Held = "unknown"
    routines: Held = "unknown"
    events: Held = "unknown"
    triggers: Held = "unknown"


@dataclass
class Making:
    """What one file or folder tells. `origin` is the database in its header comment.

    `held` has the parts that it has or was asked for, and `expected` those that it would mention had it been asked.
    `on_accounts` has its statements on accounts, and on the server's table of them.
    """

    origin: str | None = None
    server_version: str = ""
    cut_off: bool = False
    has_tables: bool = False
    held: set[str] = field(default_factory=set)
    expected: set[str] = field(default_factory=set)
    on_accounts: list[tuple[Subject, bytes]] = field(default_factory=list, repr=False)
    definers: dict[Subject, Name] = field(default_factory=dict, repr=False)
    _used: str = ""

    def read_line(self, line: bytes, offset: int) -> None:
        if not (found := _COMMENT.match(line)):
            return
        if found["begun"]:
            self.cut_off = True
            self.expected |= {"routines", "events"}
        elif found["completed"]:
            self.cut_off = False
        elif found["part"]:
            self.held |= set() if is_system(found["of"].decode(errors="replace")) else {found["part"].decode()}
        elif offset < _HEADER_BYTES and found["version"]:
            self.server_version = self.server_version or found["version"].decode()
        elif offset < _HEADER_BYTES:
            self.origin = self.origin or found["origin"].decode(errors="replace")

    def read_statement(self, subject: Subject, text: bytes) -> None:
        self._used = subject.database if subject.kind == "use" else self._used
        on_accounts = subject.name.lower() in _ACCOUNT_TABLES
        if on_accounts and not (self.origin or self._used or self.has_tables) and _OF_ACCOUNTS.match(text):
            self.origin = "mysql"  # a dump of that table without comments
        database = subject.database or self._used or self.origin or ""
        if subject.kind == "accounts" or (on_accounts and database.lower() == "mysql"):
            self.on_accounts.append((subject, text))
            self.held |= {"accounts"} if _MAKES_ACCOUNT.match(text) else set()
        elif subject.verb == "create" and not is_system(database):
            self.has_tables |= subject.kind == "table"
            self.held |= {_PART_OF[subject.kind]} if subject.kind in _PART_OF else set()
            if definer := definer_of(text):
                self.definers[subject._replace(database=database)] = definer


def parts_of(files: Iterable[Making]) -> Parts:
    """The files of one database add up, but each database needs the part. Every server has accounts."""
    databases = grouped(files, lambda file: file.origin or "")
    held = {name: {part for file in alike for part in file.held} for name, alike in databases.items()}
    lacking = {
        part
        for name, alike in databases.items()
        for file in alike
        for part in file.expected - held[name] - held.get("", set())
        if file.has_tables
    }
    found: dict[str, Held] = {part: "yes" for parts in held.values() for part in parts}
    return Parts.model_validate({"accounts": "no"} | found | dict.fromkeys(lacking, "no"))
