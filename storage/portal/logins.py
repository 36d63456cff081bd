"""The portal's own login on a server. Only the owner sets it, since it can read entrants' credentials."""

import sqlalchemy as sa

from storage.errors import GuardRefusal
from storage.logins import is_usable
from storage.portal.guards import roles
from storage.store import Transaction

_LOGINS = """SELECT r.rolname::text FROM pg_roles r JOIN pg_auth_members m ON m.member = r.oid
    JOIN portal.roles g ON m.roleid = g.portal::oid
    WHERE r.oid <> (SELECT nspowner FROM pg_namespace WHERE nspname = 'portal') ORDER BY 1"""


def names(tx: Transaction) -> list[str]:
    return list(tx.exec_driver_sql(_LOGINS).scalars())


def set_login(tx: Transaction, name: str, password: str) -> bool:
    """Returns whether it is new. A login that is not the portal's is never touched."""
    from psycopg import sql

    if not is_usable(name):
        raise GuardRefusal("login-name")
    driver, groups = tx.connection.driver_connection, roles(tx)
    assert driver is not None
    assert groups
    login, new = sql.Identifier(name), name not in names(tx)
    if new and tx.execute(sa.text("SELECT 1 FROM pg_roles WHERE rolname = :name"), {"name": name}).first():
        raise GuardRefusal("name-taken")
    if new:
        driver.execute(sql.SQL("CREATE ROLE {} LOGIN IN ROLE {}").format(login, sql.Identifier(groups[1])))
    verifier = driver.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256").decode()
    driver.execute(sql.SQL("ALTER ROLE {} PASSWORD {}").format(login, sql.Literal(verifier)))
    return new
