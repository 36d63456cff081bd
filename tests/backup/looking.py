"""Reads a workspace whole, so that two can be compared."""

import sqlalchemy as sa

from review.workflow.workspace import Workspace
from storage.portal.tables import metadata as of_portal
from storage.tables import metadata

OWN_SHADE = 77
_NOT_COPIED = ("workspace.id", "item.lease_by", "item.lease_until")


def rows(location):
    with Workspace.open(location) as workspace, workspace.store.reading() as tx:
        return {
            table.name: sorted(
                tx.execute(sa.select(*(c for c in table.c if f"{table.name}.{c.name}" not in _NOT_COPIED))),
                key=tuple,
            )
            for table in (*metadata.sorted_tables, *of_portal.sorted_tables)
        }
