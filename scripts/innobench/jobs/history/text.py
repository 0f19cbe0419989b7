"""A history in words, and its newest figures for github-action-benchmark."""

import math
from collections.abc import Iterator, Sequence

from innobench.analysis.metrics import METRICS
from innobench.jobs.history import answer_text
from innobench.jobs.history.model import History, LevelChange, Trend
from innobench.report import words
from innobench.util.grouping import grouped
from innobench.util.text import count, listing, paragraph, wrap

_MOST_POINTS = 6


def unit(trend: Trend) -> str:
    return "ratio to the baseline" if trend.relative else METRICS[trend.metric].unit


def when(campaign: str, date: str | None) -> str:
    return f"{campaign} ({date[:10]})" if date else campaign


def extent(history: History) -> str:
    first, last = (when(moment.campaign, moment.date) for moment in (history.campaigns[0], history.campaigns[-1]))
    span = f"{count(len(history.campaigns), 'campaign')}, {'from ' if first != last else ''}{words.span(first, last)}."
    if history.baseline:
        return f"{span} Each contender is followed by its ratio to {history.baseline}."
    return f"{span} With no fixed baseline, each contender is followed by its own figures, and so with its host's."


def together(history: History) -> list[list[LevelChange]]:
    """The changes of one contender in one campaign are told as one."""
    return list(grouped(history.changes, lambda change: (change.campaign, change.contender)).values())


def amount(change: LevelChange) -> str:
    return words.change(change.ratio) + (f" (mean of {len(change.points)} points)" if change.points[1:] else "")


def headline(changes: Sequence[LevelChange]) -> str:
    parts = []
    for worse, alike in grouped(changes, lambda change: change.worse).items():
        amounts = listing(f"{METRICS[change.metric].name} {amount(change)}" for change in alike)
        parts.append(f"got {'worse' if worse else 'better'}: {amounts}")
    return f"{changes[0].contender} {', and '.join(parts)}."


def _at_points(change: LevelChange) -> Iterator[str]:
    largest = sorted(change.points, key=lambda at: -abs(math.log(at.ratio)))
    for heading, alike in grouped(largest[:_MOST_POINTS], lambda at: at.point.heading).items():
        loads = listing(f"{words.change(at.ratio)} with {at.point.load}" for at in alike)
        yield f"At {heading}, {METRICS[change.metric].name} is {loads}."
    if largest[_MOST_POINTS:]:
        yield f"It changed less at {count(len(largest) - _MOST_POINTS, 'further point')}."


def not_recorded(unrecorded: Sequence[str]) -> str:
    return f"Not recorded: {listing(f'the {what}' for what in unrecorded)}." if unrecorded else ""


def details(changes: Sequence[LevelChange]) -> Iterator[str]:
    """The first metric's change says when, and between which builds."""
    yield from (line for change in changes for line in _at_points(change))
    first = changes[0]
    if first.earliest != first.latest:
        yield f"It may have begun in any campaign from {first.earliest} to {first.latest}."
    if first.campaigns_since == 1:
        yield "Only one campaign shows it, which may also have been disturbed."
    if first.build_before == first.build_after:
        yield f"The build stayed {first.build_after}."
    else:
        yield f"The build went from {first.build_before} to {first.build_after}."
    for event in dict.fromkeys(event for change in changes for event in change.coincides):
        yield event.text if event.campaign == first.campaign else f"In {event.campaign}: {event.text}"
    if first.unrecorded:
        yield f"{not_recorded(first.unrecorded)} The cause may also lie there."


def remarks(history: History) -> list[str]:
    odd = [f"Left out, as a single campaign that stands apart: {listing(history.odd, 5)}."] if history.odd else []
    return [*odd, *history.notes]


def as_text(history: History, command: str) -> str:
    parts = [wrap(extent(history))]
    for changes in together(history):
        heading = wrap(f"{when(changes[0].campaign, changes[0].date)}: {headline(changes)}")
        parts.append(f"{heading}\n{paragraph(details(changes), '  ')}")
    return "\n\n".join(filter(None, [*parts, paragraph(remarks(history)), answer_text.as_text(history, command)]))


def for_github_action_benchmark(history: History) -> list[dict[str, object]]:
    """That tool takes one campaign at a time, and metrics of one direction. So these have the first metric's.

    It joins its figures by name, so a name has a label, which may change with the build, only where it needs one.
    """
    newest, entries = history.campaigns[-1], list[dict[str, object]]()
    for trend in history.series:
        same_way = METRICS[trend.metric].better == METRICS[history.series[0].metric].better
        if same_way and trend.contender != history.baseline and (value := trend.values[-1]):
            whose = f"{trend.contender}: " if len(newest.builds.keys() - {history.baseline}) > 1 else ""
            name = f"{whose}{METRICS[trend.metric].name}, {trend.point}"
            spread = {"range": f"± {value * error:.3g}"} if (error := trend.errors[-1]) else {}
            build = newest.builds[trend.contender]
            entries.append({"name": name, "unit": unit(trend), "value": value, **spread, "extra": build})
    return entries
