"""Today's tables of the portal. A change here needs a migration, and a test compares the two."""

from typing import Any, Final

import sqlalchemy as sa
from sqlalchemy import CheckConstraint, Column, ForeignKey, Index, Table

from storage import tables
from storage.columns import Moment, id_key

metadata = sa.MetaData(naming_convention=tables.metadata.naming_convention)


def _needed(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _flag(name: str) -> Column[bool]:
    return Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def _part_of(name: str, whole: Table, *, key: bool = False) -> Column[Any]:
    reference = ForeignKey(whole.c.id, ondelete="CASCADE")
    return Column(name, reference, nullable=False, primary_key=key, autoincrement=False)


task = Table(
    "portal_task",
    metadata,
    id_key(),
    Column("name", sa.Text, nullable=False, unique=True),
    *_needed(sa.Text, "domain"),
    # JSON: its words, protocols and limits.
    *_needed(sa.Text, "settings"),
    Column("member_id", ForeignKey(tables.member.c.id), nullable=False),
    *_needed(Moment, "created_at"),
)

# One release of a task.
edition = Table(
    "portal_edition",
    metadata,
    id_key(),
    _part_of("task_id", task),
    _part_of("release_id", tables.dataset_release),
    # The hidden items' public names are made with it.
    *_needed(sa.Text, "salt"),
    *_needed(sa.Boolean, "keeps_names"),
    *_needed(Moment, "created_at"),
    sa.UniqueConstraint("task_id", "release_id"),
)

entrant = Table(
    "portal_entrant",
    metadata,
    id_key(),
    *_needed(sa.Text, "name"),
    Column("folded_name", sa.Text, nullable=False, unique=True),
    *_needed(sa.Text, "affiliation", "email"),
    # Only an admin sets these two.
    Column("member_id", ForeignKey(tables.member.c.id)),
    _flag("blocked"),
    *_needed(Moment, "created_at"),
)

credential = Table(
    "portal_credential",
    metadata,
    _part_of("entrant_id", entrant, key=True),
    *_needed(sa.Text, "password_hash"),
    # A session lasts only while this stays the same.
    *_needed(sa.Text, "session_key"),
    Column("token_hash", sa.Text, unique=True),
)

# A code from an admin, with which an entrant sets a new password.
reset = Table(
    "portal_reset",
    metadata,
    Column("code_hash", sa.Text, primary_key=True),
    _part_of("entrant_id", entrant),
    *_needed(Moment, "expires_at"),
)

secret = Table(
    "portal_secret", metadata, Column("name", sa.Text, primary_key=True), *_needed(sa.Text, "value")
)

download = Table(
    "portal_download",
    metadata,
    _part_of("edition_id", edition, key=True),
    _part_of("entrant_id", entrant, key=True),
    Column("part", sa.Text, primary_key=True),
    *_needed(Moment, "created_at"),
)

entry = Table(
    "portal_entry",
    metadata,
    id_key(),
    _part_of("edition_id", edition),
    _part_of("entrant_id", entrant),
    *_needed(sa.Text, "mode", "method", "description"),
    *_needed(sa.Boolean, "public"),
    # By an admin, from the leaderboard.
    _flag("hidden"),
    # A deleted entry leaves its row, which still counts towards the day's limit.
    *_needed(sa.Text, "state"),
    *_needed(sa.Integer, "tries"),
    # Which truth and protocols the outcome is of.
    *_needed(sa.Text, "stamp"),
    # JSON: the figures, or why there are none.
    *_needed(sa.Text, "outcome"),
    *_needed(sa.Text, "seed"),
    *_needed(Moment, "created_at", "active_at"),
    CheckConstraint("mode IN ('offline', 'online')", name="portal_entry_mode"),
    CheckConstraint(
        "state IN ('running', 'waiting', 'scored', 'failed', 'deleted')", name="portal_entry_state"
    ),
    Index("portal_entry_board", "edition_id", "state", "mode"),
    Index("portal_entry_entrant", "entrant_id", "created_at"),
)

upload = Table(
    "portal_upload",
    metadata,
    _part_of("entry_id", entry, key=True),
    *_needed(sa.Text, "file_name"),
    *_needed(sa.LargeBinary, "data"),
)

# One item of an online entry.
turn = Table(
    "portal_turn",
    metadata,
    _part_of("entry_id", entry, key=True),
    Column("number", sa.Integer, primary_key=True, autoincrement=False),
    # In the release.
    *_needed(sa.Integer, "position"),
    *_needed(sa.Text, "kind"),
    Column("served_at", Moment),
    # Set once the turn is over.
    Column("seconds", sa.Float),
    Column("suffix", sa.Text),
    # Of a degraded item, which exists nowhere else.
    Column("truth", sa.LargeBinary),
    Column("answer", sa.LargeBinary),
    CheckConstraint("kind IN ('offline', 'unseen', 'degraded')", name="portal_turn_kind"),
    Index(
        *("portal_turn_open", "entry_id", "number"),
        sqlite_where=sa.text("seconds IS NULL"),
        postgresql_where=sa.text("seconds IS NULL"),
    ),
)

# News, an event, a paper, a challenge, or a wish for a task or a metric.
post = Table(
    "portal_post",
    metadata,
    id_key(),
    *_needed(sa.Text, "kind", "state"),
    # JSON.
    *_needed(sa.Text, "content"),
    Column("task_id", ForeignKey(task.c.id, ondelete="SET NULL")),
    Column("entrant_id", ForeignKey(entrant.c.id)),
    # Who wrote it or decided on it, and what they answered.
    Column("member_id", ForeignKey(tables.member.c.id)),
    *_needed(sa.Text, "reply"),
    *_needed(Moment, "created_at"),
    CheckConstraint("state IN ('proposed', 'approved', 'declined')", name="portal_post_state"),
    Index("portal_post_kind", "state", "kind"),
)

# On a server no member can read these.
CREDENTIALS: Final = (credential, reset, secret)
