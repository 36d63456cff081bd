"""The member table."""

from collections.abc import Collection

import sqlalchemy as sa

from storage.records import ROLES, Member, Role, folded
from storage.store import Transaction
from storage.tables import member


def all_members(tx: Transaction) -> list[Member]:
    return [
        Member(row.id, row.name, frozenset(r for r in ROLES if getattr(row, r)), row.active, row.enrolled_by)
        for row in tx.execute(sa.select(member).order_by(member.c.id))
    ]


def insert(tx: Transaction, name: str, roles: Collection[Role], enrolled_by: int | None) -> int:
    values = {"name": name, "folded_name": folded(name), "enrolled_by": enrolled_by} | _flags(roles)
    return int(tx.execute(sa.insert(member).values(values).returning(member.c.id)).scalar_one())


def set_roles(tx: Transaction, member_id: int, roles: Collection[Role]) -> None:
    tx.execute(sa.update(member).where(member.c.id == member_id).values(_flags(roles)))


def set_active(tx: Transaction, member_id: int, active: bool) -> None:
    tx.execute(sa.update(member).where(member.c.id == member_id).values(active=active))


def _flags(roles: Collection[Role]) -> dict[str, bool]:
    return {role: role in roles for role in ROLES}
