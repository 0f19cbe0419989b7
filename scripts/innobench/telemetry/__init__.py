"""What the host, the server and the client did in each second of a cell."""

from innobench.telemetry.recorder import Recorder

__all__ = ["Recorder"]
