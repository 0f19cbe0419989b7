"""A history's answer in words: the losses that stand, what is missing, and what the user has accepted."""

import math
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from innobench.analysis.failures import FAILURE_NAMES, share_text
from innobench.analysis.metrics import METRICS
from innobench.jobs.history.model import Acceptance, History, Loss, Missing, PlaceLoss, Retirement
from innobench.report import words
from innobench.util.grouping import grouped
from innobench.util.text import capitalised, count, listing, printable, wrap

# It stands in a printed command, and is refused as a reason.
NO_REASON = "WHY"
_MOST_POINTS = 3


class AnswerPart(NamedTuple):
    lead: str
    sentences: list[str]
    command: str = ""


def _amount(loss: PlaceLoss) -> str:
    if loss.ratio is not None:
        return words.change(loss.ratio)
    return f"{share_text(loss.share or 0)} of the attempts, up from {share_text(loss.share_before or 0)},"


def _sentence(loss: Loss) -> str:
    largest = sorted(loss.points, key=lambda point: -(point.share or abs(math.log(point.ratio or 1))))
    places = [f"{_amount(point)} at {point.point}" for point in largest[:_MOST_POINTS]]
    places += [f"less at {count(len(largest) - _MOST_POINTS, 'further point')}"] if largest[_MOST_POINTS:] else []
    names = {key: metric.name for key, metric in METRICS.items()} | FAILURE_NAMES
    return f"{capitalised(names[loss.metric])}: {'; '.join(places)}."


def _why(entry: Acceptance | Retirement) -> str:
    return f"The reason{f', from {entry.date}' if entry.date else ''}: {entry.reason}"


def _with_options(command: str, option: str, names: Sequence[str]) -> str:
    return " ".join([command, *(f"{option}={shlex.quote(name)}" for name in names), "--reason", NO_REASON])


def _losses(losses: Sequence[Loss], command: str) -> AnswerPart:
    first = losses[0]
    sentences = [f"{first.contender}, since {first.campaign}.", *map(_sentence, losses)]
    if first.accepted:
        return AnswerPart("Accepted loss", [*sentences, _why(first.accepted)])
    if not (shown := any(loss.shown for loss in losses)):
        sentences.append("That is too much to pass, but it may be noise or the host.")
    sentences.append(f"To accept it, run this with your reason in place of {NO_REASON}:")
    lead = "Standing loss" if shown else "Possible loss"
    return AnswerPart(lead, sentences, _with_options(command, "--accept", [first.id]))


def _missing(missing: Missing, command: str) -> AnswerPart:
    places = [str(place) for place in missing.points[:_MOST_POINTS]]
    places += [count(len(missing.points) - _MOST_POINTS, "further point")] if missing.points[_MOST_POINTS:] else []
    sentence = f"{missing.contender} at {'every point' if missing.everywhere else '; '.join(places)}: {missing.reason}"
    if missing.retired:
        return AnswerPart("Retired", [sentence, _why(missing.retired)])
    if not missing.ids:
        return AnswerPart("Too few campaigns" if missing.kind == "too-few" else "Missing", [sentence])
    advice = f"If that is on purpose, run this with your reason in place of {NO_REASON}:"
    return AnswerPart("Missing", [sentence, advice], _with_options(command, "--retire", missing.ids))


def parts(history: History, command: str) -> Iterator[AnswerPart]:
    """What is settled comes first, and the losses that stand last. `command` is the one that gives this history."""
    for entry in history.unused:
        text = f"The loss of {entry.contender} since {entry.since} was made good, has grown, or is not in this history."
        yield AnswerPart("Unused acceptance", [text, _why(entry)])
    settled = grouped((loss for loss in history.losses if loss.accepted), lambda loss: (loss.id, id(loss.accepted)))
    yield from (_losses(same, command) for same in settled.values())
    for missing in sorted(history.missing, key=lambda missing: not missing.retired):
        yield _missing(missing, command)
    yield from (_losses(same, command) for same in grouped(history.open_losses, lambda loss: loss.id).values())


def conclusion(history: History) -> str:
    """It says that nothing changed only if everything was measured."""
    standing = [loss.contender for loss in history.open_losses if loss.shown]
    doubts = {
        "there may be a loss on": [loss.contender for loss in history.open_losses if loss.contender not in standing],
        "results are missing for": [lack.contender for lack in history.open_missing if lack.kind != "too-few"],
        "there are too few campaigns for": [lack.contender for lack in history.open_missing if lack.kind == "too-few"],
    }
    unknown = "; ".join(f"{text} {listing(labels, 3)}" for text, labels in doubts.items() if labels)
    if standing:
        newest = " The newest change is for the worse." if history.newest_is_worse else ""
        return f"A loss still stands on {listing(standing, 3)}.{newest}" + (f" Also, {unknown}." if unknown else "")
    if unknown:
        return f"The answer is unknown: {unknown}."
    retired = " What was retired is left out." if history.missing else ""
    if accepted := len({loss.id for loss in history.losses}):
        return f"No loss stands, apart from {accepted:,} that {'was' if accepted == 1 else 'were'} accepted.{retired}"
    if history.changes:
        return f"No loss stands.{retired}"
    return f"No change was found in {listing(METRICS[trend.metric].name for trend in history.series)}.{retired}"


def as_text(history: History, command: str) -> str:
    paragraphs = []
    for part in parts(history, command):
        first, *rest = part.sentences
        lines = [wrap(f"{part.lead}: {first}"), *(wrap(sentence, "  ") for sentence in rest)]
        paragraphs.append("\n".join([*lines, *([f"    {printable(part.command)}"] if part.command else [])]))
    return "\n\n".join([*paragraphs, wrap(conclusion(history))])
