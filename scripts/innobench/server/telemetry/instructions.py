"""The instructions that a process executes, from the processor's own counter. Most virtual machines have none."""

import ctypes
import os
import platform
import struct
from contextlib import ExitStack, suppress

from innobench.server.telemetry.kernel import PROC, Counters

Event = tuple[int, int]

# The numbers of perf_event_open(2).
INSTRUCTIONS: Event = 0, 1
_SYSTEM_CALL = {"x86_64": 298, "aarch64": 241}
_INHERIT, _EXCLUDE_KERNEL, _EXCLUDE_HYPERVISOR = 1 << 1, 1 << 5, 1 << 6
_TIME_ENABLED_AND_RUNNING = 3
_CLOSE_ON_EXEC = 8
_LEAST_SHARE_COUNTED = 0.99


def _open(event: Event, thread: int) -> int:
    """Without the kernel's share, which an ordinary user may not count."""
    flags = _INHERIT | _EXCLUDE_KERNEL | _EXCLUDE_HYPERVISOR
    attributes = struct.pack("IIQ16xQQ16x", event[0], 64, event[1], _TIME_ENABLED_AND_RUNNING, flags)
    numbers = map(ctypes.c_long, (thread, -1, -1, _CLOSE_ON_EXEC))
    call = ctypes.c_long(_SYSTEM_CALL[platform.machine()])
    if (handle := int(ctypes.CDLL(None, use_errno=True).syscall(call, attributes, *numbers))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return handle


class InstructionCounter:
    """Counts in every thread of a process, and in those that they start. It raises OSError if the host cannot."""

    def __init__(self, pid: int, event: Event = INSTRUCTIONS) -> None:
        self._handles: list[int] = []
        with ExitStack() as stack:
            for task in (PROC / f"{pid}/task").iterdir():
                with suppress(ProcessLookupError):
                    self._handles.append(handle := _open(event, int(task.name)))
                    stack.callback(os.close, handle)
            self._cleanup = stack.pop_all()

    def sample(self) -> Counters:
        """Nothing, if other users of the counter took it away for a part of the time."""
        readings = (struct.unpack("QQQ", os.read(handle, 24)) for handle in self._handles)
        count, enabled, running = map(sum, zip((0, 0, 0), *readings, strict=True))
        return {"server_instructions": count} if self._handles and running >= _LEAST_SHARE_COUNTED * enabled else {}

    def close(self) -> None:
        self._handles = []
        self._cleanup.close()
