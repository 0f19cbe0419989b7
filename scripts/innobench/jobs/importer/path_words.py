"""The words of a log's path that may name a configuration, such as `pool`, `nvme` or `sync_binlog_0`."""

import re
from collections import defaultdict
from collections.abc import Sequence

from innobench.jobs.importer import names
from innobench.jobs.importer.placing import Placed

_DATE = re.compile(
    r"(?<!\d)(?:20\d\d[_.]?[01]\d[_.]?[0-3]\d|[0-3]\d[_.][0-3]\d[_.]20\d\d|1\d{9})"
    r"(?:[t_ .]?\d\d(?:[_:.]?\d\d){1,2})?(?!\d)"
)
_ORDINARY = re.compile(
    r"(?:res|results?|out|output|logs?|txt|data|raw|runs?|tests?|bench|benchmarks?|sb|sysbench|oltp)\d{0,2}"
    r"|gz|xz|bz2|csv|json|lua|(?:ubu|deb|el)\d+|first|second|third|again|rerun|[a-z]"
)
_NUMBERED = re.compile(r"(.*?)(\d{1,3})")


def of_runs(runs: Sequence[Placed]) -> dict[Placed, list[str]]:
    """A word that is numbered 1, 2, 3 and so on counts the repeats, and loses its number."""
    words = {run: _of_run(run) for run in runs}
    numbers: dict[str, set[int]] = defaultdict(set)
    for word in {word for own in words.values() for word in own}:
        if match := _NUMBERED.fullmatch(word):
            numbers[match[1]].add(int(match[2]))
    counted = {stem for stem, seen in numbers.items() if len(seen) > 1 and seen == set(range(1, len(seen) + 1))}

    def plain(word: str) -> str:
        found = _NUMBERED.fullmatch(word)
        return found[1].rstrip("_") if found and found[1] in counted else word

    return {run: [word for word in dict.fromkeys(map(plain, own)) if word] for run, own in words.items()}


def _of_run(run: Placed) -> list[str]:
    name = run.log.file.name
    parts = [_DATE.sub(" ", names.without_known_words(part, backup=names.is_copy(name))) for part in name.parts]
    path = "/".join(parts)
    if rate := run.log.run.rate:
        path = re.sub(rf"(?<![a-z\d])(?:rate_?)?{rate}(?:_?tps)?(?![a-z\d])", " ", path)
    if names.threads_in(name.parts) is None:
        path = re.sub(rf"(?s:(.*))(?<![a-z\d])(?:[tc]_?)?0*{run.threads}t?(?![a-z\d])", r"\1 ", path)
    found: list[str] = []
    for phrase in re.split(r"[/ ]|\.(?!\d)|(?<!\d)\.", path):
        own: list[str] = []
        for word in re.findall(r"\d+\.\d+|[^\W_]+", phrase):
            if word.isdigit() and own:
                own[-1] += f"_{word}"
            elif not _ORDINARY.fullmatch(word) and not (word.isdigit() and len(word) < 3):
                own.append(word)
        found += own
    return found
