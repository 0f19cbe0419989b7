"""What the host, the server and the client did in each second of a cell."""

from innobench.server.telemetry.recorder import Recorder

__all__ = ["Recorder"]
