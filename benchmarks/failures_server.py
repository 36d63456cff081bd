"""The jobs of `failures` on a throw-away PostgreSQL server. Each trial has a database of its own."""

import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Final

import psycopg
import sqlalchemy as sa
from alembic import command
from psycopg import sql

from benchmarks.failures_jobs import Export, Job, findings_of, first_schema_in, items_in, voc_files
from review.workflow.workspace import Workspace
from scripts.local_server import LocalServer, programs
from storage import migrations, transfer
from storage.store import SCHEMA_VERSION

_PASSWORD: Final = "only for a trial"
_TRIAL: Final = "trial"
_OTHERS: Final = "SELECT FROM pg_stat_activity WHERE datname = %s AND backend_type = 'client backend'"


class _OnServer(Job):
    def __init__(self, start: Path, run: Callable[[list[str]], None], server: LocalServer) -> None:
        self._server, self._template = server, start.name
        self._owner = server.owner_url(_TRIAL)
        super().__init__(start, run)
        self._items = items_in(self._owner)

    def set_up(self, folder: Path) -> None:
        super().set_up(folder)
        with self._server.superuser() as connection:
            connection.execute(f"DROP DATABASE IF EXISTS {_TRIAL} WITH (FORCE)")
        self._wait_until_unused(self._template)
        self._server.new_database(_TRIAL, self._template)

    def _wait_until_unused(self, database: str = _TRIAL) -> None:
        """The server may still be at a killed client's last statement."""
        with self._server.superuser() as connection:
            while connection.execute(_OTHERS, [database]).fetchall():
                time.sleep(0.02)


class _Import(_OnServer):
    title = "Import, PostgreSQL"

    def __init__(
        self, start: Path, run: Callable[[list[str]], None], server: LocalServer, source: Path
    ) -> None:
        self._source, self.location = source, server.url(_TRIAL, "importer", _PASSWORD)
        super().__init__(start, run, server)

    def arguments(self, folder: Path) -> list[str]:
        return ["import", "plans", str(self._source), "--submit", "--db", self.location]

    def damage(self, folder: Path) -> Iterator[str]:
        self._wait_until_unused()
        yield from findings_of(self._owner)
        found = items_in(self._owner)
        yield from (f"{name} is not whole." for name in found if found[name] != self._items.get(name))

    def is_done(self, folder: Path) -> bool:
        return items_in(self._owner) == self._items

    def has_begun(self) -> bool:
        self._wait_until_unused()
        return bool(items_in(self._owner))


class _Migration(_OnServer):
    title = "Migration, PostgreSQL"

    def __init__(self, start: Path, run: Callable[[list[str]], None], server: LocalServer) -> None:
        super().__init__(start, run, server)
        self._old = self._dump(self._template)

    def arguments(self, folder: Path) -> list[str]:
        return ["status", "plans", "--db", self._owner]

    def damage(self, folder: Path) -> Iterator[str]:
        self._wait_until_unused()
        if not self.is_done(folder):
            if self._dump(_TRIAL) != self._old:
                yield "The workspace is neither the old one nor the new one."
            return
        yield from findings_of(self._owner)
        if items_in(self._server.url(_TRIAL, "lead", _PASSWORD)) != self._items:
            yield "A member finds other items in the upgraded workspace."

    def is_done(self, folder: Path) -> bool:
        with self._server.superuser(_TRIAL) as connection:
            found = connection.execute("SELECT version_num FROM truthmark.alembic_version").fetchall()
        return found == [(SCHEMA_VERSION,)]

    def _dump(self, database: str) -> list[str]:
        dumping = [str(programs() / "pg_dump"), self._server.owner_url(database)]
        lines = subprocess.check_output(dumping, text=True).splitlines()
        # Some versions begin and end with a random key.
        return [line for line in lines if not line.startswith(("\\restrict", "\\unrestrict"))]


def server_jobs(
    root: Path, item_count: int, run: Callable[[list[str]], None], server: LocalServer
) -> Iterator[Job]:
    for name in ("importing", "exporting", "upgrading"):
        (root / name).mkdir()
    Workspace.create(server.new_database("importing"), "importer", founder_password=_PASSWORD).close()
    imported = _Import(root / "importing", run, server, voc_files(root / "server-voc", item_count))
    yield imported
    # The last trial has left a whole import.
    export = Export(root / "exporting", run, imported.location, "a new folder")
    export.title = "Export to a new folder, PostgreSQL"
    yield export
    file, owner = first_schema_in(root), server.new_database("upgrading")
    with closing(sqlite3.connect(file)) as source, psycopg.connect(owner) as connection:
        for (name,) in source.execute("SELECT name FROM member"):
            connection.execute(
                sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}").format(sql.Identifier(name), _PASSWORD)
            )
    build_first_schema(owner, file)
    yield _Migration(root / "upgrading", run, server)


def build_first_schema(url: str, file: Path) -> None:
    """The first migration alone, the released file's rows, and logins that the server has already."""
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool)
    with engine.begin() as tx, closing(sqlite3.connect(file)) as source:
        tx.exec_driver_sql("CREATE SCHEMA truthmark; SET search_path = truthmark")
        config = migrations.configuration()
        config.attributes["connection"] = tx
        command.upgrade(config, "0001")
        (found := sa.MetaData()).reflect(tx)
        for table in (one for one in found.sorted_tables if one.name != "alembic_version"):
            for row in source.execute(f'SELECT {", ".join(table.c.keys())} FROM "{table.name}"'):
                values = dict(zip(table.c.keys(), row, strict=True))
                values["created_at"] = datetime.now(UTC)
                tx.execute(sa.insert(table), {c.name: values[c.name] for c in table.c})
            transfer._continue_numbering(tx, table)
        tx.exec_driver_sql("""CREATE ROLE first_schema_members; GRANT USAGE ON SCHEMA truthmark TO
            first_schema_members; GRANT SELECT ON alembic_version TO first_schema_members;
            INSERT INTO private.team VALUES ('first_schema_members');
            INSERT INTO private.login SELECT id, quote_ident(name)::regrole, false FROM member""")
        for (name,) in source.execute("SELECT name FROM member"):
            tx.exec_driver_sql(f'GRANT first_schema_members TO "{name}"')
