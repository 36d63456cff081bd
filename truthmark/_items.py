"""The public, read-only forms of labels, items and elements."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal

from PIL import Image

from annotators.core import images
from annotators.core.document import Document
from annotators.core.ink import Ink
from annotators.core.ink_sources import rendering
from annotators.core.inkml import read_ink
from annotators.core.labels import LabelSet
from annotators.core.samples import Collection, Sample, Source
from annotators.domains import domain_named
from annotators.domains.ink.elements import Symbol
from truthmark._errors import Error, translated

if TYPE_CHECKING:
    import networkx


@dataclass(frozen=True, slots=True, kw_only=True)
class Label:
    name: str
    # Such as "#2f9bff".
    colour: str
    # No longer offered for drawing. It keeps its class number.
    retired: bool
    # Pairs of property and value, such as ("domain", "architecture").
    tags: tuple[tuple[str, str], ...] = ()
    # A small PNG of the symbol that it stands for, or None.
    picture: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Element:
    """Coordinates are pixels of the upright image, from its top left corner; in ink, the file's own."""

    id: str
    kind: str
    label: str
    text: str
    # Left, top, right, bottom; None if it has no geometry.
    bounds: tuple[float, float, float, float] | None
    # The points of each part: a box has one outline of four corners.
    outlines: tuple[tuple[tuple[float, float], ...], ...]
    attributes: Mapping[str, bool | int | float | str] = field(hash=False)
    # The id of the element that it lies within.
    parent: str | None
    # Elements with one label and one group are parts of one object.
    group: int | None
    # For a symbol of ink: its keys in `Item.strokes`.
    strokes: tuple[str, ...] = ()
    # For a relation: the ids of the elements that it leads from and to.
    ends: tuple[str, ...] = ()
    confidence: float | None = None
    # The model or program that proposed it, and whether no member has accepted or changed it yet.
    suggested_by: str = ""
    pending: bool = False

    @property
    def points(self) -> tuple[tuple[float, float], ...]:
        return tuple(point for outline in self.outlines for point in outline)


class Item:
    """An image, or ink, with its ground truth. Items come from `read` and `Dataset.items`.

    Each keeps more than it shows, such as a mask's pixels and the verdicts, and `write` writes it all.
    """

    def __init__(self, sample: Sample, origin: Collection, split: str = "") -> None:
        self._sample, self._origin, self._split = sample, origin, split

    def __repr__(self) -> str:
        return f"<truthmark.Item {self.name!r}>"

    @property
    def name(self) -> str:
        """The image's relative path, with "/". Pages are named like "scan.tif#2"."""
        return self._sample.name

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the upright image; zeros if a file neither has the image nor tells."""
        return (self._sample.width, self._sample.height)

    @property
    def state(self) -> Literal["open", "in-review", "returned", "validated", "draft", "generated"] | None:
        """None in formats that record no review."""
        return self._sample.provenance.state if self._sample.provenance else None

    @property
    def split(self) -> str | None:
        """For an item of a release: "train", "validation" or "test". None if it is in no split."""
        return self._split or None

    @property
    def tags(self) -> Mapping[str, str]:
        """Such as its writer or language."""
        return dict(self._sample.tags)

    @property
    def authors(self) -> tuple[str, ...]:
        return self._sample.provenance.authors if self._sample.provenance else ()

    @property
    def validators(self) -> tuple[str, ...]:
        """Those whose approval of this revision stands."""
        verdicts = self._sample.provenance.verdicts if self._sample.provenance else ()
        return tuple(v.validator for v in verdicts if v.standing and v.decision == "approve")

    @property
    def answer(self) -> Literal["drawn", "nothing", "unusable"] | None:
        """What the annotator made of the image; None if nobody has annotated it."""
        document = self._sample.document
        return None if document is None or document.is_blank else document.answer or "drawn"

    @property
    def elements(self) -> tuple[Element, ...]:
        return self._elements

    @property
    def strokes(self) -> Mapping[str, tuple[tuple[float, float], ...]]:
        """The points of each stroke by its id, in writing order. Empty for an image."""
        return {stroke.id: stroke.points for stroke in self._ink.strokes} if self._ink else {}

    def source_bytes(self) -> bytes:
        """The source file, byte for byte. For a page, that is the file with all its pages."""
        if self._sample.source is None:
            raise Error(f"{self.name}: The {'InkML file' if self._is_ink else 'image'} is missing.")
        with translated():
            return self._sample.source.load()

    def image(self) -> Image.Image:
        """The upright pixels, which the coordinates refer to, in the file's own mode.

        A drawing or a page of a PDF is drawn in RGB, at `size`.
        Ink is drawn black on white, 1,024 pixels on the longer side; its coordinates are not these pixels.
        """
        if self._ink:
            return rendering(self._ink)
        data, source = self.source_bytes(), self._sample.source
        try:
            with translated():
                return images.decode(data, source.page if source else 0, size=self.size)
        except Error as error:
            raise Error(f"{self.name}: {error}") from error

    def graph(self) -> "networkx.MultiDiGraph[str]":
        """A flowchart as a new networkx graph, whose nodes and edge keys are the ids of `elements`.

        Nodes have `type`, `text`, `centre`, `bounds` and `number`, the last three None where unknown. Edges
        have `type`, `text`, `directed` and `bends`; an undirected one is there once. The graph has `title`.
        """
        if self._origin.domain != "flowchart":
            raise Error(f"{self.name}: Only a flowchart has a graph; this is {self._origin.domain}.")
        from annotators.domains.flowchart.graph import graph_of

        return graph_of(self._sample.document or Document(), (0, 0, *self.size))

    @property
    def _is_ink(self) -> bool:
        return domain_named(self._origin.domain).source == "ink"

    @cached_property
    def _ink(self) -> Ink | None:
        with translated():
            return read_ink(self.source_bytes(), self.name) if self._is_ink else None

    @cached_property
    def _elements(self) -> tuple[Element, ...]:
        document = self._sample.document or Document()
        return tuple(
            Element(
                id=element.id,
                kind=element.kind,
                label=element.label,
                text=element.text,
                bounds=element.extent(document),
                outlines=tuple(mark.points for mark in element.marks(document)),
                attributes=dict(element.attributes),
                parent=element.parent,
                group=element.group,
                strokes=element.strokes if isinstance(element, Symbol) else (),
                ends=element.ends,
                confidence=element.confidence,
                suggested_by=element.suggested_by,
                pending=element.pending,
            )
            for element in document.elements
        )


def public_labels(labels: LabelSet) -> tuple[Label, ...]:
    return tuple(
        Label(
            name=label.name,
            colour=label.colour,
            retired=label.retired,
            tags=tuple((tag.name, tag.value) for tag in label.tags),
            picture=label.picture or None,
        )
        for label in labels
    )


def loading_through(load: Callable[[Source], bytes], sample: Sample) -> Sample:
    """Puts the owner of an open file or workspace between the sample and its image."""
    source = sample.source
    return replace(sample, source=Source(partial(load, source), source.page)) if source else sample
