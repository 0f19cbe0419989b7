"""QEMU's command line, and its monitor."""

import json
import os
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from innobench.catalogue.kernels import GuestImage
from innobench.catalogue.store import STORE
from innobench.util.errors import RunFault
from innobench.util.units import MIB

# What the image prints on the console.
BOOTED, DAMAGED = "innobench: booted", "innobench: the disk is damaged"
GUEST_ADDRESS = "10.0.2.15"
_MONITOR_SECONDS = 120


def booting(image: GuestImage, *, emulated: bool, memory_bytes: int, variables: Sequence[str] = ()) -> list[str]:
    """A machine with nothing but a console, which is QEMU's standard error. The image gets the `variables`."""
    kernel_options = [f"console={image.console}", "quiet", "panic=-1", "transparent_hugepage=never", *variables]
    # An emulated processor does not speculate, and the defences against that would only slow it down.
    kernel_options += ["mitigations=off"] if emulated else []
    return [
        str(image.folder / "bin/qemu"),
        *("-L", f"{image.folder}/firmware", "-nodefaults", "-no-user-config", "-no-reboot", "-sandbox", "on"),
        *("-machine", image.board, "-m", f"{memory_bytes // MIB}M", "-display", "none"),
        *(("-accel", "tcg", "-cpu", "max") if emulated else ("-accel", "kvm", "-cpu", "host")),
        *("-kernel", f"{image.folder}/kernel", "-initrd", f"{image.folder}/image", "-append", " ".join(kernel_options)),
        *("-chardev", "file,id=console,path=/dev/stderr,append=on", "-serial", "chardev:console"),
    ]


def devices(disk: Path, *, cpus: int, threads: int, monitor: int) -> list[str]:
    """What a guest that runs servers has on top. The agent talks over QEMU's standard input and output."""
    past_the_cache = {"cache": {"direct": True, "no-flush": False}, "discard": "unmap"}
    file = {"driver": "file", "filename": str(disk), "aio": "native", **past_the_cache}
    return [
        *("-smp", f"{cpus},sockets=1,threads={threads}", "-mem-prealloc"),
        *("-chardev", f"socket,id=monitor,fd={monitor}", "-mon", "chardev=monitor,mode=control"),
        *("-chardev", "stdio,id=agent,signal=off", "-device", "virtio-serial-pci"),
        *("-device", "virtserialport,chardev=agent,name=agent"),
        *("-virtfs", f"local,path={STORE},mount_tag=store,security_model=none,readonly=on,multidevs=remap"),
        *("-blockdev", json.dumps({"driver": "raw", "node-name": "disk", "file": file, **past_the_cache})),
        *("-object", "iothread,id=io", "-device", "virtio-blk-pci,drive=disk,iothread=io,werror=report,rerror=report"),
        # The guest can only answer connections that are forwarded to it.
        *("-netdev", "user,id=network,restrict=on,ipv6=off", "-device", "virtio-net-pci,netdev=network,romfile="),
    ]


class Monitor:
    """QEMU is to be given `theirs`, which is closed here once it has started."""

    def __init__(self) -> None:
        self._socket, self.theirs = socket.socketpair()
        self._socket.settimeout(_MONITOR_SECONDS)
        self._lines = self._socket.makefile("rb")

    def greet(self) -> None:
        self.theirs.close()
        self._ask("qmp_capabilities")

    def pin(self, cpus: Sequence[int]) -> None:
        """Each virtual CPU runs on the host's CPU at its place in the list."""
        for processor in self._ask("query-cpus-fast"):
            os.sched_setaffinity(processor["thread-id"], [cpus[processor["cpu-index"]]])

    def forward(self, host_port: int, guest_port: int) -> bool:
        """From this host's loopback address. False if the port is taken."""
        return not self._command(f"hostfwd_add network tcp:127.0.0.1:{host_port}-{GUEST_ADDRESS}:{guest_port}")

    def stop_forwarding(self, host_port: int) -> None:
        self._command(f"hostfwd_remove network tcp:127.0.0.1:{host_port}")

    def close(self) -> None:
        for end in (self._lines, self._socket, self.theirs):
            end.close()

    def _command(self, line: str) -> str:
        return str(self._ask("human-monitor-command", {"command-line": line}))

    def _ask(self, command: str, arguments: dict[str, str] | None = None) -> Any:
        try:
            self._socket.sendall(json.dumps({"execute": command, "arguments": arguments or {}}).encode() + b"\n")
            for reply in map(json.loads, self._lines):
                if "return" in reply:
                    return reply["return"]
                if "error" in reply:
                    raise RunFault(f"QEMU refused {command}", reply["error"]["desc"])
        except OSError as error:
            raise RunFault("QEMU does not answer", str(error)) from None
        raise RunFault("QEMU has ended")
