"""Laying out a flame graph from folded stacks: lines of `outer;inner;leaf count`."""

from dataclasses import dataclass, field

from innobench.report.document import Frame

MOST_DEPTH = 80
MOST_LETTERS = 120


@dataclass
class _Node:
    samples: int = 0
    callees: dict[str, "_Node"] = field(default_factory=dict)


def layout(folded: str, most: int) -> list[Frame]:
    """The root and then the widest frames, `most` in all. Lines that are not stacks are passed over."""
    root = _Node()
    for line in folded.splitlines():
        stack, _, samples = line.strip().rpartition(" ")
        if not (stack and samples.isdecimal() and len(samples) < 16 and int(samples)):
            continue
        node = root
        node.samples += int(samples)
        for name in stack.split(";")[:MOST_DEPTH]:
            node = node.callees.setdefault(name[:MOST_LETTERS], _Node())
            node.samples += int(samples)

    frames = []
    pending = [("all", root, 0, 0)] if root.samples else []
    while pending:
        name, node, depth, start = pending.pop()
        frames.append(Frame(name, depth, start, node.samples))
        for callee_name, callee in sorted(node.callees.items()):
            pending.append((callee_name, callee, depth + 1, start))
            start += callee.samples
    # No frame is wider than its caller, so this order never keeps a frame without its caller.
    return sorted(frames, key=lambda frame: (-frame.width, frame.depth, frame.start))[:most]
