"""The answer in sentences and tables, for the terminal and for the report."""

from collections.abc import Iterator

from innobench.analysis.compare.text import figure
from innobench.analysis.metrics import METRICS
from innobench.jobs.tune.answer import Answer, EngineAnswer
from innobench.jobs.tune.search.gains import Gain
from innobench.jobs.tune.search.model import Changes
from innobench.util.terminal import COLOURS, WARNING, Block, Line, Table, paragraph
from innobench.util.text import count, listing
from innobench.util.units import format_duration, format_size

_CHARGED = " That is more than the gain, which leaves out all that may come from putting off flushing and purge."
CHANGE_COLUMNS = ("option", "start", "best", "gain (95% interval)")


def as_lines(changes: Changes) -> str:
    return listing((f"{name}={value}" for name, value in changes.items()), len(changes))


def gain_text(gain: Gain | EngineAnswer) -> str:
    digits = 1 if max(abs(gain.low - 1), abs(gain.ratio - 1)) < 0.1 or abs(gain.low - 1) < 0.01 else 0
    ratio, low, high = (f"{min(value, 1e4) - 1:+,.{digits}%}" for value in (gain.ratio, gain.low, gain.high))
    return f"{ratio} ({low} to {high})"


def change_rows(engine: EngineAnswer) -> list[list[str]]:
    return [[effect.option, effect.before, effect.value, gain_text(effect)] for effect in engine.effects]


def reasons(engine: EngineAnswer) -> Iterator[str]:
    for effect in engine.effects:
        yield f"{effect.option}: {effect.reason}" + (f" It needs {as_lines(effect.along)}." if effect.along else "")


def scope(engine: EngineAnswer) -> Iterator[str]:
    """What the search covered."""
    effort = f"{count(engine.runs, 'run')} and {format_duration(engine.seconds)}"
    done = f"Tried {count(len(engine.tried), 'option')} in {effort}."
    missed = engine.may_have_missed
    yield done + (
        f" An option that gives less than about {max(missed, 0.01):.0%} may have been missed." if missed else ""
    )
    if engine.untried:
        yield f"The budget was too short to try {listing(engine.untried)}."
    for change in engine.promising:
        yield (
            f"{change.option}={change.value} may give about {change.ratio - 1:+.0%}, but the budget was too short to "
            "decide that, so it is not in the file."
        )
    if engine.excluded:
        yield f"Left alone, as you asked: {listing(engine.excluded, 6)}."
    if engine.fixed:
        yield f"The start and the file both have {as_lines(engine.fixed)}, as you asked. That was not judged."
    for refused in engine.refused:
        yield f"Refused {refused.option}={refused.value}, since {refused.problem}."
    if lost := engine.unproved:
        why = lost.problem or (f"its proof gave {gain_text(lost.gain)}" if lost.gain else "its proof has too few runs")
        yield f"The search ended with {as_lines(lost.changes)}, but {why}."


def on_memory(engine: EngineAnswer, limit: int) -> str:
    beyond = ", which is over the limit" if engine.all_connections_bytes > limit else ""
    return (
        f"With its buffer pool of {format_size(engine.pool_bytes)} full, it takes {format_size(engine.memory_bytes)} "
        f"of the {format_size(limit)} allowed. "
        f"If all {engine.connections:,} connections used their buffers at once, it could take "
        f"{format_size(engine.all_connections_bytes)}{beyond}."
    )


def headline(engine: EngineAnswer, metric: str) -> str:
    if engine.verdict == "inconclusive":
        likely = engine.promising or (engine.unproved and not engine.unproved.problem)
        why = "the best one that was found could not be proved" if likely else "too little was measured"
        return f"It is not known whether a better setting exists, since {why}. Raise --budget, with a new --out."
    if engine.verdict != "faster":
        return "No better setting was found." + ("" if engine.fixed else " The file's options are unchanged.")
    made = f"{count(len(engine.effects), 'change')} raise{'s' * (len(engine.effects) == 1)} the {METRICS[metric].name}"
    runs = f"{count(engine.repeats, 'pair')} of fresh servers{' in turns' * engine.interleaved}"
    charged = engine.best / engine.start > 1.01 * engine.ratio
    return (
        f"{made} by {gain_text(engine)}. On {runs}, it went from {figure(engine.start)} to {figure(engine.best)} TPS."
        + _CHARGED * charged
    )


def at_best(answer: Answer) -> Iterator[str]:
    for side in answer.at_best:
        gain = Gain(ratio=side.ratio, low=side.low or 0, high=side.high or 1e4, repeats=side.repeats)
        if side.not_at_best:
            yield (
                f"It is not known whether {side.contender} or {side.baseline} is faster at its best, since the tuning "
                f"of {listing(side.not_at_best)} has no answer."
            )
            continue
        relation = {"equivalent": "is equivalent to", "inconclusive": "cannot be told apart from"}
        yield (
            f"At their best, {side.contender} {relation.get(side.verdict, f'is {side.verdict} than')} {side.baseline}: "
            f"{gain_text(gain)} in {METRICS[answer.metric].name}."
        )


def opening(answer: Answer) -> list[str]:
    return [f"Tuned for {answer.point}. Other data, loads and hosts may need other values.", *answer.notes]


def blocks(answer: Answer) -> Iterator[Block]:
    """The answer comes last."""
    yield paragraph(opening(answer))
    for engine in answer.engines:
        if engine.effects:
            title = f"{engine.contender}: each change against the best configuration without it"
            yield Table(title, [CHANGE_COLUMNS, *change_rows(engine)], "<>>>")
        yield [
            *([] if engine.effects else [Line(f"{engine.contender}:")]),
            *paragraph([*reasons(engine), *scope(engine), on_memory(engine, answer.memory_limit_bytes)], indent="  "),
            *paragraph((f"Caution: {caution}" for caution in engine.cautions), WARNING, "  "),
        ]
    ending = []
    for engine in answer.engines:
        ending.append(Line(f"{engine.contender}: {headline(engine, answer.metric)}", COLOURS[engine.verdict]))
        ending.append(Line(f"Its my.cnf is {engine.file}", indent="  "))
    yield [*ending, *paragraph(at_best(answer), "bold")]
