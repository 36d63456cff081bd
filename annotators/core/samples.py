"""Ground truth on its way between files and a workspace."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from msgspec import Struct

from annotators.core.document import Document, E
from annotators.core.labels import LabelSet

State: TypeAlias = Literal["open", "in-review", "returned", "validated", "draft", "generated"]


class Source(Struct, frozen=True):
    """An image file, byte for byte. It is read only when asked for; `load` may raise InputError."""

    load: Callable[[], bytes]
    # Counted from 1 in a file of several pages, whose items are named "scan.tif#2"; otherwise 0.
    page: int = 0


class VerdictNote(Struct, frozen=True):
    validator: str
    decision: Literal["approve", "reject", "withdraw"]
    revision: int
    # ISO 8601, UTC.
    time: str
    reason: str = ""
    # Whether it was one of the verdicts that decided the item's state when the file was written.
    standing: bool = True


class Provenance(Struct, frozen=True):
    """Who made a document and who judged it, as a workspace recorded it."""

    state: State
    revision: int = 0
    quorum: int = 0
    authors: tuple[str, ...] = ()
    verdicts: tuple[VerdictNote, ...] = ()

    @property
    def validated(self) -> bool:
        return self.state == "validated"


@dataclass(frozen=True, slots=True)
class Sample:
    # The image's relative path, with "/".
    name: str
    # Of the upright image; 0 if neither the image nor the annotations tell.
    width: int
    height: int
    # None for a bare image. Annotations that list nothing have the answer "nothing".
    document: Document | None
    # None if the image is missing.
    source: Source | None
    provenance: Provenance | None = None
    # The file that the annotations came from, for messages.
    where: str = ""
    # Some of its annotations could not be read, so the document must not be submitted as it is.
    partial: bool = False
    # In a release "train", "validation", "test", or "" for none. None outside a release.
    split: str | None = None
    # It has a document, which is kept back on purpose.
    withheld: bool = False
    # Names and values, such as its writer, in the order of the names. The split is not among them.
    tags: tuple[tuple[str, str], ...] = ()

    @property
    def unvalidated(self) -> str:
        """The state that a file has to warn of; empty if it is validated, or from no workspace."""
        return self.provenance.state if self.provenance and not self.provenance.validated else ""

    def of_kind(self, kind: type[E]) -> list[E]:
        return self.document.of_kind(kind) if self.document else []


@dataclass(frozen=True, slots=True)
class Collection:
    """A whole dataset. `samples` streams, and can be gone through more than once."""

    domain: str
    samples: Iterable[Sample]
    # In class order. A reader gives what the files declare; a writer is given all that the samples use.
    labels: LabelSet = field(default_factory=LabelSet)
    name: str = ""
    guideline: str = ""
    licence: str = ""
    # How many samples to expect, for progress; 0 if unknown.
    size: int = 0
    # The guideline's, by the paths that its text gives them.
    pictures: Mapping[str, bytes] = field(default_factory=dict)
