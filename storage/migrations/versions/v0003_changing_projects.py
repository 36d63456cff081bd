"""Crews, questions, approvals set aside, saved filters, briefings, pictures, predictions and recipes."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _needed(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _create(table: str, key: tuple[str, ...], *parts: sa.schema.SchemaItem, refers: tuple[str, ...]) -> None:
    """Each of these tables also says who wrote a row, and when."""
    references = [
        sa.ForeignKeyConstraint([f"{target}_id"], [f"{target}.id"], name=f"{table}_{target}_id_reference")
        for target in (*refers, "member")
    ]
    op.create_table(
        table,
        *_needed(sa.Integer(), *(["id"] if key == ("id",) else []), *(f"{target}_id" for target in refers)),
        *_needed(sa.Integer(), "member_id"),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.func.current_timestamp(),
            nullable=False,
        ),
        *parts,
        *references,
        sa.PrimaryKeyConstraint(*key, name=f"{table}_key"),
    )


def _of_revision(table: str) -> list[sa.schema.SchemaItem]:
    return [
        *(
            sa.Column(name, sa.Integer(), autoincrement=False, nullable=False)
            for name in ("item_id", "revision")
        ),
        sa.ForeignKeyConstraint(
            ["item_id", "revision"],
            ["revision.item_id", "revision.number"],
            name=f"{table}_item_id_reference",
        ),
    ]


def upgrade() -> None:
    for of in ("label_set", "guideline"):
        op.add_column("verdict", sa.Column(f"{of}_version", sa.Integer()))
        # Within one second the order is unknown, and the earlier version is the safer claim.
        op.execute(
            f"""UPDATE verdict SET {of}_version = (SELECT max(v.version)
            FROM revision r JOIN item i ON i.id = r.item_id JOIN {of} v ON v.dataset_id = i.dataset_id
            WHERE r.item_id = verdict.item_id AND r.number = verdict.revision
                AND (v.version = r.{of}_version OR v.created_at < verdict.created_at))"""
        )
    _create(
        *("crew", ("id",)),
        *_needed(sa.Text(), "role", "members"),
        sa.CheckConstraint("role IN ('designer', 'validator')", name="crew_role"),
        refers=("dataset",),
    )
    op.create_index("crew_latest", "crew", ["dataset_id", "role", "id"])
    _create(
        *("question", ("id",)),
        *_needed(sa.Text(), "kind"),
        sa.Column("text", sa.Text(), server_default=sa.text("''"), nullable=False),
        sa.CheckConstraint("kind IN ('ask', 'answer', 'withdraw')", name="question_kind"),
        refers=("item",),
    )
    op.create_index("question_item", "question", ["item_id", "id"])
    _create(
        *("voiding", ("id",)),
        *_needed(sa.Text(), "reason"),
        sa.UniqueConstraint("verdict_id", name="voiding_verdict_id_unique"),
        refers=("verdict", "item"),
    )
    op.create_index("voiding_item", "voiding", ["item_id"])
    _create("saved_filter", ("id",), *_needed(sa.Text(), "name", "body"), refers=("dataset",))
    _create(
        "briefing",
        ("id",),
        *_needed(sa.Integer(), "label_set_version", "guideline_version"),
        refers=("dataset",),
    )
    _create(
        *("guideline_picture", ("dataset_id", "name")),
        *_needed(sa.Text(), "name"),
        *_needed(sa.LargeBinary(), "data"),
        refers=("dataset",),
    )
    _create(
        *("prediction", ("item_id", "revision")),
        *_of_revision("prediction"),
        *_needed(sa.Text(), "model"),
        *_needed(sa.Float(), "confidence"),
        refers=("dataset",),
    )
    op.create_index("prediction_doubt", "prediction", ["dataset_id", "confidence", "item_id"])
    _create(
        *("recipe", ("item_id", "revision")),
        *_of_revision("recipe"),
        *_needed(sa.Text(), "kind", "body"),
        *(sa.Column(name, sa.Integer()) for name in ("from_item", "from_revision", "from_round")),
        sa.CheckConstraint("kind IN ('generated', 'degraded')", name="recipe_kind"),
        refers=(),
    )
