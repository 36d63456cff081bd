"""Edits a label set: names, colours, order and attributes."""

from functools import partial
from typing import Final

from msgspec.structs import replace
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QColorDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from annotators.canvas.parts import column, frame, label, row, styled
from annotators.core.labels import Attribute, Label, LabelSet, colour_for
from app.desktop.file_fields import add_row, choice, form
from app.desktop.widgets import button, empty, scrolling

_KINDS: Final = (("Yes or no", "yes-no"), ("Choice", "choice"), ("Number", "number"), ("Text", "text"))


class LabelEditor(QWidget):
    def __init__(self, labels: LabelSet) -> None:
        super().__init__()
        # Each label with the name that it is stored under; a new one has none.
        self._labels: list[tuple[str, Label]] = [(one.name, one) for one in labels]
        self.grammar, self.language = labels.grammar, labels.language
        self.list = styled(QListWidget(), "boxed")
        self.list.setAccessibleName("Labels")
        self.list.setFixedWidth(220)
        self.name, self.colour = QLineEdit(), button("Colour…", self._ask_colour)
        self.name.setAccessibleName("Name")
        self.has_text = QCheckBox("Ask for text after drawing")
        self.retired = QCheckBox("Retired: no longer offered, keeps its class number")
        self.attribute_rows: list[_AttributeRow] = []
        self._attributes = column(spacing=6)
        fields = form()
        add_row(fields, "Name", row(self.name, self.colour))
        add_row(fields, "", self.has_text)
        add_row(fields, "", self.retired)
        adding = row(
            label("Attributes", "section"), None, button("Add attribute", self._add_attribute, icon="plus")
        )
        self._attribute_area = scrolling(column(self._attributes, None))
        self._details = frame(column(fields, 6, adding, self._attribute_area))
        self._remove = button(
            "",
            self._remove_label,
            icon="trash-can-outline",
            role="flat",
            about="Remove a label that is not saved yet",
        )
        moving = [
            button(
                "",
                partial(self._move, step),
                icon=icon,
                role="flat",
                about="Move. This changes class numbers in exports.",
            )
            for step, icon in ((-1, "arrow-up"), (1, "arrow-down"))
        ]
        side = column(
            self.list,
            row(button("Add label", self._add_label, icon="plus"), None, *moving, self._remove, spacing=0),
        )
        whole = row(side, self._details, margins=(0, 12, 0, 0), spacing=16)
        whole.setStretchFactor(self._details, 1)
        self.setLayout(whole)
        self.list.currentRowChanged.connect(self._fill)
        for signal in (self.name.textEdited, self.has_text.clicked, self.retired.clicked):
            signal.connect(self._take)
        self._relist(0)

    def labels(self) -> LabelSet:
        def finished(stored: str, one: Label) -> Label:
            former = [name for name in (*one.former_names, stored) if name and name != one.name]
            return replace(one, former_names=tuple(former))

        return LabelSet(
            tuple(finished(stored, one) for stored, one in self._labels), self.grammar, self.language
        )

    def start_from(self, labels: LabelSet) -> None:
        """For a dataset that is not saved yet."""
        self._labels, self.grammar = [("", one) for one in labels], labels.grammar
        self._relist(0)

    def replace_with(self, names: list[str]) -> None:
        """A label that is not saved yet can simply go."""
        self._labels = [(stored, one) for stored, one in self._labels if stored or one.name in names]
        stored = dict(enumerate(name for name, _ in self._labels))
        self._labels = [(stored.get(at, ""), one) for at, one in enumerate(self.labels().replaced(names))]
        self._relist(next(at for at, (_, one) in enumerate(self._labels) if not one.retired))

    def make_read_only(self) -> None:
        for part in (*self.findChildren(QAbstractButton), self.name, self._attribute_area):
            part.setEnabled(False)

    def _relist(self, current: int) -> None:
        self.list.clear()
        for at in range(len(self._labels)):
            self.list.addItem(QListWidgetItem())
            self._show_row(at)
        self.list.setCurrentRow(min(current, len(self._labels) - 1))
        self._fill()

    def _show_row(self, at: int) -> None:
        one = self._labels[at][1]
        self.list.item(at).setText(f"{one.name}{' (retired)' if one.retired else ''}")
        self.list.item(at).setIcon(_swatch(one.colour))

    def _fill(self) -> None:
        at = self.list.currentRow()
        chosen = 0 <= at < len(self._labels)
        stored, one = self._labels[at] if chosen else ("", Label("", "#808080"))
        self._details.setEnabled(chosen)
        self._remove.setEnabled(chosen and not stored)
        self.name.setText(one.name)
        self.colour.setIcon(_swatch(one.colour))
        self.has_text.setChecked(one.has_text)
        self.retired.setChecked(one.retired)
        empty(self._attributes)
        self.attribute_rows = [_AttributeRow(attribute, self) for attribute in one.attributes]
        for line in self.attribute_rows:
            self._attributes.addWidget(line)

    def _change(self, **fields: object) -> None:
        at = self.list.currentRow()
        stored, one = self._labels[at]
        self._labels[at] = (stored, replace(one, **fields))
        self._show_row(at)

    def _take(self) -> None:
        self._change(
            name=self.name.text().strip(),
            has_text=self.has_text.isChecked(),
            retired=self.retired.isChecked(),
        )

    def take_attributes(self, without: "_AttributeRow | None" = None) -> None:
        self._change(
            attributes=tuple(line.attribute() for line in self.attribute_rows if line is not without)
        )
        if without:
            self._fill()

    def _add_label(self) -> None:
        self._labels.append(("", Label("", colour_for(len(self._labels)))))
        self._relist(len(self._labels) - 1)
        self.name.setFocus()

    def _remove_label(self) -> None:
        at = self.list.currentRow()
        del self._labels[at]
        self._relist(at)

    def _move(self, step: int) -> None:
        at = self.list.currentRow()
        if at >= 0 and 0 <= at + step < len(self._labels):
            self._labels.insert(at + step, self._labels.pop(at))
            self._relist(at + step)

    def _add_attribute(self) -> None:
        self._change(
            attributes=(*(line.attribute() for line in self.attribute_rows), Attribute("", "yes-no"))
        )
        self._fill()
        self.attribute_rows[-1].name.setFocus()

    def _ask_colour(self) -> None:
        chosen = QColorDialog.getColor(QColor(self._labels[self.list.currentRow()][1].colour), self)
        if chosen.isValid():
            self._change(colour=chosen.name())
            self.colour.setIcon(_swatch(chosen.name()))


class _AttributeRow(QWidget):
    def __init__(self, attribute: Attribute, editor: LabelEditor) -> None:
        super().__init__()
        self._original = attribute
        self.name, self.kind = QLineEdit(attribute.name, placeholderText="Name"), choice(*_KINDS)
        self.choices = QLineEdit(", ".join(attribute.choices), placeholderText="Choices, parted by commas")
        self.name.setFixedWidth(120)
        self.kind.setFixedWidth(110)
        self.kind.setCurrentIndex(self.kind.findData(attribute.kind))
        remove = button(
            "",
            lambda: editor.take_attributes(without=self),
            icon="close",
            role="flat",
            about="Remove the attribute",
        )
        self.setLayout(row(self.name, self.kind, self.choices, remove, spacing=6))
        self.choices.setEnabled(attribute.kind == "choice")
        self.kind.activated.connect(lambda: self.choices.setEnabled(self.kind.currentData() == "choice"))
        for signal in (self.name.textEdited, self.kind.activated, self.choices.textEdited):
            signal.connect(lambda: editor.take_attributes())

    def attribute(self) -> Attribute:
        kind, typed = self.kind.currentData(), filter(None, map(str.strip, self.choices.text().split(",")))
        # An imported choice may itself hold a comma.
        choices = tuple(dict.fromkeys(typed)) if self.choices.isModified() else self._original.choices
        return Attribute(self.name.text().strip(), kind, choices if kind == "choice" else ())


def _swatch(hex_colour: str) -> QIcon:
    pixmap = QPixmap(28, 28)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(QColor(hex_colour))
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)
    return made
