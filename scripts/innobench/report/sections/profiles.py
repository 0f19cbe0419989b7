"""Why a server is slow: its longest waits and a flame graph, from runs that are never measurements."""

from collections.abc import Iterator

from innobench.analysis.profiles import Profile
from innobench.report import flame, words
from innobench.report.document import Block, Flame, Fold, Group, Row, Section, Table, Text, introduced
from innobench.report.scope import within
from innobench.report.study import Study
from innobench.util.grouping import grouped

PLACE = 80

_TOP_WAITS = 10
_KINDS = {"mutex": "Longest mutex and lock waits", "io": "Longest file I/O waits"}
_METHOD = (
    "Profiling slows a server, so these are separate runs that count in no other figure. Waits come from the "
    "Performance Schema and are summed over all threads; engines do not instrument the same ones."
)


def build(study: Study) -> Section:
    blocks: list[Block] = [
        Text(f"profiles/{name}/cell.json cannot be read.", "warning")
        for source in study.sources
        for name, profile in source.profiles.items()
        if not profile
    ]
    found = list(study.profiles())
    for experiment, contender, profile in found:
        title = f"{contender.label}: {profile.key.workload}, {words.place(profile.key)}"
        fold = Fold(title, list(_profile(profile, title, flame.room_for(len(found)))), open=not blocks)
        blocks.append(Group([fold], within(experiment, profile.key.buffer_pool_bytes, contender)))
    return Section("profiles", "Profiles", introduced(_METHOD, blocks))


def _profile(profile: Profile, title: str, most: int) -> Iterator[Block]:
    kinds = grouped(profile.waits, lambda wait: wait.kind)
    for kind, caption in _KINDS.items():
        if top := sorted(kinds.get(kind, []), key=lambda wait: -wait.seconds)[:_TOP_WAITS]:
            rows = [
                Row([event, words.number(seconds), f"{waits:,}", words.number(1e6 * seconds / waits)])
                for _, event, waits, seconds in top
            ]
            yield Table(caption, ["Event", "Seconds", "Count", "Mean, µs"], rows, (1, 2, 3))
    if frames := flame.layout(profile.stacks, most):
        yield Flame(f"CPU time of {title}", frames)
    if profile.notes:
        yield Text(profile.notes, "note")
    elif not (kinds or frames):
        yield Text("This profile holds neither waits nor stacks.", "note")
