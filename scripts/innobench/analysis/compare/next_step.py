"""What to do after a comparison. The advice fits the first thing that stands in the way of an answer."""

import math
import shlex
import statistics
from collections.abc import Sequence

from innobench.analysis import raw
from innobench.analysis.compare.answer import by_contender, main_results
from innobench.analysis.compare.gate import Gate
from innobench.analysis.compare.model import Comparison, PointJudgement
from innobench.analysis.compare.ranking import worth_saying
from innobench.analysis.method import quieter_method
from innobench.analysis.metrics import goal_of
from innobench.results.reader import Campaign
from innobench.util.text import count
from innobench.util.units import format_duration

_FIRST_REPEATS = 5
_GET_KVM = "To measure, run it on a host with KVM. `innobench doctor --isolation vm` says how to get that."


def next_step(
    campaigns: Sequence[Campaign],
    comparison: Comparison,
    gate: Gate | None = None,
    otherwise: str = "",
    follow_up: str = "",
) -> str:
    """Sentences that follow "Next:". `otherwise` is the caller's own advice, which goes before any that is optional.

    A `follow_up` on a loss that was found goes before more repeats, unless a gate is open.
    """
    if gate and gate.outcome == "passed":
        return ""
    if any(contender.emulated for campaign in campaigns for contender in campaign.manifest.contenders):
        return " ".join(filter(None, [*map(_repair, campaigns), _GET_KVM]))
    results = [result for results in by_contender(comparison) for result in main_results(results)]
    needed = next(filter(None, map(_repair, campaigns)), "")
    if not needed and (gate.outcome == "undecided" if gate else not follow_up):
        needed = _settle(campaigns, comparison, results, gate)
    return " ".join(filter(None, [needed, follow_up, otherwise])) or _look_closer(campaigns, results)


def _folder(campaign: Campaign) -> str:
    return shlex.quote(str(campaign.given))


def _repair(campaign: Campaign) -> str:
    if campaign.manifest.origin == "import":
        return ""
    if campaign.manifest.shard:
        return "This is one shard. When the others have ended, join them all with `innobench merge`."
    statuses = {raw.outcome(campaign, key).status for key in campaign.keys}
    if "failed" in statuses:
        return f"To try the failed cells again, run the campaign with `--retry-failed --out {_folder(campaign)}`."
    if "missing" in statuses:
        return f"To measure the missing cells, run the whole campaign again with `--out {_folder(campaign)}`."
    return "To get figures where a rate was too high, run with lower --rates." if "unsustained" in statuses else ""


def _aim(comparison: Comparison, opened: list[PointJudgement], gate: Gate | None) -> str:
    """A gate or a sweep may be open although every point has a verdict."""
    if points := {result.point for result in opened}:
        return f"To decide the {count(len(points), 'open point').removeprefix('1 ')}"
    if gate and all(gap.is_harmless for gap in comparison.gaps):
        return "To decide the gate"
    rivals = (other for ranking in worth_saying(comparison.sweep) for other in ranking.others)
    return "To tell the best values apart" if any(other.verdict == "inconclusive" for other in rivals) else ""


def _settle(
    campaigns: Sequence[Campaign], comparison: Comparison, results: list[PointJudgement], gate: Gate | None
) -> str:
    campaign, opened = campaigns[-1], [result for result in results if result.verdict == "inconclusive"]
    if not (aim := _aim(comparison, opened, gate)):
        return ""
    if any(side.manifest.origin == "import" for side in campaigns):
        return f"{aim}, import the logs of more repeats."
    alone, planned = len(campaigns) == 1, max(map(campaign.manifest.repeat_in_group, campaign.keys))

    def again(option: str) -> str:
        return f"{aim}, run {'' if alone else 'both campaigns '}again with {option} and a new --out."

    if not (measured := [result for result in opened if result.low is not None]):
        return again(f"--repeats {_FIRST_REPEATS}" if opened and planned < _FIRST_REPEATS else "more --repeats")
    needed = statistics.median_low(result.repeats_advised or math.inf for result in measured)
    repeats = f"--repeats {needed}{_time(campaign, needed / planned) if alone else ''}" if needed < math.inf else ""
    # The search for a goal needs the host alone.
    if alone and not goal_of(campaign) and (quieter := quieter_method(campaign)):
        option, reason = quieter
        return f"{again(option)} {reason}" + (f" Without it, try {repeats}." if repeats else "")
    if repeats:
        return again(repeats) + (" That should decide about half." if len(measured) > 1 else "")
    return f"{aim}, lower the noise: follow `innobench doctor`, and raise --duration."


def _look_closer(campaigns: Sequence[Campaign], results: list[PointJudgement]) -> str:
    campaign = campaigns[-1]
    if len(campaigns) == 1 and len(campaign.contenders) == 1:
        return f"To compare it with a later campaign, run `innobench compare {_folder(campaign)} NEWER`."
    if len(campaigns) > 1:
        return f"To see both in charts, run `innobench report {' '.join(map(_folder, campaigns))}`."
    advice = f"Before you act on this, see what was unequal with `innobench audit {_folder(campaign)}`."
    can_profile = campaign.manifest.origin == "run" and all(side.can.watch for side in campaign.contenders.values())
    if can_profile and any(result.verdict in ("faster", "slower") for result in results):
        advice += " To see where the time goes, run again with --profile and a new --out."
    return advice


def _time(campaign: Campaign, times: float) -> str:
    """How long `times` as many repeats would take. A long wait between cells is a pause of the campaign."""
    spans = sorted((cell.began, cell.ended) for cell in campaign.cells if cell.began and cell.ended)
    seconds, reached = 0.0, spans[0][0] if spans else 0.0
    for began, ended in spans:
        seconds += max(ended - (reached if began - reached < 3600 else began), 0)
        reached = max(reached, ended)
    return f" (about {format_duration(seconds * times)})" if seconds else ""
