"""Filtered, paged lists of items as one member sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

import sqlalchemy as sa

from storage import tags, texts, versions
from storage.adjudication import is_disputed
from storage.attempts import hidden_from
from storage.errors import NoSuchItem
from storage.flags import is_flagged
from storage.id_sets import is_among
from storage.leases import is_free_for
from storage.records import Item, Listed, State, folded, sort_key
from storage.rows import columns
from storage.store import Transaction
from storage.tables import (
    author,
    barred,
    begun,
    item,
    item_tag,
    member,
    parked,
    prediction,
    revision,
    skip,
    standing_verdict,
    summary,
    verdict,
    voiding,
)

Trait: TypeAlias = Literal[
    "judgeable",  # The member may give a verdict and has not.
    "judged",  # The member's verdict stands.
    "drafted",  # The member has a draft.
    "unsent",  # The member has a draft, or wrote the unsubmitted current revision.
    "skipped",
    "stuck",
    "disputed",  # It awaits adjudication.
    "parked",  # A question about it awaits an answer.
    "predicted",  # Its current revision is a model's.
    "recalled",
]
Condition: TypeAlias = sa.ColumnElement[bool]
Id: TypeAlias = int | sa.ColumnElement[int]


class Tagged(NamedTuple):
    name: str
    # Any of them counts, in any letter case, and "" stands for an item without the tag. With none, any does.
    values: tuple[str, ...] = ()


class Under(NamedTuple):
    """The item is validated, under a version of the rules in this range."""

    of: versions.Versioned
    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Filter:
    dataset_id: int
    member_id: int
    state: State | None = None
    text: str = ""
    having: tuple[Trait, ...] = ()
    lacking: tuple[Trait, ...] = ()
    # A label's name with its former names, any of which counts.
    label: tuple[str, ...] = ()
    author_id: int | None = None
    archived: bool = False
    assignee_id: int | None = None
    # Known to be so: no item is served to the member blind.
    none_hidden: bool = False
    # Only items whose source has a twin, or that have a summary row with one of these kinds and values.
    flagged: tuple[tuple[str, str], ...] | None = None
    tags: tuple[Tagged, ...] = ()
    under: tuple[Under, ...] = ()
    # Part of an element's text, and the code of a finding, in the current revision.
    wording: str = ""
    finding: str = ""
    # False for a list that is not shown, such as an export's: blind work then counts as what it is.
    masked: bool = True
    # Only these items. The wording is looked up first, and leaves its items here.
    among: frozenset[int] | None = None


def count(tx: Transaction, chosen: Filter) -> int:
    return tx.execute(_counted(_narrowed(tx, chosen))).scalar_one()


def page(tx: Transaction, chosen: Filter, offset: int, limit: int, after: Item | None = None) -> list[Listed]:
    """With `after` the offset counts from that item, so a page far down costs no more than the first."""
    values = {
        "offset": offset,
        "limit": limit,
        "key": sort_key(after.name) if after else "",
        "after": after.id if after else 0,
    }
    return [_as_listed(row) for row in tx.execute(_page(_narrowed(tx, chosen)), values)]


def one(tx: Transaction, item_id: int, member_id: int) -> Listed:
    row = tx.execute(_one(member_id), {"item": item_id}).first()
    if row is None:
        raise NoSuchItem(item_id)
    return _as_listed(row)


def ids(tx: Transaction, chosen: Filter) -> list[int]:
    return list(tx.execute(_ordered(_narrowed(tx, chosen))).scalars())


def everything(tx: Transaction, chosen: Filter) -> list[Item]:
    query = _ordered(_narrowed(tx, chosen)).with_only_columns(*columns(Item, item))
    return [Item(*row) for row in tx.execute(query)]


def counts(tx: Transaction, chosen: Filter) -> dict[State, int]:
    """By state, as the member sees it."""
    hidden = _is_hidden(chosen.member_id if chosen.masked else 0)
    seen = sa.select(sa.case((hidden, "open"), else_=item.c.state).label("state"))
    states = seen.where(*_where(_narrowed(tx, chosen))).subquery()
    return dict(tx.execute(sa.select(states.c.state, sa.func.count()).group_by(states.c.state)).all())


def stuck_if_reopened(tx: Transaction, chosen: Filter, quorum: int | None) -> list[str]:
    """Those that too few could judge in a new round: for this quorum, or else for their own."""
    judges = sa.select(sa.func.count()).select_from(member).where(*_may_judge(chosen.dataset_id))
    few = judges.correlate(item).scalar_subquery() < (item.c.quorum if quorum is None else quorum)
    query = _ordered(_narrowed(tx, chosen)).with_only_columns(item.c.name).where(few)
    return list(tx.execute(query).scalars())


def position(tx: Transaction, chosen: Filter, item_id: int) -> int | None:
    """The item's row in the list, or None if the filter leaves it out."""
    chosen = _narrowed(tx, chosen)
    if tx.execute(_ordered(chosen).where(item.c.id == item_id)).first() is None:
        return None
    before = (
        sa.select(sa.func.count()).select_from(item).where(*_where(chosen), _order() < _place(tx, item_id))
    )
    return tx.execute(before).scalar_one()


def following(tx: Transaction, chosen: Filter, after: int | None, limit: int = 1) -> list[int]:
    """The next items in natural order. `after` need not pass the filter itself."""
    chosen = _narrowed(tx, chosen)
    query = _ordered(chosen) if after is None else _ordered(chosen).where(_order() > _place(tx, after))
    return list(tx.execute(query.limit(limit)).scalars())


def preceding(tx: Transaction, chosen: Filter, before: int, limit: int = 1) -> list[int]:
    chosen = _narrowed(tx, chosen)
    query = sa.select(item.c.id).where(*_where(chosen), _order() < _place(tx, before))
    return list(tx.execute(query.order_by(item.c.sort_key.desc(), item.c.id.desc()).limit(limit)).scalars())


def _narrowed(tx: Transaction, chosen: Filter) -> Filter:
    if chosen.tags:
        spelled = (Tagged(name, values and tags.spellings(tx, name, values)) for name, values in chosen.tags)
        chosen = replace(chosen, tags=tuple(spelled))
    if chosen.wording:
        found = texts.holding(tx, chosen.dataset_id, chosen.wording)
        chosen = replace(chosen, among=found if chosen.among is None else found & chosen.among)
    # Without hidden items among them, the open ones are a range of the index of states.
    if chosen.state != "open":
        return chosen
    return replace(chosen, none_hidden=tx.execute(hidden_from(chosen.member_id)).first() is None)


def _order() -> sa.Tuple:
    return sa.tuple_(item.c.sort_key, item.c.id)


def _place(tx: Transaction, item_id: int) -> tuple[str, int]:
    return (tx.execute(sa.select(item.c.sort_key).where(item.c.id == item_id)).scalar_one(), item_id)


def _ordered(chosen: Filter) -> sa.Select[int]:
    return sa.select(item.c.id).where(*_where(chosen)).order_by(item.c.sort_key, item.c.id)


# Few, since each key typed into a search makes a filter, which may hold the ids of a whole dataset.
@lru_cache(maxsize=4)
def _page(chosen: Filter) -> sa.Select[Any]:
    # The ids come first, so that the rows passed over cost only a step in the index.
    onwards = _order() > sa.tuple_(
        sa.bindparam("key", type_=sa.Text), sa.bindparam("after", type_=sa.Integer)
    )
    found = (
        _ordered(chosen)
        .where(onwards)
        .offset(sa.bindparam("offset"))
        .limit(sa.bindparam("limit"))
        .correlate(None)
    )
    return _listed(chosen.member_id).where(item.c.id.in_(found)).order_by(item.c.sort_key, item.c.id)


@lru_cache(maxsize=8)
def _counted(chosen: Filter) -> sa.Select[int]:
    return sa.select(sa.func.count()).select_from(item).where(*_where(chosen))


@lru_cache(maxsize=64)
def _one(member_id: int) -> sa.Select[Any]:
    return _listed(member_id).where(item.c.id == sa.bindparam("item"))


@lru_cache(maxsize=64)
def _listed(member_id: int) -> sa.Select[Any]:
    holder = sa.select(member.c.name).where(member.c.id == item.c.lease_by, ~is_free_for(member_id))
    assignee = sa.select(member.c.name).where(member.c.id == item.c.assigned_to)
    traits: tuple[Trait, ...] = ("drafted", "skipped", "stuck", "parked", "predicted", "recalled")
    return sa.select(
        *columns(Item, item),
        *(_trait(trait, member_id, item.c.dataset_id) for trait in traits),
        holder.scalar_subquery(),
        assignee.scalar_subquery(),
        _is_hidden(member_id),
        is_disputed(member_id),
    )


def _as_listed(row: Sequence[Any]) -> Listed:
    *fields, has_draft, skipped, stuck, asked, predicted, recalled, held_by, assigned_to, hidden, disputed = (
        row
    )
    if hidden:
        untouched = replace(Item(*fields), state="open", head=0, round=0, quorum=0, approvals=0)
        return Listed(untouched, bool(has_draft), False, False, None, blind=True, parked=bool(asked))
    return Listed(
        *(Item(*fields), bool(has_draft), bool(skipped), bool(stuck), held_by, assigned_to),
        disputed=bool(disputed),
        parked=bool(asked),
        predicted=bool(predicted),
        recalled=bool(recalled),
    )


def _where(chosen: Filter) -> list[Condition]:
    conditions = [item.c.dataset_id == chosen.dataset_id, item.c.archived == chosen.archived]
    hidden = _is_hidden(chosen.member_id if chosen.masked else 0)
    if chosen.state == "open" and not chosen.none_hidden:
        conditions.append((item.c.state == "open") | hidden)
    elif chosen.state:
        conditions += [item.c.state == chosen.state, ~hidden]
    telling = chosen.label or chosen.under or chosen.wording or chosen.finding
    if telling or (chosen.author_id, chosen.assignee_id, chosen.flagged) != (None, None, None):
        conditions.append(~hidden)
    conditions += [item.c.folded_name.contains(word, autoescape=True) for word in folded(chosen.text).split()]
    conditions += [_trait(trait, chosen.member_id, chosen.dataset_id) for trait in chosen.having]
    conditions += [~_trait(trait, chosen.member_id, chosen.dataset_id) for trait in chosen.lacking]
    conditions += map(_is_tagged, chosen.tags)
    if chosen.among is not None:
        conditions.append(is_among(item.c.id, chosen.among))
    if chosen.label:
        conditions.append(_exists(summary, summary.c.kind == "label", summary.c.value.in_(chosen.label)))
    if chosen.finding:
        conditions.append(_exists(summary, summary.c.kind == "finding", summary.c.value == chosen.finding))
    if chosen.author_id is not None:
        conditions.append(_is_author(chosen.author_id))
    if chosen.flagged is not None:
        conditions.append(is_flagged(chosen.flagged))
    if chosen.assignee_id is not None:
        conditions.append(item.c.assigned_to == chosen.assignee_id)
    for of, first, last in chosen.under:
        conditions += [item.c.state == "validated", versions.validated_under(of).between(first, last)]
    return conditions


def _is_tagged(wanted: Tagged) -> Condition:
    named = item_tag.c.name == wanted.name
    if not wanted.values:
        return _exists(item_tag, named)
    if "" in wanted.values:
        return ~_exists(item_tag, named, item_tag.c.value.not_in(wanted.values))
    return _exists(item_tag, named, item_tag.c.value.in_(wanted.values))


def _exists(table: sa.TableClause, *conditions: Condition) -> Condition:
    """Whether the item has such a row. Of a table that goes by revision, only the current one's count."""
    mine = [table.c.item_id == item.c.id]
    if "revision" in table.c and table is not author:
        mine.append(table.c.revision == item.c.head)
    return sa.exists().where(*mine, *conditions).correlate_except(table)


@lru_cache(maxsize=64)
def _is_hidden(member_id: int) -> Condition:
    """Whether it was served to the member blind."""
    return item.c.id.in_(hidden_from(member_id))


def _is_author(member_id: Id) -> Condition:
    return _exists(author, author.c.member_id == member_id)


def _has_judged(member_id: Id) -> Condition:
    return _exists(
        standing_verdict,
        standing_verdict.c.round == item.c.round,
        standing_verdict.c.validator_id == member_id,
    )


def _may_judge(dataset_id: Id) -> list[Condition]:
    """Of a `member`, in a round without verdicts."""
    left_out = sa.select(barred.c.member_id).where(
        barred.c.dataset_id == dataset_id, barred.c.role == "validator"
    )
    in_crew = member.c.id.not_in(left_out.correlate_except(barred))
    return [member.c.active, member.c.validator, in_crew, ~_is_author(member.c.id)]


def _could_judge(dataset_id: Id) -> list[Condition]:
    theirs = sa.select(
        (verdict.c.validator_id == member.c.id)
        & (verdict.c.revision == item.c.head)
        & (verdict.c.round == item.c.round)
    ).where(verdict.c.id == voiding.c.verdict_id)
    set_aside = _exists(voiding, theirs.correlate_except(verdict).scalar_subquery())
    return [*_may_judge(dataset_id), ~_has_judged(member.c.id), ~set_aside]


# Building one takes longer than asking it.
@lru_cache(maxsize=256)
def _trait(trait: Trait, member_id: int, dataset_id: Id) -> Condition:
    is_head = revision.c.number == item.c.head
    in_review = (item.c.state == "in-review") & ~_is_hidden(member_id)
    match trait:
        case "judgeable":
            able = sa.exists().where(member.c.id == member_id, *_could_judge(dataset_id)).correlate(item)
            return in_review & able & ~_exists(parked)
        case "parked":
            # Another's question would give away that the item has a past.
            return _exists(parked, (parked.c.member_id == member_id) | ~_is_hidden(member_id))
        case "predicted":
            return (item.c.state == "open") & _exists(prediction)
        case "recalled":
            return (item.c.state == "open") & _exists(revision, is_head, revision.c.origin == "recalled")
        case "judged":
            return _has_judged(member_id)
        case "drafted":
            return _exists(begun, begun.c.member_id == member_id)
        case "unsent":
            imported = _exists(revision, is_head, ~revision.c.submitted, revision.c.author_id == member_id)
            unsent = _trait("drafted", member_id, dataset_id) | imported
            return unsent & (item.c.state != "generated") & ~_exists(parked)
        case "skipped":
            return _exists(skip, skip.c.member_id == member_id)
        case "disputed":
            return is_disputed(member_id)
        case "stuck":
            judges = sa.select(sa.func.count()).select_from(member).where(*_could_judge(dataset_id))
            return in_review & (item.c.approvals + judges.correlate(item).scalar_subquery() < item.c.quorum)
