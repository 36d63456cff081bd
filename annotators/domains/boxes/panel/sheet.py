"""Rows of a crop, its text and a note. Only those in sight are painted, and one field serves them all."""

from collections.abc import Callable
from typing import Final, NamedTuple

from PySide6.QtCore import QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from annotators.canvas.backdrop import Picture
from annotators.canvas.panel import Host
from annotators.canvas.parts import tip
from annotators.domains.boxes.panel.crops import crop_of
from annotators.domains.boxes.panel.field import Field
from annotators.domains.boxes.shapes import Thing

_GUTTER: Final = 44
_GAP: Final = 4
_NOTE_PIXELS: Final = 19
_MOST_FIELD_LINES: Final = 4
_MOST_CROPS: Final = 64


class Row(NamedTuple):
    # None for a whole image that has nothing yet.
    thing: Thing | None
    text: str
    leftwards: bool
    note: str
    # One of the theme's colours.
    tone: str


class Sheet(QAbstractScrollArea):
    picked = Signal(int)

    def __init__(self, host: Host, row_at: Callable[[int], Row]) -> None:
        super().__init__()
        self._host, self._row_at = host, row_at
        self.count = self.current = 0
        self._usual_crop = self._crop = self._line = self._extra = 0
        self._crops: dict[object, QPixmap] = {}
        self._cropped: object = None
        self.field = Field(self.viewport())
        self.field.document().documentLayout().documentSizeChanged.connect(self._follow_field)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(24)

    def show_rows(self, count: int, current: int, crop_pixels: int, font: QFont) -> None:
        self.count, self.current, self._usual_crop = count, current, crop_pixels
        if font != self.field.font():
            self.field.setFont(font)
        self._lay_out()

    def reveal(self) -> None:
        """With the row before it, where there is room."""
        spare = self.viewport().height() - self._pitch - self._extra
        self.verticalScrollBar().setValue(self.current * self._pitch - min(max(spare // 2, 0), self._pitch))

    @property
    def _pitch(self) -> int:
        return self._crop + self._line + _NOTE_PIXELS + 2 * _GAP

    def _top(self, at: int) -> int:
        return at * self._pitch + self._extra * (at > self.current) - self.verticalScrollBar().value()

    def _at(self, y: int) -> int:
        y += self.verticalScrollBar().value()
        at = y // self._pitch
        return at if at <= self.current else max((y - self._extra) // self._pitch, self.current)

    def _box(self, at: int) -> QRect:
        height = self._line + self._extra * (at == self.current)
        top = self._top(at) + self._crop + 2 * _GAP
        return QRect(_GUTTER, top, self.viewport().width() - _GUTTER - 8, height)

    def _follow_field(self) -> None:
        if self.count:
            self._lay_out()

    def _lay_out(self) -> None:
        # Indic and Urdu letters reach well above and below Latin ones.
        self._line = round(max(self.field.font().pixelSize(), 10) * 1.4) + 8
        wanted = round(self.field.document().size().height()) + 4
        self._extra = min(max(wanted - self._line, 0), (_MOST_FIELD_LINES - 1) * self._line)
        height = self.viewport().height()
        room = max(height - self._line - self._extra - _NOTE_PIXELS - 2 * _GAP, 24)
        self._crop = min(self._usual_crop, room)
        self.verticalScrollBar().setRange(0, max(self.count * self._pitch + self._extra - height, 0))
        self.verticalScrollBar().setPageStep(height)
        self.scrollContentsBy(0, 0)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        box = self._box(self.current).adjusted(5, 2, -5, -2)
        # Far out of sight it waits nearby, since window systems count in 16 bits.
        box.moveTop(min(max(box.top(), -2000), 8000))
        self.field.setGeometry(box)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()
        self.reveal()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if 0 <= (at := self._at(round(event.position().y()))) < self.count:
            self.picked.emit(at)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and 0 <= (at := self._at(event.y())) < self.count:
            QToolTip.showText(event.globalPos(), tip(self._row_at(at).note), self)
            return True
        return super().viewportEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), self._host.colour("surface"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            last = min(self._at(event.rect().bottom()) + 1, self.count)
            for at in range(max(self._at(event.rect().top()), 0), last):
                self._paint_row(painter, at, self._row_at(at))

    def _paint_row(self, painter: QPainter, at: int, row: Row) -> None:
        colour, box, top, here = self._host.colour, self._box(at), self._top(at), at == self.current
        if here:
            whole = QRect(0, top, self.viewport().width(), self._pitch + self._extra)
            painter.fillRect(whole, colour("selected"))
        if crop := self._crop_of(row.thing, QSize(box.width() - 14, self._crop)):
            size = crop.deviceIndependentSize().toSize()
            left = box.right() - 6 - size.width() if row.leftwards else box.left() + 7
            painter.drawPixmap(left, box.top() - _GAP - size.height(), crop)
        edge = QPen(colour("warn" if row.tone == "warn" else "accent" if here else "strong_border"))
        edge.setStyle(Qt.PenStyle.DashLine if row.thing and row.thing.pending else Qt.PenStyle.SolidLine)
        painter.setPen(edge)
        painter.setBrush(colour("surface"))
        painter.drawRoundedRect(box.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        middle, elide = Qt.AlignmentFlag.AlignVCenter, Qt.TextElideMode.ElideRight
        painter.setFont(self.font())
        painter.setPen(colour("muted"))
        number = QRect(0, box.top(), _GUTTER - 6, self._line)
        painter.drawText(number, middle | Qt.AlignmentFlag.AlignRight, str(at + 1))
        painter.setPen(colour(row.tone))
        note = QRect(box.left() + 7, box.bottom() + 1, box.width() - 7, _NOTE_PIXELS)
        shown = painter.fontMetrics().elidedText(row.note, elide, note.width())
        painter.drawText(note, middle | Qt.TextFlag.TextDontClip, shown)
        if not here:
            painter.save()
            painter.setFont(self.field.font())
            painter.setPen(colour("faint" if row.thing and row.thing.dont_care else "text"))
            if row.leftwards:
                painter.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
            text = row.text[:1000].replace("\n", " ↵ ")
            shown = painter.fontMetrics().elidedText(text, elide, box.width() - 14)
            flags = middle | Qt.AlignmentFlag.AlignLeading | Qt.TextFlag.TextDontClip
            painter.drawText(box.adjusted(7, 0, -7, 0), flags, shown)
            painter.restore()

    def _crop_of(self, thing: Thing | None, room: QSize) -> QPixmap | None:
        content, ratio = self._host.canvas.content, self.devicePixelRatio()
        if not isinstance(content.picture, Picture):
            return None
        source = (content.picture, content.tones, room, ratio)
        if source != self._cropped or len(self._crops) > _MOST_CROPS:
            self._cropped, self._crops = source, {}
        key = (getattr(thing, "outlines", ()), getattr(thing, "baseline", ()))
        if key not in self._crops:
            self._crops[key] = crop_of(thing, content.picture, room, ratio, content.tones)
        return self._crops[key]
