"""Fields that hold a path, and the dialogs that fill them."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import (
    QFileDialog,
    QLineEdit,
    QPushButton,
)

from app.desktop.widgets import button


def documents_folder() -> Path:
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    return folder if folder.is_dir() else Path.home()


def typed_path(field: QLineEdit) -> Path | None:
    # File managers put quotes around a copied path.
    text = field.text().strip().strip('"')
    return Path.home() / text[2:] if text.startswith("~/") else Path(text) if text else None


def ask_folder(field: QLineEdit, title: str = "Choose a folder") -> None:
    take_path(field, QFileDialog.getExistingDirectory(field.window(), title, _nearest_folder(field)))


def ask_file(field: QLineEdit, title: str = "Choose a zip or a file", kinds: str = "") -> None:
    take_path(field, QFileDialog.getOpenFileName(field.window(), title, _nearest_folder(field), kinds)[0])


def _nearest_folder(field: QLineEdit) -> str:
    path = typed_path(field)
    # Path.is_dir raises for a name that is too long, or a folder that may not be read.
    return next((str(one) for one in (path, *path.parents) if os.path.isdir(one)), "") if path else ""  # noqa: PTH112


def take_path(field: QLineEdit, chosen: str) -> None:
    if chosen:
        field.setText(chosen)
        # Or Enter would ask again, in place of going ahead.
        field.setFocus()


def path_buttons(field: QLineEdit) -> tuple[QPushButton, QPushButton]:
    """For a field that takes a folder, a zip or one file."""
    return button("Folder…", partial(ask_folder, field)), button("File…", partial(ask_file, field))
