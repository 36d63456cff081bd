"""Shows what changed: on a resubmission by itself, and between any two versions on request."""

from functools import partial

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from annotators.canvas.emphasis import Changed, Emphasis
from annotators.canvas.widget import Canvas
from annotators.core.document import Document
from annotators.core.geometry import union
from annotators.core.ink import Ink
from app.desktop.background import Worker
from app.desktop.bench.bench import Bench
from app.desktop.commands import Commands
from review.quality.differences import Comparison, Difference, compare
from review.workflow import versions


class Pair(Struct, frozen=True):
    item_id: int
    before: Document
    after: Document
    # Completes "Nothing changed".
    span: str
    source_replaced: bool


class Changes(QObject):
    changed = Signal()

    def __init__(self, bench: Bench, canvas: Canvas, commands: Commands) -> None:
        super().__init__(bench)
        self._bench, self._canvas = bench, canvas
        self.pair: Pair | None = None
        # None until it is worked out.
        self.comparison: Comparison | None = None
        self.whole = False
        # The difference in hand; -1 for none.
        self.at = -1
        self._places: dict[str, int] = {}
        self._emphasis: Emphasis | None = None
        self._ink: Ink | None = None
        self._worker = Worker(self)
        self._worker.failed.connect(bench.desk.report)
        bench.desk.closed.connect(partial(self._worker.close, finish=False))
        bench.changed.connect(self._follow_bench)
        bench.pictures.ready.connect(self._follow_bench)
        bench.edited.connect(self._follow_selection)
        commands.bind("whole_item", self.toggle)

    @property
    def listed(self) -> tuple[Difference, ...]:
        return self.comparison.differences if self.comparison else ()

    def toggle(self) -> None:
        if self.listed:
            self.whole = not self.whole
            self._draw()
            self.go_to(-1)

    def step(self, step: int) -> bool:
        """Returns whether it has taken the step. Between the last and the first comes the whole source."""
        if self.whole or not self.listed:
            return False
        self.go_to((self.at + 1 + step) % (len(self.listed) + 1) - 1)
        return True

    def go_to(self, at: int) -> None:
        canvas, editor = self._canvas, self._canvas.editor
        if self.whole and at >= 0:
            self.whole = False
            self._draw()
        element = self.listed[at].element if at >= 0 else None
        if element:
            editor.single_out(element.id)
        else:
            editor.select(())
        self._take(at)
        old = self._emphasis.old_bounds(element.id) if element and self._emphasis else None
        new = canvas.bounds_of((element.id, *element.ends)) if element else None
        if old or new:
            canvas.zoom_to(union(filter(None, (old, new))))
        else:
            canvas.fit()

    def _wanted(self) -> Pair | None:
        bench, item = self._bench, self._bench.item
        if item is None:
            return None
        view, after = item.view, bench.editor.document
        if bench.past:
            if (against := bench.past.against) is None:
                return None
            return Pair(view.item.id, against.document, after, against.span, against.source_replaced)
        if bench.task != "review" or view.last_seen is None:
            return None
        number, before = view.last_seen
        replaced = versions.source_of(view.history, view.item, number) != view.item.source
        return Pair(view.item.id, before, after, f"since you saw revision {number}", replaced)

    def _follow_bench(self) -> None:
        pair = self._wanted()
        if pair == self.pair:
            if self._emphasis and self._ink is not self._canvas.ink:
                self._draw()
            return
        # What was judged on another source must be judged again, changed or not.
        self.whole = bool(pair and pair.source_replaced)
        self.pair, self.comparison, self.at, self._places = pair, None, -1, {}
        self._draw()
        self.changed.emit()
        if pair and (item := self._bench.item):
            dataset = item.view.dataset
            setting = versions.setting_of(dataset, item.view.item)

            def work() -> Comparison | None:
                return compare(dataset.rules, pair.before, pair.after, setting) if pair is self.pair else None

            self._worker.run(work, partial(self._arrive, pair))

    def _arrive(self, pair: Pair, comparison: Comparison | None) -> None:
        if pair is self.pair:
            self.comparison = comparison
            self._places = {one.element.id: at for at, one in enumerate(self.listed) if one.element}
            self._draw()
            self.changed.emit()

    def _draw(self) -> None:
        canvas, comparison = self._canvas, self.comparison
        if comparison and comparison.differences and not self.whole:
            changed = [Changed(one.before, one.after, ", ".join(one.kinds)) for one in self.listed]
            self._emphasis, self._ink = Emphasis(comparison.before, changed, canvas.looks), canvas.ink
            canvas.emphasise(
                self._emphasis.paint, frozenset(comparison.after.positions.keys() - self._places)
            )
        elif self._emphasis:
            self._emphasis = None
            canvas.emphasise(None, frozenset())

    def _follow_selection(self) -> None:
        if self._emphasis:
            self._take(
                next((self._places[key] for key in self._bench.editor.selection & self._places.keys()), -1)
            )

    def _take(self, at: int) -> None:
        self.at = at
        if self._emphasis:
            element = self.listed[at].element if at >= 0 else None
            self._emphasis.current = element.id if element else ""
            self._canvas.redraw()
        self.changed.emit()
