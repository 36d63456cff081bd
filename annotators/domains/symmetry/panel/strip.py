"""The strip under the image, which shows whether the element in hand is right."""

from functools import partial
from typing import Final, get_args

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QPushButton

from annotators.canvas import aids
from annotators.canvas.panel import Host, Panel
from annotators.canvas.parts import column, label, row, set_tone, styled, tip
from annotators.canvas.scene import as_polygon
from annotators.core.document import Mark
from annotators.core.geometry import enclose
from annotators.core.pixels import Pixels
from annotators.core.report import Progress
from annotators.domains.symmetry import matching
from annotators.domains.symmetry.actions import with_fold
from annotators.domains.symmetry.elements import Axis, Ellipse, Symmetry
from annotators.domains.symmetry.lattice import Lattice
from annotators.domains.symmetry.look import fold_name
from annotators.domains.symmetry.panel.evidence import HEIGHT_PIXELS, Evidence, EvidenceStrip, evidence_of
from annotators.domains.symmetry.panel.overlays import Mode, paint_copy
from annotators.domains.symmetry.panel.zones import paint_zone

_MODES: Final[tuple[Mode, ...]] = get_args(Mode)
_FLICKER_MILLISECONDS: Final = 350
_GOOD_SCORE, _FAIR_SCORE = 0.75, 0.45
_NOTHING: Final = Evidence(caption="Draw or select an element to see how well it fits the image.")


class SymmetryPanel(Panel):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.mode: Mode = "blend"
        self.subject: Symmetry | None = None
        self._pixels: Pixels | None = None
        self._flicked = False
        self._flicker = QTimer(self, interval=_FLICKER_MILLISECONDS)
        self._flicker.timeout.connect(self._flick)
        self.score, self.fold, self.strip = label(role="chip"), label(), EvidenceStrip(host)
        self.score.setFixedHeight(22)
        self.score.setMinimumWidth(104)
        self.fold.setFixedWidth(78)
        for text in (self.score, self.fold):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._modes = {mode: self._plain(mode.capitalize()) for mode in _MODES}
        for mode, made in self._modes.items():
            made.setCheckable(True)
            made.clicked.connect(partial(self._set_mode, mode))
        self._erase = self._plain("Erase this tile")
        self._erase.clicked.connect(self._erase_tile)
        self._snap, self._grow = (
            host.button("snap", "Snap", "magnet"),
            host.button("grow", "Grow", "sprout-outline"),
        )
        self._folds = [host.button("fewer_folds", icon="minus"), host.button("more_folds", icon="plus")]
        self._ambiguous = host.button("ambiguous", "Ambiguous", "help-circle-outline")
        self._ambiguous.setCheckable(True)
        self._zones = host.button("zones", "Tolerance", "target")
        edits = (
            self._snap,
            self._grow,
            self._folds[0],
            self.fold,
            self._folds[1],
            self._erase,
            self._ambiguous,
        )
        head = row(self.score, 8, *edits, None, self._zones, 8, *self._modes.values(), spacing=0)
        styled(self, "side").setLayout(column(head, self.strip, margins=(12, 6, 8, 8), spacing=6))
        self.setFixedHeight(HEIGHT_PIXELS + 52)
        self.strip.present(_NOTHING)
        self.strip.pointed.connect(self.canvas.update)
        self.strip.clicked.connect(self._on_tile)
        self.canvas.pointer_moved.connect(self._follow)
        self.canvas.gesture_changed.connect(self.refresh)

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
        if number > 1 and any(isinstance(one, Ellipse) for one in editor.changeable):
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
        tints = dict.fromkeys(strip.evidence.bad, QColor(239, 68, 68, 95))
        tints |= {tile: QColor(60, 130, 255, 130) for tile in (strip.hovered, strip.chosen) if tile}
        painter.setPen(Qt.PenStyle.NoPen)
        for tile in tints.keys() & lattice.tiles.keys():
            painter.setBrush(tints[tile])
            painter.drawPolygon(transform.map(as_polygon(Mark(lattice.tiles[tile]))))

    def _follow(self) -> None:
        canvas, shapes = self.canvas, self.canvas.in_hand
        if not shapes and self.host.reviewing:
            shapes = [one for one in canvas.shown.elements[:1] if one.id not in canvas.editor.hidden]
        shape = shapes[0] if len(shapes) == 1 and isinstance(shapes[0], Symmetry) else None
        pixels = canvas.pixels
        if shape is self.subject and pixels is self._pixels:
            return
        another = (shape and shape.id) != (self.subject and self.subject.id) or pixels is not self._pixels
        self.subject, self._pixels = shape, pixels
        if another:
            self.strip.present(Evidence() if shape else _NOTHING)
        height = round(HEIGHT_PIXELS * self.devicePixelRatio())
        self.host.work(
            "evidence",
            lambda: evidence_of(pixels, shape, height) if shape and pixels else _NOTHING,
            self._present,
        )
        self._show_score()
        if another:
            self._show_controls()
        canvas.update()

    def _present(self, evidence: Evidence) -> None:
        self.strip.present(evidence)
        self._show_score()
        self._show_controls()
        self.canvas.update()

    def _show_score(self) -> None:
        shape, pixels, text, tone = self.subject, self._pixels, "No match", ""
        if isinstance(shape, Lattice):
            bad = len(self.strip.evidence.bad)
            text = f"{len(shape.tiles):,} tile{'s' * (len(shape.tiles) != 1)}" + (
                f", {bad:,} unlike the rest" if bad else ""
            )
            tone = "warn" if bad else ""
        elif pixels and isinstance(shape, Axis | Ellipse):
            score = (
                matching.mirror_score(pixels, shape)
                if isinstance(shape, Axis)
                else matching.fold_score(pixels, shape)
            )
            text = "Match: n/a" if score is None else f"Match {score:.2f}"
            tone = (
                ""
                if score is None
                else "good"
                if score > _GOOD_SCORE
                else "warn"
                if score > _FAIR_SCORE
                else "bad"
            )
        self.score.setText(text)
        self.score.setVisible(shape is not None)
        set_tone(self.score, tone)

    def _show_controls(self) -> None:
        shape, editing, key = self.subject, not self.canvas.read_only, self.host.key
        is_lattice, is_ellipse = isinstance(shape, Lattice), isinstance(shape, Ellipse)
        self.score.setVisible(shape is not None)
        self._snap.setVisible(editing and isinstance(shape, Axis | Ellipse))
        self._grow.setVisible(editing and is_lattice)
        self._erase.setVisible(editing and is_lattice and self.strip.chosen is not None)
        for made in self._folds:
            made.setVisible(editing and is_ellipse)
        self.fold.setVisible(is_ellipse)
        self.fold.setText(fold_name(shape.fold) if isinstance(shape, Ellipse) else "")
        self._ambiguous.setVisible(editing and shape is not None)
        self._ambiguous.setChecked(shape is not None and shape.ambiguous)
        self._zones.setVisible(self.host.reviewing)
        for mode, made in self._modes.items():
            made.setChecked(mode == self.mode)
            made.setEnabled(not is_lattice)
            made.setToolTip(tip(f"How the mirrored or turned copy is shown  ({key('preview')})"))
        advice = f"{key('snap')} snaps it to the image. Drag an end to move it."
        if is_lattice:
            advice = f"{key('grow')} grows it. Drag a side’s handle for more tiles, or a vertex to pin it."
        elif is_ellipse:
            steps = f"{key('fewer_folds')} and {key('more_folds')}"
            advice = f"Digits or {steps} set the fold; 0 is continuous. {key('snap')} snaps the centre."
        self.host.advise(advice if shape and self.canvas.tool.name != "Tiles" else self.canvas.tool.hint)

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

    def _erase_tile(self) -> None:
        editor = self.canvas.editor
        for lattice in (one for one in editor.changeable[:1] if isinstance(one, Lattice)):
            kept = [tile for tile in lattice.tiles if tile != self.strip.chosen]
            editor.apply(
                editor.document.put(lattice.keeping(kept)) if kept else editor.document.remove({lattice.id})
            )
