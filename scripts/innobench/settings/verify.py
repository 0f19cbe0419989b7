"""Proof, from the running server, that it runs as it was told to."""

import re
from collections.abc import Collection, Iterator, Mapping

from innobench.model.cell import Mismatch
from innobench.model.contender import Contender
from innobench.settings import readback
from innobench.settings.intent import setting_for
from innobench.settings.kinds import show
from innobench.settings.known import SETTINGS
from innobench.settings.known.file_io import native_back_ends
from innobench.settings.known.limits import CONNECTIONS, STATEMENTS
from innobench.settings.known.server import TLS
from innobench.settings.model import BEST, Demand, Observation, Target
from innobench.settings.options import FILE, POOL_SIZE, Option
from innobench.settings.render import TIER, options_for
from innobench.settings.resources import CHUNK_SIZE, files_needed, has_chunks
from innobench.settings.unit import Setting, Variable
from innobench.util.errors import InputError, nearest
from innobench.util.text import listing

_VERBS = {
    "ignored": "ignores",
    "clamped": "clamps",
    "rounded": "rounds",
    "rejected": "rejects",
    "differs": "does not honour",
}
_ONLY_OTHERS = "Remove the option, or give it only to the contenders that have it."
_REJECTION = re.compile(
    r"unknown (?:variable|option|suffix|collation|character set|default time zone)|ambiguous option"
    r"|error while setting value|unrecognized|not a compiled|invalid|incorrect|not valid"
    r"|requires an argument|cannot take an argument|doesn't allow an argument",
    re.IGNORECASE,
)


def verify(contender: Contender, pool_bytes: int, demand: Demand, observation: Observation) -> list[Mismatch]:
    """Every option and setting that the server ignored, clamped, rounded or changed."""
    target = Target(contender, pool_bytes, demand)
    options = options_for(target)
    found = []
    for option in options:
        setting = SETTINGS.get(option.source)
        if setting and _may_fall_back(setting, target):
            continue
        if mismatch := _check(option, target, observation):
            found.append(mismatch.changed(fix=_fix(option, mismatch.kind, observation, target)))
    explained = {mismatch.source for mismatch in found}
    for setting in SETTINGS.values():
        if setting.name not in explained:
            found += _check_setting(setting, target, observation)
    found += _check_limits(target, observation)
    strict = {option.variable for option in options if not option.is_loose} - target.tolerated
    return [_judged(contender, mismatch, strict) for mismatch in found]


def _check(option: Option, target: Target, seen: Observation) -> Mismatch | None:
    if option.variable == CHUNK_SIZE and not has_chunks(target):
        # The variable shows whatever it is given, though the pool has no chunks any more.
        return readback.mismatch(option, "ignored", "no effect")
    return readback.check(option, seen)


def _may_fall_back(setting: Setting, target: Target) -> bool:
    return setting.on_host and setting.stated(target) == BEST


def _overridden(setting: Setting, target: Target) -> bool:
    """Whether the user's own options speak for this setting. They are then verified in its place."""
    return any(variable in target.raw for variable in setting.options)


def _check_setting(setting: Setting, target: Target, seen: Observation) -> Iterator[Mismatch]:
    wanted = setting.wanted(target)
    if _overridden(setting, target):
        # No variable answers for the tables, so they are held to the raw option too.
        of_tables = isinstance(setting, Variable) and setting.load_time
        wanted = setting.normal(target.raw.get(setting.options[0])) if of_tables else None
    effective = setting.effective(seen, target)
    if None not in (wanted, effective) and wanted != effective and not _may_fall_back(setting, target):
        fix = setting.advice or f"Remove the options that bear on {setting.name}, or give it another value."
        yield _differs(setting, show(wanted), show(effective), fix)


def _differs(setting: Setting, wanted: str, effective: str, fix: str) -> Mismatch:
    name = setting.name
    return Mismatch(name=name, kind="differs", requested=wanted, effective=effective, source=name, fix=fix)


def _check_limits(target: Target, seen: Observation) -> Iterator[Mismatch]:
    """Limits that would fail the run later, whoever set them."""
    demand = target.demand
    for setting, needed in ((CONNECTIONS, demand.threads), (STATEMENTS, demand.threads * demand.statements_per_thread)):
        shown = setting.effective(seen, target)
        if isinstance(shown, int) and shown < needed and setting.expected(target) in (None, shown):
            fix = f'{demand.threads} threads need {needed}. Set {setting.name} = "auto", and no raw option for it.'
            yield _too_low(setting.name, needed, shown, fix)
    # The limit that a server reports is the one that it asked for, so the kernel's is checked.
    needed = min(files_needed(target), demand.threads + 2 * demand.tables + 256)
    if (limit := seen.limits.get("open_files", needed)) < needed:
        fix = "Raise the hard limit on open files (`ulimit -Hn`), or use fewer threads."
        yield _too_low("open_files", needed, limit, fix)


def _too_low(name: str, needed: int, limit: int, fix: str) -> Mismatch:
    return Mismatch(name=name, kind="clamped", requested=str(needed), effective=str(limit), source="matrix", fix=fix)


def _fix(option: Option, kind: str, seen: Observation, target: Target) -> str:
    if option.source == TIER:
        size = "buffer_pool" if target.contender.pool_bytes else "tier"
        return f"Choose another {size}, or remove the options that change the pool's chunks and instances."
    swept = target.contender.sweep.values if target.contender.sweep else {}
    if len(swept) > 1 and kind == "clamped" and swept.keys() & {option.variable, option.source}:
        return "Another value of this combination may limit it. Sweep only values that the server takes together."
    if setting := SETTINGS.get(option.source):
        advice = "" if setting.load_time else setting.advice
        return advice or f"Give {setting.name} a value that this engine takes."
    taken = kind not in ("ignored", "rejected")
    if setting := setting_for(option.variable):
        if (fixed := setting.only(target)) is not None:
            return f"This engine always runs with {setting.name} = {show(fixed)}. {_ONLY_OTHERS}"
        if setting.name == "async_io" and not native_back_ends(target):
            return "This build has no native AIO, so no setting of the host helps. Remove the option."
        if taken and setting.advice and not setting.load_time:
            return setting.advice
        effective = None if taken or not seen.variables else setting.effective(seen, target)
        state = "" if effective is None else f"It runs with {setting.name} = {show(effective)}. "
        return f"{state}Remove the option, and set {setting.name} under [settings] instead."
    if taken:
        return "Give it the value that the server takes, or remove it."
    if kind == "rejected":
        return "Correct its name or value, or give it only to the contenders that have it."
    close = nearest(option.variable, seen.variables.keys() - {option.variable})
    return _ONLY_OTHERS + (f" {close}" if close.startswith("Did") and option.variable not in seen.variables else "")


def is_tolerated(contender: Contender, name: str) -> bool:
    """Whether the suite names this option or setting. Naming a setting covers its options."""
    named = Target(contender).tolerated
    covered = {option for entry in named & SETTINGS.keys() for option in SETTINGS[entry].options}
    return name != POOL_SIZE and name in named | covered


def _judged(contender: Contender, mismatch: Mismatch, strict: Collection[str] = ()) -> Mismatch:
    # A trial makes every raw option loose. With this contender's own my.cnf, the server would not have started.
    if mismatch.effective == readback.NO_SUCH_OPTION and mismatch.name in strict:
        return mismatch.changed(kind="rejected")
    # A my.cnf may load plugins that only production's build has.
    absent_plugin = mismatch.source == FILE and mismatch.kind == "ignored" and "plugin_load" in mismatch.name
    return mismatch.changed(tolerated=absent_plugin or is_tolerated(contender, mismatch.name))


def verify_traffic(
    contender: Contender, status_before: Mapping[str, object], status_after: Mapping[str, object]
) -> list[Mismatch]:
    """Whether the logins between two readings of the status used TLS as the suite says."""
    target = Target(contender)
    before, after = (float(str(status.get("ssl_finished_accepts") or 0)) for status in (status_before, status_after))
    wanted = TLS.wanted(target)
    if wanted is None or _overridden(TLS, target) or wanted == (after > before):
        return []
    effective = f"{show(not wanted)} ({after - before:.0f} TLS logins during the run)"
    fix = "The server and sysbench's client library did not agree on it. See the server's error log."
    return [_judged(contender, _differs(TLS, show(wanted), effective, fix))]


def explain_rejection(contender: Contender, error_log: str) -> list[Mismatch]:
    """The options that kept a server from starting, as far as its log names them."""
    lines = [line for line in error_log.splitlines() if not re.search(r"\[(?:Warning|Note)\]", line)]
    lines = [(readback.complaints(line) or [line])[0] for line in lines if _REJECTION.search(line)]
    found = []
    for option in options_for(Target(contender)):
        # Complaints about a character set, collation or time zone name only the value, or its first part.
        by_value = option.variable.endswith(("_server", "_time_zone"))
        values = {option.asked, option.asked.partition("_")[0]} if by_value else ()
        named = [line for line in lines if readback.names(line, option) or any(f"'{name}'" in line for name in values)]
        if named and option.source != TIER:
            found.append(rejection(contender, option, named[0]))
    return found


def rejection(contender: Contender, option: Option, complaint: str) -> Mismatch:
    mismatch = readback.mismatch(option, "rejected", f"none, as the server did not start: {complaint[:200]}")
    return mismatch.changed(fix=_fix(option, "rejected", Observation(), Target(contender)))


def _described(contender: Contender, mismatches: list[Mismatch]) -> list[str]:
    """Three lines for each mismatch, but two for all further options that the server lacks."""
    who = contender.engine.id + (f" ({contender.label})" if contender.label != contender.engine.id else "")
    lacking = (readback.NO_SUCH_OPTION, _ONLY_OTHERS)
    brief = [mismatch for mismatch in mismatches[1:] if (mismatch.effective, mismatch.fix) == lacking]
    lines: list[str] = []
    for mismatch in (mismatch for mismatch in mismatches if mismatch not in brief):
        source = f"setting {mismatch.source}" if mismatch.source in SETTINGS else mismatch.source
        lines += [
            f"{'It also' if lines else who} {_VERBS[mismatch.kind]} {mismatch.name}={mismatch.requested} ({source})",
            f"Requested: {mismatch.requested or 'empty'}. Effective: {mismatch.effective.removesuffix('.')}.",
            mismatch.fix,
        ]
    if brief:
        names = listing((mismatch.name for mismatch in brief), len(brief))
        lines += [f"It also has no option {names}.", "Remove them, or give them only to the contenders that have them."]
    return lines


def refusal(contender: Contender, mismatches: list[Mismatch]) -> InputError:
    """The error that stops a campaign, for the mismatches that the suite does not tolerate."""
    return joint_refusal([(contender, [mismatch for mismatch in mismatches if not mismatch.tolerated] or mismatches)])


def joint_refusal(refused: list[tuple[Contender, list[Mismatch]]]) -> InputError:
    """One error for several contenders. A raw option that a server lacks can be tolerated, but not a wrong value."""
    lines = [line for contender, mismatches in refused for line in _described(contender, mismatches)]
    found = [mismatch for _, mismatches in refused for mismatch in mismatches if mismatch.name != POOL_SIZE]
    rejected = (mismatch for mismatch in found if mismatch.kind == "rejected")
    fatal = [mismatch for mismatch in rejected if mismatch.effective != readback.NO_SUCH_OPTION]
    if names := dict.fromkeys(f'"{mismatch.name}"' for mismatch in found if mismatch not in fatal):
        lines.append(f"To measure anyway, add tolerate = [{', '.join(names)}] to the suite; results will show it.")
    if removals := dict.fromkeys(f"--my-cnf {mismatch.name}=default" for mismatch in fatal if mismatch.source == FILE):
        lines.append(f"A rejected value cannot be tolerated. To leave its line out, add {' '.join(removals)}.")
    return InputError(*lines, engine=refused[0][0].engine.id)
