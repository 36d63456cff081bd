"""Filters that a dataset's members share by name."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Final

import msgspec

from annotators.core.errors import InputError
from review.workflow import datasets, filters
from review.workflow.datasets import Dataset
from review.workflow.errors import Refused
from review.workflow.filters import Criteria
from review.workflow.workspace import Actor, Workspace, clean_name
from storage import members, saved_filters
from storage.records import folded, sort_key
from storage.saved_filters import Row
from storage.store import Transaction

MOST_FILTERS: Final = 200
_MOST_BYTES: Final = 200_000


@dataclass(frozen=True, slots=True)
class Saved:
    name: str
    # Who saved it last.
    member: str
    criteria: Criteria


def all_of(workspace: Workspace, dataset_id: int) -> list[Saved]:
    """One that this version cannot read in full is left out, since a part of it would match too much."""
    found = []
    with workspace.store.reading() as tx:
        names = members.names(tx)
        for row in saved_filters.current(tx, dataset_id):
            with suppress(msgspec.DecodeError, InputError):
                found.append(Saved(row.name, names[row.member_id], _decoded(row.body)))
    return sorted(found, key=lambda one: sort_key(one.name))


def named(workspace: Workspace, dataset: Dataset, name: str) -> Saved:
    known = all_of(workspace, dataset.id)
    for one in known:
        if folded(one.name) == folded(name.strip()):
            return one
    others = f"The saved ones are: {', '.join(one.name for one in known)}." if known else "None is saved yet."
    raise InputError(f"There is no filter “{name}”. {others}", dataset.name)


def save(actor: Actor, dataset: Dataset, name: str, criteria: Criteria) -> None:
    """It takes the place of one with that name."""
    name = clean_name(name, "A filter")
    if not criteria:
        raise InputError("A filter needs at least one condition.", name)
    try:
        body = msgspec.json.encode(criteria)
    except UnicodeError as error:
        raise InputError("A condition holds something that is no character.", name) from error
    if len(body) > _MOST_BYTES:
        raise InputError(f"A filter can have up to {_MOST_BYTES:,} bytes.", name)
    _decoded(body.decode())
    with actor.writing(name) as tx:
        before = _own(tx, actor, dataset, name)
        if before is None and len(saved_filters.current(tx, dataset.id)) >= MOST_FILTERS:
            raise InputError(f"A dataset can have up to {MOST_FILTERS} filters. Delete one first.", name)
        saved_filters.put(
            tx, dataset.id, Row(before.name if before else name, actor.member_id, body.decode())
        )


def delete(actor: Actor, dataset: Dataset, name: str) -> None:
    with actor.writing(name) as tx:
        before = _own(tx, actor, dataset, name)
        if before is None:
            raise InputError(f"There is no filter “{name}”.", dataset.name)
        saved_filters.put(tx, dataset.id, Row(before.name, actor.member_id, ""))


def _own(tx: Transaction, actor: Actor, dataset: Dataset, name: str) -> Row | None:
    """Others' scripts may export from it, so only its member or an admin changes it."""
    datasets.load_to_change(tx, dataset.id)
    rows = saved_filters.current(tx, dataset.id)
    row = next((one for one in rows if folded(one.name) == folded(name.strip())), None)
    if row and row.member_id != actor.member_id and "admin" not in actor.member(tx).roles:
        raise Refused(
            "not-admin", row.name, "Another member saved this filter. Only they or an admin can change it."
        )
    return row


def _decoded(body: str) -> Criteria:
    criteria = msgspec.json.decode(body, type=Criteria)
    for wanted in filter(None, (criteria.guideline, criteria.label_set)):
        filters.version_range(wanted, 1)
    return criteria
