"""Making an empty data directory, in which root can log in over the socket and nobody in any other way."""

import subprocess
from pathlib import Path

from innobench.server import space
from innobench.server.error_log import ending, server_fault
from innobench.server.launch import Launcher
from innobench.server.process import PATIENCE
from innobench.server.storage import hand_over
from innobench.util.errors import HostError


def _sql(part: str, share_dir: Path) -> bytes:
    if not part.endswith(".sql"):
        return part.encode()
    if not (found := sorted(share_dir.glob(part))):
        raise HostError(f"{share_dir} has no {part}", "Add a complete installation of this engine.")
    return found[0].read_bytes()


def initialise(launcher: Launcher, config: str) -> None:
    (launcher.folder / "data").mkdir(mode=0o700)
    hand_over(launcher.folder / "data")
    engine = launcher.build.engine
    way = next(way for way in engine.traits.dialect.bootstraps if engine.release >= way.since)
    script = launcher.folder / "bootstrap.sql"
    script.write_bytes(b"\n".join(_sql(part, launcher.build.share_dir) for part in way.sql))
    with script.open("rb") as stdin:
        process = launcher.spawn(config, [way.option], stdin)
    try:
        outcome = ending(code, launcher.log) if (code := process.wait(PATIENCE)) else ""
    except subprocess.TimeoutExpired:
        outcome = f"took more than {PATIENCE} s"
    finally:
        launcher.end(process)
    if outcome:
        space.check(launcher.folder, launcher.log)
        raise server_fault(f"{engine.id} could not make its data directory: it {outcome}", launcher.log)
