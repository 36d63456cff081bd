"""The benchmark portal."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_TABLES = (
    *("task", "edition", "entrant", "credential", "reset", "secret"),
    *("download", "entry", "upload", "turn", "post"),
)


def upgrade() -> None:
    op.create_table(
        "portal_entrant",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False),
        sa.Column("affiliation", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=True),
        sa.Column("blocked", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="portal_entrant_member_id_reference"),
        sa.PrimaryKeyConstraint("id", name="portal_entrant_key"),
        sa.UniqueConstraint("folded_name", name="portal_entrant_folded_name_unique"),
    )
    op.create_table(
        "portal_secret",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="portal_secret_key"),
    )
    op.create_table(
        "portal_task",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("domain", sa.Text(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="portal_task_member_id_reference"),
        sa.PrimaryKeyConstraint("id", name="portal_task_key"),
        sa.UniqueConstraint("name", name="portal_task_name_unique"),
    )
    op.create_table(
        "portal_credential",
        sa.Column("entrant_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("session_key", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["entrant_id"],
            ["portal_entrant.id"],
            name="portal_credential_entrant_id_reference",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("entrant_id", name="portal_credential_key"),
        sa.UniqueConstraint("token_hash", name="portal_credential_token_hash_unique"),
    )
    op.create_table(
        "portal_edition",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("task_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("release_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("salt", sa.Text(), nullable=False),
        sa.Column("keeps_names", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["release_id"],
            ["dataset_release.id"],
            name="portal_edition_release_id_reference",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["portal_task.id"], name="portal_edition_task_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="portal_edition_key"),
        sa.UniqueConstraint("task_id", "release_id", name="portal_edition_task_id_release_id_unique"),
    )
    op.create_table(
        "portal_post",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=True),
        sa.Column("entrant_id", sa.Integer(), nullable=True),
        sa.Column("member_id", sa.Integer(), nullable=True),
        sa.Column("reply", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.CheckConstraint("state IN ('proposed', 'approved', 'declined')", name="portal_post_state"),
        sa.ForeignKeyConstraint(
            ["entrant_id"], ["portal_entrant.id"], name="portal_post_entrant_id_reference"
        ),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="portal_post_member_id_reference"),
        sa.ForeignKeyConstraint(
            ["task_id"], ["portal_task.id"], name="portal_post_task_id_reference", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="portal_post_key"),
    )
    op.create_index("portal_post_kind", "portal_post", ["state", "kind"])
    op.create_table(
        "portal_reset",
        sa.Column("code_hash", sa.Text(), nullable=False),
        sa.Column("entrant_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["entrant_id"],
            ["portal_entrant.id"],
            name="portal_reset_entrant_id_reference",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("code_hash", name="portal_reset_key"),
    )
    op.create_table(
        "portal_download",
        sa.Column("edition_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("entrant_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["edition_id"],
            ["portal_edition.id"],
            name="portal_download_edition_id_reference",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["entrant_id"],
            ["portal_entrant.id"],
            name="portal_download_entrant_id_reference",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("edition_id", "entrant_id", "part", name="portal_download_key"),
    )
    op.create_table(
        "portal_entry",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("edition_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("entrant_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("public", sa.Boolean(), nullable=False),
        sa.Column("hidden", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("seed", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("active_at", sa.DateTime(timezone=True), nullable=False),
        sa.CheckConstraint("mode IN ('offline', 'online')", name="portal_entry_mode"),
        sa.CheckConstraint(
            "state IN ('running', 'waiting', 'scored', 'failed', 'deleted')", name="portal_entry_state"
        ),
        sa.ForeignKeyConstraint(
            ["edition_id"],
            ["portal_edition.id"],
            name="portal_entry_edition_id_reference",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["entrant_id"],
            ["portal_entrant.id"],
            name="portal_entry_entrant_id_reference",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="portal_entry_key"),
    )
    op.create_index("portal_entry_board", "portal_entry", ["edition_id", "state", "mode"])
    op.create_index("portal_entry_entrant", "portal_entry", ["entrant_id", "created_at"])
    op.create_table(
        "portal_turn",
        sa.Column("entry_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("served_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("seconds", sa.Float(), nullable=True),
        sa.Column("suffix", sa.Text(), nullable=True),
        sa.Column("truth", sa.LargeBinary(), nullable=True),
        sa.Column("answer", sa.LargeBinary(), nullable=True),
        sa.CheckConstraint("kind IN ('offline', 'unseen', 'degraded')", name="portal_turn_kind"),
        sa.ForeignKeyConstraint(
            ["entry_id"], ["portal_entry.id"], name="portal_turn_entry_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("entry_id", "number", name="portal_turn_key"),
    )
    op.create_index(
        "portal_turn_open",
        "portal_turn",
        ["entry_id", "number"],
        sqlite_where=sa.text("seconds IS NULL"),
        postgresql_where=sa.text("seconds IS NULL"),
    )
    op.create_table(
        "portal_upload",
        sa.Column("entry_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("file_name", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["entry_id"], ["portal_entry.id"], name="portal_upload_entry_id_reference", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("entry_id", name="portal_upload_key"),
    )
    if op.get_bind().dialect.name == "postgresql":
        # A schema of its own keeps its rights apart from the workflow's.
        op.execute("CREATE SCHEMA portal")
        for name in _TABLES:
            op.execute(f"ALTER TABLE portal_{name} SET SCHEMA portal")
        # Ties the workspace to this server's roles, so no backup holds it.
        op.execute("CREATE TABLE portal.roles (members regrole NOT NULL, portal regrole NOT NULL)")
