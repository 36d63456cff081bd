"""The recipes of generated truth. They are read with an item's history."""

from dataclasses import asdict

import sqlalchemy as sa

from storage.records import RecipeRow
from storage.rules import OVERTURNED
from storage.store import Transaction
from storage.tables import recipe


def add(tx: Transaction, row: RecipeRow) -> None:
    """The guards make the item "generated", and give a copy its original's authors."""
    tx.execute(sa.insert(recipe).inline(), asdict(row))


def overturned(tx: Transaction, dataset_id: int) -> set[int]:
    """The degraded copies whose original has since been rejected, or has lost its quorum."""
    query = f"""SELECT c.item_id FROM recipe c JOIN item i ON i.id = c.item_id
        WHERE i.dataset_id = :dataset AND {OVERTURNED}"""
    return set(tx.execute(sa.text(query), {"dataset": dataset_id}).scalars())
