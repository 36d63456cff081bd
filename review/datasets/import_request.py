"""What an import is asked to do, and what came of it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final, Literal, NamedTuple, TypeAlias

from review.workflow.sources import Turn

# "annotated": a known image that held no human work gets annotations.
Fate: TypeAlias = Literal["added", "annotated", "replaced", "unchanged", "conflict", "skipped"]
# How a file compares with the dataset, whatever is then done. "unmatched": no image, and no one item.
Status: TypeAlias = Literal["new", "identical", "different", "unmatched"]

# Begins the warning for each item that predictions pass by.
SKIPPED: Final = "Skipped:"


@dataclass(frozen=True, slots=True)
class ImportRequest:
    dataset: str
    # For a new dataset.
    quorum: int | None = None
    submit: bool = False
    # A folder for everything that the dataset does not hold already.
    into: str = ""
    replace: bool = False
    # Decide and count the same, but write nothing.
    preview: bool = False
    # How an item's elements are carried over to the source that replaces theirs.
    scale: bool = False
    turn_degrees: Turn = 0
    # With a name, the annotations are that model's predictions for items that the dataset has.
    model: str = ""
    min_confidence: float | None = None
    # From the files' labels to the dataset's. An empty one leaves those elements out.
    labels: Mapping[str, str] = field(default_factory=dict)
    # From the authors that the files name to members.
    authors: Mapping[str, str] = field(default_factory=dict)


class FileOutcome(NamedTuple):
    # As the files name it.
    name: str
    # The item that it is, or would be; empty if there is none.
    item: str
    status: Status
    fate: Fate
    detail: str = ""


class FoundLabel(NamedTuple):
    elements: int
    # Empty if they are left out.
    becomes: str


class FoundAuthor(NamedTuple):
    items: int
    # Those who count as authors by this name.
    members: tuple[str, ...]


@dataclass
class Judging:
    """Who can judge the items that the import gives a revision."""

    # How many those are. The importer is an author of each.
    items: int = 0
    # How many of them each validator may judge.
    judges: Counter[str] = field(default_factory=Counter)
    # How many have fewer such validators than the quorum.
    stuck: int = 0
    quorum: int = 0


@dataclass
class ImportResult:
    format: str = ""
    dataset_id: int | None = None
    fates: Counter[Fate] = field(default_factory=Counter)
    revisions: int = 0
    elements: int = 0
    submitted: int = 0
    new_labels: list[str] = field(default_factory=list)
    # The item that each of the files' samples is now, both by name.
    stored_as: dict[str, str] = field(default_factory=dict)
    # How many items were put in each split, by their folders or the files' lists.
    splits: dict[str, int] = field(default_factory=dict)
    files: list[FileOutcome] = field(default_factory=list)
    # Empty unless these are predictions.
    model: str = ""
    # Elements left out for their confidence or their label.
    left_out: int = 0
    labels: dict[str, FoundLabel] = field(default_factory=dict)
    authors: dict[str, FoundAuthor] = field(default_factory=dict)
    judging: Judging = field(default_factory=Judging)
