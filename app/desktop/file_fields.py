"""The fields for what to read and what to write, which import, export and convert share."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from annotators.canvas.parts import label, row
from annotators.core.formats import Format, ReadOptions, WriteOptions
from annotators.core.limits import DEFAULT_DPI, MAX_DPI, MIN_DPI
from annotators.domains import all_domains
from app.desktop.forms import add_row, choice, form
from app.desktop.path_fields import documents_folder, path_buttons, typed_path
from app.desktop.widgets import button, check_box, refill, select
from review.datasets.files import BARE_IMAGES, ReadRequest, all_formats, formats_of, ink_format_keys
from review.home import unused_path

_ICDAR_VARIANTS = (("2013: boxes", "2013"), ("2015: four corners", "2015"), ("MLT: with a script", "mlt"))


class SourceFields(QWidget):
    changed = Signal()

    def __init__(self, path: Path | None = None) -> None:
        super().__init__()
        self.path = QLineEdit(str(path or ""), placeholderText="A folder, a zip or one file")
        self.path.setAccessibleName("From")
        known = ((one.title, one.key) for one in all_formats() if one.read)
        self.format = choice(("Detect from the content", None), ("Images only", BARE_IMAGES), *known)
        domains = ((domain.title, key) for key, domain in all_domains().items())
        self.domain = choice(("Detect from the content", None), *domains)
        self.origin = choice(("VOC pixels: detect", None), ("VOC counts from 1", 1), ("VOC counts from 0", 0))
        self.origin.setAccessibleName("Where VOC counts pixels from")
        self.variant = choice(("Kind: detect", None), *_ICDAR_VARIANTS)
        self.confidences = choice(
            ("Confidences: detect", None), ("With confidences", True), ("Without confidences", False)
        )
        self.variant.setAccessibleName("The kind of ICDAR files")
        self.confidences.setAccessibleName("Whether ICDAR files hold confidences")
        self._icdar_row = row(self.variant, self.confidences)
        self.sideways = QCheckBox("Turn shapes that were drawn on a photo lying sideways")
        self.dpi = QSpinBox(suffix=" dpi", minimum=MIN_DPI, maximum=MAX_DPI, singleStep=50, value=DEFAULT_DPI)
        self.dpi.setAccessibleName("Resolution of PDF pages")
        layout = form(self)
        add_row(layout, "From", row(self.path, *path_buttons(self.path)))
        add_row(layout, "Format", row(self.format, self.origin))
        add_row(layout, "", self._icdar_row)
        layout.setRowVisible(self._icdar_row, False)
        self.format.currentIndexChanged.connect(
            lambda: layout.setRowVisible(self._icdar_row, self.format.currentData() == "icdar")
        )
        add_row(layout, "Domain", self.domain)
        add_row(layout, "PDF pages", row(self.dpi, None))
        add_row(layout, "", self.sideways)
        self.format.setAccessibleName("Format")
        for signal in (
            self.path.textChanged,
            self.format.activated,
            self.domain.activated,
            self.origin.activated,
            self.variant.activated,
            self.confidences.activated,
            self.sideways.toggled,
            self.dpi.valueChanged,
        ):
            signal.connect(self.changed)

    def request(self) -> ReadRequest | None:
        path, is_icdar = typed_path(self.path), self.format.currentData() == "icdar"
        options = ReadOptions(
            self.origin.currentData(),
            self.sideways.isChecked(),
            icdar_variant=self.variant.currentData() if is_icdar else None,
            confidences=self.confidences.currentData() if is_icdar else None,
            dpi=self.dpi.value(),
        )
        return (
            ReadRequest(path, self.format.currentData(), self.domain.currentData(), options) if path else None
        )


class TargetFields(QWidget):
    changed = Signal()

    def __init__(self, formats: Sequence[Format], key: str, title: str = "Format") -> None:
        super().__init__()
        self._formats = {one.key: one for one in formats if one.write}
        self._stem, self._folder, self._suggested = "export", documents_folder(), ""
        self.format = choice(*((one.title, one.key) for one in self._formats.values()))
        select(self.format, key)
        self._summary = label(role="muted", wrap=True)
        self.task = choice(
            ("Whichever loses least", None),
            ("Boxes (detect)", "detect"),
            ("Polygons (segment)", "segment"),
            ("Rotated boxes (obb)", "obb"),
        )
        self.level = choice(
            ("Words, or else what has text", None),
            *((f"{level.title()}s", level) for level in ("block", "line", "word", "glyph")),
        )
        self.variant = choice(("MLT if words have a script, or else 2015", None), *_ICDAR_VARIANTS)
        self.split, self._may_split = QCheckBox("Split"), True
        self.shares = [
            QSpinBox(maximum=100, value=value, prefix=f"{name} ", suffix="%")
            for name, value in (("val", 10), ("test", 10))
        ]
        self._train = label(role="muted")
        self._split_row = row(self.split, self._train, *self.shares, None)
        self.images, self.zipped = check_box("Include the images", checked=True), QCheckBox("As one zip file")
        self.anonymous = QCheckBox("Leave out the writers' personal details")
        self.second_inside = check_box("Give roots a second Inside edge, as CROHME does", checked=True)
        self.positions = check_box("Give the centre of each node, as in 2013", checked=True)
        self.result_file = QCheckBox("Write a result file in place of the truth")
        self.out = QLineEdit(placeholderText="A new or empty folder")
        self.out.setAccessibleName("To")
        self._form = form(self)
        add_row(self._form, title, self.format)
        add_row(self._form, "", self._summary)
        add_row(self._form, "Task", self.task)
        add_row(self._form, "Level", self.level)
        add_row(self._form, "Kind", self.variant)
        add_row(self._form, "", self._split_row)
        add_row(self._form, "", self.second_inside)
        add_row(self._form, "", self.positions)
        add_row(self._form, "", self.result_file)
        add_row(self._form, "", self.anonymous)
        add_row(self._form, "To", row(self.out, button("Choose…", self._ask_folder)))
        add_row(self._form, "", row(self.images, 12, self.zipped, None))
        for signal in (
            self.format.activated,
            self.task.activated,
            self.level.activated,
            self.variant.activated,
            self.split.toggled,
            self.anonymous.toggled,
            self.second_inside.toggled,
            self.positions.toggled,
            self.result_file.toggled,
            *(s.valueChanged for s in self.shares),
        ):
            signal.connect(self._follow)
        self.zipped.toggled.connect(self._follow_zip)
        self._follow()

    @property
    def key(self) -> str:
        return str(self.format.currentData())

    def options(self) -> WriteOptions:
        heeded = self._formats[self.key].write_options
        val, test = (share.value() for share in self.shares)
        splits = self.split.isChecked() and "split" in heeded and self._may_split
        split = (100 - val - test, val, test) if splits else None
        return WriteOptions(
            self.images.isChecked(),
            split,
            self.task.currentData() if "yolo_task" in heeded else None,
            anonymous=self.anonymous.isChecked() and self._may_be_ink,
            strict_tree=not self.second_inside.isChecked() and "strict_tree" in heeded,
            no_positions=not self.positions.isChecked() and "no_positions" in heeded,
            level=self.level.currentData() if "level" in heeded else None,
            to_variant=self.variant.currentData() if "to_variant" in heeded else None,
            result_file=self.result_file.isChecked() and "result_file" in heeded,
        )

    def allow_split(self, allowed: bool) -> None:
        """A release brings its own splits."""
        if allowed != self._may_split:
            self._may_split = allowed
            self._follow()

    def offer_for(self, domain_key: str) -> None:
        """Lists only that domain's formats. The choice stays if it is among them."""
        formats, key = {one.key: one for one in formats_of(domain_key) if one.write}, self.key
        if formats.keys() != self._formats.keys():
            self._formats = formats
            refill(self.format, ((one.title, one.key) for one in formats.values()), key)
            self._follow()

    @property
    def _may_be_ink(self) -> bool:
        heeded = self._formats[self.key].write_options
        return "anonymous" in heeded and not ink_format_keys().isdisjoint(self._formats)

    def suggest(self, stem: str | None = None) -> None:
        """Proposes a name that is free, unless the member has typed their own."""
        self._stem = stem or self._stem
        if self.out.text() in ("", self._suggested):
            suffix = ".zip" if self.zipped.isChecked() else ""
            self._suggested = str(unused_path(self._folder, f"{self._stem} {self.key}", suffix))
            self.out.setText(self._suggested)

    def _follow(self) -> None:
        chosen = self._formats[self.key]
        self._summary.setText(chosen.summary)
        self._form.setRowVisible(self.task, "yolo_task" in chosen.write_options)
        self._form.setRowVisible(self.level, "level" in chosen.write_options)
        self._form.setRowVisible(self.variant, "to_variant" in chosen.write_options)
        self._form.setRowVisible(self._split_row, "split" in chosen.write_options and self._may_split)
        self._form.setRowVisible(self.second_inside, "strict_tree" in chosen.write_options)
        self._form.setRowVisible(self.positions, "no_positions" in chosen.write_options)
        self._form.setRowVisible(self.result_file, "result_file" in chosen.write_options)
        self._form.setRowVisible(self.anonymous, self._may_be_ink)
        sources = "ink" if self.key in ink_format_keys() else "sources" if self._may_be_ink else "images"
        self.images.setText(f"Include the {sources}")
        # InkML output is the ink.
        self.images.setEnabled(self.key != "inkml")
        for share, other in zip(self.shares, reversed(self.shares), strict=True):
            share.setEnabled(self.split.isChecked())
            share.setMaximum(99 - other.value())
        self._train.setText(f"train {100 - sum(share.value() for share in self.shares)}%")
        self.suggest()
        self.changed.emit()

    def _follow_zip(self, zipped: bool) -> None:
        if self.out.text() != self._suggested:
            self.out.setText(self.out.text().rstrip("/\\").removesuffix(".zip") + ".zip" * zipped)
        self.suggest()

    def _ask_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose where to put it", str(self._folder)):
            self._folder = Path(folder)
            self.out.clear()
            self.suggest()
            self.out.setFocus()
