"""Runs a command under umask 000, while decoys listen at the clients' default sockets and port.

Start it in new mount and network namespaces. It hides /run and /tmp, and at the end names the decoys that were reached.
"""

import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

SOCKETS = ("/run/mysqld/mysqld.sock", "/tmp/mysql.sock")


def listen(family, address, reached):
    listener = socket.socket(family)
    listener.bind(address)
    listener.listen()

    def accept():
        while connection := listener.accept()[0]:
            reached.add(str(address))
            connection.close()

    threading.Thread(target=accept, daemon=True).start()


def main():
    for kind in ("mnt", "net"):
        assert Path(f"/proc/self/ns/{kind}").readlink() != Path(f"/proc/{os.getppid()}/ns/{kind}").readlink()
    for folder in ("/run", "/tmp"):
        subprocess.run(["mount", "-t", "tmpfs", "decoys", folder], check=True)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    os.umask(0)
    reached = set()
    for path in SOCKETS:
        Path(path).parent.mkdir(exist_ok=True)
        listen(socket.AF_UNIX, path, reached)
    listen(socket.AF_INET, ("127.0.0.1", 3306), reached)
    code = subprocess.call(sys.argv[1:], cwd="/")
    print("decoys reached:", ", ".join(sorted(reached)) or "none")
    sys.exit(code)


if __name__ == "__main__":
    main()
