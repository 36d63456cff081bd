"""A workspace on a PostgreSQL server, as one login sees it."""

import socket
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Final, Self, TypeVar

import psycopg
import sqlalchemy as sa
from psycopg.conninfo import conninfo_to_dict

from storage import addresses, statements
from storage.errors import ConnectError, Offline, StorageError
from storage.postgres import failures
from storage.store import SCHEMA_VERSION, Store, Transaction, newer_schema

T = TypeVar("T")

OLDEST_SERVER: Final = 15
# Notices a dead network within seconds. The same options in the URL take precedence.
_DEFAULTS: Final = {
    "connect_timeout": "4",
    "keepalives_idle": "3",
    "keepalives_interval": "1",
    "keepalives_count": "3",
    "tcp_user_timeout": "6000",
    "fallback_application_name": "Truthmark",
}
_SESSION: Final = """SET search_path = truthmark, portal, pg_temp; SET TimeZone = 'UTC'; SET jit = off;
    SET lock_timeout = '10s'; SET idle_in_transaction_session_timeout = 0;
    SET default_transaction_isolation = 'read committed'"""
_READ: Final = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# A writer that vanishes must not keep its items locked. A reader locks none, and may take its time.
_WRITE: Final = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '60s'"

_LOGIN: Final = """SELECT session_user, current_database(), pg_has_role(d.datdba, 'USAGE'),
    (SELECT has_schema_privilege(oid, 'USAGE') FROM pg_namespace WHERE nspname = 'truthmark')
    FROM pg_database d WHERE datname = current_database()"""
# Of the two groups that may enter the portal's schema, only the members' may ask who they are.
_IS_PORTAL: Final = """SELECT NOT has_function_privilege('me()', 'EXECUTE')
    AND (SELECT has_schema_privilege(oid, 'USAGE') FROM pg_namespace WHERE nspname = 'portal')"""
_NOT_PORTAL: Final = (
    "The portal runs only under a login of its own, which can change no ground truth. "
    "The database's owner makes one with `truthmark portal-login NAME`."
)
_SITE: Final = """SELECT current_setting('server_encoding'),
    (SELECT rolcreaterole OR rolsuper FROM pg_roles WHERE rolname = session_user),
    EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind = 'r' AND n.nspname !~ '^(pg_|information_schema$)')"""


class ServerStore(Store):
    def __init__(self, url: str, password: str | None) -> None:
        self.location, self._secrets = addresses.split(url)
        if password:
            self.use_password(password)
        self._connections: weakref.WeakSet[psycopg.Connection[Any]] = weakref.WeakSet()
        self._threads_in_bulk: set[int] = set()
        self._engine = sa.create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            pool_size=3,
            max_overflow=-1,
            pool_use_lifo=True,
            hide_parameters=True,
            use_native_hstore=False,
            execution_options=statements.SHARED,
        )

    @classmethod
    def connected(cls, url: str, password: str | None, *, portal: bool = False) -> Self:
        store = cls(url, password)
        try:
            store._enter(portal=portal)
        except BaseException:
            store.close()
            raise
        return store

    @classmethod
    def built(cls, url: str, password: str | None, build: Callable[[Transaction], None]) -> Self:
        store = cls(url, password)
        try:
            with store._transaction("BEGIN") as tx:
                store._check_site(tx)
                tx.exec_driver_sql("CREATE SCHEMA truthmark")
                build(tx)
            store._enter()
        except BaseException:
            store.close()
            raise
        return store

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self._transaction(_READ) as tx:
            yield tx

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        # The owner's work, such as a purge, may pause for longer than a member's.
        with self._transaction(_WRITE if self.member_id else "BEGIN") as tx:
            yield tx

    def at_once(self, work: Callable[[Transaction], T], *, writes: bool = False) -> T:
        try:
            with self._connection() as connection:
                return work(connection)
        except Offline as error:
            if isinstance(error, ConnectError):
                raise
        # The connection may have died while it lay idle. The pool has dropped all of its age.
        with self._connection() as connection:
            return work(connection)

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        self._threads_in_bulk.add(thread := threading.get_ident())
        try:
            yield
        finally:
            self._threads_in_bulk.discard(thread)

    def change_token(self) -> object:
        return self.at_once(lambda tx: tx.exec_driver_sql("SELECT pg_current_snapshot()::text").scalar())

    def use_password(self, password: str) -> None:
        self._secrets["password"] = password

    def interrupt(self) -> None:
        for connection in list(self._connections):
            with (
                suppress(OSError, psycopg.Error),
                socket.socket(fileno=socket.dup(connection.fileno())) as line,
            ):
                line.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._engine.dispose()

    def _connect(self) -> psycopg.Connection[Any]:
        try:
            options: dict[str, Any] = _DEFAULTS | conninfo_to_dict(self.location) | self._secrets
            options["client_encoding"] = "UTF8"
            # Transactions are begun by hand, so that their mode costs no round trip of its own.
            connection = psycopg.connect(autocommit=True, **options)
            self._connections.add(connection)
            connection.execute(_SESSION)
        except psycopg.Error as error:
            # The driver's error is left behind, because it holds the connection's password.
            failure = failures.of_connecting(error, self.location)
        except UnicodeError:
            failure = ConnectError("host", f"{self.location}: This address cannot be used. Check the host.")
        else:
            return connection
        raise failure

    @contextmanager
    def _connection(self) -> Iterator[Transaction]:
        try:
            with self._engine.connect() as connection:
                try:
                    _set_planner(connection, in_bulk=threading.get_ident() in self._threads_in_bulk)
                    yield connection
                except psycopg.Error as error:
                    # From a cursor that was used directly, so the pool knows nothing of it yet.
                    if dropped := _driver(connection).closed:
                        connection.invalidate()
                        self._engine.dispose()
                    raise failures.of_statement(error, self.location, dropped=dropped) from error
        except sa.exc.DBAPIError as error:
            if not isinstance(error.orig, psycopg.Error):
                raise
            # While a first connection is being set up, only the missing error code shows that it broke.
            broken = isinstance(error.orig, psycopg.OperationalError) and error.orig.sqlstate is None
            dropped = error.connection_invalidated or broken
            raise failures.of_statement(error.orig, self.location, dropped=dropped) from error

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Transaction]:
        for last_try in (False, True):
            begun = False
            try:
                with self._connection() as connection, connection.begin():
                    _driver(connection).execute(begin, prepare=False)
                    begun = True
                    yield connection
                return
            except Offline as error:
                # BEGIN doubles as the test of a connection that lay idle.
                if begun or last_try or isinstance(error, ConnectError):
                    raise

    def _enter(self, *, portal: bool = False) -> None:
        with self._connection() as tx:
            self.login, database, owns, may_enter = tx.exec_driver_sql(_LOGIN).one()
            self.title = f"{database} on {_driver(tx).info.host}"
            if may_enter is None:
                message = "This database holds no Truthmark workspace. Its owner creates one with `init`."
                raise ConnectError("database", f"{self.location}: {message}")
            if not may_enter:
                raise self._no_member()
            stored = str(tx.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())
        if stored != SCHEMA_VERSION:
            self._upgrade(stored, owns)
        with self._connection() as tx:
            if not owns and tx.exec_driver_sql(_IS_PORTAL).scalar():
                if not portal:
                    raise self._no_member()
                self.workspace_id = tx.exec_driver_sql("SELECT id FROM workspace").scalar_one()
                return
            if portal:
                raise ConnectError("member", f"{self.location}: {_NOT_PORTAL}")
            self.workspace_id, self.member_id = tx.exec_driver_sql("SELECT id, me() FROM workspace").one()
        if self.member_id is None and not owns:
            raise self._no_member()

    def _upgrade(self, stored: str, owns: bool) -> None:
        if stored > SCHEMA_VERSION:
            raise ConnectError("schema", f"{self.location}: {newer_schema(stored)}")
        if not owns:
            raise ConnectError(
                "schema",
                f"{self.location}: This workspace has schema {stored}, and this program needs "
                f"{SCHEMA_VERSION}. Its owner upgrades it by opening it with this version.",
            )
        from storage.migrations import upgrade

        with self.writing() as tx:
            upgrade(tx)

    def _no_member(self) -> ConnectError:
        message = f"The login “{self.login}” is no member of this workspace. Ask an admin to enrol it."
        return ConnectError("member", f"{self.location}: {message}")

    def _check_site(self, tx: Transaction) -> None:
        login, _, owns, workspace = tx.exec_driver_sql(_LOGIN).one()
        encoding, creates_roles, has_tables = tx.exec_driver_sql(_SITE).one()
        for wrong, message in (
            (workspace is not None, "This exists already. Open it, or choose an empty database."),
            (has_tables, "This database is not empty. A workspace needs one of its own."),
            (not owns, f"The login “{login}” does not own this database. Use its owner's."),
            (not creates_roles, f"The login “{login}” needs CREATEROLE, to make the members' logins."),
            (encoding != "UTF8", f"The database's encoding is {encoding}. Create it with UTF8."),
            (
                _driver(tx).info.server_version < OLDEST_SERVER * 10000,
                f"This needs PostgreSQL {OLDEST_SERVER} or newer.",
            ),
        ):
            if wrong:
                raise StorageError(f"{self.location}: {message}")


def _set_planner(connection: Transaction, *, in_bulk: bool) -> None:
    """For the session, since a verdict is no transaction, and so that an item costs no further round trip."""
    if connection.info.get("in_bulk", False) != in_bulk:
        # The setting reaches only new plans.
        change = "SET enable_seqscan = off; DISCARD PLANS" if in_bulk else "RESET enable_seqscan"
        _driver(connection).execute(change, prepare=False)
        connection.info["in_bulk"] = in_bulk


def _driver(tx: Transaction) -> psycopg.Connection[Any]:
    driver = tx.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    return driver
