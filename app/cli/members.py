"""init and member."""

import getpass
import sys
from typing import Any

from cyclopts import App

from annotators.core.errors import InputError
from app.cli.common import NO_OPTIONS, Common, UsageError, as_usage, say, table
from app.wording_people import HANDING_OUT
from review.workflow import members
from review.workflow.workspace import Workspace
from storage.addresses import is_server
from storage.records import Member, Role


def register(program: App) -> None:
    program.command(init)
    member = App(name="member", help="List and enrol members, and set their roles and passwords.")
    for command in (add, roles, deactivate, activate, reset, password):
        member.command(command)
    member.command("app.cli.enrolling:enrol", name="enrol")
    member.command("app.cli.enrolling:connection", name="connection")
    member.command(list_members, name="list")
    program.command(member)


def init(*, password_stdin: bool = False, existing_login: bool = False, common: Common = NO_OPTIONS) -> int:
    """Create a workspace. The member named by --as holds all roles.

    Parameters
    ----------
    password_stdin
        On a server: read the password of the member's new login from standard input.
    existing_login
        On a server: the member has a login there already, and it keeps its password.
    """
    if not common.member:
        raise UsageError("Name the first member with --as NAME.")
    secret = _first_password(common, common.member, password_stdin, existing_login)
    with Workspace.create(
        common.location, common.member, founder_password=secret, existing_login=existing_login
    ) as workspace:
        founder = workspace.members()[0]
        value = {"workspace": workspace.location, "member": _as_json(founder)}
        return common.finish(f"Created {workspace.location}. {founder.name} holds all roles.", value)


def add(
    name: str,
    /,
    *,
    roles: str = "designer",
    first_password: bool = False,
    password_stdin: bool = False,
    existing_login: bool = False,
    common: Common = NO_OPTIONS,
) -> int:
    """Enrol a member.

    Parameters
    ----------
    roles
        Any of admin, contributor, designer and validator, parted by commas. The default is designer.
    first_password
        On a server: make and print a password that the window has the member change.
    password_stdin
        On a server: read the password of the member's new login from standard input.
    existing_login
        On a server: the member has a login there already, and it keeps its password.
    """
    with common.actor() as actor:
        wanted = _roles(roles)
        if first_password:
            _one_way(password_stdin)
            made = members.add_newcomer(actor, name, wanted, existing_login=existing_login)
            return _hand_out(common, actor.workspace.member_named(name), made)
        secret = _first_password(common, name, password_stdin, existing_login)
        members.add_member(actor, name, wanted, password=secret, existing_login=existing_login)
        if actor.workspace.login and secret is None and not existing_login:
            say("warning", f"The login “{name}” is locked until `member reset` gives it a password.")
        return _show(common, actor.workspace, name)


def reset(
    name: str, /, *, first_password: bool = False, password_stdin: bool = False, common: Common = NO_OPTIONS
) -> int:
    """Set the password of a member's login, as an admin or as the database's owner.

    Parameters
    ----------
    first_password
        As an admin: make and print a password that the window has the member change.
    """
    with common.workspace() as workspace:
        member = workspace.member_named(name)
        if first_password:
            _one_way(password_stdin)
            return _hand_out(common, member, members.new_first_password(common.acting_in(workspace), member))
        secret = needed_password(member.name, password_stdin)
        if workspace.is_owner:
            members.reset_as_owner(workspace, member, secret)
        else:
            members.reset_password(common.acting_in(workspace), member, secret)
        return common.finish(f"Set the password of {member.name}.", {"member": _as_json(member)})


def password(*, password_stdin: bool = False, common: Common = NO_OPTIONS) -> int:
    """Change the password of your own login."""
    with common.workspace() as workspace:
        actor = common.acting_in(workspace)
        member = actor.at_once(actor.member)
        members.change_password(actor, needed_password(member.name, password_stdin))
        return common.finish("Changed your password.", {"member": _as_json(member)})


def list_members(*, common: Common = NO_OPTIONS) -> int:
    """List the members."""
    with common.workspace() as workspace:
        everyone = workspace.members()
        waiting = members.with_first_password(workspace)
    listed = [_as_json(one) | ({"has_first_password": True} if one.id in waiting else {}) for one in everyone]
    rows = [[*_as_row(one), "has not changed the first password" * (one.id in waiting)] for one in everyone]
    return common.finish(table(rows), {"members": listed})


def roles(name: str, /, roles: str | None = None, *, common: Common = NO_OPTIONS) -> int:
    """Show a member's roles, or replace them."""
    with common.workspace() as workspace:
        if roles is not None:
            members.set_roles(common.acting_in(workspace), workspace.member_named(name), _roles(roles))
        return _show(common, workspace, name)


def deactivate(name: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Take away a member's right to write. Their drafts are handed over, and their verdicts stand."""
    return _set_active(common, name, False)


def activate(name: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Let a deactivated member work again."""
    return _set_active(common, name, True)


def _one_way(password_stdin: bool) -> None:
    if password_stdin:
        raise UsageError("Give either --first-password or --password-stdin.")


def _hand_out(common: Common, member: Member, secret: str | None) -> int:
    say(
        "note",
        HANDING_OUT if secret else "No password was made: the login has one, or the workspace is a file.",
    )
    text = table([[*_as_row(member)[:2], secret or ""]])
    return common.finish(text, {"member": _as_json(member), "first_password": secret})


def _roles(text: str) -> frozenset[Role]:
    with as_usage():
        return members.parse_roles(text)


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


def _first_password(common: Common, name: str, from_stdin: bool, existing_login: bool) -> str | None:
    if is_server(common.location):
        if existing_login and from_stdin:
            say("note", "A login that exists already keeps its password.")
        return None if existing_login and not from_stdin else _new_password(name, from_stdin)
    if from_stdin:
        if not sys.stdin.isatty():
            sys.stdin.readline()
        say("warning", "An SQLite workspace has no passwords, so this one is not used.")
    return None


def needed_password(name: str, from_stdin: bool) -> str:
    secret = _new_password(name, from_stdin)
    if secret is None:
        raise UsageError("Give the new password on standard input, with --password-stdin.")
    return secret


def _new_password(name: str, from_stdin: bool) -> str | None:
    """Never from an argument, which other users of the computer could read."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n") if from_stdin else None
    try:
        secret = getpass.getpass(f"New password for {name}: ")
        if getpass.getpass("Once more: ") != secret:
            raise InputError("The two passwords differ. Nothing was changed.")
    except EOFError:
        raise InputError("No password was given. Nothing was changed.") from None
    return secret
