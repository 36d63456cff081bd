"""Takes a validator from element to element, zoomed in."""

from annotators.canvas.widget import Canvas
from annotators.core.document import Document
from annotators.core.geometry import Bounds
from annotators.core.walking import walk


class Stepper:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._walked: tuple[Document | None, bool] = (None, False)
        self._order: list[str] = []

    @property
    def position(self) -> tuple[int, int]:
        """Which of how many is selected; 0 for none."""
        editor = self._canvas.editor
        if not editor.selection:
            return 0, len(editor.document.elements) - len(editor.document.pick(editor.hidden))
        ids = self._ids()
        return next((at for at, one in enumerate(ids, 1) if one in editor.selection), 0), len(ids)

    def step(self, step: int) -> None:
        """Between the last and the first comes the whole source, where omissions show."""
        here, count = self.position
        if there := (here + step) % (count + 1):
            self.show(self._ids()[there - 1])
        else:
            self._canvas.editor.select(())
            self._canvas.fit()

    def show(self, element_id: str) -> None:
        """A link is judged with its ends in sight."""
        canvas, editor = self._canvas, self._canvas.editor
        editor.single_out(element_id)
        if bounds := canvas.bounds_of((element_id, *editor.document.get(element_id).ends)):
            canvas.zoom_to(bounds)
        else:
            canvas.fit()

    def _ids(self) -> list[str]:
        canvas, editor = self._canvas, self._canvas.editor
        # Ink has no bounds until its strokes are loaded.
        if self._walked[0] is not editor.document or self._walked[1] != (canvas.ink is None):
            self._walked = (editor.document, canvas.ink is None)
            self._order = walk(editor.document, self._bounds, in_rows=not canvas.content.on_paper)
        return [one for one in self._order if one not in editor.hidden]

    def _bounds(self, element_id: str) -> Bounds | None:
        figure = self._canvas.content.scene.figure(element_id)
        return figure.bounds if figure.marks else None
