"""Frozen rows, which are safe to hand to another thread."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import Final, Literal, TypeAlias, get_args

from msgspec import Struct

Role: TypeAlias = Literal["admin", "contributor", "designer", "validator"]
State: TypeAlias = Literal["open", "in-review", "returned", "validated", "generated"]
Decision: TypeAlias = Literal["approve", "reject", "withdraw"]
ReopeningKind: TypeAlias = Literal["rework", "second-look", "new-source"]

ROLES: Final[tuple[Role, ...]] = get_args(Role)
# Those of the workflow. Generated truth takes no part in it.
STATES: Final[tuple[State, ...]] = ("open", "in-review", "returned", "validated")


class Member(Struct, frozen=True):
    id: int
    name: str
    roles: frozenset[Role]
    active: bool
    enrolled_by: int | None
    # The datasets that name others for a role, each with that role.
    barred: frozenset[tuple[int, str]] = frozenset()

    def may(self, role: Role, dataset_id: int) -> bool:
        return self.active and role in self.roles and (dataset_id, role) not in self.barred


@dataclass(frozen=True, slots=True)
class DatasetRow:
    id: int
    name: str
    domain: str
    quorum: int
    licence: str
    archived: bool
    created_by: int
    label_set_version: int
    guideline_version: int


@dataclass(frozen=True, slots=True)
class Item:
    id: int
    dataset_id: int
    name: str
    source: str
    page: int
    width: int
    height: int
    state: State
    head: int
    round: int
    quorum: int
    approvals: int
    archived: bool


@dataclass(frozen=True, slots=True)
class Listed:
    """An item as one member sees it in a list."""

    item: Item
    has_draft: bool
    skipped: bool
    stuck: bool
    # Another member whose lease on it still runs.
    held_by: str | None
    assigned_to: str | None = None
    # Served blind: all the above is as for an untouched item. Never show this.
    blind: bool = False
    # Its blind duplicate disagrees, and awaits adjudication.
    disputed: bool = False
    # A question about it awaits an admin's answer.
    parked: bool = False
    # Its current revision is a model's, which no designer has touched.
    predicted: bool = False
    # Its author took the submission back.
    recalled: bool = False


class Revision(Struct, frozen=True):
    item_id: int
    number: int
    author_id: int
    submitted: bool
    quorum: int
    origin: str
    answer: str
    source: str
    active_seconds: float
    notes: str
    created_at: datetime


class Author(Struct, frozen=True):
    item_id: int
    member_id: int
    revision: int
    cause: str


class Verdict(Struct, frozen=True):
    id: int
    item_id: int
    revision: int
    round: int
    validator_id: int
    decision: Decision
    reason: str
    created_at: datetime
    label_set_version: int | None = None
    guideline_version: int | None = None


class Voiding(Struct, frozen=True):
    id: int
    verdict_id: int
    item_id: int
    member_id: int
    reason: str
    created_at: datetime


class Question(Struct, frozen=True):
    id: int
    item_id: int
    member_id: int
    kind: Literal["ask", "answer", "withdraw"]
    text: str
    created_at: datetime


@dataclass(frozen=True, slots=True)
class RecipeRow:
    item_id: int
    revision: int
    member_id: int
    kind: Literal["generated", "degraded"]
    body: str
    from_item: int | None
    from_revision: int | None
    from_round: int | None


class Reopening(Struct, frozen=True):
    item_id: int
    round: int
    revision: int
    kind: ReopeningKind
    member_id: int
    reason: str
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Event:
    id: int
    kind: str
    # None for a server's owner.
    member_id: int | None
    dataset_id: int | None
    item_id: int | None
    detail: str
    created_at: datetime


class Draft(Struct, frozen=True):
    id: int
    item_id: int
    base: int
    writer: str
    serial: int
    set_aside: bool
    borrowed: frozenset[int]
    active_seconds: float
    created_at: datetime
    document: bytes
    restored: int = 0
    # Names the source that its coordinates belong to. Earlier versions did not say.
    drawn_on: str = ""


def folded(name: str) -> str:
    """The form in which names are compared and searched."""
    return unicodedata.normalize("NFKC", name).casefold()


def sort_key(name: str) -> str:
    """Puts page 2 before page 10, in any script's digits, and keeps a folder's files together."""

    def by_length(number: re.Match[str]) -> str:
        digits = "".join(str(unicodedata.digit(digit)) for digit in number[0]).lstrip("0")
        return f"{len(digits):03}{digits}"

    return re.sub(r"\d+", by_length, folded(name)).replace("/", "\x01")
