"""Today's schema. A change here needs a migration, and a test compares the two."""

import sqlalchemy as sa
from sqlalchemy import CheckConstraint, Column, ForeignKey, ForeignKeyConstraint, Index, Table

from storage.columns import Moment, created, id_key, index_where, needed, number_key, reference

metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_key",
        "fk": "%(table_name)s_%(column_0_name)s_reference",
        "uq": "%(table_name)s_%(column_0_N_name)s_unique",
    }
)


def _of_revision() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["item_id", "revision"], ["revision.item_id", "revision.number"])


workspace = Table("workspace", metadata, Column("id", sa.Text, primary_key=True), created())

member = Table(
    "member",
    metadata,
    id_key(),
    needed("name", sa.Text),
    Column("folded_name", sa.Text, nullable=False, unique=True),
    *(needed(role, sa.Boolean, sa.false()) for role in ("admin", "contributor", "designer", "validator")),
    needed("active", sa.Boolean, sa.true()),
    reference("enrolled_by", "member.id", optional=True),
    created(),
)

dataset = Table(
    "dataset",
    metadata,
    id_key(),
    Column("name", sa.Text, nullable=False, unique=True),
    needed("domain", sa.Text),
    needed("quorum", sa.Integer),
    needed("licence", sa.Text, sa.text("''")),
    needed("archived", sa.Boolean, sa.false()),
    reference("created_by", "member.id"),
    created(),
    CheckConstraint("quorum >= 1", name="dataset_quorum"),
)


def _versions(name: str) -> Table:
    return Table(
        name,
        metadata,
        reference("dataset_id", "dataset.id", key=True),
        number_key("version"),
        needed("body", sa.Text),
        reference("member_id", "member.id"),
        created(),
    )


label_set = _versions("label_set")
guideline = _versions("guideline")

blob = Table("blob", metadata, Column("sha256", sa.Text, primary_key=True), needed("data", sa.LargeBinary))

_QUEUE = ("dataset_id", "archived", "state", "sort_key", "id")

item = Table(
    "item",
    metadata,
    id_key(),
    reference("dataset_id", "dataset.id"),
    needed("name", sa.Text),
    # Sorts byte by byte into natural page order, whatever the server's language.
    needed("sort_key", sa.Text().with_variant(sa.Text(collation="C"), "postgresql")),
    needed("folded_name", sa.Text),
    reference("source", "blob.sha256"),
    needed("page", sa.Integer),
    needed("width", sa.Integer),
    needed("height", sa.Integer),
    # These five follow from history, and only the guards write them.
    needed("state", sa.Text, "open"),
    *(needed(name, sa.Integer, sa.text("0")) for name in ("head", "round", "quorum", "approvals")),
    needed("archived", sa.Boolean, sa.false()),
    reference("lease_by", "member.id", optional=True),
    Column("lease_until", Moment),
    reference("assigned_to", "member.id", optional=True),
    reference("added_by", "member.id"),
    created(),
    sa.UniqueConstraint("dataset_id", "name"),
    # Holds all that the list filters on, so that counting and paging never touch the rows.
    Index("item_order", "dataset_id", "archived", "sort_key", "id", "state", "folded_name"),
    Index("item_queue", *_QUEUE),
    # Without the state: PostgreSQL drops a condition that the index implies, and would then read it all.
    index_where(
        "item_last_approval",
        "state = 'in-review' AND quorum - approvals = 1",
        *("dataset_id", "archived", "sort_key", "id"),
    ),
    Index("item_source", "source", "page", "dataset_id"),
    index_where("item_lease", "lease_by IS NOT NULL", "lease_by"),
    index_where("item_assigned", "assigned_to IS NOT NULL", "assigned_to", *_QUEUE),
)

revision = Table(
    "revision",
    metadata,
    reference("item_id", "item.id", key=True),
    number_key("number"),
    reference("author_id", "member.id"),
    needed("submitted", sa.Boolean),
    needed("quorum", sa.Integer),
    needed("origin", sa.Text),
    needed("answer", sa.Text),
    reference("source", "blob.sha256"),
    needed("label_set_version", sa.Integer),
    needed("guideline_version", sa.Integer),
    needed("active_seconds", sa.Float),
    # Text for people, such as verdicts that came with an import. It never counts.
    needed("notes", sa.Text),
    created(),
    # Last, so that reading the columns above does not step through a large value.
    needed("document", sa.LargeBinary),
)

summary = Table(
    "summary",
    metadata,
    number_key("item_id"),
    number_key("revision"),
    number_key("position"),
    needed("kind", sa.Text),
    needed("value", sa.Text),
    needed("amount", sa.Integer),
    _of_revision(),
    # A server refuses an index entry that is much longer.
    index_where(
        "summary_counted",
        "(kind = 'label' OR kind = 'size') AND length(value) < 600",
        *("item_id", "revision", "kind", "value", "amount"),
    ),
)

author = Table(
    "author",
    metadata,
    number_key("item_id"),
    reference("member_id", "member.id", key=True),
    # The revision with which the member became an author.
    needed("revision", sa.Integer),
    needed("cause", sa.Text),
    _of_revision(),
    Index("author_member", "member_id", "item_id"),
)

# Named by an imported file but no member. Enrolling that name makes them an author.
outside_author = Table(
    "outside_author",
    metadata,
    number_key("item_id"),
    Column("folded_name", sa.Text, primary_key=True),
    needed("name", sa.Text),
    needed("revision", sa.Integer),
    _of_revision(),
)

verdict = Table(
    "verdict",
    metadata,
    id_key(),
    needed("item_id", sa.Integer),
    needed("revision", sa.Integer),
    needed("round", sa.Integer),
    reference("validator_id", "member.id"),
    needed("decision", sa.Text),
    needed("reason", sa.Text, sa.text("''")),
    created(),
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
    number_key("item_id"),
    number_key("round"),
    needed("revision", sa.Integer),
    needed("kind", sa.Text),
    reference("member_id", "member.id"),
    needed("reason", sa.Text),
    created(),
    _of_revision(),
    CheckConstraint("kind IN ('rework', 'second-look', 'new-source')", name="reopening_kind"),
)

# What was done to members, datasets and items outside the chain of revisions.
event = Table(
    "event",
    metadata,
    id_key(),
    needed("kind", sa.Text),
    # Empty for a purge by a server's owner, who is no member.
    reference("member_id", "member.id", optional=True),
    reference("dataset_id", "dataset.id", optional=True),
    reference("item_id", "item.id", optional=True),
    needed("detail", sa.Text, sa.text("''")),
    created(),
    Index("event_item", "item_id"),
)

draft = Table(
    "draft",
    metadata,
    id_key(),
    reference("item_id", "item.id"),
    reference("member_id", "member.id"),
    # The revision that the work started from.
    needed("base", sa.Integer),
    # Which editor wrote it, after how many edits: two windows must not overwrite each other.
    needed("writer", sa.Text),
    needed("serial", sa.Integer),
    # Kept for its owner to look at, but no longer worked on.
    needed("set_aside", sa.Boolean, sa.false()),
    # Ids of the members whose work was pasted in, parted by spaces.
    needed("borrowed", sa.Text),
    # The document's, for the revision that it becomes if it is handed over.
    needed("answer", sa.Text),
    needed("active_seconds", sa.Float),
    created(),
    needed("document", sa.LargeBinary),
    # The old revision that the work was restored from, if any.
    sa.Column("restored", sa.Integer),
    Index("draft_item", "item_id", "member_id", "set_aside"),
    index_where("draft_current", "NOT set_aside", "member_id", "item_id", unique=True),
)

skip = Table(
    "skip",
    metadata,
    reference("item_id", "item.id", key=True),
    reference("member_id", "member.id", key=True),
    # A skip lapses when the item gets a new revision.
    needed("revision", sa.Integer),
)

# A thread begins with a pin, on an element or at a place. Its later rows answer, resolve or reopen it.
item_comment = Table(
    "item_comment",
    metadata,
    id_key(),
    needed("item_id", sa.Integer),
    needed("revision", sa.Integer),
    reference("thread", "item_comment.id", optional=True),
    reference("member_id", "member.id"),
    needed("kind", sa.Text),
    needed("element_id", sa.Text, sa.text("''")),
    Column("x", sa.Float),
    Column("y", sa.Float),
    # One of the quick reasons, which team figures count.
    needed("reason", sa.Text, sa.text("''")),
    needed("text", sa.Text, sa.text("''")),
    # Made by the writer, so that a comment that is sent twice counts once.
    Column("token", sa.Text, nullable=False, unique=True),
    created(),
    _of_revision(),
    CheckConstraint("kind IN ('pin', 'reply', 'resolve', 'unresolve')", name="item_comment_kind"),
    Index("item_comment_item", "item_id", "id"),
)

# How much of a dataset's work is checked blind. The latest row holds.
sampling = Table(
    "sampling",
    metadata,
    id_key(),
    reference("dataset_id", "dataset.id"),
    needed("duplicate_percent", sa.Integer),
    needed("gold_percent", sa.Integer),
    reference("member_id", "member.id"),
    created(),
    CheckConstraint("duplicate_percent BETWEEN 0 AND 100", name="sampling_duplicates"),
    CheckConstraint("gold_percent BETWEEN 0 AND 100", name="sampling_gold"),
)

# An item was handed to a designer as if nobody had drawn on it. It stays so for them until their attempt.
serving = Table(
    "serving",
    metadata,
    number_key("item_id"),
    reference("member_id", "member.id", key=True),
    needed("kind", sa.Text),
    # The revision that their work is compared with.
    needed("revision", sa.Integer),
    created(),
    _of_revision(),
    CheckConstraint("kind IN ('duplicate', 'gold')", name="serving_kind"),
    Index("serving_member", "member_id", "item_id"),
)

# What came of a serving. It lies outside the chain of revisions, and changes no state.
attempt = Table(
    "attempt",
    metadata,
    number_key("item_id"),
    number_key("member_id"),
    needed("abandoned", sa.Boolean, sa.false()),
    needed("active_seconds", sa.Float),
    *(needed(name, sa.Integer) for name in ("matched", "wrong_label", "only_revision", "only_attempt")),
    # JSON rows of the revision's label, the attempt's label and how often, for kappa.
    needed("label_pairs", sa.Text),
    # As in a draft.
    needed("borrowed", sa.Text, sa.text("''")),
    created(),
    needed("document", sa.LargeBinary),
    ForeignKeyConstraint(["item_id", "member_id"], ["serving.item_id", "serving.member_id"]),
)

# Such as "writer". The tag "split" says where the item is to go in its first release.
item_tag = Table(
    "item_tag",
    metadata,
    reference("item_id", "item.id", key=True),
    Column("name", sa.Text, primary_key=True),
    needed("value", sa.Text),
    Index("item_tag_value", "name", "value", "item_id"),
)

dataset_release = Table(
    "dataset_release",
    metadata,
    id_key(),
    reference("dataset_id", "dataset.id"),
    needed("name", sa.Text),
    reference("member_id", "member.id"),
    needed("label_set_version", sa.Integer),
    needed("guideline_version", sa.Integer),
    needed("licence", sa.Text),
    needed("notes", sa.Text, sa.text("''")),
    reference("supersedes", "dataset_release.id", optional=True),
    # How many items it has, so that none can be added later.
    needed("size", sa.Integer),
    created(),
    sa.UniqueConstraint("dataset_id", "name"),
)

# All that an export needs, because the item's own row may change.
release_item = Table(
    "release_item",
    metadata,
    reference("release_id", "dataset_release.id", key=True),
    # From 0, in the order of export.
    number_key("position"),
    needed("item_id", sa.Integer),
    needed("revision", sa.Integer),
    # The round in which that revision was validated.
    needed("round", sa.Integer),
    reference("source", "blob.sha256"),
    *(needed(name, sa.Integer) for name in ("page", "width", "height")),
    needed("split", sa.Text),
    # JSON: its authors and verdicts as they stood.
    needed("provenance", sa.Text),
    _of_revision(),
    sa.UniqueConstraint("item_id", "release_id"),
    CheckConstraint("split IN ('', 'train', 'validation', 'test')", name="release_item_split"),
    Index("release_item_source", "source", "page", "split"),
)

release_withdrawal = Table(
    "release_withdrawal",
    metadata,
    id_key(),
    reference("dataset_id", "dataset.id"),
    Column("release_id", ForeignKey("dataset_release.id"), nullable=False, unique=True),
    reference("member_id", "member.id"),
    needed("reason", sa.Text),
    created(),
)

# Who may draw, or who may judge, in one dataset. The latest row of a role holds.
crew = Table(
    "crew",
    metadata,
    id_key(),
    reference("dataset_id", "dataset.id"),
    needed("role", sa.Text),
    # Ids parted by spaces. Empty for everyone who holds the role.
    needed("members", sa.Text),
    reference("member_id", "member.id"),
    created(),
    CheckConstraint("role IN ('designer', 'validator')", name="crew_role"),
    Index("crew_latest", "dataset_id", "role", "id"),
)

# An item is parked while its last row asks.
question = Table(
    "question",
    metadata,
    id_key(),
    reference("item_id", "item.id"),
    reference("member_id", "member.id"),
    needed("kind", sa.Text),
    needed("text", sa.Text, sa.text("''")),
    created(),
    CheckConstraint("kind IN ('ask', 'answer', 'withdraw')", name="question_kind"),
    Index("question_item", "item_id", "id"),
)

# An approval that an admin set aside.
voiding = Table(
    "voiding",
    metadata,
    id_key(),
    Column("verdict_id", ForeignKey("verdict.id"), nullable=False, unique=True),
    reference("item_id", "item.id"),
    reference("member_id", "member.id"),
    needed("reason", sa.Text),
    created(),
    Index("voiding_item", "item_id"),
)

# The latest row of a name holds, and an empty body deletes it.
saved_filter = Table(
    "saved_filter",
    metadata,
    id_key(),
    reference("dataset_id", "dataset.id"),
    reference("member_id", "member.id"),
    needed("name", sa.Text),
    needed("body", sa.Text),
    created(),
)

# The versions of the rules that a member has been shown.
briefing = Table(
    "briefing",
    metadata,
    id_key(),
    reference("dataset_id", "dataset.id"),
    reference("member_id", "member.id"),
    needed("label_set_version", sa.Integer),
    needed("guideline_version", sa.Integer),
    created(),
)

guideline_picture = Table(
    "guideline_picture",
    metadata,
    reference("dataset_id", "dataset.id", key=True),
    Column("name", sa.Text, primary_key=True),
    reference("member_id", "member.id"),
    created(),
    needed("data", sa.LargeBinary),
)

# A revision that a model made.
prediction = Table(
    "prediction",
    metadata,
    number_key("item_id"),
    number_key("revision"),
    reference("dataset_id", "dataset.id"),
    reference("member_id", "member.id"),
    needed("model", sa.Text),
    needed("confidence", sa.Float),
    created(),
    _of_revision(),
    Index("prediction_doubt", "dataset_id", "confidence", "item_id"),
)

# How an item's only revision was generated: from models, or by degrading validated work.
recipe = Table(
    "recipe",
    metadata,
    number_key("item_id"),
    number_key("revision"),
    reference("member_id", "member.id"),
    needed("kind", sa.Text),
    needed("body", sa.Text),
    # No reference, because the copy outlives a purge of its original.
    *(Column(name, sa.Integer) for name in ("from_item", "from_revision", "from_round")),
    created(),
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
