"""What a plan says about the my.cnf of each contender."""

from innobench.model.contender import Contender
from innobench.settings.includes import notes_on_includes
from innobench.settings.known import SETTINGS
from innobench.settings.known.limits import with_room
from innobench.settings.model import DEFAULT, VENDOR, Demand, Target
from innobench.settings.option_file import Fate, groups_of
from innobench.util.grouping import grouped
from innobench.util.text import listing
from innobench.util.units import switch


def _set_aside(target: Target) -> list[str]:
    groups = groups_of(target.engine)
    lines = [line for line in target.file_lines if line.fate is Fate.SET_ASIDE]
    # An include holds for every engine, whichever group it stands in.
    if not (lines := [line for line in lines if line.group in groups or line.text.startswith("!")]):
        return []
    by_reason = grouped(lines, lambda line: line.reason).items()
    parts = [f"{', '.join(dict.fromkeys(line.text for line in alike))} ({reason})" for reason, alike in by_reason]
    logs = any(line.text == "log_bin" for line in lines) and switch(target.raw.get("log_bin")) is not False
    return [
        f"These lines of its my.cnf are set aside: {'; '.join(parts)}.{' The binary log stays on.' if logs else ''}"
    ]


def _notes(target: Target) -> list[str]:
    notes = [*notes_on_includes(target.file_lines), *_set_aside(target)]
    if not target.file_options and not notes:
        notes.append(f"Its my.cnf has no options in the groups that {target.engine.id} reads.")
    in_force = {option.variable: option for option in target.raw_options}
    if raised := [str(room) for option in in_force.values() if (room := with_room(option, target)) != option]:
        notes.append(f"A limit in its my.cnf is too low for the load, so it runs with {listing(raised)}.")
    in_file = {option.variable for option in target.file_options}
    for name, value in target.contender.settings.items():
        if value not in (DEFAULT, VENDOR) and (
            overriding := [option for option in SETTINGS[name].options if option in in_file]
        ):
            notes.append(
                f"The setting {name} has no effect, since its my.cnf sets {overriding[0]}. "
                f"Edit the file, or use --my-cnf {overriding[0]}=VALUE."
            )
    return notes


def notes_on_files(contenders: list[Contender], demand: Demand) -> list[str]:
    """Contenders with the same file share each note."""
    owners = [contender for contender in contenders if contender.my_cnf_text is not None]
    found = [(note, contender.label) for contender in owners for note in _notes(Target(contender, demand=demand))]
    by_note = grouped(found, lambda pair: pair[0])
    return [f"{listing(label for _, label in pairs)}: {note}" for note, pairs in by_note.items()]
