"""The folder that MySQL Shell's dumpInstance, dumpSchemas and dumpTables write. JSON files describe the others."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal, TypeVar
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError
from pydantic.alias_generators import to_camel
from pymysql.converters import escape_string

from innobench.load.datasets.folders.model import Files, Folder, Item
from innobench.load.sql import quote_name
from innobench.sqltext.splitter import split
from innobench.util.errors import InputError
from innobench.util.text import listing, printable

_START, _END, _USERS = "@.json", "@.done.json", "@.users.sql"
# The last chunk has two @ before its number.
_ROWS = re.compile(r"(?P<whole>(?P<table>.*?)(?:@@?(?P<chunk>\d+))?)\.(?:tsv|csv|txt)(?:\.gz|\.zst)?", re.DOTALL)
_AGAIN = "Copy the whole folder again, or make a new dump."
_NAMED = 5

_CharacterSet = Annotated[str, StringConstraints(pattern=r"^\w+$")]


class _Metadata(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    basenames: dict[str, str] = {}


class _Dump(_Metadata):
    schemas: list[str]
    default_character_set: _CharacterSet = "utf8mb4"
    server_version: str = ""


class _Done(_Metadata):
    chunk_file_bytes: dict[str, int] = {}


class _Schema(_Metadata):
    """A list is missing if it was not asked for."""

    includes_ddl: bool = True
    tables: list[str] | None = None
    views: list[str] = []
    events: list[str] | None = None
    procedures: list[str] | None = None


class _Format(_Metadata):
    columns: list[str] = []
    decode_columns: dict[str, Literal["FROM_BASE64", "UNHEX"]] = {}
    default_character_set: _CharacterSet = "utf8mb4"
    fields_terminated_by: str = "\t"
    fields_enclosed_by: str = ""
    fields_optionally_enclosed: bool = False
    fields_escaped_by: str = "\\"
    lines_terminated_by: str = "\n"
    lines_starting_by: str = ""

    def statement(self, table: str) -> bytes:
        marks = {
            "FIELDS TERMINATED BY": self.fields_terminated_by,
            f"{'OPTIONALLY ' if self.fields_optionally_enclosed else ''}ENCLOSED BY": self.fields_enclosed_by,
            "ESCAPED BY": self.fields_escaped_by,
            "LINES STARTING BY": self.lines_starting_by,
            "TERMINATED BY": self.lines_terminated_by,
        }
        # With a SET clause, MariaDB keeps a 0 in an AUTO_INCREMENT column only if that clause sets it too.
        targets = [f"@c{place}" if self.decode_columns else quote_name(name) for place, name in enumerate(self.columns)]
        values = [
            f"{quote_name(name)} = {self.decode_columns.get(name, '')}({target})"
            for name, target in zip(self.columns, targets, strict=True)
        ]
        clauses = [
            f"LOAD DATA LOCAL INFILE 'rows' INTO TABLE {quote_name(table)} CHARACTER SET {self.default_character_set}",
            *(f"{clause} '{escape_string(mark)}'" for clause, mark in marks.items()),
            f"({', '.join(targets)})",
            f"SET {', '.join(values)}" if self.decode_columns else "",
        ]
        return " ".join(clauses).encode()


class _Table(_Metadata):
    """`basenames` are those of its partitions."""

    options: _Format = _Format()
    includes_ddl: bool = True
    triggers: list[str] | None = None


_Model = TypeVar("_Model", bound=_Metadata)


def made(files: Files) -> bool:
    return _START in files or _END in files


class _Reader:
    def __init__(self, files: Files, name: str) -> None:
        self._files, self._name = files, name
        self.asked: set[str] = set()
        self.left_out: set[str] = set()
        self.triggers: list[Item] = []
        self.views: list[Item] = []
        self._chunks: dict[str, list[tuple[int, str]]] = {}
        for found in filter(None, map(_ROWS.fullmatch, files)):
            # A table may itself have a number for a name.
            for stem in {found["whole"], found["table"]}:
                self._chunks.setdefault(stem, []).append((int(found["chunk"] or 0), found[0]))

    def require(self, *names: str) -> None:
        if missing := [printable(name) for name in names if name not in self._files]:
            raise InputError(f"{self._name} lacks files that belong to it: {listing(missing, _NAMED)}", _AGAIN)

    def metadata(self, model: type[_Model], name: str) -> _Model:
        if name not in self._files:
            return model()
        try:
            return model.model_validate_json(b"".join(self._files[name].blocks()))
        except ValidationError as error:
            first = error.errors()[0]
            fault = ": ".join([*map(str, first["loc"][:2]), first["msg"]])
            raise InputError(
                printable(f"{name} in {self._name} is not as MySQL Shell writes it: {fault}"), _AGAIN
            ) from None

    def scripts(self, database: str, *names: str) -> list[Item]:
        return [Item(self._files[name], database) for name in names if name in self._files]

    def _note(self, part: str, listed: list[str] | None) -> None:
        (self.left_out if listed is None else self.asked).add(part)

    def schema(self, database: str, stem: str) -> Iterator[Item]:
        """All but its triggers and its final views. A view first stands in as one without tables."""
        schema = self.metadata(_Schema, f"{stem}.json")
        yield from self.scripts("", f"{stem}.sql")
        yield from self.scripts(database, *(f"{stem}.{part}.sql" for part in ("libraries", "routines", "events")))
        if schema.tables is None:
            ours = (name[:-4] for name in self._files if name.startswith(f"{stem}@") and name.endswith(".sql"))
            stems = {unquote(name.partition("@")[2]): name for name in ours if not name.endswith((".pre", ".triggers"))}
        else:
            stems = {name: schema.basenames.get(name, f"{stem}@{name}") for name in (*schema.tables, *schema.views)}
            self._note("routines", schema.procedures)
            self._note("events", schema.events)
        for name, own in stems.items():
            if name in schema.views or f"{own}.pre.sql" in self._files:
                self.require(f"{own}.sql")
                yield from self.scripts(database, f"{own}.pre.sql")
                self.views += self.scripts(database, f"{own}.sql")
            else:
                self.require(*([] if schema.tables is None else [f"{own}.json"]))
                yield from self._table(database, name, own)

    def _table(self, database: str, name: str, stem: str) -> Iterator[Item]:
        table = self.metadata(_Table, f"{stem}.json")
        self.require(*[f"{stem}.sql"] * table.includes_ddl, *[f"{stem}.triggers.sql"] * bool(table.triggers))
        if f"{stem}.json" in self._files:
            self._note("triggers", table.triggers)
        yield from self.scripts(database, f"{stem}.sql")
        chunks = (file for part in (stem, *table.basenames.values()) for _, file in sorted(self._chunks.get(part, ())))
        load = table.options.statement(name)
        yield from (Item(self._files[file], database, load) for file in dict.fromkeys(chunks))
        self.triggers += self.scripts(database, f"{stem}.triggers.sql")


def read(files: Files, name: str) -> Folder:
    reader = _Reader(files, name)
    if _END not in files:
        raise InputError(f"{name} is a dump that MySQL Shell has not finished: it lacks {_END}", _AGAIN)
    sizes = reader.metadata(_Done, _END).chunk_file_bytes
    reader.require(_START, *sizes)
    dump = reader.metadata(_Dump, _START)
    items = reader.scripts("", "@.sql")
    for database in dump.schemas:
        items += reader.schema(database, dump.basenames.get(database, database))
    items += [*reader.views, *reader.triggers, *reader.scripts("", _USERS, "@.post.sql")]
    used = {item.source for item in items}
    ours = (file for file in files if "@" in file and (file.endswith(".sql") or _ROWS.fullmatch(file)))
    if unknown := [printable(file) for file in ours if files[file] not in used]:
        raise InputError(
            f"{name} holds files that its JSON files do not describe: {listing(unknown, _NAMED)}",
            "Move them away if they belong to another dump. Otherwise make the dump with mysqldump or mydumper.",
        )
    session = [f"SET NAMES {dump.default_character_set}"]
    version = found[0] if (found := re.match(r"\d+\.\d+\.\d+", dump.server_version)) else ""
    return Folder(files, session, items, split, version, frozenset(reader.asked), frozenset(reader.left_out), sizes)
