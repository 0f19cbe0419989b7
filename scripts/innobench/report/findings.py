"""Key findings, in each form that the page's filters can ask for. No finding names a contender that is hidden."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from innobench.report.caveats import caveats
from innobench.report.document import Claim, Item
from innobench.report.points import ReportContender, ReportPoint
from innobench.report.scope import Scope, covering, within


def finding(topic: str, lead: str, text: str, points: Sequence[ReportPoint], scope: Scope | None = None) -> Claim:
    """A claim that rests on `points`. It shows while all their contenders are in view."""
    covered = covering(points)
    return Claim(topic, lead, text, caveats(points), (scope or Scope()) & replace(covered, all_of=covered.contenders))


def with_parts(
    whole: Claim, opening: str, parts: Mapping[ReportContender, str], points: Sequence[ReportPoint] = ()
) -> list[Claim]:
    """The finding, and the one that takes its place when the reader hides a contender that it needs.

    That one has `opening`, and a line for each contender in view. It rests on `points`, if those are others.
    """
    needed = whole.scope.all_of
    if not parts or len({*needed, *(contender.index for contender in parts)}) == 1:
        return [whole]
    lines = [Item(opening), *(Item(f"{who.label}: {text}", within(contender=who)) for who, text in parts.items())]
    scope = replace(whole.scope, contenders=tuple(who.index for who in parts), all_of=(), without=needed)
    text = " ".join(line.text for line in lines)
    weaknesses = caveats(points) if points else whole.caveats
    return [whole, replace(whole, text=text, lines=lines, scope=scope, caveats=weaknesses)]


def in_scope(claims: Iterable[Claim], scope: Scope) -> list[Claim]:
    """With the values of `scope` in place of their own."""
    return [replace(claim, scope=scope & claim.scope) for claim in claims]
