"""Edits a guideline's Markdown beside its preview. Pictures are added from a file, pasted or dropped."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeAlias

from PySide6.QtCore import QBuffer, QMimeData, QTimer, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QWidget
from shiboken6 import isValid

from annotators.canvas.parts import ElidedLabel, column, label, row, styled
from annotators.core import guideline
from annotators.core.report import Report
from app.desktop.background import explain
from app.desktop.desk import Desk
from app.desktop.guideline_view import GuidelineView, Images, decoded, stored_images
from app.desktop.jobs import show_report
from app.desktop.widgets import button
from review.datasets.guideline_files import read_guideline, read_picture
from review.workflow.datasets import Dataset

# Markdown, with the pictures that it names.
Piece: TypeAlias = tuple[str, dict[str, bytes]]


class GuidelineEditor(QWidget):
    # Whether a picture or a file is being read, which a save would miss.
    busy = Signal(bool)
    problem = Signal(str)

    def __init__(self, desk: Desk, dataset: Dataset | None) -> None:
        super().__init__()
        self._desk, self._reading = desk, 0
        # Those that were added here, and are stored when the guideline is saved.
        self.pictures: dict[str, bytes] = {}
        self._images: dict[str, QImage] = {}
        self.text = _Text(
            placeholderText="What to mark, and how. Designers and validators see it beside the image."
        )
        self.text.setAccessibleName("Guideline")
        self.text.setTabChangesFocus(True)
        self.text.setPlainText(dataset.guideline if dataset else "")
        self.preview = styled(GuidelineView("Preview"), "boxed")
        self.preview.setPlaceholderText("How it will look.")
        self._buttons = (
            button(
                "Add a picture…",
                self._ask_picture,
                icon="image-plus-outline",
                about="Or paste one, or drop it on the text",
            ),
            button("Load a file…", self._ask_file, about="A Markdown file, with the pictures in its folder"),
        )
        hint = ElidedLabel("Markdown:  # heading,  **bold**,  - list.  HTML stays text.")
        head = row(label("Guideline", "section"), 8, hint, *self._buttons)
        head.setStretchFactor(hint, 1)
        sides = row(self.text, self.preview)
        for side in (self.text, self.preview):
            sides.setStretchFactor(side, 1)
        self.setLayout(column(head, sides, spacing=6))
        self._pause = QTimer(self, singleShot=True, interval=150)
        self._pause.timeout.connect(self._show)
        self.text.textChanged.connect(self._pause.start)
        self.text.file_given.connect(self._add_file)
        self.text.image_given.connect(lambda image: self._read(partial(_pasted, image), self._insert))
        self.preview.present(self.text.toPlainText(), None)
        if dataset:
            task = partial(stored_images, desk.workspace, dataset.id, dataset.guideline)
            desk.lister.run(task, lambda images: self._take_images(images) if isValid(self) else None)

    def make_read_only(self) -> None:
        self.text.setReadOnly(True)
        for part in self._buttons:
            part.setEnabled(False)

    def _show(self) -> None:
        self.preview.present(self.text.toPlainText(), self._images, keep_place=True)

    def _take_images(self, images: Images) -> None:
        self._images |= images
        self._show()

    def _ask_picture(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self, "A picture for the guideline")[0]:
            self._add_file(chosen)

    def _add_file(self, file: str) -> None:
        self._read(lambda: _shown(Path(file).stem, *read_picture(Path(file))), self._insert)

    def _ask_file(self) -> None:
        report = Report()

        def take(markdown: str) -> None:
            # Through the cursor, so that Undo brings the old text back.
            self.text.selectAll()
            self.text.insertPlainText(markdown)
            if report.findings:
                show_report(self, "Not all was taken", "The text was loaded.", report.findings)

        kinds = "Markdown (*.md *.markdown *.txt);;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self, "A guideline in Markdown", filter=kinds)[0]:
            self._read(partial(read_guideline, Path(chosen), report), take)

    def _insert(self, markdown: str) -> None:
        gap = "\n\n" if self.text.textCursor().positionInBlock() else ""
        self.text.insertPlainText(f"{gap}{markdown}\n\n")
        self.text.setFocus()

    def _read(self, read: Callable[[], Piece], take: Callable[[str], None]) -> None:
        def task() -> tuple[Piece, Images]:
            piece = read()
            return piece, decoded(piece[1])

        def end(outcome: tuple[Piece, Images] | Exception) -> None:
            if not isValid(self):
                return
            self._reading -= 1
            self.busy.emit(bool(self._reading))
            self.problem.emit(explain(outcome) if isinstance(outcome, Exception) else "")
            if not isinstance(outcome, Exception):
                (markdown, pictures), images = outcome
                self.pictures |= pictures
                take(markdown)
                self._take_images(images)

        self._reading += 1
        self.busy.emit(True)
        self._desk.checker.run(task, end, end)


class _Text(QPlainTextEdit):
    file_given = Signal(str)
    image_given = Signal(QImage)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasImage() or bool(_files(source)) or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if files := _files(source):
            for file in files[: guideline.MAX_PICTURES]:
                self.file_given.emit(file)
        # Office programs offer a picture of the copied text too.
        elif source.hasImage() and not source.hasText():
            self.image_given.emit(QImage(source.imageData()))
        else:
            super().insertFromMimeData(source)


def _files(source: QMimeData) -> list[str]:
    return [url.toLocalFile() for url in source.urls() if url.isLocalFile()]


def _pasted(image: QImage) -> Piece:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return _shown("picture", *guideline.as_picture(bytes(buffer.data().data())))


def _shown(caption: str, name: str, data: bytes) -> Piece:
    return guideline.reference(name, caption), {name: data}
