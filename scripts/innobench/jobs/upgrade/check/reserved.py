"""The words that a statement uses as names, and that the candidate has reserved. The two servers are asked."""

from collections.abc import Collection

from innobench.jobs.upgrade.check.wire import Wire
from innobench.privacy.messages import SYNTAX_ERROR
from innobench.sqltext.tokens import Word, words


def _quoted(text: bytes, chosen: Collection[Word]) -> bytes:
    for word in sorted(chosen, key=lambda word: -word.start):
        text = b"%b`%b`%b" % (text[: word.start], word.written, text[word.start + len(word.written) :])
    return text


class ReservedWords:
    """Nothing runs on these two connections, since statements are only prepared."""

    def __init__(self, current: Wire, candidate: Wire) -> None:
        self._current, self._candidate = current, candidate
        self._known: dict[str, bool] = {}

    def is_new(self, word: str) -> bool:
        if word not in self._known:
            probe = f"SELECT 1 FROM (SELECT 1 AS {word}) AS t ORDER BY {word}".encode()
            self._known[word] = (
                word.isidentifier()
                and self._candidate.prepare(probe).code == SYNTAX_ERROR
                and not self._current.prepare(probe).code
            )
        return self._known[word]

    def quote(self, text: bytes) -> tuple[bytes, list[str]]:
        """The statement with backticks around each such word, and the words.

        A word is a name where the current engine still understands the statement once the word is quoted.
        """
        found = words(text)
        suspects = [
            word
            for before, word in zip([None, *found], found, strict=False)
            if not (before and before.text == ".") and self.is_new(word.text)
        ]
        # A function's name must stay as it is, but a table's may have a parenthesis after it too.
        plain = self._current.prepare(text).code if suspects else 0
        names = [word for word in suspects[:200] if self._current.prepare(_quoted(text, [word])).code == plain]
        if plain == SYNTAX_ERROR:
            return text, []
        return _quoted(text, names), list(dict.fromkeys(word.written.decode() for word in names))
