"""serve and portal-login."""

import ipaddress
import logging
import signal
import sys
from contextlib import closing, suppress
from importlib.util import find_spec
from typing import Final

from annotators.core.errors import InputError
from app.cli.common import NO_OPTIONS, Common, UsageError, say
from app.cli.members import needed_password
from review.benchmark.portal import site, tasks
from review.benchmark.portal.site import Site

_EXTRA: Final = ("flask", "flask_login", "flask_wtf", "argon2", "waitress")


def serve(
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    title: str = "Benchmarks",
    proxy: str | None = None,
    common: Common = NO_OPTIONS,
) -> int:
    """Run the benchmark portal until Ctrl+C. On a server, --db names the portal's own login.

    Parameters
    ----------
    port
        8000 by default. 0 takes any free one.
    host
        The address to listen on. By default only this computer can connect.
    title
        The site's name.
    proxy
        The address of the proxy that ends TLS, such as 127.0.0.1. Cookies then travel only over HTTPS.
    """
    if not 0 <= port <= 65535:
        raise UsageError("--port is a number from 0 to 65535.")
    if missing := [name for name in _EXTRA if find_spec(name) is None]:
        raise InputError(
            f"The portal needs libraries that are not installed ({', '.join(missing)}). "
            'Install Truthmark with its extra: in its folder, run pip install ".[portal]".'
        )
    from app.portal.serving import Server, portal_of

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    with closing(Site.open(common.location)) as opened, portal_of(opened, title) as parts:
        server = Server(parts, host, port, proxy=proxy)
        if not (proxy or _is_local(host)):
            say("warning", "Passwords cross the network unencrypted. Serve behind TLS, with --proxy.")
        names = [task.name for task in tasks.all_tasks(opened.store)]
        if not names:
            say(
                "note", "There is no task yet. An admin adds one with `truthmark task add`, or in the window."
            )
        signal.signal(signal.SIGTERM, lambda *_: server.stop())
        common.finish(f"Serving {server.url} until Ctrl+C.", {"url": server.url, "tasks": names})
        sys.stdout.flush()
        with suppress(KeyboardInterrupt):
            server.run()
    return 0


def portal_login(name: str, /, *, password_stdin: bool = False, common: Common = NO_OPTIONS) -> int:
    """Make the portal's login on a server, or set its password. --db names the owner's login.

    Parameters
    ----------
    password_stdin
        Read its password from standard input.
    """
    with common.workspace() as workspace:
        password = needed_password(name, password_stdin) if workspace.is_owner else ""
        address = site.set_portal_login(workspace, name, password)
    return common.finish(f"Serve with: truthmark serve --db {address}", {"login": name, "db": address})


def _is_local(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
