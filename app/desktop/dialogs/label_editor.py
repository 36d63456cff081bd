"""Edits a label set: names, colours, order, pictures, attributes and tags."""

from functools import partial
from typing import Final

from msgspec.structs import replace
from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QColorDialog,
    QLabel,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from annotators.canvas.parts import ElidedLabel, column, frame, label, row, styled
from annotators.core import label_changes
from annotators.core.label_models import with_model, with_models
from annotators.core.labels import Attribute, Label, LabelSet, Tag, colour_for
from app.desktop.dialogs.label_merging import MergeDialog
from app.desktop.dialogs.label_rows import SUGGESTED_TAGS, AttributeRow, TagRow
from app.desktop.forms import add_row, form
from app.desktop.label_pictures import tile
from app.desktop.widgets import button, empty, explain_empty, scrolling

_PREVIEW: Final = 56


class LabelEditor(QWidget):
    picture_wanted = Signal()

    def __init__(self, labels: LabelSet) -> None:
        super().__init__()
        # Each label with the name that it is stored under; a new one has none.
        self._labels: list[tuple[str, Label]] = [(one.name, one) for one in labels]
        self.grammar, self.language = labels.grammar, labels.language
        self._read_only = False
        self.list = styled(QListWidget(), "boxed")
        self.list.setAccessibleName("Labels")
        explain_empty(self.list, "None yet. Add them here, or type their names as you draw.")
        self.list.setFixedWidth(220)
        self.list.setIconSize(QSize(28, 28))
        self.name, self.colour = QLineEdit(), button(" Colour…", self._ask_colour)
        self.name.setAccessibleName("Name")
        self.has_text = QCheckBox("Ask for text after drawing")
        self.retired = QCheckBox("Retired: no longer offered, keeps its class number")
        self.attribute_rows: list[AttributeRow] = []
        self.tag_rows: list[TagRow] = []
        self._attributes, self._tags = column(spacing=6), column(spacing=6)
        self.picture = QLabel()
        self.picture.setFixedSize(_PREVIEW, _PREVIEW)
        choose = button("Choose a picture…", self.picture_wanted.emit, about="An image, SVG or VEC file")
        self._no_picture = button("Remove the picture", self._remove_picture)
        fields = form()
        add_row(fields, "Name", row(self.name, self.colour))
        add_row(fields, "Picture", row(self.picture, choose, self._no_picture, None))
        add_row(fields, "", self.has_text)
        add_row(fields, "", self.retired)
        self.merge_button = button("Merge into another label…", self._ask_merge)
        self.former = ElidedLabel()
        merging = row(self.merge_button, self.former)
        merging.setStretchFactor(self.former, 1)
        add_row(fields, "", merging)
        adding = row(
            label("Attributes", "section"), None, button("Add attribute", self._add_attribute, icon="plus")
        )
        tagging = row(label("Tags", "section"), None, button("Add tag", self._add_tag, icon="plus"))
        self._row_area = scrolling(column(adding, self._attributes, tagging, self._tags, None))
        self._details = frame(column(fields, 6, self._row_area))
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
                icon=f"arrow-{way}",
                role="flat",
                about=f"Move {way}. This changes class numbers in exports.",
            )
            for step, way in ((-1, "up"), (1, "down"))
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
            former = [
                name for name in dict.fromkeys((*one.former_names, stored)) if name and name != one.name
            ]
            tags = tuple(tag for tag in one.tags if tag.name or tag.value)
            return replace(one, former_names=tuple(former), tags=tags)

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

    def add_models(self, models: list[Label]) -> int:
        """Returns how many of them are new labels."""
        stored = dict(enumerate(name for name, _ in self._labels))
        grown = with_models(self.labels(), models)
        self._labels = [(stored.get(at, ""), one) for at, one in enumerate(grown)]
        self._relist(len(stored) if len(grown) > len(stored) else max(self.list.currentRow(), 0))
        return len(grown) - len(stored)

    def set_model(self, model: Label) -> None:
        one = with_model(self._labels[self.list.currentRow()][1], model)
        self._change(name=one.name or model.name, picture=one.picture, tags=one.tags)
        self._fill()

    def make_read_only(self) -> None:
        self._read_only = True
        for part in (*self.findChildren(QAbstractButton), self.name, *self.attribute_rows, *self.tag_rows):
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
        self.list.item(at).setIcon(
            _icon(tile(one, 28, self.devicePixelRatioF())) if one.picture else _swatch(one.colour)
        )

    def _fill(self) -> None:
        at = self.list.currentRow()
        chosen = 0 <= at < len(self._labels)
        stored, one = self._labels[at] if chosen else ("", Label("", "#808080"))
        self._details.setEnabled(chosen)
        self._remove.setEnabled(chosen and not stored and not self._read_only)
        self.name.setText(one.name)
        self.colour.setIcon(_swatch(one.colour))
        self.has_text.setChecked(one.has_text)
        self.retired.setChecked(one.retired)
        self.merge_button.setEnabled(bool(stored) and len(self._labels) > 1 and not self._read_only)
        self.former.setText(f"Also stands for: {', '.join(one.former_names)}" if one.former_names else "")
        self.picture.setVisible(bool(one.picture))
        self.picture.setPixmap(tile(one, _PREVIEW, self.devicePixelRatioF()))
        self._no_picture.setVisible(bool(one.picture))
        self.attribute_rows = [AttributeRow(attribute, self._take_attributes) for attribute in one.attributes]
        self.tag_rows = [TagRow(tag, self._take_tags) for tag in one.tags]
        for holder, lines in ((self._attributes, self.attribute_rows), (self._tags, self.tag_rows)):
            empty(holder)
            for line in lines:
                line.setEnabled(not self._read_only)
                holder.addWidget(line)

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

    def _take_attributes(self, without: QWidget | None) -> None:
        self._change(
            attributes=tuple(line.attribute() for line in self.attribute_rows if line is not without)
        )
        if without:
            self._fill()

    def _take_tags(self, without: QWidget | None) -> None:
        self._change(tags=tuple(line.tag() for line in self.tag_rows if line is not without))
        if without:
            self._fill()

    def _add_tag(self) -> None:
        tags = [line.tag() for line in self.tag_rows]
        name = next((name for name in SUGGESTED_TAGS if all(tag.name != name for tag in tags)), "")
        self._change(tags=(*tags, Tag(name, "")))
        self._fill()
        self._start_typing(self.tag_rows[-1].value if name else self.tag_rows[-1].name)

    def _start_typing(self, field: QLineEdit) -> None:
        field.setFocus()
        # The new row has no place until the layout has run.
        QTimer.singleShot(50, field, partial(self._row_area.ensureWidgetVisible, field))

    def _remove_picture(self) -> None:
        self._change(picture=b"")
        self._fill()

    def _add_label(self) -> None:
        self._labels.append(("", Label("", colour_for(len(self._labels)))))
        self._relist(len(self._labels) - 1)
        self.name.setFocus()

    def _remove_label(self) -> None:
        at = self.list.currentRow()
        del self._labels[at]
        self._relist(at)

    def _ask_merge(self) -> None:
        at = self.list.currentRow()
        others = [(one.name, row) for row, (_, one) in enumerate(self._labels) if row != at and one.name]
        MergeDialog(self, self._labels[at][1].name, others, partial(self._merge, at)).open()

    def _merge(self, at: int, into: int) -> None:
        """It is stored with the rest of the changes, so Cancel still takes it back."""
        stored, heir = self._labels[into]
        self._labels[into] = (stored, label_changes.absorbing(heir, self.labels().labels[at]))
        del self._labels[at]
        self._relist(into - (into > at))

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
        self._start_typing(self.attribute_rows[-1].name)

    def _ask_colour(self) -> None:
        chosen = QColorDialog.getColor(QColor(self._labels[self.list.currentRow()][1].colour), self)
        if chosen.isValid():
            self._change(colour=chosen.name())
            self._fill()


def _swatch(hex_colour: str) -> QIcon:
    pixmap = QPixmap(28, 28)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(QColor(hex_colour))
    return _icon(pixmap)


def _icon(pixmap: QPixmap) -> QIcon:
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)
    return made
