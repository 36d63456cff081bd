"""Cuts the hits of a search out of their sources, with their outlines. It runs off the window's thread."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Final

from PySide6.QtGui import QColor, QImage, QPainter

from annotators.canvas import strokes
from annotators.canvas.backdrop import Picture
from annotators.canvas.content import Backdrop
from annotators.canvas.paper import Paper
from annotators.canvas.scene import Figure
from annotators.canvas.view import View
from annotators.core.document import Element
from annotators.core.errors import InputError
from annotators.core.geometry import Bounds, centre_of, union
from annotators.core.report import Report
from review.quality.search import Found
from review.workflow.datasets import Dataset
from storage.records import Item

HEIGHT_PIXELS: Final = 84
_WIDEST_PIXELS: Final = 420
_MARGIN_PIXELS: Final = 7
_READABLE_PIXELS: Final = 48
_WHOLE_ITEM: Final = "Whole item"


@dataclass(frozen=True, slots=True)
class Crop:
    item: Item
    # Empty for the whole item.
    element_id: str
    group: str
    text: str
    image: QImage

    @property
    def key(self) -> tuple[Item, str]:
        return (self.item, self.element_id)


def crops_of(
    hits: Iterable[Found], dataset: Dataset, decode: Callable[[Item], Backdrop], ratio: float, report: Report
) -> Iterator[Crop]:
    for found in hits:
        try:
            source = decode(found.item)
        except InputError as error:
            report.error(found.item.name, error.message)
            continue
        for element in found.elements or (None,):
            report.progress.check()
            yield _crop(found, element, source, dataset, ratio)


def _crop(found: Found, element: Element | None, source: Backdrop, dataset: Dataset, ratio: float) -> Crop:
    paper, look = source if isinstance(source, Paper) else None, dataset.rules.look
    looks = (lambda one, document: look(one, document, paper.ink if paper else None)) if look else None
    figure = Figure(element, found.document, looks) if element else None
    # A link means nothing without its ends.
    ends = [
        Figure(end, found.document, looks) for end in found.document.pick(element.ends if element else ())
    ]
    boxes = [one.bounds for one in (figure, *ends) if one and one.marks]
    whole = paper.extent if paper else (0.0, 0.0, found.item.width, found.item.height)
    view = _view(union(boxes) if boxes else whole, paper.unit if paper else 1.0)
    image = QImage(round(view.width * ratio), round(view.height * ratio), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor("white" if paper else "#808080"))
    with QPainter(image) as painter:
        painter.setTransform(view.transform)
        if paper:
            paper.draw(painter, QColor("#c3c9d2"), 1.4, paper.ink.strokes)
            strokes.outline(painter, ends, strokes.pen(painter, "#1b2230", 1.8))
        elif isinstance(source, Picture):
            # Not a drawing's own painting, which asks the window for sharper tiles.
            Picture.paint(source, painter, view.source_area(), view.scale * ratio)
        if figure:
            colour = figure.look.colour or dataset.labels.colour(figure.element.label)
            if not paper:
                strokes.outline(painter, [figure], strokes.pen(painter, strokes.HALO, 3))
            strokes.outline(
                painter,
                [figure],
                strokes.pen(painter, "#1b2230" if paper and not ends else colour, 2 if paper else 1.4),
            )
    if element is None:
        return Crop(found.item, "", _WHOLE_ITEM, found.item.name, image)
    return Crop(found.item, element.id, element.label or element.kind, " ".join(element.text.split()), image)


def _view(bounds: Bounds, unit: float) -> View:
    across, down = (max(bounds[axis + 2] - bounds[axis], 14 * unit) for axis in (0, 1))
    scale = min((HEIGHT_PIXELS - 2 * _MARGIN_PIXELS) / down, (_WIDEST_PIXELS - 2 * _MARGIN_PIXELS) / across)
    # Enlarged only as far as helps, so that many fit the screen.
    scale = min(scale, max(1 / unit, _READABLE_PIXELS / down))
    width = max(round(across * scale) + 2 * _MARGIN_PIXELS, HEIGHT_PIXELS)
    return View(width, HEIGHT_PIXELS, centre_of(bounds), scale, unit=unit)
