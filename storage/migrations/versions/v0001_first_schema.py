"""The first schema."""

from datetime import datetime

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _created_at() -> sa.Column[datetime]:
    return sa.Column(
        "created_at", sa.DateTime(timezone=True), server_default=sa.func.current_timestamp(), nullable=False
    )


def upgrade() -> None:
    op.create_table(
        "blob",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("sha256", name="blob_key"),
    )
    op.create_table(
        "member",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False),
        sa.Column("admin", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("contributor", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("designer", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("validator", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("active", sa.Boolean(), server_default=sa.true(), nullable=False),
        sa.Column("enrolled_by", sa.Integer(), nullable=True),
        _created_at(),
        sa.ForeignKeyConstraint(["enrolled_by"], ["member.id"], name="member_enrolled_by_reference"),
        sa.PrimaryKeyConstraint("id", name="member_key"),
        sa.UniqueConstraint("folded_name", name="member_folded_name_unique"),
    )
    op.create_table(
        "workspace",
        sa.Column("id", sa.Text(), nullable=False),
        _created_at(),
        sa.PrimaryKeyConstraint("id", name="workspace_key"),
    )
    op.create_table(
        "dataset",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("domain", sa.Text(), nullable=False),
        sa.Column("quorum", sa.Integer(), nullable=False),
        sa.Column("licence", sa.Text(), server_default="", nullable=False),
        sa.Column("archived", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("created_by", sa.Integer(), nullable=False),
        _created_at(),
        sa.CheckConstraint("quorum >= 1", name="dataset_quorum"),
        sa.ForeignKeyConstraint(["created_by"], ["member.id"], name="dataset_created_by_reference"),
        sa.PrimaryKeyConstraint("id", name="dataset_key"),
        sa.UniqueConstraint("name", name="dataset_name_unique"),
    )
    op.create_table(
        "guideline",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=False),
        _created_at(),
        sa.ForeignKeyConstraint(["dataset_id"], ["dataset.id"], name="guideline_dataset_id_reference"),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="guideline_member_id_reference"),
        sa.PrimaryKeyConstraint("dataset_id", "version", name="guideline_key"),
    )
    op.create_table(
        "item",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sort_key", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), server_default="open", nullable=False),
        sa.Column("head", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("round", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("quorum", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("approvals", sa.Integer(), server_default=sa.text("0"), nullable=False),
        sa.Column("archived", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("lease_by", sa.Integer(), nullable=True),
        sa.Column("lease_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("assigned_to", sa.Integer(), nullable=True),
        sa.Column("added_by", sa.Integer(), nullable=False),
        _created_at(),
        sa.ForeignKeyConstraint(["added_by"], ["member.id"], name="item_added_by_reference"),
        sa.ForeignKeyConstraint(["assigned_to"], ["member.id"], name="item_assigned_to_reference"),
        sa.ForeignKeyConstraint(["dataset_id"], ["dataset.id"], name="item_dataset_id_reference"),
        sa.ForeignKeyConstraint(["lease_by"], ["member.id"], name="item_lease_by_reference"),
        sa.ForeignKeyConstraint(["source"], ["blob.sha256"], name="item_source_reference"),
        sa.PrimaryKeyConstraint("id", name="item_key"),
        sa.UniqueConstraint("dataset_id", "name", name="item_dataset_id_name_unique"),
    )
    for name, columns in (
        ("item_lease", ["lease_by"]),
        ("item_assigned", ["assigned_to", "dataset_id", "archived", "state", "sort_key", "id"]),
    ):
        is_set = sa.text(f"{columns[0]} IS NOT NULL")
        op.create_index(name, "item", columns, sqlite_where=is_set, postgresql_where=is_set)
    op.create_index(
        "item_order", "item", ["dataset_id", "archived", "sort_key", "id", "state", "folded_name"]
    )
    op.create_index("item_queue", "item", ["dataset_id", "archived", "state", "sort_key", "id"])
    op.create_table(
        "label_set",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=False),
        _created_at(),
        sa.ForeignKeyConstraint(["dataset_id"], ["dataset.id"], name="label_set_dataset_id_reference"),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="label_set_member_id_reference"),
        sa.PrimaryKeyConstraint("dataset_id", "version", name="label_set_key"),
    )
    op.create_table(
        "draft",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=False),
        sa.Column("base", sa.Integer(), nullable=False),
        sa.Column("writer", sa.Text(), nullable=False),
        sa.Column("serial", sa.Integer(), nullable=False),
        sa.Column("set_aside", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("borrowed", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("active_seconds", sa.Float(), nullable=False),
        _created_at(),
        sa.Column("document", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="draft_item_id_reference"),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="draft_member_id_reference"),
        sa.PrimaryKeyConstraint("id", name="draft_key"),
    )
    op.create_index(
        "draft_current",
        "draft",
        ["member_id", "item_id"],
        unique=True,
        sqlite_where=sa.text("NOT set_aside"),
        postgresql_where=sa.text("NOT set_aside"),
    )
    op.create_index("draft_item", "draft", ["item_id", "member_id", "set_aside"])
    op.create_table(
        "event",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=True),
        sa.Column("dataset_id", sa.Integer(), nullable=True),
        sa.Column("item_id", sa.Integer(), nullable=True),
        sa.Column("detail", sa.Text(), server_default="", nullable=False),
        _created_at(),
        sa.ForeignKeyConstraint(["dataset_id"], ["dataset.id"], name="event_dataset_id_reference"),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="event_item_id_reference"),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="event_member_id_reference"),
        sa.PrimaryKeyConstraint("id", name="event_key"),
    )
    op.create_index("event_item", "event", ["item_id"])
    op.create_table(
        "revision",
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("author_id", sa.Integer(), nullable=False),
        sa.Column("submitted", sa.Boolean(), nullable=False),
        sa.Column("quorum", sa.Integer(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("label_set_version", sa.Integer(), nullable=False),
        sa.Column("guideline_version", sa.Integer(), nullable=False),
        sa.Column("active_seconds", sa.Float(), nullable=False),
        sa.Column("notes", sa.Text(), nullable=False),
        _created_at(),
        sa.Column("document", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["author_id"], ["member.id"], name="revision_author_id_reference"),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="revision_item_id_reference"),
        sa.ForeignKeyConstraint(["source"], ["blob.sha256"], name="revision_source_reference"),
        sa.PrimaryKeyConstraint("item_id", "number", name="revision_key"),
    )
    op.create_table(
        "skip",
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="skip_item_id_reference"),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="skip_member_id_reference"),
        sa.PrimaryKeyConstraint("item_id", "member_id", name="skip_key"),
    )
    op.create_table(
        "author",
        sa.Column("item_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item_id", "revision"], ["revision.item_id", "revision.number"], name="author_item_id_reference"
        ),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="author_member_id_reference"),
        sa.PrimaryKeyConstraint("item_id", "member_id", name="author_key"),
    )
    op.create_index("author_member", "author", ["member_id", "item_id"])
    op.create_table(
        "outside_author",
        sa.Column("item_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item_id", "revision"],
            ["revision.item_id", "revision.number"],
            name="outside_author_item_id_reference",
        ),
        sa.PrimaryKeyConstraint("item_id", "folded_name", name="outside_author_key"),
    )
    op.create_table(
        "reopening",
        sa.Column("item_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("round", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        _created_at(),
        sa.CheckConstraint("kind IN ('rework', 'second-look', 'new-source')", name="reopening_kind"),
        sa.ForeignKeyConstraint(
            ["item_id", "revision"],
            ["revision.item_id", "revision.number"],
            name="reopening_item_id_reference",
        ),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="reopening_member_id_reference"),
        sa.PrimaryKeyConstraint("item_id", "round", name="reopening_key"),
    )
    op.create_table(
        "summary",
        sa.Column("item_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("amount", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item_id", "revision"], ["revision.item_id", "revision.number"], name="summary_item_id_reference"
        ),
        sa.PrimaryKeyConstraint("item_id", "revision", "position", name="summary_key"),
    )
    op.create_table(
        "verdict",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("validator_id", sa.Integer(), nullable=False),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), server_default="", nullable=False),
        _created_at(),
        sa.CheckConstraint("decision IN ('approve', 'reject', 'withdraw')", name="verdict_decision"),
        sa.ForeignKeyConstraint(
            ["item_id", "revision"], ["revision.item_id", "revision.number"], name="verdict_item_id_reference"
        ),
        sa.ForeignKeyConstraint(["validator_id"], ["member.id"], name="verdict_validator_id_reference"),
        sa.PrimaryKeyConstraint("id", name="verdict_key"),
    )
    op.create_index("verdict_round", "verdict", ["item_id", "revision", "round", "validator_id", "id"])
    if op.get_bind().dialect.name == "postgresql":
        _add_what_a_server_needs()


def _add_what_a_server_needs() -> None:
    # Both are compressed already.
    op.execute("ALTER TABLE blob ALTER data SET STORAGE EXTERNAL")
    op.execute("ALTER TABLE revision ALTER document SET STORAGE EXTERNAL")
    # What ties the workspace to this server's roles. No member can read it, and no backup holds it.
    op.execute("CREATE SCHEMA private")
    op.execute("CREATE TABLE private.team (role regrole NOT NULL)")
    op.execute(
        "CREATE TABLE private.login "
        "(member_id integer PRIMARY KEY, role regrole NOT NULL UNIQUE, created_here boolean NOT NULL)"
    )
