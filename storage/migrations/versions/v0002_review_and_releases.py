"""Comments, blind duplicates and gold checks, item tags, and releases."""

from datetime import datetime

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _created_at() -> sa.Column[datetime]:
    return sa.Column(
        "created_at", sa.DateTime(timezone=True), server_default=sa.func.current_timestamp(), nullable=False
    )


def _index_where(name: str, table: str, where: str, *columns: str) -> None:
    op.create_index(name, table, columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))


def upgrade() -> None:
    op.add_column("draft", sa.Column("restored", sa.Integer()))
    _index_where(
        *("item_last_approval", "item", "state = 'in-review' AND quorum - approvals = 1"),
        *("dataset_id", "archived", "sort_key", "id"),
    )
    op.create_index("item_source", "item", ["source", "page", "dataset_id"])
    _index_where(
        *("summary_counted", "summary", "(kind = 'label' OR kind = 'size') AND length(value) < 600"),
        *("item_id", "revision", "kind", "value", "amount"),
    )
    op.create_table(
        "dataset_release",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=False),
        sa.Column("label_set_version", sa.Integer(), nullable=False),
        sa.Column("guideline_version", sa.Integer(), nullable=False),
        sa.Column("licence", sa.Text(), nullable=False),
        sa.Column("notes", sa.Text(), server_default=sa.text("''"), nullable=False),
        sa.Column("supersedes", sa.Integer(), nullable=True),
        sa.Column("size", sa.Integer(), nullable=False),
        _created_at(),
        sa.ForeignKeyConstraint(["dataset_id"], ["dataset.id"], name="dataset_release_dataset_id_reference"),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="dataset_release_member_id_reference"),
        sa.ForeignKeyConstraint(
            ["supersedes"], ["dataset_release.id"], name="dataset_release_supersedes_reference"
        ),
        sa.PrimaryKeyConstraint("id", name="dataset_release_key"),
        sa.UniqueConstraint("dataset_id", "name", name="dataset_release_dataset_id_name_unique"),
    )
    op.create_table(
        "sampling",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("duplicate_percent", sa.Integer(), nullable=False),
        sa.Column("gold_percent", sa.Integer(), nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=False),
        _created_at(),
        sa.CheckConstraint("duplicate_percent BETWEEN 0 AND 100", name="sampling_duplicates"),
        sa.CheckConstraint("gold_percent BETWEEN 0 AND 100", name="sampling_gold"),
        sa.ForeignKeyConstraint(["dataset_id"], ["dataset.id"], name="sampling_dataset_id_reference"),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="sampling_member_id_reference"),
        sa.PrimaryKeyConstraint("id", name="sampling_key"),
    )
    op.create_table(
        "item_tag",
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="item_tag_item_id_reference"),
        sa.PrimaryKeyConstraint("item_id", "name", name="item_tag_key"),
    )
    op.create_index("item_tag_value", "item_tag", ["name", "value", "item_id"])
    op.create_table(
        "release_withdrawal",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("release_id", sa.Integer(), nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        _created_at(),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["dataset.id"], name="release_withdrawal_dataset_id_reference"
        ),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="release_withdrawal_member_id_reference"),
        sa.ForeignKeyConstraint(
            ["release_id"], ["dataset_release.id"], name="release_withdrawal_release_id_reference"
        ),
        sa.PrimaryKeyConstraint("id", name="release_withdrawal_key"),
        sa.UniqueConstraint("release_id", name="release_withdrawal_release_id_unique"),
    )
    op.create_table(
        "item_comment",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("thread", sa.Integer(), nullable=True),
        sa.Column("member_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("element_id", sa.Text(), server_default=sa.text("''"), nullable=False),
        sa.Column("x", sa.Float(), nullable=True),
        sa.Column("y", sa.Float(), nullable=True),
        sa.Column("reason", sa.Text(), server_default=sa.text("''"), nullable=False),
        sa.Column("text", sa.Text(), server_default=sa.text("''"), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        _created_at(),
        sa.CheckConstraint("kind IN ('pin', 'reply', 'resolve', 'unresolve')", name="item_comment_kind"),
        sa.ForeignKeyConstraint(
            ["item_id", "revision"],
            ["revision.item_id", "revision.number"],
            name="item_comment_item_id_reference",
        ),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="item_comment_member_id_reference"),
        sa.ForeignKeyConstraint(["thread"], ["item_comment.id"], name="item_comment_thread_reference"),
        sa.PrimaryKeyConstraint("id", name="item_comment_key"),
        sa.UniqueConstraint("token", name="item_comment_token_unique"),
    )
    op.create_index("item_comment_item", "item_comment", ["item_id", "id"])
    op.create_table(
        "release_item",
        sa.Column("release_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("split", sa.Text(), nullable=False),
        sa.Column("provenance", sa.Text(), nullable=False),
        sa.CheckConstraint("split IN ('', 'train', 'validation', 'test')", name="release_item_split"),
        sa.ForeignKeyConstraint(
            ["item_id", "revision"],
            ["revision.item_id", "revision.number"],
            name="release_item_item_id_reference",
        ),
        sa.ForeignKeyConstraint(
            ["release_id"], ["dataset_release.id"], name="release_item_release_id_reference"
        ),
        sa.ForeignKeyConstraint(["source"], ["blob.sha256"], name="release_item_source_reference"),
        sa.PrimaryKeyConstraint("release_id", "position", name="release_item_key"),
        sa.UniqueConstraint("item_id", "release_id", name="release_item_item_id_release_id_unique"),
    )
    op.create_index("release_item_source", "release_item", ["source", "page", "split"])
    op.create_table(
        "serving",
        sa.Column("item_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("member_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        _created_at(),
        sa.CheckConstraint("kind IN ('duplicate', 'gold')", name="serving_kind"),
        sa.ForeignKeyConstraint(
            ["item_id", "revision"], ["revision.item_id", "revision.number"], name="serving_item_id_reference"
        ),
        sa.ForeignKeyConstraint(["member_id"], ["member.id"], name="serving_member_id_reference"),
        sa.PrimaryKeyConstraint("item_id", "member_id", name="serving_key"),
    )
    op.create_index("serving_member", "serving", ["member_id", "item_id"])
    op.create_table(
        "attempt",
        sa.Column("item_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("member_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("abandoned", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("active_seconds", sa.Float(), nullable=False),
        sa.Column("matched", sa.Integer(), nullable=False),
        sa.Column("wrong_label", sa.Integer(), nullable=False),
        sa.Column("only_revision", sa.Integer(), nullable=False),
        sa.Column("only_attempt", sa.Integer(), nullable=False),
        sa.Column("label_pairs", sa.Text(), nullable=False),
        sa.Column("borrowed", sa.Text(), server_default=sa.text("''"), nullable=False),
        _created_at(),
        sa.Column("document", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item_id", "member_id"],
            ["serving.item_id", "serving.member_id"],
            name="attempt_item_id_reference",
        ),
        sa.PrimaryKeyConstraint("item_id", "member_id", name="attempt_key"),
    )
