"""The selection's label, text and attributes."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QSizePolicy, QWidget

from annotators.canvas.lettering import Composer
from annotators.canvas.parts import ElidedLabel, column, rule, set_tone, tip
from annotators.core.document import Element, Value
from annotators.core.labels import Attribute, declare, own_labels_of
from app.desktop.bench.bench import Bench
from app.desktop.bench.drawing import Drawing
from app.desktop.bench.inline_editor import LONGEST_TEXT
from app.desktop.widgets import Choice, scrolling

T = TypeVar("T")

_TALLEST_PIXELS = 238
_TITLES = {"dont_care": "Don’t care", "orientation_degrees": "Angle, °"}


class FieldsPanel(QWidget):
    # The member pressed Enter, and wants the canvas back.
    finished = Signal()

    def __init__(self, bench: Bench, drawing: Drawing) -> None:
        super().__init__()
        self._bench, self._drawing = bench, drawing
        self._title = ElidedLabel(role="section")
        self._form = QFormLayout()
        self._form.setContentsMargins(12, 0, 10, 8)
        self._form.setSpacing(5)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._area = scrolling(self._form)
        self.setLayout(column(rule(), 2, _inset(self._title), self._area, margins=(0, 0, 0, 4), spacing=6))
        self._built_for: object = None
        self._showers: list[Callable[[Sequence[Element]], None]] = []
        self.fields: dict[str, QWidget] = {}
        bench.changed.connect(self._refresh)
        bench.edited.connect(self._refresh)
        drawing.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        editor = self._bench.editor
        selected = editor.selected
        self.setVisible(bool(selected))
        if not selected:
            return
        self._title.setText(self._describe(selected))
        own, dataset = own_labels_of(selected), self._bench.desk.dataset
        names = [one.name for one in self._drawing.labels.offered] if own is None else list(own)
        has_text = bool(dataset and "text" in dataset.rules.abilities) or any(e.text for e in selected)
        alike = dataset and len({type(element) for element in selected}) == 1
        fields = list(dataset.rules.fields(selected[0], self._drawing.labels)) if dataset and alike else []
        layout = (self._attributes_of(selected), fields, names, own is not None, has_text)
        if layout != self._built_for:
            self._built_for = layout
            self._build(*layout)
        for show in self._showers:
            show(selected)
        for field in self.fields.values():
            field.setEnabled(self._bench.editable and not editor.selection <= editor.locked)

    def _describe(self, selected: Sequence[Element]) -> str:
        if len(selected) > 1:
            return f"{len(selected):,} selected"
        element = selected[0]
        dataset = self._bench.desk.dataset
        in_pixels = dataset and dataset.rules.source == "image"
        bounds = element.extent(self._bench.editor.document) if in_pixels else None
        where = f", spanning {bounds[2] - bounds[0]:.0f} × {bounds[3] - bounds[1]:.0f} px" if bounds else ""
        if bounds and bounds[:2] == bounds[2:]:
            where = f" at {bounds[0]:.0f}, {bounds[1]:.0f}"
        return element.kind.replace("-", " ").capitalize() + where

    def _attributes_of(self, selected: Sequence[Element]) -> list[Attribute]:
        """Those that the label declares, and any others that came with the element."""
        label = self._drawing.labels.get(_shared([element.label for element in selected]) or "")
        declared = {attribute.name: attribute for attribute in label.attributes} if label else {}
        carried = selected[0].attributes.items() if len(selected) == 1 else ()
        return [
            *declared.values(),
            *(declare(name, value) for name, value in carried if name not in declared),
        ]

    def _build(
        self,
        attributes: list[Attribute],
        fields: list[Attribute],
        labels: list[str],
        own: bool,
        has_text: bool,
    ) -> None:
        while self._form.rowCount():
            taken = self._form.takeRow(0)
            for part in (taken.labelItem, taken.fieldItem):
                if widget := part.widget():
                    widget.hide()
                    widget.deleteLater()
        self._showers, self.fields = [], {}
        if labels or not own:
            choose = self._drawing.choose_own_label if own else self._drawing.choose_label
            self._add("Type" if own else "Label", self._choice(labels, lambda e: e.label, choose))
        if has_text:
            self._add_text()
        for attribute in attributes:
            name = attribute.name
            self._add_value(
                name, attribute, partial(_value_of, name), partial(self._drawing.set_attribute, name)
            )
        for field in fields:
            title = _TITLES.get(field.name, field.name.capitalize())
            self._add_value(
                title, field, attrgetter(field.name), partial(self._drawing.set_field, field.name)
            )
        self._area.setVisible(bool(self.fields))
        self._area.setFixedHeight(min(len(self.fields) * 33 + 6, _TALLEST_PIXELS))

    def _add_text(self) -> None:
        field = self._line(lambda e: e.text, lambda _, text: self._drawing.set_text(text))
        self._add("Text", field)
        self._bench.leaving.connect(Composer(field).settle)

        def dress(_: Sequence[Element]) -> None:
            self._drawing.dress(field)
            height = max(field.fontMetrics().height() + 10, 28)
            field.setFixedHeight(height)
            self._area.setFixedHeight(min(len(self.fields) * 33 + 6 + height - 28, _TALLEST_PIXELS))

        self._showers.append(dress)

    def _add_value(
        self,
        title: str,
        attribute: Attribute,
        value: Callable[[Element], Value | None],
        change: Callable[..., object],
    ) -> None:
        if attribute.kind == "yes-no":
            self._add(title, self._switch(value, change))
        elif attribute.kind == "choice":
            self._add(title, self._choice(["", *attribute.choices], value, lambda text: change(text or None)))
        else:
            self._add(title, self._line(value, partial(self._type_value, attribute, change)))

    def _add(self, name: str, field: QWidget) -> None:
        title = ElidedLabel(name)
        title.setFixedSize(70, 28)
        title.setToolTip(tip(name))
        field.setAccessibleName(name)
        field.setFixedHeight(28)
        field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.fields[name if name not in self.fields else f"{name} "] = field
        self._form.addRow(title, field)

    def _choice(
        self, choices: list[str], value: Callable[[Element], Value | None], change: Callable[..., object]
    ) -> QComboBox:
        field = Choice()
        field.addItems(choices)
        field.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        field.textActivated.connect(change)

        def show(selected: Sequence[Element]) -> None:
            shared = _shared([_as_text(value(element)) for element in selected])
            field.setPlaceholderText("Several" if shared is None else shared)
            field.setCurrentIndex(choices.index(shared) if shared in choices and shared is not None else -1)

        self._showers.append(show)
        return field

    def _switch(
        self, value: Callable[[Element], Value | None], change: Callable[[bool], object]
    ) -> QCheckBox:
        field = QCheckBox()
        field.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        field.clicked.connect(lambda: change(field.checkState() != Qt.CheckState.Unchecked))
        states = {
            True: Qt.CheckState.Checked,
            False: Qt.CheckState.Unchecked,
            None: Qt.CheckState.PartiallyChecked,
        }

        def show(selected: Sequence[Element]) -> None:
            shared = _shared([bool(value(element)) for element in selected])
            field.setCheckState(states[shared])
            field.setTristate(shared is None)

        self._showers.append(show)
        return field

    def _line(
        self, value: Callable[[Element], Value | None], change: Callable[[QLineEdit, str], object]
    ) -> QLineEdit:
        field = QLineEdit(maxLength=LONGEST_TEXT)
        field.textEdited.connect(lambda text: change(field, text))
        field.returnPressed.connect(self.finished)
        shown_for: list[str] = []

        def show(selected: Sequence[Element]) -> None:
            ids = [element.id for element in selected]
            # What is being typed, such as "1." on its way to "1.5", must not be tidied under the cursor.
            if not (field.hasFocus() and ids == shown_for):
                shared = _shared([_as_text(value(element)) for element in selected])
                field.setText(shared or "")
                field.setCursorPosition(0)
                field.setPlaceholderText("Several" if shared is None else "")
                set_tone(field, "")
            shown_for[:] = ids

        self._showers.append(show)
        return field

    def _type_value(
        self, attribute: Attribute, change: Callable[..., object], field: QLineEdit, text: str
    ) -> None:
        value: Value | None = text or None
        if attribute.kind == "number" and text:
            value = _as_number(text)
            set_tone(field, "bad" if value is None else "")
            if value is None:
                return
        change(value, typed=True)


def _inset(widget: QWidget) -> QWidget:
    holder = QWidget()
    holder.setLayout(column(widget, margins=(12, 0, 12, 0)))
    return holder


def _shared(values: Sequence[T]) -> T | None:
    return values[0] if len(set(values)) == 1 else None


def _value_of(name: str, element: Element) -> Value | None:
    return element.attributes.get(name)


def _as_text(value: Value | None) -> str:
    return "" if value is None else str(value)


def _as_number(text: str) -> int | float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
