"""Enrols a list of people. Each row is its own transaction, so a bad one stops only itself."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final, Literal, TypeAlias

from annotators.core.errors import InputError
from annotators.core.report import Report
from review.workflow import connections, members, roster
from review.workflow.errors import REASONS, Refused
from review.workflow.roster import Row
from review.workflow.workspace import Actor
from storage import logins
from storage import members as stored_members
from storage.records import Member, Role, folded

Fate: TypeAlias = Literal["new", "enrolled", "known", "refused"]
DEFAULT_ROLES: Final[tuple[Role, ...]] = ("designer",)


@dataclass(frozen=True, slots=True)
class Entry:
    line: int
    name: str
    roles: frozenset[Role]
    fate: Fate
    note: str = ""
    # The server has their login already, and it keeps its password.
    has_login: bool = False
    file: Path | None = None
    # It exists nowhere else: the server has only its verifier.
    password: str | None = field(default=None, repr=False)


def preview(
    actor: Actor,
    path: Path,
    report: Report,
    *,
    roles: Collection[Role] = DEFAULT_ROLES,
    existing_logins: bool = False,
) -> list[Entry]:
    """It changes nothing. `roles` are for the rows that name none."""
    rows = roster.read(path, report)
    with actor.reading() as tx:
        actor.require(tx, "admin")
        known = {folded(member.name): member for member in stored_members.all_members(tx)}
        taken = logins.existing(tx, [row.name for row in rows]) if actor.workspace.login else None
    namesakes = defaultdict[str, list[Row]](list)
    for row in rows:
        if not row.problem:
            namesakes[folded(row.name)].append(row)
    entries = []
    for row in rows:
        entry = Entry(
            row.line,
            row.name,
            row.roles or frozenset(roles),
            "new",
            "" if row.roles else "Its row names no role.",
        )
        if problem := row.problem or _repetition(row, namesakes[folded(row.name)]):
            entry = replace(entry, roles=row.roles, fate="refused", note=problem)
        elif member := known.get(folded(row.name)):
            entry = _of_member(entry, member, row.roles)
        elif taken is not None:
            entry = _with_login(entry, taken, existing_logins)
        if entry.fate == "refused":
            report.error(f"{path}:{row.line}", entry.note)
        entries.append(entry)
    return entries


def enrol(actor: Actor, entries: list[Entry], folder: Path, report: Report, *, host: str = "") -> list[Entry]:
    """Updates `entries` row by row, so that the passwords made so far outlive a cancel or an outage.

    Members who were enrolled already get their connection file again, and keep their password.
    """
    site = connections.site_of(actor.workspace.location, host, report)
    if any(entry.fate != "refused" for entry in entries):
        folder.mkdir(parents=True, exist_ok=True)
    report.progress.begin("Enrolling", len(entries))
    for at, entry in enumerate(entries):
        try:
            if entry.fate == "new":
                secret = members.add_newcomer(actor, entry.name, entry.roles, existing_login=entry.has_login)
                entry = entries[at] = replace(entry, fate="enrolled", password=secret)
            if entry.fate != "refused":
                entries[at] = replace(entry, file=connections.write(site, entry.name, folder))
        except (InputError, Refused) as error:
            entries[at] = replace(entry, fate="refused", note=error.message)
            report.error(f"{entry.name} (line {entry.line})", error.message)
        except OSError as error:
            note = f"The connection file was not written ({error.strerror}). Run the list again."
            entries[at] = replace(entry, note=note)
            report.error(f"{entry.name} (line {entry.line})", note)
        report.progress.step()
    return entries


def _repetition(row: Row, same: list[Row]) -> str:
    """Two people of one name must not end up as one member, who would count as one validator."""
    if len({one.roles for one in same}) > 1:
        lines = " and ".join(str(one.line) for one in same[:5])
        return f"Lines {lines} give this name different roles. Keep one, or tell the two people apart."
    return "" if row is same[0] else f"Line {same[0].line} has this name too. Two people need two names."


def _of_member(entry: Entry, member: Member, wanted: frozenset[Role]) -> Entry:
    if not member.active:
        return replace(entry, fate="refused", note="This member is deactivated. Activate them instead.")
    note = (
        "Their roles differ from the list's, and stay as they are."
        if wanted not in ((frozenset(), member.roles))
        else ""
    )
    return replace(entry, name=member.name, roles=member.roles, fate="known", note=note)


def _with_login(entry: Entry, taken: Collection[str], existing_logins: bool) -> Entry:
    if not logins.is_usable(entry.name):
        return replace(entry, fate="refused", note=REASONS["login-name"])
    if entry.name not in taken:
        return entry
    if existing_logins:
        return replace(entry, has_login=True, note="Their login exists, and keeps its password.")
    note = "The server has a login of this name. If it is this person's, allow existing logins."
    return replace(entry, fate="refused", note=note)
