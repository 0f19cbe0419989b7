"""Why a cell failed, without the values of the user's data that sysbench or an invariant quoted."""

import re

from innobench.privacy import HIDDEN
from innobench.privacy.accounts import without_accounts
from innobench.privacy.messages import server_message, shown_fingerprint
from innobench.privacy.options import without_logins
from innobench.privacy.statements import words_of

# The three ways in which sysbench passes on a server's error. None of them matches what is put in its place.
_SERVER_ERROR = re.compile(
    r"returned error (\d+) \((.*?)(?:\) for query '(.*?)'?)?$"
    r"|SQL error, errno = (\d+), state = '\w+': (.*)()|MySQL error: (\d+) \"(.*?)\"?()$",
    re.DOTALL,
)
_FAULT_LINE = re.compile(r"(?:FATAL|ALERT): [^\r\n]*")
_SCRIPT_FOLDER = re.compile(r"(?<![^\s=\"'`])/(?:[^\s/]++/)++(?=[\w.-]+\.lua\b|sysbench(?![\w/]))")
_EXAMPLE_ROW = re.compile(r"(broken by [\d,]+ rows?), such as .*", re.DOTALL)
# What a script passes to `error` may hold rows. Lua's own errors do not.
_FROM_THE_SCRIPT = re.compile(
    r"(\.lua:\d+: )(?!error \d+: |attempt to |bad argument |assertion failed|module |the server closed|cannot open"
    r"|.* is not recorded with the campaign).*",
    re.DOTALL,
)
_OF_SYSBENCH = re.compile(
    r"`\w+' function failed|mysql_\w+\(\)|MySQL error|error \d+: |unable to connect|failed to (?:init|connect)"
    r"|(?:Thread|Worker threads?) (?:initialization|failed)|The event queue is full|sb_thread_create|[Ii]nvalid option"
    r"|Initializing worker threads|Threads started|\[ \d+s \] thds: |\S*\.lua:\d+: "
)
_WITHOUT_PLACE = re.compile(r"(function failed: )(?!.*\.lua:\d+: |.* is not recorded with the campaign).*")


def _server_error(found: re.Match[str]) -> str:
    code, message, statement = [*(part for part in found.groups() if part is not None), ""][:3]
    query = shown_fingerprint(statement)
    text = server_message(int(code), message, words_of(query), statement=statement)
    if (str(text), query) == (message, statement.lower()):
        return found[0]
    return f"error {code}: {text}{f', in: {query}' if query else ''}"


def masked_guest_log(text: str) -> str:
    """What sysbench printed while it ran on a server that already runs."""
    return _FAULT_LINE.sub(lambda line: without_accounts(line[0]), text)


def masked_sysbench_log(text: str) -> str:
    """One that is imported. It may also hold the command lines which made it."""
    text = without_logins(masked_guest_log(text))
    text = _FAULT_LINE.sub(lambda line: _SERVER_ERROR.sub(_server_error, line[0]), text)
    return _SCRIPT_FOLDER.sub(f"{HIDDEN}/", text) if ".lua" in text or "/sysbench" in text else text


def masked_output(line: str) -> str:
    """A line that sysbench printed while it ran a script on a user's data. What is not its own is the script's."""
    said = line.removeprefix("FATAL: ")
    shown = masked_failure(_WITHOUT_PLACE.sub(rf"\1{HIDDEN}", said)) if _OF_SYSBENCH.match(said) else HIDDEN
    return line.removesuffix(said) + shown


def masked_failure(line: str) -> str:
    """The whole text stays in the cell's sysbench.txt."""
    line = _SERVER_ERROR.sub(_server_error, _EXAMPLE_ROW.sub(r"\1", line))
    return _FROM_THE_SCRIPT.sub(rf"\1{HIDDEN}", line)
