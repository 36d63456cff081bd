"""Copies every row of one workspace into a new one, whichever the two engines are."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, Final, Protocol

import sqlalchemy as sa

from storage import blobs, guards, logins, members, tables
from storage.errors import StorageError
from storage.portal import tables as portal
from storage.store import Transaction, on_server

_BATCH_ROWS: Final = 2000
_BATCH_BYTES: Final = 8 << 20
# Documents can be a megabyte each, so few are fetched at a time.
_LARGE_ROWS: Final = 50
# Nobody is at work in the new workspace yet.
_LEFT_BEHIND: Final = {"item": ("lease_by", "lease_until")}


class Watcher(Protocol):
    """Either call may raise, which stops the copy."""

    def begin(self, stage: str, total: int = 0) -> None: ...

    def step(self) -> None: ...


def copy_members(source: Transaction, target: Transaction) -> None:
    """The first step, so that a login that cannot be made stops the copy before its long part."""
    target.execute(sa.insert(tables.member), list(_rows(source, tables.member)))


def bind_logins(target: Transaction, *, existing_ok: bool) -> dict[str, str]:
    """Says for each member's name "created", "existing", or the code with which its login was refused."""
    outcomes = {}
    for member in members.all_members(target):
        try:
            with target.begin_nested():
                created = logins.ensure_login(target, member.name, existing_ok=existing_ok)
            outcomes[member.name] = "created" if created else "existing"
        except sa.exc.DBAPIError as error:
            message = str(error.orig).partition("\n")[0]
            if not message.startswith(guards.REFUSAL_PREFIX):
                raise
            outcomes[member.name] = message.removeprefix(guards.REFUSAL_PREFIX)
    return outcomes


def copy_work(source: Transaction, target: Transaction, watcher: Watcher) -> None:
    """The target is new and is written as its owner. It keeps its own id, being another workspace."""
    copied = [one for one in tables.metadata.sorted_tables if one not in (tables.workspace, tables.member)]
    whole = reads_credentials(source)
    copied += [one for one in portal.metadata.sorted_tables if whole or one not in portal.CREDENTIALS]
    counts = (source.execute(sa.select(sa.func.count()).select_from(table)).scalar_one() for table in copied)
    watcher.begin("Copying", sum(counts))
    # The guards would stamp today's time on history, and refuse work by members who have since left.
    guards.remove(target)
    founded = source.execute(sa.select(tables.workspace.c.created_at)).scalar_one()
    target.execute(sa.update(tables.workspace).values(created_at=_portable(founded)))
    for table in copied:
        for batch in _batches(_rows(source, table), watcher):
            target.execute(sa.insert(table), batch)
    watcher.begin("Finishing")
    if on_server(target):
        for table in (*tables.metadata.sorted_tables, *portal.metadata.sorted_tables):
            _continue_numbering(target, table)
            target.exec_driver_sql(f'ANALYZE "{table.name}"')
    guards.install(target)


def reads_credentials(tx: Transaction) -> bool:
    """Those of the portal's entrants, which a server keeps from its members."""
    may = sa.func.has_table_privilege(portal.credential.name, "SELECT")
    return not on_server(tx) or bool(tx.execute(sa.select(may)).scalar())


def drafts_of_others(tx: Transaction, member_id: int) -> int:
    others = sa.select(sa.func.count()).where(tables.begun.c.member_id != member_id)
    return tx.execute(others).scalar_one()


def _rows(source: Transaction, table: sa.Table) -> Iterator[dict[str, Any]]:
    if table is tables.blob:
        for sha256, data in blobs.every(source):
            if blobs.digest(data) != sha256:
                raise StorageError(
                    f"The image {sha256[:12]} is damaged: its bytes no longer match their checksum. "
                    "Use an earlier backup, or purge that image."
                )
            yield {"sha256": sha256, "data": data}
        return
    columns = [column for column in table.c if column.name not in _LEFT_BEHIND.get(table.name, ())]
    large = any(isinstance(column.type, sa.LargeBinary) for column in columns)
    # In key order, a member comes after whoever enrolled them.
    query = sa.select(*columns).order_by(*table.primary_key)
    at_a_time = 1 if table is portal.upload else _LARGE_ROWS if large else _BATCH_ROWS
    with source.execute(query.execution_options(yield_per=at_a_time)) as found:
        for row in found:
            yield {column.name: _portable(value) for column, value in zip(columns, row, strict=True)}


def _portable(value: object) -> object:
    # SQLite would keep the clock reading of the server's zone, and drop the zone.
    return value.astimezone(UTC) if isinstance(value, datetime) else value


def _batches(rows: Iterator[dict[str, Any]], watcher: Watcher) -> Iterator[list[dict[str, Any]]]:
    batch: list[dict[str, Any]] = []
    size = 0
    for row in rows:
        watcher.step()
        batch.append(row)
        size += sum(len(value) for value in row.values() if isinstance(value, bytes))
        if len(batch) >= _BATCH_ROWS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _continue_numbering(target: Transaction, table: sa.Table) -> None:
    if (column := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
        following = sa.func.coalesce(sa.func.max(column), 0) + 1
        target.execute(sa.select(sa.func.setval(sequence, following, False)))
