"""A history as one page."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence

from innobench.analysis.metrics import METRICS
from innobench.jobs.history import answer_text, text
from innobench.jobs.history.model import History, LevelChange, Moment, Trend
from innobench.report import html, words
from innobench.report.document import (
    Block,
    Bullets,
    Claim,
    Claims,
    Code,
    Course,
    Document,
    Fold,
    Heading,
    Mark,
    Row,
    Section,
    Table,
    Text,
    Timeline,
)
from innobench.util.grouping import grouped
from innobench.util.text import count, listing

_LEGEND = (
    "Each dot is a campaign, and the lines are the levels between changes. A red or green line across the chart is a "
    "change for the worse or the better. A dotted one is a change of host, suite, settings or baseline. The vertical "
    "axes do not begin at zero."
)
_CAVEAT = "The vertical axis does not begin at zero. Lines across are changes: red for the worse, green for the better."


def _marks(history: History, trends: Sequence[Trend]) -> Iterator[Mark]:
    index = {moment.campaign: at for at, moment in enumerate(history.campaigns)}
    places = {trend.point for trend in trends}
    for change in history.changes:
        is_shown = (change.contender, change.metric) == (trends[0].contender, trends[0].metric)
        if is_shown and any(changed.point in places for changed in change.points):
            yield Mark(index[change.campaign], "worse" if change.worse else "better", text.amount(change))
    for campaign, events in grouped(history.events, lambda event: event.campaign).items():
        yield Mark(index[campaign], "other", f"Changed here: {listing(event.kind for event in events)}")


def _timelines(history: History, trends: Sequence[Trend]) -> Iterator[Timeline]:
    dates = [moment.date[:19] for moment in history.campaigns if moment.date]
    moments: Sequence[str | int] = dates
    if len(set(dates)) < len(history.campaigns):
        moments = range(1, len(history.campaigns) + 1)
    hints = [
        [text.when(moment.name, moment.date), moment.builds.get(trends[0].contender, "")]
        for moment in history.campaigns
    ]
    for (heading, metric), alike in grouped(trends, lambda trend: (trend.point.heading, trend.metric)).items():
        courses = [Course(trend.point.load, trend.values, trend.levels) for trend in alike]
        title, marks = f"{heading}: {METRICS[metric].name}", list(_marks(history, alike))
        yield Timeline(title, METRICS[metric].name, text.unit(alike[0]), list(moments), hints, courses, marks, _CAVEAT)


def _charts(history: History) -> Iterator[Block]:
    yield Text(_LEGEND, "note")
    lineages = grouped(history.series, lambda trend: trend.contender)
    for contender, trends in lineages.items():
        if contender != history.baseline:
            yield Heading(f"{contender} ÷ {history.baseline}" if history.baseline else contender)
            yield from _timelines(history, trends)
    if of_baseline := lineages.get(history.baseline or ""):
        yield Fold("The baseline's own figures, which also show the host", [*_timelines(history, of_baseline)])


def _figures(history: History) -> dict[str, list[str]]:
    """Columns for each contender's first metric, and any that changed: means over the points that it has most often."""
    columns = {}
    shown = {(change.contender, change.metric) for change in history.changes}
    shown |= {trend.contender: trend.metric for trend in reversed(history.series)}.items()
    trends = (trend for trend in history.series if (trend.contender, trend.metric) in shown)
    for (contender, _), followed in grouped(trends, lambda trend: (trend.contender, trend.metric)).items():
        nights = list(zip(*(trend.values for trend in followed), strict=True))
        shapes = Counter(shape for night in nights if any(shape := tuple(map(bool, night))))
        [(usual, _)] = shapes.most_common(1)
        values = ([value for value, wanted in zip(night, usual, strict=True) if wanted] for night in nights)
        over = f", mean of {sum(usual)} points" if sum(usual) > 1 else ""
        title = f"{contender}: {METRICS[followed[0].metric].name}, {text.unit(followed[0])}{over}"
        columns[title] = [words.number(statistics.geometric_mean(night) if all(night) else None) for night in values]
    return columns


def _change(history: History, moment: Moment, changes: Sequence[Sequence[LevelChange]]) -> str:
    """The signs stand for worse and better, whichever way the metric runs."""
    said = [f"{'▼' if any(change.worse for change in same) else '▲'} {text.headline(same)}" for same in changes]
    return " ".join([*said, *(["Left out, since it stands apart."] if moment.campaign in history.odd else [])])


def _campaigns(history: History) -> Fold:
    labels = list(dict.fromkeys(label for moment in history.campaigns for label in moment.builds))
    events = grouped(history.events, lambda event: event.campaign)
    changes, figures = grouped(text.together(history), lambda same: same[0].campaign), _figures(history)
    rows = [
        Row(
            [
                moment.name,
                (moment.date or words.GAP)[:16].replace("T", " "),
                _change(history, moment, changes.get(moment.campaign, [])),
                *(column[at] for column in figures.values()),
                *(moment.builds.get(label, words.GAP) for label in labels),
                " ".join(
                    [*(event.text for event in events.get(moment.campaign, [])), text.not_recorded(moment.unrecorded)]
                ).strip(),
            ]
        )
        for at, moment in enumerate(history.campaigns)
    ]
    columns = ["Campaign", "Date, UTC", "Change", *figures, *labels, "What else changed"]
    table = Table("", columns, rows[::-1], range(3, 3 + len(figures)))
    return Fold(f"{count(len(rows), 'campaign')}, the newest first", [table], open=len(rows) <= 15)


def _answer(history: History, command: str) -> Iterator[Block]:
    for part in reversed(list(answer_text.parts(history, command))):
        yield Claims([Claim("", part.lead, " ".join(part.sentences))])
        if part.command:
            yield Code(part.command)


def _changes(history: History) -> Iterator[Claim]:
    """A claim's link is made of its topic and its lead, so it still holds when later campaigns have been added."""
    names = {moment.campaign: moment.name for moment in history.campaigns}
    for changes in reversed(text.together(history)):
        first, said = changes[0], " ".join([text.headline(changes), *text.details(changes)])
        yield Claim(first.contender, text.when(names[first.campaign], first.date), said)


def render(history: History, command: str) -> str:
    """`command` is the one that gives this history."""
    remarks = text.remarks(history)
    sections = [
        Section("answer", "Losses and missing results", list(_answer(history, command))),
        Section("over-time", "Over time", list(_charts(history)) if history.series else []),
        Section("changes", "Changes, the newest first", [Claims(list(_changes(history)))] if history.changes else []),
        Section("campaigns", "Campaigns", [*([Bullets(remarks)] if remarks else []), _campaigns(history)]),
    ]
    document = Document(
        title="Results over time",
        summary=text.extent(history),
        facts=[],
        lead=[Text(answer_text.conclusion(history), "plain" if history.outcome == "passed" else "warning")],
        sections=[section for section in sections if section.blocks],
    )
    return html.render_history(document)
