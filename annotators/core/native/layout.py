"""The parts of the files that are the same in every domain. Their field names are the XML names."""

from typing import Annotated, Final

from msgspec import Meta, Struct

from annotators.core.document import Answer, Value
from annotators.core.labels import Label, Tag
from annotators.core.samples import Provenance

VERSION: Final = 1
ROOT: Final = "truthmark"
DATASET_FILE: Final = "truthmark-dataset.xml"

_Count = Annotated[int, Meta(ge=0)]


class Dataset(Struct, frozen=True):
    name: str = ""
    licence: str = ""
    guideline: str = ""
    labels: tuple[Label, ...] = ()
    grammar: str = ""
    language: str = ""


class SourceFile(Struct, frozen=True):
    # Relative to the item's file.
    file: str
    page: _Count = 0
    width: _Count = 0
    height: _Count = 0
    sha256: str = ""


class DocumentFacts(Struct, frozen=True):
    """The elements stand beside these, inside a tag that is the domain's key."""

    answer: Answer = ""
    properties: dict[str, Value] = {}


class Item(Struct, frozen=True):
    name: str
    source: SourceFile
    provenance: Provenance | None = None
    tags: tuple[Tag, ...] = ()
    # Absent for a bare image.
    document: DocumentFacts | None = None
