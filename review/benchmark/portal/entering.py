"""Making, changing and deleting entries."""

import io
import re
import secrets
import zipfile
from dataclasses import dataclass
from datetime import UTC
from typing import Final

from annotators.core.errors import InputError
from annotators.core.files import names
from review.benchmark.portal.outcomes import outcome_of
from review.benchmark.portal.site import Missing, Site, TooOften, line, prose
from review.benchmark.portal.tasks import Task
from review.workflow.errors import Refused
from storage.portal import entrants, entries
from storage.portal import tasks as stored
from storage.portal.entrants import Entrant
from storage.portal.entries import EntryRow, Mode
from storage.portal.tasks import Edition
from storage.store import Transaction

MAX_UPLOAD_BYTES: Final = 50_000_000
MAX_UNPACKED_BYTES: Final = 500_000_000
MAX_PACKED_FILES: Final = 200_000
# Uploads that could not be read say nothing about the truth, so a few of them a day are free.
FREE_FAILURES: Final = 10
_INSIDER: Final = (
    "You are linked to a member who contributed, designed or validated this task's data, so you cannot enter."
)


@dataclass(frozen=True, slots=True)
class About:
    method: str
    description: str = ""
    public: bool = False

    def checked(self) -> dict[str, str | bool]:
        return {
            "method": line(self.method, "The method's name", 80, needed=True),
            "description": prose(self.description, "The description", 2000),
            "public": self.public,
        }


def check_open(task: Task, edition: Edition) -> None:
    if edition.withdrawn:
        raise Refused("withdrawn", message="This release was withdrawn. Choose another.")
    if task.settings.state != "open":
        raise Refused("closed", message="This task is closed, and takes no more entries.")


def check_allowed(site: Site, tx: Transaction, entrant: Entrant, task: Task, edition: Edition) -> int:
    """Returns how many entries the entrant has left today, for all of the task's releases and modes."""
    check_open(task, edition)
    now = entrants.by_id(tx, entrant.id) or entrant
    if now.member_id and stored.insiders(tx, edition, [now.member_id]):
        raise Refused("insider", message=_INSIDER)
    midnight = site.now().astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    today = entries.made_since(tx, entrant.id, task.id, midnight)
    free = min(sum(outcome_of(row).unread for row in today), FREE_FAILURES)
    most = task.settings.entries_per_day
    if (left := most - len(today) + free) <= 0:
        raise TooOften(f"You have used today's entries for this task ({most}). More come at midnight UTC.")
    return left


def begin(
    site: Site, tx: Transaction, entrant: Entrant, task: Task, edition: Edition, about: About, mode: Mode
) -> EntryRow:
    entrants.lock(tx, entrant.id)
    check_allowed(site, tx, entrant, task, edition)
    entry_id = entries.add(
        tx,
        **about.checked(),
        edition_id=edition.id,
        entrant_id=entrant.id,
        mode=mode,
        state="waiting" if mode == "offline" else "running",
        tries=0,
        stamp="",
        outcome="",
        seed=secrets.token_hex(16),
        created_at=site.now(),
        active_at=site.now(),
    )
    return own(tx, entrant, entry_id)


def submit(
    site: Site, entrant: Entrant, task: Task, edition: Edition, about: About, file_name: str, data: bytes
) -> int:
    """The entry waits in the database until it is scored."""
    if not data:
        raise InputError("Choose a file of results, which is not empty.")
    if len(data) > MAX_UPLOAD_BYTES:
        raise InputError(f"An upload can have at most {MAX_UPLOAD_BYTES // 10**6} MB.")
    file_name = safe_name(file_name)
    check_packing(file_name, data)
    with site.store.writing() as tx:
        made = begin(site, tx, entrant, task, edition, about, "offline")
        entries.add_upload(tx, made.id, file_name, data)
    return made.id


def edit(site: Site, entrant: Entrant, entry_id: int, about: About) -> None:
    """Other results are another entry, since each look at the hidden truth has to count."""
    with site.store.writing() as tx:
        entries.update(tx, own(tx, entrant, entry_id).id, only_in=(), **about.checked())


def delete(site: Site, entrant: Entrant, entry_id: int) -> None:
    with site.store.writing() as tx:
        entrants.lock(tx, entrant.id)
        row = own(tx, entrant, entry_id)
        outcome = '{"unread": true}' if outcome_of(row).unread else ""
        entries.update(tx, row.id, state="deleted", method="", description="", public=False, outcome=outcome)
        entries.drop_files(tx, row.id)


def own(tx: Transaction, entrant: Entrant, entry_id: int) -> EntryRow:
    row = entries.get(tx, entry_id) if 0 < entry_id < 2**31 else None
    if row is None or row.entrant_id != entrant.id:
        raise Missing("You have no such entry.")
    return row


def safe_name(file_name: str) -> str:
    """Readers go by a file's name, so as much of it is kept as any disk takes."""
    base = re.sub(r"[^A-Za-z0-9._-]", "_", re.split(r"[/\\]", file_name)[-1])[-100:].lstrip(".")
    return names.portable(base or "results")


def check_packing(file_name: str, data: bytes) -> None:
    """From the zip's directory. No file is read beyond the size that it states there."""
    if not (file_name.lower().endswith(".zip") or data.startswith(b"PK\x03\x04")):
        return
    if data.count(b"PK\x01\x02") > MAX_PACKED_FILES:
        raise InputError(f"A zip can hold at most {MAX_PACKED_FILES:,} files.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, ValueError, OSError, NotImplementedError) as error:
        raise InputError("This zip is damaged or incomplete.") from error
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise InputError(f"A zip can unpack to at most {MAX_UNPACKED_BYTES // 10**6} MB.")
    # The other methods' decoders take no limit on their output.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise InputError("Pack the zip in the ordinary way, with deflate.")
