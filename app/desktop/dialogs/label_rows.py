"""The rows of the label editor: one for each attribute and each tag."""

from collections.abc import Callable
from typing import Final

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from annotators.canvas.parts import row
from annotators.core.labels import Attribute, Tag
from app.desktop.forms import choice
from app.desktop.widgets import button

SUGGESTED_TAGS: Final = {
    "domain": ("architecture", "electronic"),
    "primitives": ("lines", "arcs", "lines, arcs", "lines, arcs, solid regions"),
}
_KINDS: Final = (("Yes or no", "yes-no"), ("Choice", "choice"), ("Number", "number"), ("Text", "text"))


class AttributeRow(QWidget):
    def __init__(self, attribute: Attribute, take: Callable[[QWidget | None], None]) -> None:
        """`take` is called after each edit, with the row itself if that is to go."""
        super().__init__()
        self._original = attribute
        self.name, self.kind = QLineEdit(attribute.name, placeholderText="Name"), choice(*_KINDS)
        self.choices = QLineEdit(", ".join(attribute.choices), placeholderText="Choices, parted by commas")
        for field, name in ((self.name, "Attribute"), (self.kind, "Kind"), (self.choices, "Choices")):
            field.setAccessibleName(name)
        self.name.setFixedWidth(120)
        self.kind.setFixedWidth(110)
        self.kind.setCurrentIndex(self.kind.findData(attribute.kind))
        remove = button("", lambda: take(self), icon="close", role="flat", about="Remove the attribute")
        self.setLayout(row(self.name, self.kind, self.choices, remove, spacing=6))
        self.choices.setEnabled(attribute.kind == "choice")
        self.kind.activated.connect(lambda: self.choices.setEnabled(self.kind.currentData() == "choice"))
        for signal in (self.name.textEdited, self.kind.activated, self.choices.textEdited):
            signal.connect(lambda: take(None))

    def attribute(self) -> Attribute:
        kind, typed = self.kind.currentData(), filter(None, map(str.strip, self.choices.text().split(",")))
        # An imported choice may itself hold a comma.
        choices = tuple(dict.fromkeys(typed)) if self.choices.isModified() else self._original.choices
        return Attribute(self.name.text().strip(), kind, choices if kind == "choice" else ())


class TagRow(QWidget):
    def __init__(self, tag: Tag, take: Callable[[QWidget | None], None]) -> None:
        super().__init__()
        self.name, self.value = QLineEdit(tag.name, placeholderText="Property"), QLineEdit(tag.value)
        self.name.setAccessibleName("Property")
        self.value.setAccessibleName("Value")
        self.name.setFixedWidth(120)
        self._values = QStringListModel(self)
        for field, model in (
            (self.name, QStringListModel([*SUGGESTED_TAGS], self)),
            (self.value, self._values),
        ):
            completer = QCompleter(model, self)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            field.setCompleter(completer)
            field.textChanged.connect(lambda: take(None))
        remove = button("", lambda: take(self), icon="close", role="flat", about="Remove the tag")
        self.setLayout(row(self.name, self.value, remove, spacing=6))
        self.name.textChanged.connect(self._suggest)
        self._suggest()

    def _suggest(self) -> None:
        values = SUGGESTED_TAGS.get(self.tag().name, ())
        self._values.setStringList(list(values))
        self.value.setPlaceholderText(f"Such as {values[0]}" if values else "Value")

    def tag(self) -> Tag:
        return Tag(self.name.text().strip(), self.value.text().strip())
