"""The ways in which an attempt can fail, and how a rise in them is worded. This needs no library of analysis."""

from typing import Literal, NamedTuple

# The kinds are judged apart, so that a script which reconnects on purpose hides no errors.
FailureKind = Literal["errors", "reconnects", "failed-statements"]
FAILURE_NAMES: dict[FailureKind, str] = {
    "errors": "errors or retries",
    "reconnects": "reconnects",
    "failed-statements": "failed statements",
}


class Rise(NamedTuple):
    """The shares of the attempts that failed. A rise that is not `clear` is large, but the runs disagree about it."""

    kind: FailureKind
    share: float
    other_share: float
    clear: bool

    def than(self, other: str) -> str:
        shares = f"{share_text(self.share)} of its attempts, against {share_text(self.other_share)}"
        return f"more {FAILURE_NAMES[self.kind]} than {other} ({shares}{'' if self.clear else ', which may be noise'})"


def share_text(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 else f"{share * 100:.2g}%" if share >= 1e-6 else "0%"
