"""Which databases a dump fills, and under which names."""

from collections import Counter
from collections.abc import Iterator

from innobench.load.datasets.base import DATABASE
from innobench.load.datasets.dump_files import DumpFiles, Step, outline
from innobench.sqltext.schemas import is_system
from innobench.sqltext.subjects import Reference
from innobench.sqltext.tables import PROGRAMS


def _user_schemas(names: list[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name and not is_system(name)]


class Layout:
    """A dump goes into the workload's usual database, unless it needs names of its own or the suite gives one.

    named    the databases in CREATE DATABASE and USE
    origin   the database that a dump without those was made from
    home     the database in use when loading begins
    headers  for each listed file, the database that it begins in, where the files are of several or it is the server's
    """

    def __init__(self, files: DumpFiles, stated: str | None) -> None:
        origins = [outline(path).making.origin or "" for path in files.paths]
        several = len(_user_schemas(origins)) > 1
        self.headers = [name if several or is_system(name) else "" for name in origins]
        placed = [(where, step) for where, step in self._placed(files) if not is_system(where)]
        made = [(where, step.subject) for where, step in placed if step.subject.verb == "create" and step.subject.name]
        tables = dict.fromkeys((where, subject.name) for where, subject in made if subject.kind == "table")
        self.table_count = len(tables)
        self.versioned_columns = {(step.subject.name, name) for _, step in placed for name in step.versioned_columns}
        self._objects = {subject.name for _, subject in made}
        self._relations = {subject.name for _, subject in made if subject.kind in ("table", "view")}

        used = _user_schemas([*self.headers, *(where for where, step in placed if step.subject.kind == "use")])
        created = [where for where, step in placed if step.subject[:2] == ("database", "create")]
        self.named = _user_schemas([*created, *used])
        targets = [step.subject.database for _, step in placed if step.subject.name]
        shown = Counter(pair.database for _, step in placed for pair in step.references if self._certain(pair))
        shown.update(targets)
        likeliest = _user_schemas([*origins, *(name for name, _ in shown.most_common())])
        self.origin = likeliest[0] if likeliest else None

        self.aliases = set(used or _user_schemas([self.origin or ""])) - {DATABASE}
        # The server resolves the names in a stored program only when that runs, so those can be rewritten instead.
        needed = any(
            self.is_alias(pair) for _, step in placed if step.subject.kind not in PROGRAMS for pair in step.references
        )
        self.keeps_names = bool(stated or len(used) > 1 or needed or set(targets) - {"", DATABASE})
        if not self.keeps_names:
            self.databases, self.home = [DATABASE], DATABASE
            return
        loose = stated or self.origin or DATABASE
        filled = [where or loose for where, _ in (*tables, *made)]
        names = _user_schemas([*filled, *self.named]) or [loose]
        self.home = loose if loose in names else names[0]
        self.databases = _user_schemas([self.home if stated else "", *names])

    def _placed(self, files: DumpFiles) -> Iterator[tuple[str, Step]]:
        """Each step with the database that it works in, or nothing before the first USE."""
        current = last_own = ""
        for number, header in enumerate(self.headers):
            # A file of the server's own tables, such as one of accounts, does not take the next file with it.
            current = header or last_own
            for _, step in files.walk(number, lambda path: outline(path).steps):
                current = step.subject.database if step.subject.kind == "use" else current
                last_own = last_own if is_system(current) else current
                yield step.subject.database or current, step

    def _certain(self, pair: Reference) -> bool:
        return pair.certain and pair.name in self._objects and pair.database.lower() not in ("new", "old")

    def is_alias(self, pair: Reference) -> bool:
        """Whether this names an object by the dump's only database, and not a column by a table of that name."""
        plain = pair.name in self._objects and pair.database not in self._relations
        return pair.database in self.aliases and (plain or self._certain(pair))
