"""One logged connection, as a real one to each of the two servers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from innobench.jobs.upgrade.check.pair import Pair, Side
from innobench.jobs.upgrade.check.traits import Traits
from innobench.jobs.upgrade.check.wire import LostError, Reply, Wire
from innobench.jobs.upgrade.findings.model import TOO_LARGE, TOO_SLOW, Finding, Kind
from innobench.load.datasets.sessions import FIXED_CLOCK
from innobench.privacy.text import UserText
from innobench.util.units import format_duration, format_size

LONGEST_TEXT = 4000
LEAST_PATIENCE = 60
PATIENCE_FACTOR = 20
_LAST_CLOCK = 2**31 - 2
_SECONDS_TO_STOP = 10
_NO_TIMEOUTS = b"SET wait_timeout = DEFAULT, net_read_timeout = DEFAULT, net_write_timeout = DEFAULT"
# What a log may have set, and innobench's own statements cannot work with.
_PLAIN = {
    "sql_mode": "'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'",
    "time_zone": "'+00:00'",
    "character_set_client": "'utf8mb4'",
    "foreign_key_checks": "0",
    "sql_safe_updates": "0",
    "sql_big_selects": "1",
    "sql_select_limit": "18446744073709551615",
}
_ENTER = "SET @innobench_repair = 1, " + ", ".join(
    f"@innobench_{name} = @@session.{name}, SESSION {name} = {value}" for name, value in _PLAIN.items()
)
_LEAVE = "SET @innobench_repair = NULL, " + ", ".join(f"SESSION {name} = @innobench_{name}" for name in _PLAIN)


class Step(NamedTuple):
    """A statement to run. What differs is a finding of this `kind` on `subject`.

    `inner` is the statement that it prepares or executes, if it does, and `traits` are then that one's.
    """

    text: bytes
    database: str
    traits: Traits
    subject: str
    kind: Kind = "statement"
    number: int = 0
    clock: float | None = None
    patience: float = 0
    insert_id: int | None = None
    inner: bytes = b""

    @property
    def example(self) -> UserText:
        return UserText((self.inner or self.text)[:LONGEST_TEXT].decode(errors="backslashreplace"), self.traits.shown)

    @property
    def setting(self) -> bytes:
        """It gives both servers one clock and one RAND().

        Some engines round the clock's microseconds and some cut them off, so it lies a quarter of one past them.
        """
        clock = min(max(self.clock or FIXED_CLOCK + self.number / 1000, 1), _LAST_CLOCK)
        seed = self.number * 2654435761 % 2**30
        text = b"SET timestamp = %.6f25, rand_seed1 = %d, rand_seed2 = %d" % (clock, seed, seed * 40503 % 2**30)
        return text + b", insert_id = %d" % self.insert_id if self.insert_id else text


class Wires(NamedTuple):
    current: Wire
    candidate: Wire

    def run(self, text: bytes) -> tuple[Reply, Reply]:
        self.current.send(text)
        self.candidate.send(text)
        return self.current.receive(), self.candidate.receive()

    @contextmanager
    def plain(self) -> Iterator[None]:
        """Inside, rows are read and written as they are stored, and the user's triggers do not fire."""
        self.run(_ENTER.encode())
        try:
            yield
        finally:
            self.run(_LEAVE.encode())


def too_large(side: Side, text: bytes) -> Reply | None:
    """A server would close the connection."""
    if len(text) + 1 < (most := int(side.variables["max_allowed_packet"])):
        return None
    sizes = format_size(len(text)), format_size(most)
    return Reply(TOO_LARGE, "the statement has {}, and max_allowed_packet is {}".format(*sizes))


class Session:
    """`doubts` has why a setting is not alike on the two, and `copied` why a user variable was copied.

    `saved_settings` are the user variables in which each server has kept a setting of its own.
    `unprepared` is why the candidate lacks the statement that is being executed.
    It is `disturbed` if the last thing that the servers answered was not one logged statement, and alike.
    """

    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        self.wires = Wires(Wire(pair.current.login), Wire(pair.candidate.login))
        self._database = pair.current.login.database
        self.doubts: dict[str, Finding] = {}
        self.unprepared: Finding | None = None
        self.copied: dict[str, Finding] = {}
        self.saved_settings: set[str] = set()
        self.disturbed = False

    def close(self) -> None:
        for wire in self.wires:
            wire.close()

    def stay_open(self) -> None:
        """Whatever the log has set. Here a connection waits for all others, and for the other server."""
        self.wires.run(_NO_TIMEOUTS)

    def use(self, database: str) -> None:
        if database != self._database:
            self._database = database
            for wire in self.wires:
                wire.use(database)

    def run(self, step: Step, setting: bytes) -> tuple[Reply, Reply]:
        """On both servers at once."""
        began = time.monotonic()
        ours, theirs = self._send(0, step.text, setting), self._send(1, step.text, setting)
        before = ours or self._receive(0, setting, step.patience)
        patience = max(step.patience, PATIENCE_FACTOR * (time.monotonic() - began) * (before.code != TOO_SLOW))
        return before, theirs or self._receive(1, setting, patience)

    def run_on(self, side: int, step: Step, setting: bytes) -> Reply:
        """The current engine is side 0."""
        return self._send(side, step.text, setting) or self._receive(side, setting, step.patience)

    def _send(self, side: int, text: bytes, setting: bytes) -> Reply | None:
        if refusal := too_large((self._pair.current, self._pair.candidate)[side], text):
            self.wires[side].run(setting or b"DO 0")
            return refusal
        self.wires[side].send(*((setting, text) if setting else (text,)))
        return None

    def _receive(self, side: int, setting: bytes, patience: float) -> Reply:
        wire = self.wires[side]
        if setting:
            wire.receive()
        if wire.answers_within(patience):
            return wire.receive()
        (self._pair.current, self._pair.candidate)[side].admin.run(f"KILL QUERY {wire.thread_id}")
        if not wire.answers_within(max(_SECONDS_TO_STOP, 3 * patience)):
            raise LostError(wire)
        wire.receive()
        return Reply(TOO_SLOW, f"it gave no answer in {format_duration(patience)}")
