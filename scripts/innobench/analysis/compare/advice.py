"""What to run next, when a campaign has decided no point."""

import math
import statistics

from innobench.analysis.compare.model import Comparison, PointJudgement, deciding_metric
from innobench.analysis.method import quieter_method
from innobench.analysis.metrics import goal_of
from innobench.results.reader import Campaign
from innobench.util.units import format_duration

_FIRST_REPEATS = 5


def next_step(campaign: Campaign, comparison: Comparison) -> str:
    """A paragraph, or nothing if some point has a verdict."""
    results = [result for result in comparison.points if result.metric == deciding_metric(result.point)]
    if not results or any(result.verdict != "inconclusive" for result in results):
        return ""
    return f"Every point is inconclusive. {_remedy(campaign, results)}"


def _again(option: str) -> str:
    return f"Next, run the same command with {option} and a new --out."


def _remedy(campaign: Campaign, results: list[PointJudgement]) -> str:
    planned = max(key.repeat for key in campaign.keys)
    if all(result.low is None for result in results):
        if planned == 1:
            return f"{_again(f'--repeats {_FIRST_REPEATS}')} A single run gets no verdict."
        return f"Too many cells were lost. Next, run the same command with --retry-failed --out {campaign.root}"
    needed = statistics.median_low(result.repeats_needed or math.inf for result in results if result.low is not None)
    more = f"{needed} repeats{_time(campaign, needed / planned)} should settle about half of the points"
    # The search for a goal needs the host alone.
    if not goal_of(campaign) and (quieter := quieter_method(campaign)):
        option, reason = quieter
        otherwise = f" Without it, {more}." if math.isfinite(needed) else ""
        return f"{_again(option)} {reason}{otherwise}"
    if math.isfinite(needed):
        return f"{_again(f'--repeats {needed}')} {more}. Or give the time that you have, such as --budget 1h."
    return "More repeats will not settle them at this noise. Next, run `innobench doctor`, and quieten the host."


def _time(campaign: Campaign, times: float) -> str:
    """How long `times` as many repeats would take. A long wait between cells is a pause of the campaign."""
    spans = sorted((cell.began, cell.ended) for cell in campaign.cells if cell.began and cell.ended)
    seconds, reached = 0.0, spans[0][0] if spans else 0.0
    for began, ended in spans:
        seconds += max(ended - (reached if began - reached < 3600 else began), 0)
        reached = max(reached, ended)
    return f" (about {format_duration(seconds * times)})" if seconds and math.isfinite(times) else ""
