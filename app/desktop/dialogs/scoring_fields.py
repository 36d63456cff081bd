"""What to score and how. The fields for a protocol's options follow from its declaration."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QHBoxLayout, QLineEdit, QSizePolicy, QWidget

from annotators.canvas.parts import label, row, tip
from annotators.core.errors import InputError
from annotators.core.metrics import Metric, Option, Parameters
from app.desktop.forms import add_row, choice, form
from app.desktop.path_fields import path_buttons, typed_path
from app.desktop.widgets import caption, empty
from review.benchmark.protocols import Protocol, all_protocols, parameters_of
from review.benchmark.scoring import ScoreRequest
from review.datasets.files import formats_of

_OPTIONS_IN_A_ROW = 3


class _SideFields:
    def __init__(self, title: str) -> None:
        self.path, self.format = QLineEdit(placeholderText="A folder, a zip or one file"), choice()
        self.path.setAccessibleName(title)
        self.format.setAccessibleName(f"{title} format")
        self.format.setFixedWidth(170)
        self.row = row(self.path, *path_buttons(self.path), self.format)

    def offer_formats(self, domain: str) -> None:
        self.format.clear()
        self.format.addItem("Detect the format", None)
        for known in formats_of(domain):
            self.format.addItem(known.title, known.key)


class ScoreFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._protocols = all_protocols()
        # Counts the changes, so that a job can tell whether it still matches the fields.
        self.revision = 0
        self.truth, self.result = _SideFields("Truth"), _SideFields("Results")
        self.protocol = choice(*((one.metric.title, key) for key, one in self._protocols.items()))
        self.protocol.setAccessibleName("Protocol")
        self.protocol.setMinimumWidth(170)
        self._about, self._options = label(role="muted", wrap=True), OptionFields(_OPTIONS_IN_A_ROW)
        self._options.changed.connect(self._change)
        layout, chosen = form(self), row(self.protocol, self._about, spacing=12)
        chosen.setStretchFactor(self._about, 1)
        add_row(layout, "Truth", self.truth.row)
        add_row(layout, "Results", self.result.row)
        add_row(layout, "Protocol", chosen)
        add_row(layout, "", self._options)
        for side in (self.truth, self.result):
            side.path.textChanged.connect(self._change)
            side.format.activated.connect(self._change)
        self.protocol.currentIndexChanged.connect(self._follow)
        self._follow()

    @property
    def options(self) -> dict[str, QCheckBox | QComboBox | QLineEdit]:
        return self._options.fields

    @property
    def _chosen(self) -> Protocol:
        return self._protocols[self.protocol.currentData()]

    def request(self) -> ScoreRequest:
        """Raises InputError if a field is empty or wrong."""
        truth, result = typed_path(self.truth.path), typed_path(self.result.path)
        if not (truth and result):
            raise InputError("Choose the truth and the results first.")
        formats = (side.format.currentData() for side in (self.truth, self.result))
        return ScoreRequest(truth, result, self._chosen, self._options.parameters(), *formats)

    def _change(self) -> None:
        self.revision += 1
        self.changed.emit()

    def _follow(self) -> None:
        domain, metric = self._chosen
        self._about.setText(metric.about)
        for side in (self.truth, self.result):
            side.offer_formats(domain)
        self._options.offer(metric)
        self._change()


class OptionFields(QWidget):
    changed = Signal()

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.offered: Metric | None = None
        self.fields: dict[str, QCheckBox | QComboBox | QLineEdit] = {}
        self._columns, self._grid = columns, QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(20)
        self._grid.setColumnStretch(columns, columns > 1)

    def offer(self, metric: Metric) -> None:
        empty(self._grid)
        self.offered, self.fields = metric, {option.name: self._field(option) for option in metric.options}
        for at, option in enumerate(metric.options):
            field = self.fields[option.name]
            field.setAccessibleName(option.title)
            field.setToolTip(tip(option.help))
            cell = row(field) if option.type is bool else self._titled(option, field)
            self._grid.addLayout(cell, *divmod(at, self._columns))

    def parameters(self) -> Parameters:
        """Raises InputError if a field is wrong."""
        assert self.offered
        titles = {option.name: f"“{option.title}”" for option in self.offered.options}
        given = {name: _value(field) for name, field in self.fields.items()}
        return parameters_of(self.offered, given, titles.__getitem__)

    def _titled(self, option: Option, field: QWidget) -> QHBoxLayout:
        title = label(option.title, wrap=self._columns == 1)
        if self._columns > 1:
            if isinstance(field, QLineEdit):
                field.setFixedWidth(130 if option.type is str else 80)
            return row(title, field, None)
        # Under each other, the fields line up.
        title.setFixedWidth(92)
        field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        return row(title, field)

    def _field(self, option: Option) -> QCheckBox | QComboBox | QLineEdit:
        if option.type is bool:
            box = QCheckBox(caption(option.title))
            box.toggled.connect(self.changed)
            return box
        if option.choices:
            menu = choice(*((text, text) for text in option.choices))
            menu.setMinimumContentsLength(max(map(len, option.choices)))
            menu.setCurrentIndex(menu.findData(option.default))
            menu.currentIndexChanged.connect(self.changed)
            return menu
        line = QLineEdit(str(option.default))
        line.textChanged.connect(self.changed)
        return line


def _value(field: QCheckBox | QComboBox | QLineEdit) -> object:
    if isinstance(field, QCheckBox):
        return field.isChecked()
    return field.currentData() if isinstance(field, QComboBox) else field.text().strip()
