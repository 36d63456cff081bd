"""All that the portal sees of the workspace: the releases that are tasks, and who worked on them."""

from typing import Any, Final

import sqlalchemy as sa

from storage.columns import Moment

_ITEMS: Final = "portal_edition e JOIN release_item s ON s.release_id = e.release_id"
_RECIPE: Final = "recipe c WHERE c.item_id = s.item_id AND c.revision = s.revision AND c.kind = 'degraded'"
_AS_MADE: Final = f"NOT EXISTS (SELECT 1 FROM {_RECIPE})"
_WORKERS: Final = (
    ("item w ON w.id", "added_by"),
    ("author w ON w.item_id", "member_id"),
    ("attempt w ON w.item_id", "member_id"),
    ("verdict w ON w.item_id", "validator_id"),
)

VIEWS: Final = {
    "portal_release": """SELECT e.id AS edition_id, d.name AS dataset, r.name, r.licence, r.size,
        EXISTS (SELECT 1 FROM release_withdrawal w WHERE w.release_id = r.id) AS withdrawn,
        r.created_at, l.body AS labels, g.body AS guideline
        FROM portal_edition e JOIN dataset_release r ON r.id = e.release_id
        JOIN dataset d ON d.id = r.dataset_id
        JOIN label_set l ON l.dataset_id = d.id AND l.version = r.label_set_version
        JOIN guideline g ON g.dataset_id = d.id AND g.version = r.guideline_version""",
    "portal_item": f"""SELECT e.id AS edition_id, s.position, i.name, s.split, s.source, s.page, s.width,
        s.height, s.item_id, (SELECT c.from_item FROM {_RECIPE}) AS degraded_from
        FROM {_ITEMS} JOIN item i ON i.id = s.item_id""",
    "portal_truth": f"""SELECT e.id AS edition_id, s.position, v.document
        FROM {_ITEMS} JOIN revision v ON v.item_id = s.item_id AND v.number = s.revision""",
    "portal_source": f"""SELECT e.id AS edition_id, s.position, b.data
        FROM {_ITEMS} JOIN blob b ON b.sha256 = s.source""",
    "portal_insider": " UNION ALL ".join(
        f"""SELECT e.id AS edition_id, e.task_id, w.{column} AS member_id
        FROM {_ITEMS} JOIN {joined} = s.item_id WHERE {_AS_MADE}"""
        for joined, column in _WORKERS
    ),
}


def _view(name: str, /, **columns: Any) -> sa.TableClause:
    typed = {"edition_id": sa.Integer, **columns}
    return sa.table(name, *(sa.column(column, kind) for column, kind in typed.items()))


release = _view(
    "portal_release",
    **dict.fromkeys(("dataset", "name", "licence", "labels", "guideline"), sa.Text),
    size=sa.Integer,
    withdrawn=sa.Boolean,
    created_at=Moment,
)
item = _view(
    "portal_item",
    **dict.fromkeys(("name", "split", "source"), sa.Text),
    **dict.fromkeys(("position", "page", "width", "height", "item_id", "degraded_from"), sa.Integer),
)
truth = _view("portal_truth", position=sa.Integer, document=sa.LargeBinary)
source = _view("portal_source", position=sa.Integer, data=sa.LargeBinary)
insider = _view("portal_insider", task_id=sa.Integer, member_id=sa.Integer)
