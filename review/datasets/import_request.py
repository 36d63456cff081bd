"""What an import is asked to do, and what came of it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

# "annotated": a known image that had no annotations gets some.
Fate: TypeAlias = Literal["added", "annotated", "replaced", "unchanged", "conflict", "skipped"]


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
