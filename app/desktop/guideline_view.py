"""Shows a guideline. Its text may come from an imported file, and must make nothing load from anywhere."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Final, TypeAlias

from PySide6.QtCore import QEvent, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QFont,
    QImage,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtWidgets import QTextBrowser

from annotators.core import guideline
from annotators.core.errors import InputError
from app.desktop.theme import colour
from review.workflow import guidelines
from review.workflow.workspace import Workspace

Images: TypeAlias = Mapping[str, QImage]

_MARGIN: Final = 12
# Of a list's indent, or of the signs before changed lines.
_INDENT: Final = 16
_SPACING_POINTS: Final = 10
_MOST_SIGNS: Final = {"![": 1_000, "|": 20_000, "\n": 30_000}
_NO_HTML: Final = (
    QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML
)


def decoded(pictures: guideline.Pictures) -> dict[str, QImage]:
    """Not for the window's thread. A damaged picture is left out, and so shown as missing."""
    images = {}
    for name, data in pictures.items():
        with suppress(InputError):
            guideline.check_picture(name, data)
            if not (image := QImage.fromData(data)).isNull():
                images[name] = image
    return images


def stored_images(workspace: Workspace, dataset_id: int, text: str) -> dict[str, QImage]:
    return decoded(workspace.store.at_once(lambda tx: guidelines.pictures(tx, dataset_id, text)))


class GuidelineView(QTextBrowser):
    def __init__(self, name: str = "Guideline") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._source, self._is_html, self._fitted_to = "", False, 0
        self._images: Images | None = {}
        self._refit = QTimer(self, singleShot=True, interval=60)
        self._refit.timeout.connect(self._build)

    def present(self, markdown: str, images: Images | None, *, keep_place: bool = False) -> None:
        """`images` is None while they are on their way."""
        self._source, self._is_html, self._images = markdown, False, images
        self._build(keep_place=keep_place)

    def present_html(self, html: str, images: Images) -> None:
        """For markup of the program's own, in which all of the user's text is escaped."""
        self._source, self._is_html, self._images = html, True, images
        self._build(keep_place=False)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        return b""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._images and self.width() != self._fitted_to:
            self._refit.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        # Links and notes have the colours of the theme that they were set in.
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_refit") and self._source:
            self._refit.start()

    def _build(self, *, keep_place: bool = True) -> None:
        """Qt looks on the disk for an image that it lacks, so those go before the document is laid out."""
        place, before, self._fitted_to = self.verticalScrollBar().value(), self.document(), self.width()
        document = QTextDocument(self)
        document.setLayoutEnabled(False)
        document.setUndoRedoEnabled(False)
        document.setIndentWidth(_INDENT)
        if self._is_html:
            document.setHtml(self._source)
        elif _is_too_intricate(self._source):
            document.setPlainText(self._source)
        else:
            # Qt spaces paragraphs by the font's points, and the window's font has only pixels.
            document.setDefaultFont(QFont(self.font().family(), _SPACING_POINTS))
            # Qt drops a picture that has no caption.
            document.setMarkdown(self._source.replace("![](", "![picture]("), _NO_HTML)
        document.setDefaultFont(self.font())
        document.setDocumentMargin(_MARGIN)
        for start, end, shape in reversed(_pictures_in(document)):
            cursor = QTextCursor(document)
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            self._settle(cursor, shape)
        document.setLayoutEnabled(True)
        own = before.parent() is self
        self.setDocument(document)
        if own:
            before.deleteLater()
        self.verticalScrollBar().setValue(place if keep_place else 0)

    def _settle(self, cursor: QTextCursor, shape: QTextCharFormat) -> None:
        picture = shape.toImageFormat()
        image = (self._images or {}).get(picture.name())
        if image is None:
            note = QTextCharFormat()
            note.setFontItalic(True)
            note.setForeground(colour("muted"))
            caption = shape.stringProperty(QTextFormat.Property.ImageAltText) or "picture"
            cursor.insertText(f"[{caption}{'' if self._images is None else ': not in the workspace'}]", note)
            return
        indent = _INDENT * (2 if self._is_html or cursor.currentList() else 0)
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 2 * _MARGIN - indent - 4
        if table := cursor.currentTable():
            room = room if self._is_html else room // table.columns() - _MARGIN
        width = max(min(image.width(), room), 16)
        pixels = round(width * self.devicePixelRatioF())
        if pixels < image.width():
            image = image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
        picture.setName(f"{picture.name()}-{width}")
        cursor.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(picture.name()), image)
        picture.setWidth(width)
        picture.setHeight(width * image.height() / image.width())
        cursor.setCharFormat(picture)


def _is_too_intricate(markdown: str) -> bool:
    """Qt's time grows faster than the number of these, and the window would stand still."""
    return any(markdown.count(sign) > most for sign, most in _MOST_SIGNS.items())


def _pictures_in(document: QTextDocument) -> list[tuple[int, int, QTextCharFormat]]:
    found, block = [], document.begin()
    while block.isValid():
        if "\ufffc" in block.text():
            runs: list[Any] = block.textFormats()
            for run in runs:
                # The format lives no longer than its run, unless it is copied.
                shape, start = QTextCharFormat(run.format), block.position() + run.start
                if shape.isImageFormat():
                    found.append((start, start + run.length, shape))
        block = block.next()
    return found
