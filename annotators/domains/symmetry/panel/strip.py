"""The strip under the image, which shows whether the element in hand is right."""

from collections.abc import Set
from functools import lru_cache, partial
from typing import Final, get_args

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPolygonF
from PySide6.QtWidgets import QPushButton

from annotators.canvas import aids
from annotators.canvas.panel import Host, Panel
from annotators.canvas.parts import column, label, row, set_tone, styled, tip
from annotators.canvas.scene import as_polygon
from annotators.core.document import Mark
from annotators.core.geometry import enclose
from annotators.core.pixels import Pixels
from annotators.core.report import Progress, counted
from annotators.domains.symmetry import matching
from annotators.domains.symmetry.actions import with_fold
from annotators.domains.symmetry.elements import Axis, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import Index, Lattice, Quad
from annotators.domains.symmetry.look import fold_name
from annotators.domains.symmetry.panel.evidence import HEIGHT_PIXELS, Evidence, EvidenceStrip, evidence_of
from annotators.domains.symmetry.panel.overlays import Mode, paint_copy
from annotators.domains.symmetry.panel.zones import paint_zone
from annotators.domains.symmetry.tools import edit_tiles

_MODES: Final[tuple[Mode, ...]] = get_args(Mode)
_FLICKER_MILLISECONDS: Final = 350
# The strip would take a drag's time. It lags behind it, and for more tiles than these waits for its end.
_LIVE_TILES: Final = 12
_LAG_MILLISECONDS: Final = 100
_GOOD_SCORE, _FAIR_SCORE = 0.75, 0.45
_NOTHING: Final = Evidence(caption="Select one shape to see how well it fits the image.")


@lru_cache(4096)
def _polygon(tile: Quad) -> QPolygonF:
    return as_polygon(Mark(tile))


class SymmetryPanel(Panel):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.mode: Mode = "blend"
        self.subject: Symmetry | None = None
        self._pixels: Pixels | None = None
        self._flicked, self._measured = False, True
        # The tool that was in hand when the subject last changed. Another tool's own hint comes first.
        self._tool = self.canvas.tool
        self._flicker = QTimer(self, interval=_FLICKER_MILLISECONDS)
        self._flicker.timeout.connect(self._flick)
        self._pause = QTimer(self, interval=_LAG_MILLISECONDS, singleShot=True)
        self._pause.timeout.connect(self._measure)
        self.score, self.fold, self.strip = label(role="chip"), label(), EvidenceStrip(host)
        self.unlike = label(role="muted")
        # Nothing in the row changes its size, so that no button slips under the pointer.
        self.score.setFixedSize(104, 22)
        self.fold.setFixedWidth(78)
        for text in (self.score, self.fold):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._modes = {mode: self._plain(mode.capitalize()) for mode in _MODES}
        for mode, made in self._modes.items():
            made.setCheckable(True)
            made.clicked.connect(partial(self._set_mode, mode))
        self._erase, self._erase_bad = self._plain("Erase this tile"), self._plain("Erase the red")
        self._erase.setToolTip("The one that you have clicked in the strip")
        self._erase_bad.setToolTip("All tiles that are unlike the rest")
        self._erase.clicked.connect(self._erase_chosen)
        self._erase_bad.clicked.connect(lambda: self._erase_tiles(self.strip.evidence.bad))
        self._snap, self._grow = (
            host.button("snap", "Snap", "magnet"),
            host.button("grow", "Grow", "sprout-outline"),
        )
        self._folds = [host.button("fewer_folds", icon="minus"), host.button("more_folds", icon="plus")]
        self._ambiguous = host.button("ambiguous", "Ambiguous", "help-circle-outline")
        self._ambiguous.setCheckable(True)
        self._zones = host.button("zones", "Tolerance", "target")
        folds = (self._folds[0], self.fold, self._folds[1])
        edits = (self._snap, self._grow, self._ambiguous, *folds, self._erase, self._erase_bad)
        head = row(self.score, 8, *edits, None, self.unlike, *self._modes.values(), 8, self._zones, spacing=0)
        styled(self, "side").setLayout(column(head, self.strip, margins=(12, 6, 8, 8), spacing=6))
        self.setFixedHeight(HEIGHT_PIXELS + 52)
        self.strip.present(_NOTHING)
        self.strip.pointed.connect(self.canvas.update)
        self.strip.clicked.connect(self._on_tile)
        self.canvas.pointer_moved.connect(self._follow)
        self.canvas.gesture_changed.connect(self.refresh)
        # No element has all of these, and together they would widen the window.
        for part in (*edits, self.unlike, self._zones):
            part.hide()

    def refresh(self) -> None:
        self._follow()
        self._show_controls()

    def perform(self, name: str) -> None:
        if name == "preview":
            self._set_mode(_MODES[(_MODES.index(self.mode) + 1) % len(_MODES)])
        self.canvas.update()

    def take_number(self, number: int) -> bool:
        """The digit is the fold, and 0 is continuous."""
        editor = self.canvas.editor
        at_rest = not (self.canvas.read_only or self.canvas.is_drawing)
        if at_rest and number > 1 and any(isinstance(one, Ellipse) for one in editor.changeable):
            editor.apply(with_fold(number % 10, editor.document, self.canvas.context, Progress()).document)
        return True

    def paint_on_canvas(self, painter: QPainter) -> None:
        shape, canvas = self.subject, self.canvas
        if shape is None or not canvas.content.show_marks:
            return
        if self.mode != "flicker" or self._flicked:
            paint_copy(painter, canvas, shape, self.mode)
        if self.host.reviewing and self.host.is_on("zones"):
            paint_zone(painter, canvas, shape)
        if isinstance(shape, Lattice):
            self._tint_tiles(painter, shape)
        elif not canvas.is_drawing and shape.id in canvas.editor.document.positions:
            # The copy has covered it.
            aids.paint_live(painter, canvas.view, canvas.content, [canvas.content.scene.figure(shape.id)], 2)

    def _tint_tiles(self, painter: QPainter, lattice: Lattice) -> None:
        strip, transform = self.strip, self.canvas.view.transform
        # The eraser needs the red, and leaves it true. Other drags make it stale.
        shown = not self.canvas.is_drawing or self.canvas.tool.begin is edit_tiles
        tints = dict.fromkeys(strip.evidence.bad if shown else (), QColor(239, 68, 68, 95))
        tints |= {tile: QColor(60, 130, 255, 130) for tile in (strip.hovered, strip.chosen) if tile}
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setTransform(transform)
        for tile in tints.keys() & lattice.tiles.keys():
            painter.setBrush(tints[tile])
            painter.drawConvexPolygon(_polygon(lattice.tiles[tile]))

    def _follow(self) -> None:
        canvas, shapes = self.canvas, self.canvas.in_hand
        if not shapes and self.host.reviewing:
            shapes = [one for one in canvas.shown.elements[:1] if one.id not in canvas.editor.hidden]
        shape = shapes[0] if len(shapes) == 1 and isinstance(shapes[0], Symmetry) else None
        pixels = canvas.pixels
        if shape is self.subject and pixels is self._pixels:
            if not (canvas.is_drawing or self._measured):
                self._measure()
            return
        another = (shape and shape.id) != (self.subject and self.subject.id) or pixels is not self._pixels
        self.subject, self._pixels, self._tool = shape, pixels, canvas.tool
        if another:
            self.strip.start_over(Evidence() if shape else _NOTHING)
        self._measured = False
        if another or not canvas.is_drawing:
            self._measure()
        elif not (self._pause.isActive() or (isinstance(shape, Lattice) and len(shape.tiles) > _LIVE_TILES)):
            self._pause.start()
        self._show_score()
        if another:
            self._show_controls()
        canvas.update()

    def _measure(self) -> None:
        shape, pixels, height = self.subject, self._pixels, round(HEIGHT_PIXELS * self.devicePixelRatio())
        self._measured = True
        self._pause.stop()
        waiting = Evidence() if shape else _NOTHING
        self.host.work(
            "evidence",
            lambda: evidence_of(pixels, shape, height) if shape and pixels else waiting,
            self._present,
        )

    def _present(self, evidence: Evidence) -> None:
        self.strip.present(evidence)
        if isinstance(self.subject, Lattice):
            self._show_score()
            self._show_controls()
            self.canvas.update()

    def _show_score(self) -> None:
        shape, pixels, text, tone = self.subject, self._pixels, "Match: n/a", ""
        if isinstance(shape, Lattice):
            bad = len(self.strip.evidence.bad)
            text = counted(len(shape.tiles), "tile")
            tone = "warn" if bad else ""
            order = "The worst come first" if len(shape.tiles) > 1 else ""
            self.unlike.setText(f"{bad:,} unlike the rest, in red" if bad else order)
        elif pixels and isinstance(shape, Axis | Ellipse):
            score = (
                matching.mirror_score(pixels, shape)
                if isinstance(shape, Axis)
                else matching.fold_score(pixels, shape)
            )
            text = "Match: n/a" if score is None else f"Match {score:.2f}"
            if score is not None:
                tone = "good" if score > _GOOD_SCORE else "warn" if score > _FAIR_SCORE else "bad"
        self.score.setText(text)
        self.score.setVisible(shape is not None)
        set_tone(self.score, tone)

    def _show_controls(self) -> None:
        shape, editing, key = self.subject, not self.canvas.read_only, self.host.key
        is_lattice, is_ellipse = isinstance(shape, Lattice), isinstance(shape, Ellipse)
        self.score.setVisible(shape is not None)
        self._snap.setVisible(editing and isinstance(shape, Axis | Ellipse))
        self._grow.setVisible(editing and is_lattice)
        self.unlike.setVisible(is_lattice)
        for made, usable in ((self._erase, self.strip.chosen), (self._erase_bad, self.strip.evidence.bad)):
            made.setVisible(editing and is_lattice)
            made.setEnabled(bool(usable) and bool(self.canvas.editor.changeable))
        for made in self._folds:
            made.setVisible(editing and is_ellipse)
        self.fold.setVisible(is_ellipse)
        self.fold.setText(fold_name(shape.fold) if isinstance(shape, Ellipse) else "")
        self._ambiguous.setVisible(editing and shape is not None)
        self._ambiguous.setChecked(shape is not None and shape.ambiguous)
        self._zones.setVisible(self.host.reviewing)
        for mode, made in self._modes.items():
            made.setChecked(mode == self.mode)
            made.setVisible(not is_lattice)
            made.setToolTip(tip(f"How the mirrored or turned copy is shown  ({key('preview')})"))
        advice = f"{key('snap')} snaps it to the image. Drag an end to move it."
        if is_lattice:
            advice = f"{key('grow')} grows it. Drag a side’s handle for more tiles, or a vertex to pin it."
        elif is_ellipse:
            steps = f"{key('fewer_folds')} and {key('more_folds')}"
            advice = f"Digits or {steps} set the fold; 0 is continuous. {key('snap')} snaps the centre."
        tool = self.canvas.tool
        about_shape = not tool.draws or (tool is self._tool and tool.grips)
        self.host.advise(
            advice if about_shape and shape and editing and self.canvas.editor.changeable else ""
        )

    def _plain(self, text: str) -> QPushButton:
        made = styled(QPushButton(text), "flat")
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return made

    def _set_mode(self, mode: Mode) -> None:
        self.mode = mode
        (self._flicker.start if mode == "flicker" else self._flicker.stop)()
        self._show_controls()
        self.canvas.update()

    def _flick(self) -> None:
        self._flicked = not self._flicked
        if isinstance(self.subject, Axis | Ellipse):
            self.canvas.update()

    def _on_tile(self) -> None:
        if (
            isinstance(self.subject, Lattice)
            and self.strip.chosen in self.subject.tiles
            and self.strip.chosen
        ):
            self.canvas.reveal(enclose(self.subject.tiles[self.strip.chosen]))
        self._show_controls()
        self.canvas.update()

    def _erase_chosen(self) -> None:
        """The next in the strip is then chosen, so that each further click takes one more."""
        tiles, chosen = self.strip.evidence.tiles, self.strip.chosen
        if chosen in tiles and chosen:
            self.strip.chosen = next(iter(tiles[tiles.index(chosen) + 1 :]), None)
            self._erase_tiles({chosen})

    def _erase_tiles(self, gone: Set[Index]) -> None:
        editor = self.canvas.editor
        for lattice in (one for one in editor.changeable[:1] if isinstance(one, Lattice)):
            kept = [tile for tile in lattice.tiles if tile not in gone]
            editor.apply(
                editor.document.put(lattice.keeping(kept)) if kept else editor.document.remove({lattice.id})
            )
