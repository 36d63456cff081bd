"""Statements that are given as text, as the guards' are."""

from typing import Any

from storage.store import Transaction


def rows(tx: Transaction, query: str) -> list[tuple[Any, ...]]:
    return [tuple(row) for row in tx.exec_driver_sql(query)]


def run_all(tx: Transaction, statements: list[str]) -> None:
    """On a server, in one round trip."""
    if statements:
        tx.exec_driver_sql(";\n".join(statements), execution_options={"no_parameters": True})
