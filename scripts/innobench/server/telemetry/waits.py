"""Where the server's threads waited, from the Performance Schema."""

import csv
import io

import pymysql

from innobench.load.sql import Endpoint, query, show
from innobench.util.errors import HostError
from innobench.util.units import switch

_TOP = 20
_PICOSECONDS = 1e12

# Conditions are left out: most of their time is background threads that have nothing to do.
_KINDS = {
    "mutex": ("wait/synch/mutex/", "wait/synch/rwlock/", "wait/synch/sxlock/", "wait/synch/prlock/"),
    "io": ("wait/io/file/",),
}
_SUMMARY = "performance_schema.events_waits_summary_global_by_event_name"


class Waits:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._before: dict[str, tuple[int, int]] = {}

    def start(self) -> None:
        self._before = self._read()

    def stop(self, notes: list[str]) -> str:
        """The longest waits of each kind since `start`, as CSV."""
        waits = []
        for event, (count, timer) in self._read().items():
            count_before, timer_before = self._before.get(event, (0, 0))
            if count > count_before:
                waits.append(((timer - timer_before) % 2**64 / _PICOSECONDS, event, count - count_before))
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["kind", "event", "count", "seconds"])
        for kind, prefixes in _KINDS.items():
            top = sorted((wait for wait in waits if wait[1].startswith(prefixes)), reverse=True)[:_TOP]
            writer.writerows([kind, event, count, f"{seconds:.6f}"] for seconds, event, count in top)
            if not top:
                notes.append(f"The Performance Schema counted no {kind} waits; this build may not instrument them.")
        return text.getvalue()

    def abort(self) -> None:
        """Nothing runs between `start` and `stop`."""

    def _read(self) -> dict[str, tuple[int, int]]:
        try:
            with self._endpoint.connect() as connection:
                variables = show(connection, "VARIABLES WHERE Variable_name = 'performance_schema'")
                if not switch(variables.get("performance_schema")):
                    raise HostError("No waits: this server's Performance Schema is off, or was not built in.")
                rows = query(connection, f"SELECT event_name, count_star, sum_timer_wait FROM {_SUMMARY}")
        except pymysql.MySQLError as error:
            raise HostError(f"No waits: the Performance Schema could not be read ({error.args[-1]}).") from None
        return {event: (count, timer) for event, count, timer in rows}
