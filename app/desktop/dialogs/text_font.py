"""Chooses the font in which text is transcribed."""

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from annotators.canvas.lettering import Lettering, missing_font
from annotators.canvas.parts import label
from app.desktop.dialogs.base import Dialog
from app.desktop.forms import add_row, choice, form
from app.desktop.settings import TEXT_PIXELS, Settings
from app.desktop.widgets import button, select


class TextFontDialog(Dialog):
    def __init__(self, parent: QWidget, settings: Settings, lettering: Lettering, sample: str) -> None:
        super().__init__(parent, "Font for text")
        self._settings, self._lettering = settings, lettering
        self.family = choice(("Automatic", ""), *((name, name) for name in QFontDatabase.families()))
        select(self.family, lettering.family)
        self.pixels = QSpinBox(minimum=TEXT_PIXELS.start - 1, maximum=TEXT_PIXELS[-1], suffix=" px")
        self.pixels.setSpecialValueText("Automatic")
        self.pixels.setValue(lettering.pixels)
        self.sample = QLineEdit(sample, placeholderText="Type here to try it")
        fields = form()
        add_row(fields, "Font", self.family)
        add_row(fields, "Size", self.pixels)
        add_row(fields, "Sample", self.sample)
        self.sample.setFixedHeight(130)
        note = label("Letters that this font lacks come from the other installed fonts.", "muted")
        self.lay_out(fields, note, buttons=[button("Save", self._save, role="primary")])
        self.resize(560, 0)
        for signal in (self.family.currentIndexChanged, self.pixels.valueChanged, self.sample.textChanged):
            signal.connect(self._try)
        self._try()

    @property
    def _chosen(self) -> tuple[str, int]:
        return self.family.currentData(), self.pixels.value() if self.pixels.value() in TEXT_PIXELS else 0

    def _try(self) -> None:
        trial = Lettering()
        trial.choose(*self._chosen)
        self.sample.setFont(trial.font(20))
        self.problem.setText(missing_font(self.sample.text(), self.sample.font()))

    def _save(self) -> None:
        self._settings.text_font, self._settings.text_pixels = self._chosen
        self._settings.save()
        self._lettering.choose(*self._chosen)
        self.accept()
