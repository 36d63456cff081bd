"""A PostgreSQL server of one's own, on loopback, for tests, benchmarks and trying a team out."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, Self
from urllib.parse import quote

import psycopg
from psycopg import sql

OWNER: Final = "workspace_owner"
_SUPERUSER: Final = "postgres"
_PATIENCE: Final = 60


def programs() -> Path:
    """The folder of PostgreSQL's server programs. Debian keeps them off the PATH."""
    found = shutil.which("initdb")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: float(p.parts[-3]))
    if not found and not debian:
        raise RuntimeError("PostgreSQL's server programs are missing. Install the package postgresql.")
    return (Path(found).resolve() if found else debian[-1]).parent


class LocalServer:
    """Keeps its data in `folder`, and goes on from what an earlier run left there.

    PostgreSQL refuses to run as root, so for root it runs as "nobody", who must be able to reach `folder`.
    Unless it is `durable`, it never waits for the disk.
    """

    def __init__(self, folder: Path | str, port: int | None = None, durable: bool = False) -> None:
        self.folder = Path(folder).resolve()
        self.data, self.log = self.folder / "data", self.folder / "server.log"
        self.port = port or _free_port()
        self.durable = durable
        # Further server settings, which hold from the next start.
        self.settings: dict[str, str] = {}
        self._process: subprocess.Popen[bytes] | None = None
        self._kept: psycopg.Connection[Any] | None = None
        self._discarded: tuple[str, ...] = ()
        self._account = _account()

    def start(self) -> None:
        if self._process and self._process.poll() is None:
            return
        if not (self.data / "PG_VERSION").exists():
            self._initialise()
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": str(self.port),
            "unix_socket_directories": "",
            "max_connections": "200",
            "fsync": "on" if self.durable else "off",
            "full_page_writes": "on" if self.durable else "off",
        } | self.settings
        command = [str(programs() / "postgres"), "-D", str(self.data)]
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                [*command, *(f"--{name}={value}" for name, value in settings.items())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                start_new_session=True,
                **self._account,
            )
        deadline = time.monotonic() + _PATIENCE
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(psycopg.OperationalError), self.superuser():
                return
            time.sleep(0.03)
        self.stop(immediately=True)
        raise RuntimeError(f"The server did not start:\n{self.log.read_text(errors='replace')[-1500:]}")

    def stop(self, immediately: bool = False) -> None:
        """Stopping immediately skips the checkpoint, so the next start recovers from the log."""
        self._let_go()
        if self._process:
            self._process.send_signal(signal.SIGQUIT if immediately else signal.SIGINT)
            self._process.wait(_PATIENCE)
            self._process = None

    def kill(self) -> None:
        """`kill -9` of the server and of all its processes."""
        self._let_go()
        if self._process is None:
            return
        # Frozen first, so that it starts no process after they were listed.
        self._process.send_signal(signal.SIGSTOP)
        children = [pid for pid, parent in _running().items() if parent == self._process.pid]
        for pid in children:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        self._process = None
        # A new server refuses to start while one of them still holds the shared memory.
        while not _running().keys().isdisjoint(children):
            time.sleep(0.02)

    def new_database(self, name: str, template: str | None = None) -> str:
        """Returns its owner's URL, with the password. The owner has CREATEROLE and is no superuser."""
        owner = sql.Identifier(OWNER)
        connection = self._caretaker()
        if not connection.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [OWNER]).fetchone():
            creation = sql.SQL("CREATE ROLE {} LOGIN CREATEROLE PASSWORD {}")
            connection.execute(creation.format(owner, self._password(OWNER)))
        # Copying files takes half the time of logging each page.
        creation = sql.SQL("CREATE DATABASE {} OWNER {} TEMPLATE {} STRATEGY FILE_COPY")
        connection.execute(
            creation.format(sql.Identifier(name), owner, sql.Identifier(template or "template0"))
        )
        return self.owner_url(name)

    def drop_database(self, name: str) -> None:
        self._caretaker().execute(sql.SQL("DROP DATABASE {} WITH (FORCE)").format(sql.Identifier(name)))

    def discard(self, *names: str) -> None:
        """Drops these at the next call. Dropping waits 0.1 s for connections that have just closed."""
        earlier, self._discarded = self._discarded, names
        for name in earlier:
            self.drop_database(name)

    def owner_url(self, database: str) -> str:
        return self.url(database, OWNER, self._password(OWNER))

    def url(self, database: str, login: str, password: str | None = None) -> str:
        secret = "" if password is None else f":{quote(password, safe='')}"
        return (
            f"postgresql://{quote(login, safe='')}{secret}@127.0.0.1:{self.port}/{quote(database, safe='')}"
        )

    def superuser(self, database: str = "postgres") -> psycopg.Connection[Any]:
        url = self.url(database, _SUPERUSER, self._password(_SUPERUSER))
        return psycopg.connect(url, autocommit=True, connect_timeout=5)

    def give(self, path: Path) -> None:
        """Makes a file or folder the server's alone."""
        path.chmod(0o700 if path.is_dir() else 0o600)
        if self._account:
            os.chown(path, self._account["user"], self._account["group"])

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *failure: object) -> None:
        self.stop()

    def _caretaker(self) -> psycopg.Connection[Any]:
        """One connection for making and dropping databases, since logging in takes as long as either."""
        self._kept = self._kept or self.superuser()
        return self._kept

    def _let_go(self) -> None:
        if self._kept:
            self._kept.close()
            self._kept = None

    def _password(self, login: str) -> str:
        path = self.folder / f"{login}.password"
        if not path.exists():
            path.write_text(secrets.token_urlsafe(18))
            self.give(path)
        return path.read_text()

    def _initialise(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self.give(self.folder)
        self._password(_SUPERUSER)
        options = ["--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", f"--username={_SUPERUSER}"]
        options += [f"--pwfile={self.folder / f'{_SUPERUSER}.password'}", f"--pgdata={self.data}"]
        done = subprocess.run(
            [str(programs() / "initdb"), *options, *([] if self.durable else ["--no-sync"])],
            capture_output=True,
            text=True,
            cwd="/",
            **self._account,
        )
        if done.returncode:
            hint = f"The user “nobody” must be able to reach {self.folder}." if self._account else ""
            raise RuntimeError(f"The server could not be set up: {done.stderr}{hint}")


def _account() -> dict[str, Any]:
    if os.name == "nt" or os.geteuid():
        return {}
    import pwd

    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _running() -> dict[int, int]:
    """Each live process with its parent."""
    if Path("/proc/self/stat").exists():
        rows = []
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                rows.append([path.parent.name, *path.read_text().rpartition(")")[2].split()[:2]])
    else:
        listing = subprocess.check_output(["ps", "-A", "-o", "pid=,stat=,ppid="], text=True)
        rows = [line.split() for line in listing.splitlines()]
    return {int(pid): int(parent) for pid, state, parent in rows if not state.startswith("Z")}
