"""The versions of a dataset's rules: who wrote them, who has seen them, and what was validated under them."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

import sqlalchemy as sa

from storage.store import Transaction
from storage.tables import (
    author,
    briefing,
    draft,
    guideline_picture,
    item,
    metadata,
    revision,
    standing_verdict,
    verdict,
)

Versioned: TypeAlias = Literal["label_set", "guideline"]


class Versions(NamedTuple):
    label_set: int
    guideline: int


def written(tx: Transaction, of: Versioned, dataset_id: int) -> list[tuple[int, int, datetime]]:
    """Each version with its member and time, oldest first."""
    table = metadata.tables[of]
    query = sa.select(*table.c["version", "member_id", "created_at"]).where(table.c.dataset_id == dataset_id)
    return [(number, by, time) for number, by, time in tx.execute(query.order_by(table.c.version))]


def validated_under(of: Versioned) -> sa.ScalarSelect[int]:
    """Of a validated `item`: the lowest version among its approvals, since the quorum needs them all."""
    current = (item.c.id, item.c.head, item.c.round)
    own = (
        mine == its
        for mine, its in zip(standing_verdict.c["item_id", "revision", "round"], current, strict=True)
    )
    lowest = sa.func.min(sa.func.coalesce(standing_verdict.c[f"{of}_version"], 1))
    return sa.select(lowest).where(*own).correlate(item).scalar_subquery()


def validated(tx: Transaction, of: Versioned, dataset_id: int) -> dict[int, int]:
    """How many items stand validated under each version."""
    each = sa.select(validated_under(of).label("version")).select_from(item)
    under = each.where(
        item.c.dataset_id == dataset_id, item.c.archived == sa.false(), item.c.state == "validated"
    ).subquery()
    return dict(tx.execute(sa.select(under.c.version, sa.func.count()).group_by(under.c.version)).all())


def briefed(tx: Transaction, dataset_id: int, member_id: int) -> Versions | None:
    query = sa.select(*briefing.c["label_set_version", "guideline_version"])
    query = query.where(briefing.c.dataset_id == dataset_id, briefing.c.member_id == member_id)
    row = tx.execute(query.order_by(briefing.c.id.desc()).limit(1)).first()
    return Versions(*row) if row else None


def brief(tx: Transaction, dataset_id: int, member_id: int, seen: Versions) -> None:
    numbers = {"label_set_version": seen.label_set, "guideline_version": seen.guideline}
    tx.execute(sa.insert(briefing).inline(), {"dataset_id": dataset_id, "member_id": member_id, **numbers})


def last_worked(tx: Transaction, dataset_id: int, member_id: int) -> Versions | None:
    """Those in force at the member's last revision or verdict in the dataset, or else their draft."""

    def latest(table: sa.Table, *own: sa.ColumnElement[bool]) -> sa.Select[int, int]:
        numbers = (sa.func.max(table.c.label_set_version), sa.func.max(table.c.guideline_version))
        return sa.select(*numbers).where(*own, item.c.id == table.c.item_id, item.c.dataset_id == dataset_id)

    authored = revision.c.item_id.in_(sa.select(author.c.item_id).where(author.c.member_id == member_id))
    drawn = latest(revision, authored, revision.c.author_id == member_id)
    rows = (tx.execute(one).one() for one in (drawn, latest(verdict, verdict.c.validator_id == member_id)))
    if worked := [Versions(*row) for row in rows if None not in row]:
        return max(worked)
    own = (draft.c.member_id == member_id, item.c.id == draft.c.item_id, item.c.dataset_id == dataset_id)
    begun = tx.execute(
        sa.select(draft.c.created_at).where(*own).order_by(draft.c.id.desc()).limit(1)
    ).scalar()
    if begun is None:
        return None

    def in_force(of: Versioned) -> int:
        return max((number for number, _, time in written(tx, of, dataset_id) if time < begun), default=1)

    return Versions(in_force("label_set"), in_force("guideline"))


def pictures(tx: Transaction, dataset_id: int, names: Collection[str]) -> dict[str, bytes]:
    """Those of them that the dataset has."""
    query = sa.select(guideline_picture.c.name, sa.cast(guideline_picture.c.data, sa.LargeBinary))
    query = query.where(guideline_picture.c.dataset_id == dataset_id, guideline_picture.c.name.in_(names))
    return {name: bytes(data) for name, data in tx.execute(query)}


def add_pictures(tx: Transaction, dataset_id: int, member_id: int, new: Mapping[str, bytes]) -> None:
    """A name stands for its content, so one that is there already is passed over."""
    query = sa.select(guideline_picture.c.name).where(guideline_picture.c.dataset_id == dataset_id)
    for name in sorted(set(new).difference(tx.execute(query).scalars())):
        values = {"dataset_id": dataset_id, "name": name, "member_id": member_id, "data": new[name]}
        tx.execute(sa.insert(guideline_picture), values)
