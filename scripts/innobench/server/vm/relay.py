"""In the guest, a server listens on loopback alone, as it does anywhere. This leads innobench's own logins to it."""

import socket
import threading
from contextlib import suppress

from innobench.server.vm.qemu import GUEST_ADDRESS


def _pass_on(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65_536):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


def _join(outside: socket.socket, port: int) -> None:
    with outside, suppress(OSError), socket.create_connection(("127.0.0.1", port)) as inside:
        for end in (outside, inside):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        (answers := threading.Thread(target=_pass_on, args=(inside, outside), daemon=True)).start()
        _pass_on(outside, inside)
        answers.join()


class Relay:
    def __init__(self, server_port: int, address: str = GUEST_ADDRESS) -> None:
        self._listener = socket.create_server((address, 0))
        self.port: int = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, args=(server_port,), daemon=True).start()

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self, server_port: int) -> None:
        with self._listener, suppress(OSError):
            while True:
                threading.Thread(target=_join, args=(self._listener.accept()[0], server_port), daemon=True).start()
