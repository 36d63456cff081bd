"""Forms of titled fields."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from annotators.canvas.parts import label
from app.desktop.widgets import Choice


def form(parent: QWidget | None = None) -> QFormLayout:
    layout = QFormLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def add_row(layout: QFormLayout, title: str, field: Any) -> None:
    """Titles are of one width, so that forms under each other line up."""
    name = label(title)
    name.setFixedWidth(92)
    name.setMinimumHeight(28 if title else 0)
    # Beside a tall field, it stays by the first line.
    if isinstance(field, QAbstractScrollArea):
        name.setAlignment(Qt.AlignmentFlag.AlignTop)
        name.setContentsMargins(0, 8, 0, 0)
    if isinstance(field, QWidget) and title:
        field.setAccessibleName(title)
        field.setMinimumHeight(28)
    layout.addRow(name, field)


def choice(*options: tuple[str, object]) -> QComboBox:
    made = Choice()
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for text, value in options:
        made.addItem(text, value)
    return made


def password_field(name: str = "Password") -> QLineEdit:
    field = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
    field.setAccessibleName(name)
    return field
