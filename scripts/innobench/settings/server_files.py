"""What is kept of the files that describe someone else's server: only what says how it worked."""

import re
from collections.abc import Callable, Iterator

from innobench.model.cell import Start
from innobench.privacy.options import harmless_values, is_harmless
from innobench.results.reader import Campaign
from innobench.settings import readback
from innobench.settings.known.file_io import LOG_EVIDENCE
from innobench.settings.option_file import Fate, Line, lines_of, text_of

_SECTION = re.compile(r"^(?=# .* #+$)", re.MULTILINE)
_OF_COUNTERS = re.compile(
    r"# (?:Status Counters|Table cache|Query cache|Key Percona|Noteworthy Technologies|InnoDB|MyISAM|The End)"
)
_OF_THE_RELEASE = re.compile(r"^(?:# (?:Percona Toolkit|Report On Port).*| *(?:Version|Built On|Started) \|.*)\n", re.M)


def _table(text: str) -> str:
    rows = [row for line in text.splitlines() if (row := re.fullmatch(r"([\w.]+)\t(.*)", line))]
    values = harmless_values({row[1].lower(): row[2] for row in rows}) | {"variable_name": "Value"}
    return "".join(f"{row[1]}\t{values[row[1].lower()]}\n" for row in rows)


def _option_lines(text: str) -> Iterator[Line]:
    for line in (line for line in lines_of(text) if line.for_a_server):
        if line.opens_group:
            yield line.becomes(f"[{line.group}]")
        elif line.fate is Fate.LEFT_OUT and re.fullmatch(r"[\w.]+", line.text):
            yield line
        elif (option := line.option) and is_harmless(option.variable, option.value or ""):
            yield line.becomes(line.written)
        elif option:
            yield line.becomes("log_bin") if option.variable == "log_bin" else line.becomes(option.name, Fate.LEFT_OUT)


def masked_log(text: str) -> str:
    """An error log may quote statements, rows, accounts and a first password. This is what the audit reads in one."""
    lines = [*LOG_EVIDENCE.findall(text), *readback.on_options(text)]
    return "".join(f"{line}\n" for line in dict.fromkeys(lines))


def _summary(text: str) -> str:
    sections = _SECTION.split(text.replace("\r\n", "\n"))
    return "".join(part if _OF_COUNTERS.match(part) else "".join(_OF_THE_RELEASE.findall(part)) for part in sections)


_FILTERS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("variables.txt", "status-before.txt", "status-after.txt"), _table),
    "my.cnf": lambda text: text_of(_option_lines(text)),
    "error.log": masked_log,
    "pt-mysql-summary.txt": _summary,
}


def kept_of(name: str, text: str) -> str:
    """`name` is the one that the file has in a start."""
    return _FILTERS[name](text) if name in _FILTERS else text


def is_foreign(campaign: Campaign, contender_id: str, name: str) -> bool:
    """Whether a start's file comes from a server that innobench did not set up."""
    configured = campaign.contenders[contender_id].can.configure
    return campaign.manifest.origin == "import" or not (configured or name == "my.cnf")


def shown_file(campaign: Campaign, start: Start, name: str) -> str:
    """Campaigns of older releases have such files whole."""
    text = campaign.text(start, name) or ""
    return kept_of(name, text) if is_foreign(campaign, start.contender, name) else text
