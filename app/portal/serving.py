"""Runs the portal under waitress, with its scorer beside it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Final, cast

from flask import Flask
from waitress import wasyncore
from waitress.server import create_server

from annotators.core.errors import InputError
from app.portal.application import create_app
from app.portal.context import Portal
from review.benchmark.portal.accounts import Accounts
from review.benchmark.portal.downloads import Downloads
from review.benchmark.portal.entering import MAX_UPLOAD_BYTES
from review.benchmark.portal.scorer import Scorer
from review.benchmark.portal.site import Site

_THREADS: Final = 8


@contextmanager
def portal_of(site: Site, title: str, *, scorer: Scorer | None = None) -> Iterator[Portal]:
    with ExitStack() as stack:
        parts = Portal(site, title, Accounts(site), Downloads(site), scorer or Scorer(site))
        stack.callback(parts.downloads.close)
        stack.callback(parts.scorer.stop)
        yield parts


class Server:
    """It listens from the moment that it is made. `proxy` is the address of the one that ends TLS."""

    def __init__(self, parts: Portal, host: str, port: int, *, proxy: str | None = None) -> None:
        self._parts, self._stopping = parts, False
        self._channels: dict[int, Any] = {}
        app: Flask = create_app(parts, behind_tls=bool(proxy))
        trust = {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
        options: dict[str, Any] = {
            "host": host,
            "port": port,
            "threads": _THREADS,
            "ident": "Truthmark",
            # Above the application's own limit, whose refusal explains itself.
            "max_request_body_size": 2 * MAX_UPLOAD_BYTES,
            **(trust if proxy else {}),
        }
        try:
            self._server = cast(Any, create_server(app, self._channels, **options))
        except (OSError, ValueError) as error:
            wasyncore.close_all(self._channels)
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"The portal cannot listen here ({cause}).", f"{host}:{port}") from error
        listening = getattr(self._server, "effective_listen", None)
        self.port = int(listening[0][1] if listening else self._server.effective_port)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.port}/"

    def run(self) -> None:
        """Until `stop` is called, or Ctrl+C."""
        self._parts.scorer.start()
        try:
            while not self._stopping:
                wasyncore.loop(0.2, use_poll=True, map=self._channels, count=1)
        finally:
            self._server.task_dispatcher.shutdown()
            wasyncore.close_all(self._channels)

    def stop(self) -> None:
        self._stopping = True
