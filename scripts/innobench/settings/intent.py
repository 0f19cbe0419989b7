"""From what a suite says to values that every contender can honour."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import compress

from pydantic import JsonValue

from innobench.model.contender import Contender
from innobench.settings.kinds import show
from innobench.settings.known import SETTINGS
from innobench.settings.known.file_io import ASYNC_IO, ON_SIMULATED_IO
from innobench.settings.known.tables import CHARACTER_SET, COLLATION
from innobench.settings.model import AUTO, BEST, COMMON, DEFAULT, PROBE, VENDOR, Target, Value
from innobench.settings.options import POOL_SIZE, normal_name
from innobench.settings.unit import Setting
from innobench.util.errors import InputError, nearest
from innobench.util.text import listing

_SPELLINGS = {"flush_neighbours": "flush_neighbors", "charset": "character_set"}


def setting_for(variable: str) -> Setting | None:
    """The setting that a server variable belongs to, preferring one that is named after it or leads with it."""
    owners = [setting for setting in SETTINGS.values() if variable in setting.options]
    return min(owners, key=lambda setting: setting.options.index(variable), default=None)


def setting_named(written: str) -> Setting | None:
    name = normal_name(written)
    return SETTINGS.get(_SPELLINGS.get(name, name))


def keywords(setting: Setting) -> list[str]:
    """The words that a setting takes beside its own values."""
    derived = ((AUTO, setting.auto), (PROBE, setting.probe), (VENDOR, setting.vendor))
    return [word for word, meant in derived if meant] + (
        [COMMON, BEST] if setting.kind.ranking or setting.fixed is not Setting.fixed else []
    )


def parse(raw: Mapping[str, object]) -> dict[str, JsonValue]:
    """A [settings] table in its one spelling."""
    parsed: dict[str, JsonValue] = {}
    for key, value in raw.items():
        if not (setting := setting_named(str(key))):
            raise InputError(f"there is no setting {key!r}", _suggestion(normal_name(str(key))))
        if setting.name in parsed:
            raise InputError(f"the setting {setting.name} is given twice, in different spellings", "Keep one of them.")
        parsed[setting.name] = _parse_value(setting, value)
    return parsed


def under_a_file(stated: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """Those of a suite's settings that hold for a contender with a whole my.cnf, which relies on the defaults."""
    return {name: value for name, value in stated.items() if value == VENDOR}


def _suggestion(name: str) -> str:
    if name in (POOL_SIZE, "buffer_pool_size", "buffer_pool"):
        return (
            'Each tier sets the buffer pool size: write tiers = ["2G"], or use --tiers. '
            'For one contender, write buffer_pool = "2G" beside its engine.'
        )
    if owner := setting_for(name):
        return f"Did you mean {owner.name}? A server's own option goes under my_cnf."
    if (advice := nearest(name.removeprefix("innodb_"), SETTINGS)).startswith("Did"):
        return advice
    return "docs/settings.md lists the settings. A server's own option goes under my_cnf."


def _parse_value(setting: Setting, value: object) -> Value:
    word, words = str(value).strip().lower(), [*keywords(setting), DEFAULT]
    if word in words:
        return word
    try:
        if word in (AUTO, PROBE, COMMON, BEST, VENDOR) or not isinstance(value, str | int | float):
            raise ValueError(f"it cannot be {value!r}")
        return setting.kind.parse(value)
    except ValueError as error:
        values = f"It takes {setting.kind.description}; or {', '.join(words)}."
        raise InputError(f"setting {setting.name}: {str(error)[:200]}", values) from None


def agree(contenders: list[Contender], *, probed_iops: int | None = None) -> tuple[list[Contender], list[str]]:
    """Replace `common` and `probe`, and refuse what an engine cannot honour. The notes say what was chosen.

    `best` and `auto` stay, so that the audit can tell a difference in ability from one that was asked for.
    """
    notes: list[str] = []
    targets = [Target(contender) for contender in contenders]
    left_open = [ASYNC_IO.stated(target) in (COMMON, BEST) for target in targets]
    for setting in SETTINGS.values():
        for word in (COMMON, PROBE):
            if not any(setting.stated(target) == word and setting.applies(target) for target in targets):
                continue
            value, note = _common(setting, targets) if word == COMMON else _probed(setting, probed_iops)
            notes.append(f"{setting.name} = {word}: {note}.")
            targets = [Target(_with(target.contender, setting, word, value)) for target in targets]
        for target in targets:
            _check(setting, target)
        chosen = [(target, setting.wanted(target)) for target in targets if setting.stated(target) == BEST]
        if len({value for _, value in chosen} - {None}) > 1:
            pairs = ((target.contender.label, show(value)) for target, value in chosen if value is not None)
            notes.append(f"{setting.name} = best: {by_value(pairs, complete=False)}.")
    for target in targets:
        _check_text(target)
    if any(ASYNC_IO.wanted(target) == "simulated" for target in compress(targets, left_open)):
        notes.append(ON_SIMULATED_IO)
    notes += [*dict.fromkeys(_notes_on_age(targets)), *_notes_on_defaults(targets)]
    return [target.contender for target in targets], notes


def _notes_on_age(targets: list[Target]) -> Iterator[str]:
    for target in targets:
        too_new = [setting for setting in SETTINGS.values() if setting.is_too_old(target)]
        if values := listing((f"{setting.name} = {show(setting.wanted(target))}" for setting in too_new), len(too_new)):
            yield f"{target.engine.id} is too old for some of the suite's settings, and runs with {values}."


def _with(contender: Contender, setting: Setting, word: str, value: Value) -> Contender:
    if contender.settings.get(setting.name) != word:
        return contender
    return contender.changed(settings={**contender.settings, setting.name: value})


def shared_values(setting: Setting, targets: list[Target]) -> list[Value]:
    """The values that all of these engines have, best first."""
    candidates = [*setting.kind.ranking, *(value for target in targets for value in setting.abilities(target))]
    return [value for value in candidates if all(setting.can(value, target) for target in targets)]


def _common(setting: Setting, everyone: list[Target]) -> tuple[Value, str]:
    targets = [target for target in everyone if setting.stated(target) == COMMON and setting.applies(target)]
    abilities = [setting.abilities(target) for target in targets]
    if not any(abilities):
        return (AUTO, "auto, since no contender is limited") if setting.auto else (DEFAULT, "no contender is limited")
    if not (shared := shared_values(setting, targets)):
        return BEST, "the contenders share no value, so each uses its best"
    if setting.on_host and len(abilities[0]) > 1 and all(ability == abilities[0] for ability in abilities):
        return BEST, f"{show(shared[0])}, which all contenders have, or their fall-back if the host refuses it"
    limited = [target.contender.label for target in targets if setting.abilities(target)[:1] == shared[:1]]
    because = f" ({', '.join(limited)} can do no better)" if 0 < len(limited) < len(targets) else ""
    return shared[0], f"{show(shared[0])}, the best that all contenders can do{because}"


def _probed(setting: Setting, iops: int | None) -> tuple[Value, str]:
    if not iops or setting.probe is None:
        return PROBE, "taken from a probe of the data directory when the campaign starts"
    return setting.probe(iops), f"{setting.probe(iops)}, for a disk of {iops} IOPS"


def _check(setting: Setting, target: Target) -> None:
    stated, value = setting.stated(target), setting.wanted(target)
    if setting.name == "x_plugin" and stated is True:
        raise InputError("x_plugin cannot be on: it would listen on every interface", "Set x_plugin = false.")
    if value is None or setting.can(value, target):
        return
    able = " or ".join(show(ability) for ability in setting.abilities(target))
    raise InputError(
        f"{target.engine.id} cannot honour {setting.name} = {show(value)}",
        f"It can do {able}." if able else "",
        f'Set {setting.name} = "common" for the best that all contenders can do, or set it for each contender.',
        engine=target.engine.id,
    )


def _check_text(target: Target) -> None:
    character_set, collation = CHARACTER_SET.wanted(target), COLLATION.wanted(target)
    if character_set and collation and str(collation).partition("_")[0] != character_set:
        raise InputError(
            f"collation {collation} does not belong to character_set {character_set}",
            f'Set a collation of {character_set}, or collation = "default".',
        )


def _notes_on_defaults(targets: list[Target]) -> Iterator[str]:
    sized = [target.contender for target in targets if any(line.variable == POOL_SIZE for line in target.file_options)]
    if labels := listing(contender.label for contender in sized if not contender.pool_bytes):
        yield f"{labels}: each tier's pool size replaces the {POOL_SIZE} in its my.cnf."
    if labels := listing(contender.label for contender in sized if contender.pool_bytes):
        yield f"{labels}: buffer_pool replaces the {POOL_SIZE} in its my.cnf."
    if labels := listing(target.contender.label for target in targets if target.is_dedicated):
        yield f"{labels}: innodb_dedicated_server does not size the buffer pool, since a campaign states that."
    if not all(COLLATION.expected(target) or CHARACTER_SET.expected(target) for target in targets):
        yield (
            "Unset settings take each build's own defaults. Some builds have another character set than the vendor's "
            'release, which character_set = "vendor" gives.'
        )


def by_value(pairs: Iterable[tuple[str, str]], *, complete: bool = True) -> str:
    """`2G for a, b; 4G for c` from pairs of label and value. If they name everyone, a long list is `the other 7`."""
    labels: dict[str, list[str]] = {}
    for label, value in pairs:
        labels.setdefault(value, []).append(label)
    most = max(labels, key=lambda value: len(labels[value]), default="")
    if complete and len(labels) > 1 and len(labels[most]) > 3:
        labels[most] = [f"the other {len(labels.pop(most))}"]
    return "; ".join(f"{value} for {', '.join(names)}" for value, names in labels.items())
