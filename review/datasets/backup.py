"""Backs a whole workspace up, restores it, and copies it to either engine. Each is all or nothing."""

from dataclasses import dataclass, field
from pathlib import Path

from annotators.core.report import Report
from review.workflow.errors import REASONS, Refused
from review.workflow.workspace import Workspace
from storage import members, transfer, transfer_file
from storage.portal import entrants
from storage.store import Store, Transaction, on_server


@dataclass
class Copied:
    # Without a password.
    location: str = ""
    # The members whose logins are new, and locked until they get a password.
    locked: list[str] = field(default_factory=list)


def backup(workspace: Workspace, out: Path, report: Report) -> None:
    """On a server only the owner's backup is complete, since drafts are private. The report says so."""
    with workspace.store.reading() as source:
        transfer_file.write(out, lambda target: _fill(source, target, report, existing_logins=False))
        _warn_of_gaps(workspace.store, source, report)


def restore(
    file: Path, target: str, report: Report, *, password: str | None = None, existing_logins: bool = False
) -> Copied:
    """`target` is a new file, or the owner's address of an empty database."""
    report.progress.begin("Checking the backup")
    with transfer_file.opened(file) as store:
        return copy(Workspace(store), target, report, password=password, existing_logins=existing_logins)


def copy(
    workspace: Workspace,
    target: str,
    report: Report,
    *,
    password: str | None = None,
    existing_logins: bool = False,
) -> Copied:
    copied = Copied()
    with workspace.store.reading() as source:

        def populate(tx: Transaction) -> None:
            copied.locked = _fill(source, tx, report, existing_logins=existing_logins)
            _warn_of_gaps(workspace.store, source, report)

        with Workspace.populated(target, populate, password) as created:
            copied.location = created.location
    return copied


def _fill(source: Transaction, target: Transaction, report: Report, *, existing_logins: bool) -> list[str]:
    transfer.copy_members(source, target)
    locked = _give_logins(target, report, existing_logins) if on_server(target) else []
    transfer.copy_work(source, target, report.progress)
    return locked


def _give_logins(target: Transaction, report: Report, existing_logins: bool) -> list[str]:
    outcomes = transfer.bind_logins(target, existing_ok=existing_logins)
    if taken := [name for name, outcome in outcomes.items() if outcome == "login-exists"]:
        raise Refused(
            "login-exists",
            ", ".join(taken),
            "The server has logins of these names already. If they are the same people's, use the existing "
            "logins (--existing-login); their passwords stay as they are.",
        )
    # A member cannot be renamed, so one impossible name must not keep the whole team out.
    without = {name: code for name, code in outcomes.items() if code not in ("created", "existing")}
    admins = [one.name for one in members.all_members(target) if one.active and "admin" in one.roles]
    for name, code in without.items():
        reason = REASONS[code].removesuffix(" Choose another name.")
        if name in admins and without.keys() >= set(admins):
            raise Refused(code, name, f"{reason} No admin could log in, so enrol another one first.")
        report.warn(name, f"This member's work is kept, but they have no login. {reason}")
    return [name for name, outcome in outcomes.items() if outcome == "created"]


def _warn_of_gaps(store: Store, source: Transaction, report: Report) -> None:
    if store.member_id is not None and len(members.all_members(source)) > 1:
        report.warn(
            store.title,
            "This holds all history and your own drafts, but not other members' drafts, which are private "
            f"({transfer.drafts_of_others(source, store.member_id):,} in progress). "
            "The database's owner can take everything.",
        )
    if not transfer.reads_credentials(source) and (count := entrants.count(source)):
        report.warn(
            store.title,
            f"This holds the portal's entrants ({count:,}) and entries, but not their passwords and tokens, "
            "which no member can read. After a restore each needs a reset code from an admin. "
            "The database's owner can take everything.",
        )
