"""Crossing the contenders with the values of a sweep."""

import re
from collections.abc import Iterator, Sequence

from innobench import settings
from innobench.model.contender import Contender, Swept
from innobench.settings.intent import setting_for
from innobench.settings.kinds import show
from innobench.settings.known import SETTINGS
from innobench.settings.model import DEFAULT, Target
from innobench.settings.options import Option
from innobench.suite.schema import MAX_CONTENDERS, ContenderSpec, Suite
from innobench.suite.values import LONGEST_LINE
from innobench.util.errors import InputError, nearest
from innobench.util.text import listing


def split_baseline(suite: Suite) -> tuple[Suite, str | None]:
    """A baseline such as `mysql-8.4 io_capacity=1000`, as the suite with that contender for it, and the value."""
    for name, values in suite.sweep.items():
        if found := re.fullmatch(rf"(.*?) *\b{re.escape(name)}=(.*)", suite.baseline or "", re.IGNORECASE):
            if not (value := next((swept for swept in values if swept.lower() == found[2].lower()), None)):
                raise InputError(f"the baseline's {name}={found[2]} is not in the sweep", nearest(found[2], values))
            return suite.changed(baseline=found[1] or None), value
    return suite, None


def _label(subject: str, name: str, value: str, number: int) -> str:
    label = f"{subject} {name}={value}"
    return label if len(label) <= LONGEST_LINE else f"{label[: LONGEST_LINE - 12]}… value {number}"


def _rival_options(contender: Contender, name: str) -> list[str]:
    """The user's own options that would win over what is swept."""
    variables = SETTINGS[name].options if name in SETTINGS else (Option(name).variable,)
    in_file = [option.variable for option in Target(contender).file_options] if name in SETTINGS else []
    return [option for option in (*contender.my_cnf, *in_file) if Option(option).variable in variables]


def _change(contender: Contender, name: str, value: str) -> tuple[dict[str, object], dict[str, str]]:
    """The settings and the raw options that give it this value."""
    cleared = dict.fromkeys(_rival_options(contender, name), DEFAULT)
    return (dict(settings.parse({name: value})), cleared) if name in SETTINGS else ({}, cleared | {name: value})


def _objections(contender: Contender, name: str, values: Sequence[str]) -> Iterator[str]:
    for value in values if name in SETTINGS else ():
        stated, options = _change(contender, name, value)
        changed = contender.changed(settings={**contender.settings, **stated}, my_cnf={**contender.my_cnf, **options})
        setting, target = SETTINGS[name], Target(changed)
        if not setting.applies(target):
            yield f"{name} has no effect on {contender.label}, given its {listing(setting.follows) or 'release'}."
        elif (wanted := setting.wanted(target)) is not None and not setting.can(wanted, target):
            able = listing(map(show, setting.abilities(target)), last="or")
            yield f"{contender.label} cannot run with {name} = {value}." + (f" It can do {able}." if able else "")


def _notes(entered: Sequence[Contender], name: str) -> Iterator[str]:
    if name not in SETTINGS and not setting_for(name):
        close = nearest(name, SETTINGS)
        hint = f" {close}" if close.startswith("Did") and not name.startswith("innodb") else ""
        yield f"{name} is not one of innobench's settings, so it is swept as the server's own option.{hint}"
    for contender in entered:
        if not contender.can.configure:
            yield f"{contender.label} keeps its own {name}, and is measured once beside the sweep."
        elif rivals := _rival_options(contender, name):
            yield f"For {contender.label}, the sweep takes the place of the option {listing(rivals)}."


def crossed(suite: Suite, entered: Sequence[Contender], baseline_value: str | None) -> tuple[Suite, list[str]]:
    """The suite with a contender for each of its own and each value, and notes. `entered` are its contenders.

    The result has no `sweep` of its own, so it stands for the same campaign when it is planned again.
    """
    [(name, values)] = suite.sweep.items()
    if not (pinned := [contender for contender in entered if contender.can.configure]):
        raise InputError(f"{name} cannot be swept on a server that already runs", "Add a contender with an engine.")
    if objections := list(dict.fromkeys(line for contender in pinned for line in _objections(contender, name, values))):
        fix = "Leave out those values, or choose other contenders with --engines."
        raise InputError(f"{name} cannot be swept over {', '.join(values)}", *objections, fix)
    specs: list[ContenderSpec] = []
    baseline = suite.baseline
    for spec, contender in zip(suite.contenders, entered, strict=True):
        specs += [] if contender.can.configure else [spec]
        for number, value in enumerate(values if contender.can.configure else (), 1):
            stated, options = _change(contender, name, value)
            label = _label(contender.label, name, value, number)
            specs.append(
                spec.changed(
                    label=label,
                    settings={**spec.settings, **stated},
                    my_cnf={**spec.my_cnf, **options},
                    swept=Swept(name=name, value=value, subject=contender.label),
                )
            )
            if contender.label == suite.baseline and value == (baseline_value or values[0]):
                baseline = label
    if len(specs) > MAX_CONTENDERS:
        raise InputError(
            f"the sweep makes {len(specs)} contenders, and the limit is {MAX_CONTENDERS}",
            "Use fewer values or engines.",
        )
    return suite.changed(contenders=specs, baseline=baseline, sweep={}), [*_notes(entered, name)]
