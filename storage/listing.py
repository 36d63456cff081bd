"""Filtered, paged lists of items as one member sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import sqlalchemy as sa

from storage.adjudication import is_disputed
from storage.attempts import hidden_from
from storage.flags import is_flagged
from storage.leases import is_free_for
from storage.records import Item, Listed, State, folded, sort_key
from storage.rows import columns
from storage.store import Transaction
from storage.tables import author, begun, item, member, revision, skip, standing_verdict, summary

Trait: TypeAlias = Literal[
    "judgeable",  # The member may give a verdict and has not.
    "judged",  # The member's verdict stands.
    "drafted",  # The member has a draft.
    "unsent",  # The member has a draft, or wrote the unsubmitted current revision.
    "skipped",
    "stuck",
    "disputed",  # It awaits adjudication.
]
Condition: TypeAlias = sa.ColumnElement[bool]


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


def count(tx: Transaction, chosen: Filter) -> int:
    chosen = _narrowed(tx, chosen)
    return tx.execute(sa.select(sa.func.count()).select_from(item).where(*_where(chosen))).scalar_one()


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
        raise LookupError(f"the workspace has no item {item_id}")
    return _as_listed(row)


def ids(tx: Transaction, chosen: Filter) -> list[int]:
    return list(tx.execute(_ordered(chosen)).scalars())


def everything(tx: Transaction, chosen: Filter) -> list[Item]:
    return [Item(*row) for row in tx.execute(_ordered(chosen).with_only_columns(*columns(Item, item)))]


def position(tx: Transaction, chosen: Filter, item_id: int) -> int | None:
    """The item's row in the list, or None if the filter leaves it out."""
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
    """Without hidden items among them, the open ones are a range of the index of states."""
    if chosen.state != "open":
        return chosen
    return replace(chosen, none_hidden=tx.execute(hidden_from(chosen.member_id)).first() is None)


def _order() -> sa.Tuple:
    return sa.tuple_(item.c.sort_key, item.c.id)


def _place(tx: Transaction, item_id: int) -> tuple[str, int]:
    return (tx.execute(sa.select(item.c.sort_key).where(item.c.id == item_id)).scalar_one(), item_id)


def _ordered(chosen: Filter) -> sa.Select[int]:
    return sa.select(item.c.id).where(*_where(chosen)).order_by(item.c.sort_key, item.c.id)


@lru_cache(maxsize=64)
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


@lru_cache(maxsize=64)
def _one(member_id: int) -> sa.Select[Any]:
    return _listed(member_id).where(item.c.id == sa.bindparam("item"))


def _listed(member_id: int) -> sa.Select[Any]:
    holder = sa.select(member.c.name).where(member.c.id == item.c.lease_by, ~is_free_for(member_id))
    assignee = sa.select(member.c.name).where(member.c.id == item.c.assigned_to)
    traits: tuple[Trait, ...] = ("drafted", "skipped", "stuck")
    return sa.select(
        *columns(Item, item),
        *(_trait(trait, member_id) for trait in traits),
        holder.scalar_subquery(),
        assignee.scalar_subquery(),
        _is_hidden(member_id),
        is_disputed(member_id),
    )


def _as_listed(row: Sequence[Any]) -> Listed:
    *fields, has_draft, skipped, stuck, held_by, assigned_to, hidden, disputed = row
    if hidden:
        untouched = replace(Item(*fields), state="open", head=0, round=0, quorum=0, approvals=0)
        return Listed(untouched, bool(has_draft), False, False, None, blind=True)
    traits = bool(has_draft), bool(skipped), bool(stuck)
    return Listed(Item(*fields), *traits, held_by, assigned_to, disputed=bool(disputed))


def _where(chosen: Filter) -> list[Condition]:
    conditions = [item.c.dataset_id == chosen.dataset_id, item.c.archived == chosen.archived]
    hidden = _is_hidden(chosen.member_id)
    if chosen.state == "open" and not chosen.none_hidden:
        conditions.append((item.c.state == "open") | hidden)
    elif chosen.state:
        conditions += [item.c.state == chosen.state, ~hidden]
    if chosen.label or (chosen.author_id, chosen.assignee_id, chosen.flagged) != (None, None, None):
        conditions.append(~hidden)
    conditions += [item.c.folded_name.contains(word, autoescape=True) for word in folded(chosen.text).split()]
    conditions += [_trait(trait, chosen.member_id) for trait in chosen.having]
    conditions += [~_trait(trait, chosen.member_id) for trait in chosen.lacking]
    if chosen.label:
        conditions.append(_exists(summary, summary.c.kind == "label", summary.c.value.in_(chosen.label)))
    if chosen.author_id is not None:
        conditions.append(_is_author(chosen.author_id))
    if chosen.flagged is not None:
        conditions.append(is_flagged(chosen.flagged))
    if chosen.assignee_id is not None:
        conditions.append(item.c.assigned_to == chosen.assignee_id)
    return conditions


def _exists(table: sa.TableClause, *conditions: Condition) -> Condition:
    """Whether the item has such a row. Of a table that goes by revision, only the current one's count."""
    mine = [table.c.item_id == item.c.id]
    if "revision" in table.c and table is not author:
        mine.append(table.c.revision == item.c.head)
    return sa.exists().where(*mine, *conditions).correlate_except(table)


def _is_hidden(member_id: int) -> Condition:
    """Whether it was served to the member blind."""
    return item.c.id.in_(hidden_from(member_id))


def _is_author(member_id: int | sa.ColumnElement[int]) -> Condition:
    return _exists(author, author.c.member_id == member_id)


def _has_judged(member_id: int | sa.ColumnElement[int]) -> Condition:
    return _exists(
        standing_verdict,
        standing_verdict.c.round == item.c.round,
        standing_verdict.c.validator_id == member_id,
    )


def _could_judge() -> list[Condition]:
    return [member.c.active, member.c.validator, ~_is_author(member.c.id), ~_has_judged(member.c.id)]


def _trait(trait: Trait, member_id: int) -> Condition:
    is_head = revision.c.number == item.c.head
    in_review = (item.c.state == "in-review") & ~_is_hidden(member_id)
    match trait:
        case "judgeable":
            return in_review & sa.exists().where(member.c.id == member_id, *_could_judge()).correlate(item)
        case "judged":
            return _has_judged(member_id)
        case "drafted":
            return _exists(begun, begun.c.member_id == member_id)
        case "unsent":
            imported = _exists(revision, is_head, ~revision.c.submitted, revision.c.author_id == member_id)
            return _trait("drafted", member_id) | imported
        case "skipped":
            return _exists(skip, skip.c.member_id == member_id)
        case "disputed":
            return is_disputed(member_id)
        case "stuck":
            judges = sa.select(sa.func.count()).select_from(member).where(*_could_judge()).correlate(item)
            return in_review & (item.c.approvals + judges.scalar_subquery() < item.c.quorum)
