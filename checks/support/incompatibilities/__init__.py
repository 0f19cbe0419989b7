"""Incompatibilities that the vendors document. Each file beside this one holds those of one move."""

import tomllib
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from innobench.jobs.upgrade.check.wire import Wire
from support.query_logs import Sent, saved

# Every move's dump begins with this table. A case that only reads it calls it by the case's own name.
ITEM = [
    "CREATE TABLE item (id INT PRIMARY KEY, k INT, name VARCHAR(20), code VARBINARY(4), made DATE) CHARSET=latin1",
    "INSERT INTO item VALUES (1, 3, 'ann', '12', '2025-01-01'), (2, 1, 'bob', '34', '2025-01-02')",
    "INSERT INTO item VALUES (3, 2, NULL, '56', NULL)",
]


@dataclass(frozen=True, kw_only=True)
class Case:
    """innobench gets `dump`, `statements` and `my_cnf`.

    proof     statements that show the change on the servers, where those of the case do not
    held      what another connection has run by then
    kind      of the finding, whose subject holds `subject`, or else the case's name
    untested  for a case that innobench cannot see, the words by which its answer names the topic

    An entry is never made easier. Where innobench falls short of it, one of these says so, in the manual too:

    only_noted  the finding does not block, though the case breaks as it is written
    missed      it is neither found nor named
    """

    name: str
    change: str
    source: str
    dump: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    my_cnf: list[str] = field(default_factory=list)
    proof: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    kind: str = ""
    subject: str = ""
    blocks: bool = True
    untested: str = ""
    only_noted: bool = False
    missed: bool = False

    def answers(self, login):
        """What a server says to the case, with none of the check's reasoning. The table `item` must be there."""
        with closing(Wire(login)) as wire, closing(Wire(login)) as other:
            for statement in self.held:
                other.rows(statement)
            replies = [wire.run(statement) for statement in (*self.dump, *self.statements, *self.proof)]
        return [
            (reply.code, reply.message, [(result.columns, result.rows) for result in reply.results])
            for reply in replies
        ]


@dataclass(frozen=True)
class Move:
    current: str
    candidate: str
    cases: list[Case]

    def write(self, folder):
        """Returns the options that give `upgrade` all the cases. Each has a connection of its own in the log."""
        folder.mkdir(parents=True)
        dump = ["CREATE DATABASE shop", "USE shop", *ITEM, *(text for case in self.cases for text in case.dump)]
        (folder / "dump.sql").write_text("".join(map(_ended, dump)))
        options = [line for case in self.cases for line in case.my_cnf]
        (folder / "my.cnf").write_text("\n".join(["[mysqld]", *options, ""]))
        sent = [Sent(thread, text.encode()) for thread, case in enumerate(self.cases, 1) for text in case.statements]
        return ["--dump", folder / "dump.sql", "--queries", saved(folder, *sent), "--my-cnf-file", folder / "my.cnf"]


def _ended(statement):
    return f"DELIMITER ;;\n{statement} ;;\nDELIMITER ;\n" if ";" in statement else f"{statement};\n"


def _read(name):
    data = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    cases = [
        Case(name=key, **case | {"source": data["sources"][case["source"]]}) for key, case in data["cases"].items()
    ]
    return Move(data["current"], data["candidate"], cases)


MOVES = {name: _read(name) for name in ("mysql-8.0", "mysql-8.4", "mysql-9.7", "mariadb-11.8")}
