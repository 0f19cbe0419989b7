"""Laying out flame graphs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from innobench.analysis.profiles import Shift, Stack, paths_of
from innobench.report.document import Frame

# A frame whose change is within this many errors of the sampling stays grey.
_ERRORS = 2
# About 80 bytes each, shared among all graphs of a kind.
_FRAMES, _MOST_FRAMES = 16_000, 1500


def room_for(graphs: int) -> int:
    return min(_FRAMES // max(graphs, 1) + 1, _MOST_FRAMES)


def _frames(widths: Mapping[Stack, int], most: int) -> dict[Stack, Frame]:
    """The root and then the widest frames, `most` in all. `widths` is by each frame's path from the root."""
    frames, free = {}, dict[Stack, int]()
    for path in sorted(widths):
        start = free[path[:-1]] if path else 0
        free[path[:-1]] = start + widths[path]
        free[path] = start
        frames[path] = Frame(path[-1] if path else "all", len(path), start, widths[path])
    # No frame is wider than its caller, so this order never keeps a frame without its caller.
    return dict(sorted(frames.items(), key=lambda item: (-item[1].width, item[1].depth, item[1].start))[:most])


def layout(stacks: Mapping[Stack, int], most: int) -> list[Frame]:
    widths: Counter[Stack] = Counter()
    for stack, samples in stacks.items():
        widths.update(dict.fromkeys(paths_of(stack), samples))
    return list(_frames(widths, most).values())


def differential(shifts: Mapping[Stack, Shift], most: int) -> list[Frame]:
    """A frame is as wide as its time on both sides together, so that code which only one side runs shows too."""
    whole = shifts[()].before + shifts[()].after
    widths = {path: int(1e6 * (shift.before + shift.after) / whole) for path, shift in shifts.items()}
    return [
        replace(frame, times=(shifts[path].before, shifts[path].after), colour=_colour(shifts[path]))
        for path, frame in _frames(widths, most).items()
    ]


def _colour(shift: Shift) -> str:
    """Red for more and blue for less, and the deeper the larger the share that changed."""
    if not shift.beyond(_ERRORS):
        return "#e4e7ec"
    depth = 0.15 + 0.85 * (abs(shift.change) / (shift.before + shift.after)) ** 0.7
    full = (240, 105, 90) if shift.change > 0 else (95, 155, 235)
    return "#" + bytes(round(255 + depth * (part - 255)) for part in full).hex()
