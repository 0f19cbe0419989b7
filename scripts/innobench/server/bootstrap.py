"""Making an empty data directory, in which root can log in over the socket and nobody in any other way."""

import subprocess
from pathlib import Path

from innobench.errors import HostError
from innobench.server import space
from innobench.server.error_log import ending, server_fault
from innobench.server.launch import Launcher
from innobench.server.process import PATIENCE
from innobench.server.storage import hand_over

_MARIADB_SCRIPTS = ("system_tables", "performance_tables", "system_tables_data")


def _mariadb_script(share_dir: Path) -> bytes:
    """What mariadb-install-db would feed the server, without the shell and the host's files that it needs."""
    parts = [b"CREATE DATABASE mysql;\nUSE mysql;\nSET @auth_root_socket = NULL;\n"]
    for name in _MARIADB_SCRIPTS:
        found = sorted(share_dir.glob(f"m*_{name}.sql"))
        if not found:
            raise HostError(f"{share_dir} has no mariadb_{name}.sql", "Add a complete installation of this engine.")
        parts.append(found[0].read_bytes())
    parts.append(b"DELETE FROM global_priv WHERE Host != 'localhost';\nDELETE FROM proxies_priv;\n")
    return b"\n".join(parts)


def initialise(launcher: Launcher, config: str) -> None:
    (launcher.folder / "data").mkdir(mode=0o700)
    hand_over(launcher.folder / "data")
    mariadb = launcher.build.engine.family == "mariadb"
    script = launcher.folder / "bootstrap.sql"
    script.write_bytes(_mariadb_script(launcher.build.share_dir) if mariadb else b"")
    with script.open("rb") as stdin:
        process = launcher.spawn(config, ["--bootstrap" if mariadb else "--initialize-insecure"], stdin)
    try:
        outcome = ending(code, launcher.log) if (code := process.wait(PATIENCE)) else ""
    except subprocess.TimeoutExpired:
        outcome = f"took more than {PATIENCE} s"
    finally:
        launcher.end(process)
    if outcome:
        space.check(launcher.folder, launcher.log)
        raise server_fault(f"{launcher.build.engine.id} could not make its data directory: it {outcome}", launcher.log)
