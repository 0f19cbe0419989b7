"""Where each contender spends more or less time for a transaction than the baseline."""

from collections.abc import Iterator, Mapping

from innobench.analysis.profiles import CpuChange, Profile, Shift, wait_changes
from innobench.report import flame, words
from innobench.report.document import Block, Flame, Fold, Group, Row, Section, Table, Text, introduced
from innobench.report.scope import within
from innobench.report.study import Study

PLACE = 79

_ROWS = 15
# With hundreds of functions, a few are two errors off by chance.
_ERRORS = 3
_METHOD = (
    "Times are for each transaction, so a slower server does not look idle. In the graphs, red frames take more CPU "
    "time than on the baseline, blue ones less, and grey ones cannot be told apart. A frame is as wide as its time on "
    "both together. Each side is one separate run, so a change by the same share everywhere may be the host's."
)
_OTHER_FAMILY = "These families share few names, so most work shows as removed and added."


def build(study: Study) -> Section:
    found = list(study.profiles())
    baselines = {
        (at, profile.key.point): (who, profile)
        for at, who, profile in found
        if profile.key.contender == at.source.baseline
    }
    blocks: list[Block] = []
    for experiment, contender, profile in found:
        base, theirs = baselines.get((experiment, profile.key.point), (contender, profile))
        if base is not contender:
            title = f"{contender.label} against {base.label}: {profile.key.workload}, {words.place(profile.key)}"
            parts = list(_changes(theirs, profile, title, flame.room_for(len(found))))
            if base.engine.family != contender.engine.family:
                parts = introduced(_OTHER_FAMILY, parts)
            fold = Fold(title, parts, open=not blocks)
            blocks.append(Group([fold], within(experiment, profile.key.buffer_pool_bytes, contender)))
    return Section("profile-changes", "Profiles against the baseline", introduced(_METHOD, blocks))


def _signed(change: float) -> str:
    return ("+" if change > 0 else "") + words.number(change)


def _largest(shifts: Mapping[str, Shift], errors: float) -> list[tuple[str, Shift]]:
    clear = [(name, shift) for name, shift in shifts.items() if shift.beyond(errors)]
    return sorted(clear, key=lambda item: (-abs(item[1].change), item[0]))[:_ROWS]


def _changes(baseline: Profile, contender: Profile, title: str, most: int) -> Iterator[Block]:
    if baseline.sample_us and contender.sample_us:
        yield from _of_cpu(CpuChange(baseline, contender), title, most)
    else:
        yield Text("CPU time cannot be compared, since a side has no stacks or no finished transaction.", "note")
    if waits := _largest(wait_changes(baseline, contender), 1):
        rows = [
            Row([name, *(words.number(time or None) for time in shift[:2]), _signed(shift.change)])
            for name, shift in waits
        ]
        columns = ["Event", "Baseline", "Contender", "Change"]
        yield Table("Waits that changed most, in µs for each transaction", columns, rows, (1, 2, 3), wraps=True)
        if any(0 in shift[:2] for _, shift in waits):
            yield Text("A dash is a wait that is not among that side's longest, or that it does not time.", "note")


def _of_cpu(cpu: CpuChange, title: str, most: int) -> Iterator[Block]:
    total, under = cpu.total, cpu.under_functions()
    yield Text(
        f"CPU time for each transaction went from {words.number(total.before)} to {words.number(total.after)} µs "
        f"({words.change(total.after / total.before)})."
    )
    rows = [
        Row([name, *map(words.number, shift[:2]), _signed(shift.change), _signed(under[name].change)])
        for name, shift in _largest(cpu.in_functions(), _ERRORS)
    ]
    if rows:
        columns = ["Function", "Baseline", "Contender", "Change", "With what it calls"]
        yield Table("Functions that changed most, in µs for each transaction", columns, rows, (1, 2, 3, 4), wraps=True)
    else:
        yield Text("No function changed by more than the sampling explains. A longer --duration gives more samples.")
    yield Flame(f"Change in CPU time of {title}", flame.differential(cpu.under_stacks(), most))
