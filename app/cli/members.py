"""init and member."""

import sys
from typing import Any

from cyclopts import App

from annotators.core.errors import InputError
from app.cli.common import NO_OPTIONS, Common, UsageError, say, table
from review.workflow import members
from review.workflow.workspace import Workspace
from storage.records import Member, Role


def register(program: App) -> None:
    program.command(init)
    member = App(name="member", help="List and enrol members, and set their roles.")
    for command in (add, roles, deactivate, activate):
        member.command(command)
    member.command(list_members, name="list")
    program.command(member)


def init(*, password_stdin: bool = False, common: Common = NO_OPTIONS) -> int:
    """Create a workspace. The member named by --as holds all roles."""
    if not common.member:
        raise UsageError("Name the first member with --as NAME.")
    _pass_over_password(password_stdin)
    with Workspace.create(common.location, common.member) as workspace:
        founder = workspace.members()[0]
        value = {"workspace": str(workspace.path), "member": _as_json(founder)}
        return common.finish(f"Created {workspace.path}. {founder.name} holds all roles.", value)


def add(
    name: str, /, *, roles: str = "designer", password_stdin: bool = False, common: Common = NO_OPTIONS
) -> int:
    """Enrol a member.

    Parameters
    ----------
    roles
        Any of admin, contributor, designer and validator, parted by commas. The default is designer.
    """
    _pass_over_password(password_stdin)
    with common.actor() as actor:
        members.add_member(actor, name, _roles(roles))
        return _show(common, actor.workspace, name)


def list_members(*, common: Common = NO_OPTIONS) -> int:
    """List the members."""
    with common.workspace() as workspace:
        everyone = workspace.members()
    return common.finish(
        table([_as_row(one) for one in everyone]), {"members": [_as_json(m) for m in everyone]}
    )


def roles(name: str, /, roles: str | None = None, *, common: Common = NO_OPTIONS) -> int:
    """Show a member's roles, or replace them."""
    with common.workspace() as workspace:
        if roles is not None:
            members.set_roles(common.acting_in(workspace), workspace.member_named(name), _roles(roles))
        return _show(common, workspace, name)


def deactivate(name: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Take away a member's right to write. Their work and verdicts stand."""
    return _set_active(common, name, False)


def activate(name: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Let a deactivated member work again."""
    return _set_active(common, name, True)


def _roles(text: str) -> frozenset[Role]:
    try:
        return members.parse_roles(text)
    except InputError as error:
        raise UsageError(error.message) from error


def _set_active(common: Common, name: str, active: bool) -> int:
    with common.actor() as actor:
        members.set_active(actor, actor.workspace.member_named(name), active)
        return _show(common, actor.workspace, name)


def _show(common: Common, workspace: Workspace, name: str) -> int:
    member = workspace.member_named(name)
    return common.finish(table([_as_row(member)]), {"member": _as_json(member)})


def _as_row(member: Member) -> list[str]:
    return [member.name, ", ".join(members.in_order(member.roles)), "" if member.active else "deactivated"]


def _as_json(member: Member) -> dict[str, Any]:
    return {"name": member.name, "roles": members.in_order(member.roles), "active": member.active}


def _pass_over_password(given: bool) -> None:
    if given:
        if not sys.stdin.isatty():
            sys.stdin.readline()
        say("warning", "An SQLite workspace has no passwords, so this one is not used.")
