"""A loopback proxy that makes a local server seem far away, and counts the round trips."""

import queue
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Final, Self

_HOST: Final = "127.0.0.1"


class SlowLink:
    """Listens on `port` at once. It adds delay only: data under way does not hold up what follows.

    `round_trips` counts each time that a client speaks on a new connection or after an answer.
    Both it and `round_trip_seconds` may be set at any time.
    """

    def __init__(self, target_port: int, round_trip_seconds: float) -> None:
        self.round_trip_seconds = round_trip_seconds
        self.round_trips = 0
        self._target_port = target_port
        self._listener = socket.create_server((_HOST, 0))
        self.port: int = self._listener.getsockname()[1]
        self._open: set[socket.socket] = set()
        self._answered: set[socket.socket] = set()
        self._lock = threading.Lock()
        _in_background(self._accept)

    def close(self) -> None:
        with self._lock:
            ends = [self._listener, *self._open]
        self._hang_up(*ends)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                try:
                    server = socket.create_connection((_HOST, self._target_port))
                except OSError:
                    client.close()
                    continue
                with self._lock:
                    self._open |= {client, server}
                    self._answered.add(client)
                for source, sink in ((client, server), (server, client)):
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    under_way: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
                    _in_background(self._receive, source, client, under_way)
                    _in_background(self._deliver, source, sink, under_way)

    def _receive(
        self, source: socket.socket, client: socket.socket, under_way: queue.SimpleQueue[tuple[float, bytes]]
    ) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 16):
                with self._lock:
                    if source is not client:
                        self._answered.add(client)
                    elif client in self._answered:
                        self._answered.remove(client)
                        self.round_trips += 1
                under_way.put((time.monotonic() + self.round_trip_seconds / 2, data))
        under_way.put((0.0, b""))

    def _deliver(
        self, source: socket.socket, sink: socket.socket, under_way: queue.SimpleQueue[tuple[float, bytes]]
    ) -> None:
        with suppress(OSError):
            for due, data in iter(under_way.get, (0.0, b"")):
                time.sleep(max(0.0, due - time.monotonic()))
                sink.sendall(data)
        self._hang_up(source, sink)

    def _hang_up(self, *ends: socket.socket) -> None:
        for end in ends:
            # Closing alone would not wake the thread that waits on it.
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()
        with self._lock:
            self._open.difference_update(ends)
            self._answered.difference_update(ends)


def _in_background(job: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=job, args=arguments, daemon=True).start()
