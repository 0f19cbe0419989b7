"""Settings that were unequal, options that were not taken as written, and whether the suite meant either."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial

from innobench.analysis.audit.evidence import Group, Witness, differ, spread, values_of
from innobench.analysis.audit.model import Inequality, Reason
from innobench.analysis.audit.places import locate
from innobench.model.cell import Mismatch
from innobench.results.reader import Campaign
from innobench.settings import readback
from innobench.settings.intent import setting_for, shared_values
from innobench.settings.kinds import show
from innobench.settings.known import SETTINGS
from innobench.settings.known.server import TLS
from innobench.settings.model import AUTO, BEST, DEFAULT, Target
from innobench.settings.option_file import read_file
from innobench.settings.options import POOL_SIZE, Option
from innobench.settings.server_files import shown_file
from innobench.settings.unit import Setting
from innobench.settings.verify import is_tolerated
from innobench.util.grouping import grouped
from innobench.util.units import format_size

# The causes of a difference in one setting, gravest first.
_CAUSES: dict[str, tuple[Reason, str]] = {
    "unstated": ("unintended", "The suite does not set this, so each engine used its default."),
    "options": ("unintended", "They were given the same options, but these had different effects."),
    "imported": ("unintended", "The imported files give no reason for this."),
    "failed": ("unintended", "The suite asked the same of them."),
    "changed": ("unintended", "It changed while the campaign ran."),
    "connected": ("connected", "A server that already runs keeps its own."),
    "tolerated": ("asked", "This is allowed by the suite."),
    "default": ("asked", "The suite leaves it to each engine."),
    "asked": ("asked", "The suite asks for this."),
    "best": ("ability", "Each uses the best that it has."),
    "unable": ("ability", "These engines share no value."),
    "older": ("ability", "The older releases cannot do what the suite asks."),
}


def effective(setting: Setting, witness: Witness) -> str | None:
    if setting is TLS and (connected := witness.target.contender.connected):
        return show(bool(connected.tls))  # its counters also tell of other people's logins
    value = setting.effective(witness.seen, witness.target)
    return None if value is None else show(value)


def _request(setting: Setting, target: Target) -> Hashable:
    """All that the suite said to one contender that bears on a setting."""
    related = [setting, *(SETTINGS[name] for name in setting.follows)]
    raw = tuple((option, target.raw.get(option)) for each in related for option in each.options)
    return tuple(each.stated(target) for each in related), raw, target.contender.my_cnf_text


def _cause(setting: Setting, alike: Group) -> str | None:
    """Why contenders that were all told the same still differed, if they did."""
    read = partial(effective, setting)
    if not differ(values_of(alike, read)):
        return None
    stated = setting.stated(alike[0].target)
    free = [witness for witness in alike if setting.only(witness.target) is None]
    if stated in (BEST, AUTO):
        # Those with equal abilities must still agree, or the host took one's best away.
        peers = grouped(alike, lambda witness: tuple(setting.abilities(witness.target)))
        if not any(differ(values_of(group, read)) for group in peers.values()):
            return "best"
    if stated == DEFAULT or (stated is None and alike[0].target.contender.my_cnf_text is not None):
        return "default"
    untolerated = [witness for witness in alike if not _tolerates(setting, witness)]
    if not differ(values_of(untolerated, read)):
        return "tolerated"
    limited = len(free) < len(alike) and not shared_values(setting, [witness.target for witness in alike])
    if limited and not differ(values_of(free, read)):
        return "unable"
    if not differ(values_of([witness for witness in alike if not setting.is_too_old(witness.target)], read)):
        return "older"
    if setting.name in alike[0].target.contender.settings:
        return "failed"
    return "options" if alike[0].target.raw.keys() & setting.options else "unstated"


def _tolerates(setting: Setting, witness: Witness) -> bool:
    """By the setting's name, or by that of an option of it which this server really departed from."""
    departed = (mismatch.name for mismatch in witness.start.mismatches if mismatch.tolerated)
    return is_tolerated(witness.target.contender, setting.name) or any(name in setting.options for name in departed)


def _of_connected(group: Group, read: Callable[[Witness], str | None]) -> set[str]:
    """The cause of a difference among these, if one of them already ran."""
    own = grouped((one for one in group if one.target.contender.connected), lambda one: one.start.contender)
    return {"changed" if differ(values_of(starts, read)) else "connected" for starts in own.values()}


def _pinned(group: Group) -> Group:
    return [witness for witness in group if not witness.target.contender.connected]


def _causes(setting: Setting, everyone: Group) -> set[str]:
    group = _pinned(everyone)
    told = grouped(group, lambda witness: _request(setting, witness.target))
    causes = {cause for alike in told.values() if (cause := _cause(setting, alike))}
    read = partial(effective, setting)
    if len({frozenset(value for _, value in values_of(alike, read)) for alike in told.values()} - {frozenset()}) > 1:
        causes.add("tolerated" if any(_tolerates(setting, witness) for witness in group) else "asked")
    return causes | _of_connected(everyone, read)


def compare_settings(campaign: Campaign, groups: list[Group]) -> tuple[list[Inequality], dict[str, str]]:
    """The settings that differed, and the values of those that did not."""
    differences, equal = list(_pool_sizes(campaign, groups)), {}
    for name, setting in SETTINGS.items():
        read = [(group, values_of(group, partial(effective, setting))) for group in groups]
        if unequal := [(group, pairs) for group, pairs in read if differ(pairs)]:
            causes = set().union(*(_causes(setting, group) for group, _ in unequal))
            cause = next(cause for cause in _CAUSES if cause in causes)
            found = locate(campaign, name, groups, unequal)
            reason, why = _CAUSES["imported" if cause == "unstated" and campaign.manifest.origin == "import" else cause]
            differences.append(
                Inequality(
                    subject=name,
                    kind="setting",
                    reason=reason,
                    values=found.values,
                    tiers=found.tiers,
                    sentence=f"{found.sentence} {why}",
                    tolerated=cause == "tolerated",
                )
            )
        elif read and all(len(pairs) == len(group) for group, pairs in read):
            equal[name] = " or ".join(dict.fromkeys(pairs[0][1] for _, pairs in read))
    heard = {witness.start.contender for group in groups for witness in group}
    return differences, equal if heard == campaign.contenders.keys() else {}


def beyond_its_release(campaign: Campaign, difference: Inequality) -> bool:
    """Whether it is in a setting that no suite could state, since the innobench that ran the campaign lacked it."""
    setting, manifest = SETTINGS.get(difference.subject), campaign.manifest
    unknown = manifest.origin == "run" and difference.subject not in manifest.known_settings
    return bool(setting and setting.later and unknown and difference.reason == "unintended")


def _pool_sizes(campaign: Campaign, groups: list[Group]) -> Iterator[Inequality]:
    def read(witness: Witness) -> str | None:
        return witness.seen.variables.get(POOL_SIZE)

    def size(witness: Witness) -> str | None:
        return format_size(int(text[:20])) if (text := read(witness)) and text.isdecimal() else text

    if unequal := [group for group in groups if differ(values_of(group, read))]:
        found = locate(campaign, "buffer_pool_size", groups, [(group, values_of(group, size)) for group in unequal])
        own = all(
            _of_connected(group, read) == {"connected"} and not differ(values_of(_pinned(group), read))
            for group in unequal
        )
        yield Inequality(
            subject="buffer_pool_size",
            kind="setting",
            reason="connected" if own else "unintended",
            values=found.values,
            tiers=found.tiers,
            sentence=found.sentence.removesuffix(".") + ", within one tier.",
        )


def mismatches_of(campaign: Campaign, witness: Witness) -> list[Mismatch]:
    """A run verified each start as it happened. Other people's logs are verified now, from their own my.cnf."""
    if campaign.manifest.origin == "run":
        return witness.start.mismatches
    return [found for option in written(campaign, witness).values() if (found := readback.check(option, witness.seen))]


def written(campaign: Campaign, witness: Witness) -> dict[str, Option]:
    """The lines of its my.cnf that are in force, by variable."""
    options = read_file(shown_file(campaign, witness.start, "my.cnf"), witness.target.engine)
    return {option.variable: option for option in options}


def departures(campaign: Campaign, groups: list[Group]) -> Iterator[Inequality]:
    """One entry for each option that some server ignored, clamped, rounded or changed."""
    seen = (
        (place, one.start.contender, mismatch)
        for place, group in enumerate(groups)
        for one in group
        for mismatch in mismatches_of(campaign, one)
    )
    for name, cases in sorted(grouped(seen, lambda case: case[2].name).items()):
        places = grouped(cases, lambda case: case[0]).items()
        outcomes = [(groups[at], [(who, _outcome(mismatch)) for _, who, mismatch in own]) for at, own in places]
        found = locate(campaign, name, groups, outcomes)
        tolerated = all(mismatch.tolerated for *_, mismatch in cases)
        yield Inequality(
            subject=name,
            kind="option",
            reason="asked" if tolerated else "unintended",
            values=found.values,
            tiers=found.tiers,
            sentence=found.sentence + (" This is allowed by the suite." if tolerated else ""),
            tolerated=tolerated,
        )


def _outcome(mismatch: Mismatch) -> str:
    if mismatch.kind in ("ignored", "rejected"):
        return mismatch.kind
    verb = "changed" if mismatch.kind == "differs" else mismatch.kind
    return f"{verb} from {mismatch.requested} to {mismatch.effective}"


def raw_options(campaign: Campaign) -> Iterator[Inequality]:
    """Raw options that the suite gave to only some contenders, and that no setting covers."""
    raw = {contender.id: Target(contender).raw for contender in campaign.manifest.contenders if not contender.connected}
    for name in sorted({name for options in raw.values() for name in options} - {POOL_SIZE}):
        values = {contender: options.get(name, "not set") for contender, options in raw.items()}
        if differ(values.items()) and setting_for(name) is None:
            sentence = f"{name} was {spread(campaign, values)}. The suite asks for this."
            yield Inequality(subject=name, kind="setting", reason="asked", values=values, sentence=sentence)
