"""The part of the canvas that shows an editor's document over its source, and follows its edits."""

from collections.abc import Iterable
from typing import Final

from PySide6.QtCore import QPointF

from annotators.canvas.backdrop import Picture
from annotators.canvas.content import Backdrop, Beneath
from annotators.canvas.lettering import Lettering
from annotators.canvas.paper import Paper
from annotators.canvas.scene import Figure, Looks, Scene
from annotators.canvas.viewer import Viewer
from annotators.core.changes import Change
from annotators.core.document import Document
from annotators.core.domain import Domain
from annotators.core.editing import Editor
from annotators.core.geometry import Bounds, union
from annotators.core.ink import Ink
from annotators.core.labels import LabelSet
from annotators.core.pixels import Pixels

_REACH_PIXELS: Final = 10.0


class Display(Viewer):
    def __init__(self) -> None:
        super().__init__()
        self.editor = Editor(Document())
        self.lettering = Lettering(self)
        self.domain: Domain | None = None
        self._other: Document | None = None
        # What a gesture has changed or removed so far. The resting layer leaves these out.
        self._live: list[Figure] = []
        self._gone: tuple[str, ...] = ()

    def finish(self) -> None:
        """The document is about to be another one."""

    def cancel(self) -> None:
        """The document has been changed from elsewhere."""

    def _look_under_pointer(self) -> None:
        """What lies there may have changed."""

    @property
    def ink(self) -> Ink | None:
        return self.content.picture.ink if isinstance(self.content.picture, Paper) else None

    @property
    def pixels(self) -> Pixels | None:
        return self.content.picture.pixels if isinstance(self.content.picture, Picture) else None

    @property
    def looks(self) -> Looks | None:
        look, ink = self.domain.look if self.domain else None, self.ink
        return (lambda element, document: look(element, document, ink)) if look else None

    def bounds_of(self, ids: Iterable[str]) -> Bounds | None:
        """As they are drawn."""
        figures = (self.content.scene.figure(element.id) for element in self.editor.document.pick(ids))
        boxes = [figure.bounds for figure in figures if figure.marks]
        return union(boxes) if boxes else None

    def set_domain(self, domain: Domain | None) -> None:
        self.domain, self.content.on_paper = domain, domain is not None and domain.source == "ink"
        self.content.tagged = None
        # A tag on ink is often a single sign, which needs more size to be read.
        self.content.font.setPixelSize(13 if self.content.on_paper else 11)
        self._make_scenes()

    def set_picture(self, picture: Backdrop | None) -> None:
        super().set_picture(picture)
        if self.content.on_paper:
            self._make_scenes()

    def set_editor(self, editor: Editor, other: Document | None = None) -> None:
        """`other` is a second version, shown dashed."""
        self._other = other
        self.content.other = None if other is None else Scene(other, self.looks)
        if editor is not self.editor:
            self.finish()
            if self._on_edit in self.editor.listeners:
                self.editor.listeners.remove(self._on_edit)
            self.editor = editor
            editor.listeners.insert(0, self._on_edit)
            self.content.scene = Scene(editor.document, self.looks)
            self._on_edit(None)
        self.redraw()

    def emphasise(self, beneath: Beneath | None, dimmed: frozenset[str]) -> None:
        self.content.beneath, self.content.dimmed = beneath, dimmed
        self._leave_out()
        self.redraw()

    def set_labels(self, labels: LabelSet) -> None:
        if labels != self.content.labels:
            self.content.labels = labels
            self.redraw()

    def _make_scenes(self) -> None:
        self.content.scene = Scene(self.editor.document, self.looks)
        self.set_editor(self.editor, self._other)
        self._look_under_pointer()

    def _on_edit(self, change: Change | None) -> None:
        if change:
            # A gesture works on the document that it began with.
            self.cancel()
            made = self.content.scene.altered(change, self.editor.document)
            touched = {*change.removed, *(figure.element.id for figure in made)}
            self._layer.invalidate_figures(touched)
            self.content.scene.apply(change.removed, made)
            self._layer.invalidate_figures(touched)
        self._layer.invalidate_figures(self.content.selected ^ self.editor.selection)
        self.content.selected = self.editor.selection
        if self.editor.selection:
            self.want_detail()
        self._leave_out()
        self._look_under_pointer()

    def _leave_out(self) -> None:
        left_out = self.editor.hidden.union(self._gone, (figure.element.id for figure in self._live))
        left_out |= self.content.dimmed - self.editor.selection
        self._layer.invalidate_figures(left_out ^ self.content.left_out)
        self.content.left_out = left_out

    def _pick(self, position: QPointF) -> str | None:
        if not self.content.show_marks:
            return None
        return self.content.scene.pick(
            self.view.to_source(position), self._reach, self.editor.hidden | self.editor.locked
        )

    @property
    def _reach(self) -> float:
        return _REACH_PIXELS / self.view.scale
