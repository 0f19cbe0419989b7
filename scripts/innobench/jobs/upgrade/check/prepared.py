"""Statements that a log gives as values, with PREPARE and EXECUTE."""

from innobench.jobs.upgrade.check.wire import Wire
from innobench.sqltext.tokens import Word, unquoted, words


def _text_of(wire: Wire, text: bytes, source: list[Word]) -> bytes | None:
    """The current engine is asked, but only for an expression of strings and user variables."""
    end = next((word.start for word in source if word.text == "using"), len(text))
    plain = ("?", "(", ")", ",", "|", "concat")
    if not source or any(word.text not in plain and word.text[0] not in "@_" for word in source if word.start < end):
        return None
    reply = wire.run(b"SELECT CAST(%b\n AS BINARY) LIMIT 1" % text[source[0].start : end])
    return None if reply.code else reply.results[0].rows[0][0]


class Prepared:
    """Those of one connection."""

    def __init__(self) -> None:
        self._texts: dict[str, bytes] = {}

    def read(self, wire: Wire, text: bytes) -> tuple[str, bytes | None]:
        """The name that a PREPARE, EXECUTE or DEALLOCATE is about, and that statement's text if it is known."""
        found = words(text)
        verbs = [word.text for word in found[:2]]
        if len(found) < 2:
            return "", None
        if verbs == ["execute", "immediate"] and found[2:]:
            return "", _text_of(wire, text, found[2:])
        name = unquoted(found[-1 if verbs[1] == "prepare" else 1].written).lower()
        if verbs[0] == "prepare":
            self._texts.pop(name, None)
            if inner := _text_of(wire, text, found[3:]):
                self._texts[name] = inner
        return name, self._texts.get(name)
