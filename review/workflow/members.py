"""Enrolling members and changing what they may do."""

from collections.abc import Collection, Iterable, Mapping
from typing import Final

from annotators.core.errors import InputError
from review.workflow import assigning, passwords
from review.workflow.errors import Refused
from review.workflow.workspace import Actor, Workspace, checked_password, clean_name, refusals
from storage import crews, datasets, drafts, history, logins, members
from storage.crews import Naming
from storage.records import ROLES, Event, Member, Role, folded
from storage.store import Transaction

_DEEDS: Final = {
    "splits": "drew the splits of {dataset}: {detail}",
    "enrol": "enrolled {detail}",
    "roles": "set the roles of {detail}",
    "activate": "activated {detail}",
    "deactivate": "deactivated {detail}",
    "reset": "set the password of {detail}",
    "first-password": "made a first password for {detail}",
    "own-password": "chose their own password",
    "set-aside": "set approvals in {dataset} aside: {detail}",
    "designer": "named the designers of {dataset}: {detail}",
    "validator": "named the validators of {dataset}: {detail}",
    "create": "created {dataset} with a quorum of {detail}",
    "labels": "changed the labels of {dataset} ({detail})",
    "guideline": "changed the guideline of {dataset} ({detail})",
    "quorum": "set the quorum of {dataset} to {detail}",
    "licence": "set the licence of {dataset} to “{detail}”",
    "archive": "archived {dataset}",
    "restore": "restored {dataset}",
    "purge": "purged the dataset {detail}",
}
_SHORTEST_OWN_PASSWORD: Final = 8


def record(workspace: Workspace, most: int) -> list[str]:
    """Who did what to members and datasets, newest first."""
    with workspace.store.reading() as tx:
        people = members.names(tx)
        names = {dataset.id: dataset.name for dataset in datasets.all_datasets(tx)}
        events = history.workspace_events(tx)[-most:] + [
            Event(0, one.role, one.admin_id, one.dataset_id, None, _listed(one, people), one.created_at)
            for one in crews.namings(tx)[-most:]
        ]
        return [
            f"{event.created_at.astimezone():%d %b %H:%M}  "
            + (f"{people[event.member_id]} " if event.member_id else "The owner ")
            + _DEEDS.get(event.kind, "{kind}: {detail}").format(
                kind=event.kind, detail=event.detail, dataset=names.get(event.dataset_id or 0)
            )
            for event in sorted(events, key=lambda one: one.created_at)[: -most - 1 : -1]
        ]


def _listed(naming: Naming, people: Mapping[int, str]) -> str:
    return ", ".join(people[one] for one in sorted(naming.member_ids) if one in people) or "everyone"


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


def add_member(
    actor: Actor,
    name: str,
    roles: Collection[Role],
    *,
    password: str | None = None,
    existing_login: bool = False,
) -> int:
    """On a server the member gets a login, which is locked until it has a password.

    One that exists already is enrolled only with `existing_login`, and keeps its password.
    """
    name = clean_name(name, "A member")
    with actor.writing(name) as tx:
        member_id, is_new_login = _enrol(tx, actor, name, roles, existing_login)
        if is_new_login and password is not None:
            logins.set_password(tx, name, checked_password(password))
        return member_id


def add_newcomer(
    actor: Actor, name: str, roles: Collection[Role], *, existing_login: bool = False
) -> str | None:
    """As `add_member`, with a first password, which it returns. A file or an existing login gets none."""
    name = clean_name(name, "A member")
    with actor.writing(name) as tx:
        _, is_new_login = _enrol(tx, actor, name, roles, existing_login)
        return _first_password(tx, actor, name) if is_new_login else None


def _enrol(
    tx: Transaction, actor: Actor, name: str, roles: Collection[Role], existing_login: bool
) -> tuple[int, bool]:
    actor.require(tx, "admin")
    if any(folded(member.name) == folded(name) for member in members.all_members(tx)):
        raise InputError("There is a member of this name already.", name)
    member_id, on_server = members.enrol(tx, actor.member_id, name, roles), actor.workspace.login is not None
    return member_id, on_server and logins.ensure_login(tx, name, existing_ok=existing_login)


def new_first_password(actor: Actor, member: Member) -> str:
    """In place of the member's password. The window makes them change it."""
    _need_server(actor.workspace)
    if member.id == actor.member_id:
        raise InputError("A first password is for someone else. Change your own instead.", member.name)
    with actor.writing(member.name) as tx:
        actor.require(tx, "admin")
        return _first_password(tx, actor, member.name)


def _first_password(tx: Transaction, actor: Actor, name: str) -> str:
    secret = passwords.generate()
    logins.set_password(tx, name, secret)
    history.add_event(tx, "first-password", actor.member_id, name)
    return secret


def with_first_password(workspace: Workspace) -> set[int]:
    """The members who have yet to choose their own."""
    return workspace.store.at_once(logins.with_first_password) if workspace.login else set()


def must_change_password(workspace: Workspace) -> bool:
    return workspace.store.member_id in with_first_password(workspace)


def set_roles(actor: Actor, member: Member, roles: Collection[Role]) -> None:
    with actor.writing(member.name) as tx:
        actor.require(tx, "admin")
        members.set_roles(tx, actor.member_id, member.id, roles)


def set_active(actor: Actor, member: Member, active: bool) -> None:
    """Members are never deleted. One who leaves hands over their drafts and items; their verdicts stand."""
    with actor.writing(member.name) as tx:
        actor.require(tx, "admin")
        if not active:
            assigning.hand_over(tx, actor, drafts.begun_by(tx, member.id))
        members.set_active(tx, actor.member_id, member.id, active)


def reset_password(actor: Actor, member: Member, password: str) -> None:
    """On record, and only for a login that this workspace created."""
    _need_server(actor.workspace)
    with actor.writing(member.name) as tx:
        actor.require(tx, "admin")
        logins.set_password(tx, member.name, checked_password(password))
    if member.id == actor.member_id:
        _go_on_with(actor.workspace, password)


def reset_as_owner(workspace: Workspace, member: Member, password: str) -> None:
    """For when no admin can log in, as after a restore."""
    _need_server(workspace)
    if not workspace.is_owner:
        raise Refused("not-admin", member.name, "Only the database's owner can do this.")
    with refusals(member.name), workspace.store.writing() as tx:
        logins.ensure_login(tx, member.name, existing_ok=False)
        logins.set_password(tx, member.name, checked_password(password))


def change_password(actor: Actor, password: str) -> None:
    login = _need_server(actor.workspace)
    with actor.writing(login) as tx:
        if actor.member_id in logins.with_first_password(tx):
            if len(password) < _SHORTEST_OWN_PASSWORD or passwords.looks_generated(password):
                raise InputError(
                    f"Choose a password of your own, of {_SHORTEST_OWN_PASSWORD} characters or more. "
                    "The admin knows the first one."
                )
            history.add_event(tx, "own-password", actor.member_id)
        logins.set_own_password(tx, login, checked_password(password))
    _go_on_with(actor.workspace, password)


def _go_on_with(workspace: Workspace, password: str) -> None:
    workspace.store.use_password(password)
    if passwords.recall(workspace.location) is not None:
        passwords.remember(workspace.location, password)


def _need_server(workspace: Workspace) -> str:
    if workspace.login is None:
        raise InputError("An SQLite workspace has no passwords.")
    return workspace.login
