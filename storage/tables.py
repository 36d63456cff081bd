"""Today's schema. A change here needs a migration, and a test compares the two."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import CheckConstraint, Column, ForeignKey, ForeignKeyConstraint, Index, Table
from sqlalchemy.ext.compiler import compiles

metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_key",
        "fk": "%(table_name)s_%(column_0_name)s_reference",
        "uq": "%(table_name)s_%(column_0_N_name)s_unique",
    }
)


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, so it is put back on reading."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value and value.tzinfo is None else value


class Now(sa.FunctionElement[datetime]):
    """The database's clock, since members' computers disagree about the time."""

    type = Moment()
    inherit_cache = True


@compiles(Now)
def _now(element: Now, compiler: Any, **options: Any) -> str:
    on_server = compiler.dialect.name == "postgresql"
    return "statement_timestamp()" if on_server else "strftime('%Y-%m-%d %H:%M:%f000', 'now')"


def _needed(name: str, kind: Any, default: Any = None) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=default)


def _id() -> Column[int]:
    return Column("id", sa.Integer, primary_key=True)


def _reference(name: str, target: str, *, key: bool = False, optional: bool = False) -> Column[Any]:
    return Column(name, ForeignKey(target), primary_key=key, nullable=optional)


def _number_key(name: str) -> Column[int]:
    return Column(name, sa.Integer, primary_key=True, autoincrement=False)


def _created() -> Column[Any]:
    return _needed("created_at", Moment, sa.func.current_timestamp())


def _index_where(name: str, where: str, *columns: str, unique: bool = False) -> Index:
    """Migrations make the server's indexes. Naming its dialect here would import that at every launch."""
    return Index(name, *columns, unique=unique, sqlite_where=sa.text(where))


def _of_revision() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["item_id", "revision"], ["revision.item_id", "revision.number"])


workspace = Table("workspace", metadata, Column("id", sa.Text, primary_key=True), _created())

member = Table(
    "member",
    metadata,
    _id(),
    _needed("name", sa.Text),
    Column("folded_name", sa.Text, nullable=False, unique=True),
    *(_needed(role, sa.Boolean, sa.false()) for role in ("admin", "contributor", "designer", "validator")),
    _needed("active", sa.Boolean, sa.true()),
    _reference("enrolled_by", "member.id", optional=True),
    _created(),
)

dataset = Table(
    "dataset",
    metadata,
    _id(),
    Column("name", sa.Text, nullable=False, unique=True),
    _needed("domain", sa.Text),
    _needed("quorum", sa.Integer),
    _needed("licence", sa.Text, sa.text("''")),
    _needed("archived", sa.Boolean, sa.false()),
    _reference("created_by", "member.id"),
    _created(),
    CheckConstraint("quorum >= 1", name="dataset_quorum"),
)


def _versions(name: str) -> Table:
    return Table(
        name,
        metadata,
        _reference("dataset_id", "dataset.id", key=True),
        _number_key("version"),
        _needed("body", sa.Text),
        _reference("member_id", "member.id"),
        _created(),
    )


label_set = _versions("label_set")
guideline = _versions("guideline")

blob = Table("blob", metadata, Column("sha256", sa.Text, primary_key=True), _needed("data", sa.LargeBinary))

_QUEUE = ("dataset_id", "archived", "state", "sort_key", "id")

item = Table(
    "item",
    metadata,
    _id(),
    _reference("dataset_id", "dataset.id"),
    _needed("name", sa.Text),
    # Sorts byte by byte into natural page order, whatever the server's language.
    _needed("sort_key", sa.Text().with_variant(sa.Text(collation="C"), "postgresql")),
    _needed("folded_name", sa.Text),
    _reference("source", "blob.sha256"),
    _needed("page", sa.Integer),
    _needed("width", sa.Integer),
    _needed("height", sa.Integer),
    # These five follow from history, and only the guards write them.
    _needed("state", sa.Text, "open"),
    *(_needed(name, sa.Integer, sa.text("0")) for name in ("head", "round", "quorum", "approvals")),
    _needed("archived", sa.Boolean, sa.false()),
    _reference("lease_by", "member.id", optional=True),
    Column("lease_until", Moment),
    _reference("assigned_to", "member.id", optional=True),
    _reference("added_by", "member.id"),
    _created(),
    sa.UniqueConstraint("dataset_id", "name"),
    # Holds all that the list filters on, so that counting and paging never touch the rows.
    Index("item_order", "dataset_id", "archived", "sort_key", "id", "state", "folded_name"),
    Index("item_queue", *_QUEUE),
    # Without the state: PostgreSQL drops a condition that the index implies, and would then read it all.
    _index_where(
        "item_last_approval",
        "state = 'in-review' AND quorum - approvals = 1",
        *("dataset_id", "archived", "sort_key", "id"),
    ),
    Index("item_source", "source", "page", "dataset_id"),
    _index_where("item_lease", "lease_by IS NOT NULL", "lease_by"),
    _index_where("item_assigned", "assigned_to IS NOT NULL", "assigned_to", *_QUEUE),
)

revision = Table(
    "revision",
    metadata,
    _reference("item_id", "item.id", key=True),
    _number_key("number"),
    _reference("author_id", "member.id"),
    _needed("submitted", sa.Boolean),
    _needed("quorum", sa.Integer),
    _needed("origin", sa.Text),
    _needed("answer", sa.Text),
    _reference("source", "blob.sha256"),
    _needed("label_set_version", sa.Integer),
    _needed("guideline_version", sa.Integer),
    _needed("active_seconds", sa.Float),
    # Text for people, such as verdicts that came with an import. It never counts.
    _needed("notes", sa.Text),
    _created(),
    # Last, so that reading the columns above does not step through a large value.
    _needed("document", sa.LargeBinary),
)

summary = Table(
    "summary",
    metadata,
    _number_key("item_id"),
    _number_key("revision"),
    _number_key("position"),
    _needed("kind", sa.Text),
    _needed("value", sa.Text),
    _needed("amount", sa.Integer),
    _of_revision(),
    # A server refuses an index entry that is much longer.
    _index_where(
        "summary_counted",
        "(kind = 'label' OR kind = 'size') AND length(value) < 600",
        *("item_id", "revision", "kind", "value", "amount"),
    ),
)

author = Table(
    "author",
    metadata,
    _number_key("item_id"),
    _reference("member_id", "member.id", key=True),
    # The revision with which the member became an author.
    _needed("revision", sa.Integer),
    _needed("cause", sa.Text),
    _of_revision(),
    Index("author_member", "member_id", "item_id"),
)

# Named by an imported file but no member. Enrolling that name makes them an author.
outside_author = Table(
    "outside_author",
    metadata,
    _number_key("item_id"),
    Column("folded_name", sa.Text, primary_key=True),
    _needed("name", sa.Text),
    _needed("revision", sa.Integer),
    _of_revision(),
)

verdict = Table(
    "verdict",
    metadata,
    _id(),
    _needed("item_id", sa.Integer),
    _needed("revision", sa.Integer),
    _needed("round", sa.Integer),
    _reference("validator_id", "member.id"),
    _needed("decision", sa.Text),
    _needed("reason", sa.Text, sa.text("''")),
    _created(),
    # Those in force when it was given. Only SQL written by hand on SQLite can leave them out.
    Column("label_set_version", sa.Integer),
    Column("guideline_version", sa.Integer),
    _of_revision(),
    CheckConstraint("decision IN ('approve', 'reject', 'withdraw')", name="verdict_decision"),
    Index("verdict_round", "item_id", "revision", "round", "validator_id", "id"),
)

# Each row begins a new round of the item, in which earlier verdicts no longer count.
reopening = Table(
    "reopening",
    metadata,
    _number_key("item_id"),
    _number_key("round"),
    _needed("revision", sa.Integer),
    _needed("kind", sa.Text),
    _reference("member_id", "member.id"),
    _needed("reason", sa.Text),
    _created(),
    _of_revision(),
    CheckConstraint("kind IN ('rework', 'second-look', 'new-source')", name="reopening_kind"),
)

# What was done to members, datasets and items outside the chain of revisions.
event = Table(
    "event",
    metadata,
    _id(),
    _needed("kind", sa.Text),
    # Empty for a purge by a server's owner, who is no member.
    _reference("member_id", "member.id", optional=True),
    _reference("dataset_id", "dataset.id", optional=True),
    _reference("item_id", "item.id", optional=True),
    _needed("detail", sa.Text, sa.text("''")),
    _created(),
    Index("event_item", "item_id"),
)

draft = Table(
    "draft",
    metadata,
    _id(),
    _reference("item_id", "item.id"),
    _reference("member_id", "member.id"),
    # The revision that the work started from.
    _needed("base", sa.Integer),
    # Which editor wrote it, after how many edits: two windows must not overwrite each other.
    _needed("writer", sa.Text),
    _needed("serial", sa.Integer),
    # Kept for its owner to look at, but no longer worked on.
    _needed("set_aside", sa.Boolean, sa.false()),
    # Ids of the members whose work was pasted in, parted by spaces.
    _needed("borrowed", sa.Text),
    # The document's, for the revision that it becomes if it is handed over.
    _needed("answer", sa.Text),
    _needed("active_seconds", sa.Float),
    _created(),
    _needed("document", sa.LargeBinary),
    # The old revision that the work was restored from, if any.
    sa.Column("restored", sa.Integer),
    Index("draft_item", "item_id", "member_id", "set_aside"),
    _index_where("draft_current", "NOT set_aside", "member_id", "item_id", unique=True),
)

skip = Table(
    "skip",
    metadata,
    _reference("item_id", "item.id", key=True),
    _reference("member_id", "member.id", key=True),
    # A skip lapses when the item gets a new revision.
    _needed("revision", sa.Integer),
)

# A thread begins with a pin, on an element or at a place. Its later rows answer, resolve or reopen it.
item_comment = Table(
    "item_comment",
    metadata,
    _id(),
    _needed("item_id", sa.Integer),
    _needed("revision", sa.Integer),
    _reference("thread", "item_comment.id", optional=True),
    _reference("member_id", "member.id"),
    _needed("kind", sa.Text),
    _needed("element_id", sa.Text, sa.text("''")),
    Column("x", sa.Float),
    Column("y", sa.Float),
    # One of the quick reasons, which team figures count.
    _needed("reason", sa.Text, sa.text("''")),
    _needed("text", sa.Text, sa.text("''")),
    # Made by the writer, so that a comment that is sent twice counts once.
    Column("token", sa.Text, nullable=False, unique=True),
    _created(),
    _of_revision(),
    CheckConstraint("kind IN ('pin', 'reply', 'resolve', 'unresolve')", name="item_comment_kind"),
    Index("item_comment_item", "item_id", "id"),
)

# How much of a dataset's work is checked blind. The latest row holds.
sampling = Table(
    "sampling",
    metadata,
    _id(),
    _reference("dataset_id", "dataset.id"),
    _needed("duplicate_percent", sa.Integer),
    _needed("gold_percent", sa.Integer),
    _reference("member_id", "member.id"),
    _created(),
    CheckConstraint("duplicate_percent BETWEEN 0 AND 100", name="sampling_duplicates"),
    CheckConstraint("gold_percent BETWEEN 0 AND 100", name="sampling_gold"),
)

# An item was handed to a designer as if nobody had drawn on it. It stays so for them until their attempt.
serving = Table(
    "serving",
    metadata,
    _number_key("item_id"),
    _reference("member_id", "member.id", key=True),
    _needed("kind", sa.Text),
    # The revision that their work is compared with.
    _needed("revision", sa.Integer),
    _created(),
    _of_revision(),
    CheckConstraint("kind IN ('duplicate', 'gold')", name="serving_kind"),
    Index("serving_member", "member_id", "item_id"),
)

# What came of a serving. It lies outside the chain of revisions, and changes no state.
attempt = Table(
    "attempt",
    metadata,
    _number_key("item_id"),
    _number_key("member_id"),
    _needed("abandoned", sa.Boolean, sa.false()),
    _needed("active_seconds", sa.Float),
    *(_needed(name, sa.Integer) for name in ("matched", "wrong_label", "only_revision", "only_attempt")),
    # JSON rows of the revision's label, the attempt's label and how often, for kappa.
    _needed("label_pairs", sa.Text),
    # As in a draft.
    _needed("borrowed", sa.Text, sa.text("''")),
    _created(),
    _needed("document", sa.LargeBinary),
    ForeignKeyConstraint(["item_id", "member_id"], ["serving.item_id", "serving.member_id"]),
)

# Such as "writer". The tag "split" says where the item is to go in its first release.
item_tag = Table(
    "item_tag",
    metadata,
    _reference("item_id", "item.id", key=True),
    Column("name", sa.Text, primary_key=True),
    _needed("value", sa.Text),
    Index("item_tag_value", "name", "value", "item_id"),
)

dataset_release = Table(
    "dataset_release",
    metadata,
    _id(),
    _reference("dataset_id", "dataset.id"),
    _needed("name", sa.Text),
    _reference("member_id", "member.id"),
    _needed("label_set_version", sa.Integer),
    _needed("guideline_version", sa.Integer),
    _needed("licence", sa.Text),
    _needed("notes", sa.Text, sa.text("''")),
    _reference("supersedes", "dataset_release.id", optional=True),
    # How many items it has, so that none can be added later.
    _needed("size", sa.Integer),
    _created(),
    sa.UniqueConstraint("dataset_id", "name"),
)

# All that an export needs, because the item's own row may change.
release_item = Table(
    "release_item",
    metadata,
    _reference("release_id", "dataset_release.id", key=True),
    # From 0, in the order of export.
    _number_key("position"),
    _needed("item_id", sa.Integer),
    _needed("revision", sa.Integer),
    # The round in which that revision was validated.
    _needed("round", sa.Integer),
    _reference("source", "blob.sha256"),
    *(_needed(name, sa.Integer) for name in ("page", "width", "height")),
    _needed("split", sa.Text),
    # JSON: its authors and verdicts as they stood.
    _needed("provenance", sa.Text),
    _of_revision(),
    sa.UniqueConstraint("item_id", "release_id"),
    CheckConstraint("split IN ('', 'train', 'validation', 'test')", name="release_item_split"),
    Index("release_item_source", "source", "page", "split"),
)

release_withdrawal = Table(
    "release_withdrawal",
    metadata,
    _id(),
    _reference("dataset_id", "dataset.id"),
    Column("release_id", ForeignKey("dataset_release.id"), nullable=False, unique=True),
    _reference("member_id", "member.id"),
    _needed("reason", sa.Text),
    _created(),
)

# Who may draw, or who may judge, in one dataset. The latest row of a role holds.
crew = Table(
    "crew",
    metadata,
    _id(),
    _reference("dataset_id", "dataset.id"),
    _needed("role", sa.Text),
    # Ids parted by spaces. Empty for everyone who holds the role.
    _needed("members", sa.Text),
    _reference("member_id", "member.id"),
    _created(),
    CheckConstraint("role IN ('designer', 'validator')", name="crew_role"),
    Index("crew_latest", "dataset_id", "role", "id"),
)

# An item is parked while its last row asks.
question = Table(
    "question",
    metadata,
    _id(),
    _reference("item_id", "item.id"),
    _reference("member_id", "member.id"),
    _needed("kind", sa.Text),
    _needed("text", sa.Text, sa.text("''")),
    _created(),
    CheckConstraint("kind IN ('ask', 'answer', 'withdraw')", name="question_kind"),
    Index("question_item", "item_id", "id"),
)

# An approval that an admin set aside.
voiding = Table(
    "voiding",
    metadata,
    _id(),
    Column("verdict_id", ForeignKey("verdict.id"), nullable=False, unique=True),
    _reference("item_id", "item.id"),
    _reference("member_id", "member.id"),
    _needed("reason", sa.Text),
    _created(),
    Index("voiding_item", "item_id"),
)

# The latest row of a name holds, and an empty body deletes it.
saved_filter = Table(
    "saved_filter",
    metadata,
    _id(),
    _reference("dataset_id", "dataset.id"),
    _reference("member_id", "member.id"),
    _needed("name", sa.Text),
    _needed("body", sa.Text),
    _created(),
)

# The versions of the rules that a member has been shown.
briefing = Table(
    "briefing",
    metadata,
    _id(),
    _reference("dataset_id", "dataset.id"),
    _reference("member_id", "member.id"),
    _needed("label_set_version", sa.Integer),
    _needed("guideline_version", sa.Integer),
    _created(),
)

guideline_picture = Table(
    "guideline_picture",
    metadata,
    _reference("dataset_id", "dataset.id", key=True),
    Column("name", sa.Text, primary_key=True),
    _reference("member_id", "member.id"),
    _created(),
    _needed("data", sa.LargeBinary),
)

# A revision that a model made.
prediction = Table(
    "prediction",
    metadata,
    _number_key("item_id"),
    _number_key("revision"),
    _reference("dataset_id", "dataset.id"),
    _reference("member_id", "member.id"),
    _needed("model", sa.Text),
    _needed("confidence", sa.Float),
    _created(),
    _of_revision(),
    Index("prediction_doubt", "dataset_id", "confidence", "item_id"),
)

# How an item's only revision was generated: from models, or by degrading validated work.
recipe = Table(
    "recipe",
    metadata,
    _number_key("item_id"),
    _number_key("revision"),
    _reference("member_id", "member.id"),
    _needed("kind", sa.Text),
    _needed("body", sa.Text),
    # No reference, because the copy outlives a purge of its original.
    *(Column(name, sa.Integer) for name in ("from_item", "from_revision", "from_round")),
    _created(),
    _of_revision(),
    CheckConstraint("kind IN ('generated', 'degraded')", name="recipe_kind"),
)

# Some of the views. The first holds each validator's last word in a round, unless withdrawn or set aside.
standing_verdict = sa.table("standing_verdict", *(sa.column(c.name, c.type) for c in verdict.c))
begun = sa.table("begun", sa.column("item_id", sa.Integer), sa.column("member_id", sa.Integer))
barred = sa.table(
    "barred",
    sa.column("dataset_id", sa.Integer),
    sa.column("role", sa.Text),
    sa.column("member_id", sa.Integer),
)
parked = sa.table("parked", *(sa.column(c.name, c.type) for c in question.c if c.name != "kind"))
