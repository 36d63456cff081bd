"""member enrol and member connection."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from annotators.core.report import Report
from app.cli.common import NO_OPTIONS, Common, UsageError, as_usage, followed, say, table
from app.wording_people import HANDING_OUT, NO_PASSWORDS, enrolment_summary, outcome
from review.workflow import connections, enrolling, members
from review.workflow.enrolling import Entry
from storage.errors import StorageError


def enrol(
    file: Path,
    /,
    *,
    out: Path | None = None,
    roles: str = "designer",
    host: str = "",
    existing_logins: bool = False,
    dry_run: bool = False,
    common: Common = NO_OPTIONS,
) -> int:
    """Enrol the people in a CSV file. Each gets a connection file and, on a server, a first password.

    Parameters
    ----------
    file
        With the columns name and roles.
    out
        The folder for the connection files, which hold no secret. Passwords are only printed.
    roles
        For the rows that name none. The default is designer.
    host
        The server as members reach it, if not as you do: HOST or HOST:PORT.
    existing_logins
        Enrol logins that the server has already. They keep their passwords.
    dry_run
        Only show what would happen.
    """
    if out is None and not dry_run:
        raise UsageError("Name a folder for the connection files with --out, or give --dry-run.")
    with as_usage():
        usual = members.parse_roles(roles)
    with common.actor() as actor, followed() as report:
        entries = enrolling.preview(actor, file, report, roles=usual, existing_logins=existing_logins)
        if out is None or dry_run:
            connections.site_of(actor.workspace.location, host, report)
        else:
            # The passwords that were made so far exist nowhere else, so they are printed whatever happens.
            try:
                with suppress(KeyboardInterrupt):
                    enrolling.enrol(actor, entries, out, report, host=host)
            except StorageError as error:
                report.error("", str(error))
            if any(entry.fate == "new" for entry in entries):
                report.error(str(file), "Stopped early. Run it again for the rest.")
        on_server = actor.workspace.login is not None
    secrets = any(entry.password for entry in entries)
    if not dry_run and (secrets or not on_server):
        say("note", HANDING_OUT if secrets else NO_PASSWORDS)
    rows = [["Line", "Name", "Roles", *(["First password"] if secrets else []), "Outcome"]]
    rows += [
        [str(e.line), e.name, ", ".join(members.in_order(e.roles)), *[e.password or ""] * secrets, outcome(e)]
        for e in entries
    ]
    files = f" The connection files are in {out}." if any(entry.file for entry in entries) else ""
    text = f"{table(rows)}\n{enrolment_summary(entries, done=not dry_run)}{files}"
    return common.finish(text, {"dry_run": dry_run, "members": [_as_json(one) for one in entries]}, report)


def connection(name: str, /, *, out: Path = Path(), host: str = "", common: Common = NO_OPTIONS) -> int:
    """Write a member's connection file, which holds no secret.

    Parameters
    ----------
    out
        The folder for it. By default the current one.
    host
        The server as the member reaches it, if not as you do: HOST or HOST:PORT.
    """
    report = Report()
    with common.workspace() as workspace:
        member = workspace.member_named(name)
        path = connections.write(connections.site_of(workspace.location, host, report), member.name, out)
    return common.finish(f"Wrote {path}.", {"member": member.name, "file": str(path)}, report)


def _as_json(entry: Entry) -> dict[str, Any]:
    return {
        "line": entry.line,
        "name": entry.name,
        "roles": members.in_order(entry.roles),
        "outcome": entry.fate,
        "note": entry.note,
        "file": entry.file and str(entry.file),
        "first_password": entry.password,
    }
