"""The file in which users record the losses that they accept, and what they no longer measure."""

import os
import tomllib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ConfigDict, ValidationError

from innobench.jobs.history.model import Acceptance, History, Retirement
from innobench.results.targets import is_campaign
from innobench.util.errors import InputError
from innobench.util.paths import exists
from innobench.util.record import Record
from innobench.util.text import decode, listing

NAME = "accepted-losses.toml"
_HEAD = "# Losses and retirements that `innobench history` accepts. To take one back, remove its entry.\n"
_ELSEWHERE = "Mend it, or name another file with --accepted. It was not changed."


class Accepted(Record):
    model_config = ConfigDict(extra="forbid")

    loss: list[Acceptance] = []
    retired: list[Retirement] = []


def default_file(campaigns: Sequence[Path]) -> Path:
    """In the folder that holds the campaigns, or else in the current one."""
    holders = {os.path.normpath(campaign / "..") for campaign in campaigns}
    return Path(holders.pop() if len(holders) == 1 else "") / NAME


def _parse(path: Path, text: str) -> Accepted:
    try:
        return Accepted.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        cause = str(error)
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
        cause = f"{place}: {first['msg']}"
    raise InputError(f"{path} is not a valid file of accepted losses", cause, _ELSEWHERE)


def _content(path: Path) -> bytes:
    if not exists(path):
        return b""
    if not path.is_file():
        raise InputError(f"{path} is not a regular file", f"Give --accepted a file, such as {NAME}.")
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}", "Give --accepted a file that you can read.") from None


def _text(path: Path) -> str:
    try:
        return decode(_content(path))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not a file of accepted losses: it is not text", _ELSEWHERE) from None


def read(path: Path) -> Accepted:
    """A file that is not there yet accepts nothing."""
    return _parse(path, _text(path))


def _value(value: str | list[str]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    plain = value.encode(errors="replace").decode()
    escaped = (sign if sign.isprintable() else f"\\U{ord(sign):08x}" for sign in plain.replace("\\", "\\\\"))
    return '"' + "".join(escaped).replace('"', '\\"') + '"'


def as_entry(record: Acceptance | Retirement) -> str:
    lines = (f"{key} = {_value(value)}\n" for key, value in record.model_dump().items() if value)
    return f"[[{'loss' if isinstance(record, Acceptance) else 'retired'}]]\n{''.join(lines)}"


def add(path: Path, records: Sequence[Acceptance | Retirement]) -> None:
    """They are appended, so the user's comments stay."""
    if campaign := next((folder for folder in path.resolve().parents if is_campaign(folder)), None):
        raise InputError(f"{path} would change the campaign {campaign}", "Name a file outside it with --accepted.")
    before = _text(path)
    # Notes in Markdown can look like a TOML file that has only comments.
    if before.strip() and path.suffix != ".toml" and _HEAD.strip() not in before and _parse(path, before) == Accepted():
        raise InputError(f"{path} is not a file of accepted losses: it has no entry", _ELSEWHERE)
    added = ("\n" if before and not before.endswith("\n") else "") + ("" if before.strip() else _HEAD)
    added += "".join(f"\n{as_entry(record)}" for record in records)
    _parse(path, before + added)
    if not decode(_content(path) + added.encode(), "replace").endswith(added.lstrip()):
        raise InputError(f"{path} is not in UTF-8, so nothing can be added to it", _ELSEWHERE)
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write(added)
    except OSError as error:
        fix = "Give --accepted a file that you can write."
        raise InputError(f"cannot write {path}: {error.strerror}", fix) from None


def _unknown(option: str, wanted: str, known: Sequence[str], nothing: str) -> InputError:
    advice = f"Choose from: {listing(known)}." if known else nothing
    return InputError(
        f"{option}: the history has nothing open that is called {wanted}", advice, "Nothing was recorded."
    )


def entries(
    history: History, accept: Sequence[str], retire: Sequence[str], reason: str
) -> Iterator[Acceptance | Retirement]:
    """Only what the history reports can be accepted. What already is needs no second entry."""
    newest, today = history.campaigns[-1].name, datetime.now(UTC).date().isoformat()
    for wanted in dict.fromkeys(accept):
        if not any(loss.id == wanted for loss in history.losses):
            raise _unknown("--accept", wanted, [loss.id for loss in history.open_losses], "No loss stands.")
        if losses := [loss for loss in history.open_losses if loss.id == wanted]:
            since = next(moment.name for moment in history.campaigns if moment.campaign == losses[0].campaign)
            yield Acceptance(
                contender=wanted.removesuffix(f"@{since}"),
                since=since,
                through=newest,
                metrics=list(dict.fromkeys(loss.metric for loss in losses)),
                reason=reason,
                date=today,
            )
    for wanted in dict.fromkeys(retire):
        if not (dropped := [missing for missing in history.missing if wanted in missing.ids]):
            known = [name for missing in history.open_missing for name in missing.ids]
            raise _unknown("--retire", wanted, known, "Only what the newest campaigns no longer plan can be retired.")
        if not all(missing.retired for missing in dropped):
            what = {"contender" if wanted == dropped[0].contender else "point": wanted}
            yield Retirement(**what, after=newest, reason=reason, date=today)
