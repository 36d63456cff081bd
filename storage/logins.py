"""Members' logins on a server. A password leaves this computer only as a salted SCRAM verifier."""

from collections.abc import Collection

import sqlalchemy as sa

from storage.store import Transaction


def ensure_login(tx: Transaction, name: str, *, existing_ok: bool) -> bool:
    """Binds the member of this name to the login of this name. For the owner, or an admin.

    Returns whether the login was created; it is then locked until it gets a password. One that exists
    is refused with "login-exists" unless `existing_ok`, and its password is never touched.
    """
    binding = sa.text("SELECT bind_login(:name, :existing_ok)")
    return bool(tx.execute(binding, {"name": name, "existing_ok": existing_ok}).scalar_one())


def is_usable(name: str) -> bool:
    """As a role's name. The server has the last word."""
    return len(name.encode()) <= 63 and not name.startswith("pg_") and name not in ("public", "none")


def existing(tx: Transaction, names: Collection[str]) -> set[str]:
    query = sa.text("SELECT rolname::text FROM pg_roles WHERE rolname::text = ANY (:names)")
    return set(tx.execute(query, {"names": list(names)}).scalars())


def with_first_password(tx: Transaction) -> set[int]:
    """The active members who were given one, and have not chosen their own since."""
    query = """SELECT m.id FROM event e JOIN member m ON m.name = e.detail
        WHERE e.item_id IS NULL AND e.kind = 'first-password' AND m.active
            AND NOT EXISTS (SELECT 1 FROM event o
                WHERE o.item_id IS NULL AND o.kind = 'own-password' AND o.member_id = m.id AND o.id > e.id)"""
    return set(tx.execute(sa.text(query)).scalars())


def set_password(tx: Transaction, name: str, password: str) -> None:
    """For the owner or an admin, and only for a login that this workspace created."""
    values = {"name": name, "verifier": _verifier(tx, name, password)}
    tx.execute(sa.text("SELECT set_password(:name, :verifier)"), values)


def set_own_password(tx: Transaction, name: str, password: str) -> None:
    # ALTER ROLE takes no parameters. A verifier holds only base 64, "$", ":" and "-".
    tx.exec_driver_sql(f"ALTER ROLE SESSION_USER PASSWORD '{_verifier(tx, name, password)}'")


def _verifier(tx: Transaction, name: str, password: str) -> str:
    driver = tx.connection.driver_connection
    assert driver is not None
    return str(driver.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256").decode())
