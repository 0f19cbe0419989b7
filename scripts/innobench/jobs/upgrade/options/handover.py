"""The my.cnf that `upgrade` leaves for the user to install. It has production's places, but none of its secrets."""

import re
from dataclasses import dataclass

from innobench.privacy.options import is_harmless, is_secret
from innobench.settings.option_file import Fate, Line, text_of
from innobench.settings.options import Option, libraries
from innobench.settings.production import says_where

_NAMES_ONLY = re.compile(
    r"replicate_\w+|binlog_do_db|log_bin|relay_log|log_slow_queries|malloc_lib|wsrep_(?:provider|sst_method)"
    r"|\w+_(?:file|filename|file_data|file_path|dir|path)"
)


@dataclass(frozen=True)
class Handover:
    """`missing` names the options that the user must copy into `text`."""

    text: str
    missing: list[str]


def _stays(line: Line, option: Option) -> bool:
    name = option.variable
    if is_harmless(name, option.value or "") or libraries(option) or name.endswith("ssl_key"):
        return True
    # In another program's group, `user` is one half of a login.
    placed = says_where(name) and (line.for_a_server or name != "user")
    return not is_secret(name) and bool(placed or _NAMES_ONLY.fullmatch(name))


def handover(draft: list[Line]) -> Handover:
    """Comments are left out too, since people keep old passwords in them."""
    lines, missing = [], []
    for line in draft:
        if line.opens_group:
            lines += [line.becomes(""), line.becomes(f"[{line.group}]")]
        elif line.fate is Fate.NOT_FOLLOWED:
            lines.append(line.becomes(line.text))  # Production has the files that could not be read here.
        elif line.fate is not Fate.KEPT:
            lines.append(line)
        elif line.option and _stays(line, line.option) and not line.is_garbled:
            lines.append(line.becomes(line.written))
        elif line.option:
            lines.append(line.becomes(line.option.name, Fate.TO_COPY))
            missing.append(line.option.name if line.for_a_server else f"{line.option.name} under [{line.group}]")
    return Handover(text_of(lines).lstrip(), missing)
