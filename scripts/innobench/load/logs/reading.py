"""What the readers of all formats share while they go through a set of files."""

import re
from collections import Counter

from innobench.load.logs import dump_tools, prepared
from innobench.load.logs.records import LoggedConnection, LoggedConnections
from innobench.sqltext.tokens import pattern
from innobench.util.text import count

CUT_END = "The end of the log is cut off, so its unfinished last statement is left out."
CUT_START = "The log begins in the middle of an entry, which is left out."

_OF_DUMP = "Left out: {} that a dump tool sent."
_UNKNOWN_TEXT = (
    "Left out: {} of the form EXECUTE, since the text that was prepared is missing. To get it, record a general log"
    " and have the application reconnect."
)
_VERSIONS = re.compile(rb", Version: (\d[\w.+~:-]{0,80}) ").findall

# Most statements are of this sort, which a reader takes without asking `Reading.admits` or looking for a USE.
is_ordinary = pattern(
    rb"%(space)b*+(?:select\s(?!/\*!|sql_no_cache)|insert|update|delete|replace|begin|commit|call|show)", re.IGNORECASE
).match


class Reading:
    """`unlisted` counts the statements that an application sent but that could not be read."""

    def __init__(self) -> None:
        self.connections = LoggedConnections()
        self.unlisted = 0
        self.versions: list[str] = []
        self._notes: Counter[str] = Counter()

    @property
    def notes(self) -> list[str]:
        return [note.replace("{}", count(times, "statement")) for note, times in self._notes.items()]

    def note(self, note: str) -> None:
        """It is said once. `{}` stands for as many statements as there were calls."""
        self._notes[note] += 1

    def lose(self, note: str) -> None:
        self.unlisted += 1
        self.note(note)

    def see_banner(self, banner: bytes) -> None:
        self.versions = list(dict.fromkeys([*self.versions, *map(bytes.decode, _VERSIONS(banner))]))

    def admits(self, connection: LoggedConnection, text: bytes) -> bool:
        """Whether it is an application's statement, and can be run. An EXECUTE whose text is logged must not ask."""
        connection.is_dump = dump_tools.sent(text, connection.last, is_dumping=connection.is_dump)
        if connection.is_dump:
            self.note(_OF_DUMP)
            return False
        if not (step := prepared.step_of(text)) or step.verb == "immediate":
            return True
        is_known = step.name in connection.prepared
        if step.verb == "execute":
            if not is_known:
                self.lose(_UNKNOWN_TEXT)
            return is_known
        if step.verb == "prepare" and step.source != b"...":
            connection.prepared |= {step.name}
            return True
        connection.prepared -= {step.name}
        return is_known and step.verb == "deallocate"
