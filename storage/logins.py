"""Members' logins on a server. A password leaves this computer only as a salted SCRAM verifier."""

import sqlalchemy as sa

from storage.store import Transaction


def ensure_login(tx: Transaction, name: str, *, existing_ok: bool) -> bool:
    """Binds the member of this name to the login of this name. For the owner, or an admin.

    Returns whether the login was created; it is then locked until it gets a password. One that exists
    is refused with "login-exists" unless `existing_ok`, and its password is never touched.
    """
    binding = sa.text("SELECT bind_login(:name, :existing_ok)")
    return bool(tx.execute(binding, {"name": name, "existing_ok": existing_ok}).scalar_one())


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
