"""Enrolling members and changing what they may do."""

from collections.abc import Collection, Iterable
from typing import Final

from annotators.core.errors import InputError
from review.workflow.workspace import Actor, Workspace, clean_name
from storage import datasets, history, items, members
from storage.records import ROLES, Member, Role, folded

_DEEDS: Final = {
    "enrol": "enrolled {detail}",
    "roles": "set the roles of {detail}",
    "activate": "activated {detail}",
    "deactivate": "deactivated {detail}",
    "create": "created {dataset} with a quorum of {detail}",
    "labels": "changed the labels of {dataset} ({detail})",
    "guideline": "changed the guideline of {dataset} ({detail})",
    "quorum": "set the quorum of {dataset} to {detail}",
    "licence": "set the licence of {dataset} to “{detail}”",
    "archive": "archived {dataset}",
    "restore": "restored {dataset}",
}


def record(workspace: Workspace, most: int) -> list[str]:
    """Who did what to members and datasets, newest first."""
    with workspace.store.reading() as tx:
        people = {member.id: member.name for member in members.all_members(tx)}
        names = {dataset.id: dataset.name for dataset in datasets.all_datasets(tx)}
        return [
            f"{event.created_at.astimezone():%d %b %H:%M}  {people[event.member_id]} "
            + _DEEDS[event.kind].format(detail=event.detail, dataset=names.get(event.dataset_id or 0))
            for event in history.workspace_events(tx)[: -most - 1 : -1]
        ]


def parse_roles(text: str) -> frozenset[Role]:
    words = {word.casefold() for word in text.replace(",", " ").split()}
    if unknown := words.difference(ROLES):
        raise InputError(f"There is no role “{min(unknown)}”. The roles are: {', '.join(ROLES)}.")
    return frozenset(role for role in ROLES if role in words)


def in_order(roles: Collection[Role]) -> list[Role]:
    return [role for role in ROLES if role in roles]


def is_alone(everyone: Iterable[Member]) -> bool:
    """One person alone is not made to act as a team."""
    return sum(member.active for member in everyone) == 1


def add_member(actor: Actor, name: str, roles: Collection[Role]) -> int:
    name = clean_name(name, "A member")
    with actor.writing(name) as tx:
        actor.require(tx, "admin")
        if any(folded(member.name) == folded(name) for member in members.all_members(tx)):
            raise InputError("There is a member of this name already.", name)
        history.add_event(tx, "enrol", actor.member_id, f"{name}: {', '.join(in_order(roles))}")
        return members.insert(tx, name, roles, actor.member_id)


def set_roles(actor: Actor, member: Member, roles: Collection[Role]) -> None:
    with actor.writing(member.name) as tx:
        actor.require(tx, "admin")
        history.add_event(tx, "roles", actor.member_id, f"{member.name}: {', '.join(in_order(roles))}")
        members.set_roles(tx, member.id, roles)


def set_active(actor: Actor, member: Member, active: bool) -> None:
    """Members are never deleted, and the verdicts that they gave stand."""
    with actor.writing(member.name) as tx:
        actor.require(tx, "admin")
        history.add_event(tx, "activate" if active else "deactivate", actor.member_id, member.name)
        members.set_active(tx, member.id, active)
        items.release(tx, member.id)
