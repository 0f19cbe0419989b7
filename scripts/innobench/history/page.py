"""A history as one page."""

from collections.abc import Iterator, Sequence

from innobench.analysis.compare.model import METRIC_NAMES
from innobench.grouping import grouped
from innobench.history import text
from innobench.history.model import History, Trend
from innobench.report import html, words
from innobench.report.document import (
    Block,
    Bullets,
    Claim,
    Claims,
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
from innobench.text import count, listing

_LEGEND = (
    "Each dot is a campaign, and the lines are the levels between changes. A red or green line across the chart is a "
    "change for the worse or the better. A dotted one is a change of host, suite, settings or baseline. The vertical "
    "axes do not begin at zero."
)
_CAVEAT = "The vertical axis does not begin at zero. Lines across are changes: red for the worse, green for the better."


def _marks(history: History, trends: Sequence[Trend]) -> Iterator[Mark]:
    index = {one.campaign: at for at, one in enumerate(history.campaigns)}
    places = {trend.point for trend in trends}
    for change in history.changes:
        own = (change.contender, change.metric) == (trends[0].contender, trends[0].metric)
        if own and any(one.point in places for one in change.points):
            yield Mark(index[change.campaign], "worse" if change.worse else "better", words.change(change.ratio))
    for campaign, events in grouped(history.events, lambda event: event.campaign).items():
        yield Mark(index[campaign], "other", f"Changed here: {listing(event.kind for event in events)}")


def _timelines(history: History, trends: Sequence[Trend]) -> Iterator[Timeline]:
    dates = [one.date[:19] for one in history.campaigns if one.date]
    moments: Sequence[str | int] = dates
    if len(set(dates)) < len(history.campaigns):
        moments = range(1, len(history.campaigns) + 1)
    hints = [[text.when(one.campaign, one.date), one.builds.get(trends[0].contender, "")] for one in history.campaigns]
    for (heading, metric), own in grouped(trends, lambda trend: (trend.point.heading, trend.metric)).items():
        courses = [Course(trend.point.load, trend.values, trend.levels) for trend in own]
        title, marks = f"{heading}: {METRIC_NAMES[metric]}", list(_marks(history, own))
        yield Timeline(title, text.unit(own[0]), list(moments), hints, courses, marks, _CAVEAT)


def _charts(history: History) -> Iterator[Block]:
    yield Text(_LEGEND, "note")
    lineages = grouped(history.series, lambda trend: trend.contender)
    for contender, trends in lineages.items():
        if contender != history.baseline:
            yield Heading(f"{contender} ÷ {history.baseline}" if history.baseline else contender)
            yield from _timelines(history, trends)
    if own := lineages.get(history.baseline or ""):
        yield Fold("The baseline's own figures, which show the host and are not judged", [*_timelines(history, own)])


def _campaigns(history: History) -> Fold:
    labels = list(dict.fromkeys(label for one in history.campaigns for label in one.builds))
    events = grouped(history.events, lambda event: event.campaign)
    rows = [
        Row(
            [
                one.campaign,
                (one.date or words.GAP)[:16].replace("T", " "),
                *(one.builds.get(label, words.GAP) for label in labels),
                " ".join(event.text for event in events.get(one.campaign, [])),
            ]
        )
        for one in reversed(history.campaigns)
    ]
    table = Table("", ["Campaign", "Date, UTC", *labels, "What else changed"], rows)
    return Fold(f"{count(len(rows), 'campaign')}, the newest first", [table], open=len(rows) <= 15)


def render(history: History) -> str:
    told = text.together(history)[::-1]
    claims = [Claim("", own[0].campaign, " ".join([text.headline(own), *text.details(own)])) for own in told]
    remarks = text.remarks(history)
    sections = [
        Section("over-time", "Over time", list(_charts(history))),
        Section("changes", "Changes, the newest first", [Claims(claims)] if claims else []),
        Section("campaigns", "Campaigns", [*([Bullets(remarks)] if remarks else []), _campaigns(history)]),
    ]
    newest = [own for own in told if own[0].campaign == told[0][0].campaign]
    since = [f"From {text.when(own[0].campaign, own[0].date)} on," for own in newest[:1]]
    document = Document(
        title="Results over time",
        summary=text.extent(history),
        facts=[],
        lead=[Text(" ".join([text.conclusion(history), *since, *map(text.headline, newest)]), "warning")],
        sections=[section for section in sections if section.blocks],
    )
    return html.render_history(document)
