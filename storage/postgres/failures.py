"""Says what went wrong between this computer and a server, and what to do about it."""

import re
from typing import Final

import psycopg

from storage.errors import ConnectError, ConnectProblem, GuardRefusal, Offline, StorageError, Unreachable
from storage.sqlite_guards import REFUSAL_PREFIX

# libpq gives a failed connection no error code, so its words have to do. The first match counts.
_CONNECTING: Final[tuple[tuple[str, ConnectProblem, str], ...]] = (
    (
        "authentication failed|no password supplied",
        "password",
        "The login or its password is wrong. An admin of the workspace can reset the password.",
    ),
    (
        "permission denied for database|not permitted to log in",
        "member",
        "This login is no member of the workspace. Ask one of its admins to enrol it.",
    ),
    ('database ".*" does not exist', "database", "The server has no such database. Check its name."),
    ('role ".*" does not exist', "password", "The server has no such login. Check its spelling and case."),
    (
        "certificate|does not support SSL|private key|SSL error: (?!unexpected eof)",
        "certificate",
        "No trusted connection could be made. Check sslmode, and the certificate in sslrootcert. ({})",
    ),
    (
        "pg_hba.conf",
        "member",
        "The server does not admit this login from this computer, or only with TLS. Ask its owner. ({})",
    ),
)

_EXPLAINED: Final = {
    "55P03": "Another program keeps this locked. Try again in a moment.",
    "40P01": "Another member changed the same items at this moment. Try again.",
    "53100": "The server's disk is full. Tell its owner.",
    "42501": "This login has no right to do this ({}).",
}


def of_connecting(error: psycopg.Error, where: str) -> ConnectError:
    text = " ".join(str(error).split())
    detail = re.split(r"failed: (?:FATAL: )?", text)[-1]
    # A host or a database may be called anything.
    words = re.sub(r'"[^"]*"', '""', text)
    for pattern, kind, message in _CONNECTING:
        if re.search(pattern, words):
            return ConnectError(kind, f"{where}: {message.format(detail)}")
    if error.pgconn is not None and error.pgconn.needs_password:
        return ConnectError("password", f"{where}: This login needs a password.")
    if isinstance(error, psycopg.ProgrammingError) or re.search(r"invalid .* value", text):
        return ConnectError("host", f"{where}: This address cannot be used ({detail}).")
    message = f"The server cannot be reached. Check the host, the port and the network. ({detail})"
    return Unreachable("host", f"{where}: {message}")


def of_statement(error: psycopg.Error, where: str, *, dropped: bool) -> Exception:
    message = error.diag.message_primary or str(error)
    if dropped or (error.sqlstate or "").startswith(("08", "57P")):
        return Offline(f"{where}: The connection to the server was lost.")
    if message.startswith(REFUSAL_PREFIX):
        return GuardRefusal(message.removeprefix(REFUSAL_PREFIX))
    if isinstance(error, psycopg.errors.UniqueViolation):
        # Another member wrote the same key first.
        return GuardRefusal("name-taken" if "name_unique" in (error.diag.constraint_name or "") else "stale")
    explanation = _EXPLAINED.get(error.sqlstate or "", "The database failed ({}).")
    return StorageError(f"{where}: {explanation.format(message)}")
