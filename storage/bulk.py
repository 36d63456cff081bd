"""Keeps the cost of a row constant while a server's tables grow fast."""

import time
from typing import Final

from storage.store import Transaction, on_server

_PLANS_LAST_SECONDS: Final = 10


def expect_many_rows(tx: Transaction) -> None:
    """The guards may have been planned while a table was small, and would read it all for each new row."""
    if not on_server(tx):
        return
    tx.exec_driver_sql("SET LOCAL enable_seqscan = off")
    # The setting reaches only new plans. Making them for every transaction would slow an import.
    if time.monotonic() > tx.info.get("replan_at", 0):
        tx.exec_driver_sql("DISCARD PLANS")
        tx.info["replan_at"] = time.monotonic() + _PLANS_LAST_SECONDS
