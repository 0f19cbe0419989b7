"""From `--accept` and `--retire` to the entries that record them."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from innobench.jobs.history.model import Acceptance, History, Retirement
from innobench.util.errors import InputError
from innobench.util.text import listing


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
