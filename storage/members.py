"""The member table."""

from collections.abc import Collection

import sqlalchemy as sa

from storage import procedures
from storage.records import ROLES, Member, Role, folded
from storage.store import Transaction
from storage.tables import barred, member

# In the same statement, since each costs a round trip to a server.
_BARRED = sa.select(
    sa.func.aggregate_strings(sa.cast(barred.c.dataset_id, sa.Text) + ":" + barred.c.role, " ")
)
_ALL = sa.select(
    member, _BARRED.where(barred.c.member_id == member.c.id).scalar_subquery().label("barred")
).order_by(member.c.id)


def all_members(tx: Transaction) -> list[Member]:
    return [
        Member(
            *(row.id, row.name, frozenset(r for r in ROLES if getattr(row, r)), row.active, row.enrolled_by),
            barred=_pairs(row.barred or ""),
        )
        for row in tx.execute(_ALL)
    ]


def names(tx: Transaction) -> dict[int, str]:
    """By id."""
    return {one.id: one.name for one in all_members(tx)}


def insert(tx: Transaction, name: str, roles: Collection[Role], enrolled_by: int | None) -> int:
    """For whoever creates the workspace. An admin enrols."""
    values = {"name": name, "folded_name": folded(name), "enrolled_by": enrolled_by} | _flags(roles)
    return int(tx.execute(sa.insert(member).values(values).returning(member.c.id)).scalar_one())


def enrol(tx: Transaction, admin_id: int, name: str, roles: Collection[Role]) -> int:
    procedures.ENROL.run(tx, admin_id, {"name": name, "folded": folded(name)} | _flags(roles))
    return int(tx.execute(sa.select(member.c.id).where(member.c.name == name)).scalar_one())


def set_roles(tx: Transaction, admin_id: int, member_id: int, roles: Collection[Role]) -> None:
    procedures.SET_ROLES.run(tx, admin_id, {"member": member_id} | _flags(roles))


def set_active(tx: Transaction, admin_id: int, member_id: int, active: bool) -> None:
    procedures.SET_ACTIVE.run(tx, admin_id, {"member": member_id, "active": active})


def _pairs(listed: str) -> frozenset[tuple[int, str]]:
    return frozenset((int(at), role) for at, _, role in (pair.partition(":") for pair in listed.split()))


def _flags(roles: Collection[Role]) -> dict[str, bool]:
    return {role: role in roles for role in ROLES}
