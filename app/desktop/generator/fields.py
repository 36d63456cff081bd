"""The fields of a recipe, and those that choose the models."""

import secrets
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple

from msgspec.structs import astuple
from PySide6.QtCore import QRegularExpression, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSizePolicy, QSpinBox, QWidget

from annotators.canvas.parts import row, tip
from annotators.degrade import recipe as recipes
from annotators.degrade.models import MAX_MODELS, Model
from annotators.degrade.recipe import DISTORTION_LEVELS, NOISE_LEVELS, Recipe
from annotators.degrade.suites import DEFAULT_COUNT
from annotators.degrade.symbols import DEFAULT_SIZE, MAX_IMAGES, MAX_SIZE, MIN_SIZE
from app.desktop.forms import add_row, choice, form
from app.desktop.path_fields import ask_folder, typed_path
from app.desktop.widgets import button, refill

_OWN: Final = -1


def _spin(name: str, least: float, most: float, value: int, prefix: str = "", suffix: str = "") -> QSpinBox:
    made = QSpinBox(minimum=round(least), maximum=round(most), value=value, prefix=prefix, suffix=suffix)
    made.setAccessibleName(name)
    made.setFixedHeight(30)
    return made


def named_line(name: str, placeholder: str = "", text: str = "") -> QLineEdit:
    made = QLineEdit(text, placeholderText=placeholder)
    made.setAccessibleName(name)
    return made


class RecipeFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        scales, most = (recipes.MIN_SCALE * 100, recipes.MAX_SCALE * 100), recipes.MAX_SHARE * 100
        self.rotation = [_spin(f"Rotation {end}", -360, 360, 0, f"{end} ", "°") for end in ("from", "to")]
        self.scale = [_spin(f"Scale {end}", *scales, 100, f"{end} ", "%") for end in ("from", "to")]
        self.resolution = _spin("Resolution", recipes.MIN_RESOLUTION * 100, 100, 100, suffix="%")
        levels = ((f"Level {at + 1}", at + 1) for at in range(len(NOISE_LEVELS)))
        self.noise = choice(("None", 0), *levels, ("Other", _OWN))
        self.own_noise = named_line("Kanungo parameters", text="1, 2, 1, 2, 0, 1")
        self.own_noise.setPlaceholderText("Kanungo parameters")
        levels = ((f"Level {at + 1}", at + 1) for at in range(len(DISTORTION_LEVELS)))
        self.distortion = choice(("None", 0), *levels, ("Other", _OWN))
        self.own_distortion = _spin(
            "Share of the size", 0, recipes.MAX_DISTORTION * 100, 0, suffix="% of the size"
        )
        self.missing = _spin("Missing primitives", 0, most, 0, suffix="% missing")
        self.extra = _spin("Extra primitives", 0, most, 0, suffix="% extra")
        self.noise.setAccessibleName("Noise")
        self.distortion.setAccessibleName("Distortion")
        self.own_noise.setToolTip(tip("Kanungo’s alpha0, alpha, beta0, beta, eta and closing"))
        self._domain = ""
        layout = form(self)
        for title, pair in (
            ("Rotation", self.rotation),
            ("Scale", self.scale),
            ("Resolution", [self.resolution, QWidget()]),
            ("Noise", [self.noise, self.own_noise]),
            ("Distortion", [self.distortion, self.own_distortion]),
            ("Primitives", [self.missing, self.extra]),
        ):
            add_row(layout, title, halves(*pair))
        for low, high in (self.rotation, self.scale):
            for end in (low, high):
                # Half a typed number must not push the other end about.
                end.setKeyboardTracking(False)
            low.valueChanged.connect(lambda value, high=high: high.setValue(max(value, high.value())))
            high.valueChanged.connect(lambda value, low=low: low.setValue(min(value, low.value())))
        for spin in self.findChildren(QSpinBox):
            spin.valueChanged.connect(self.changed)
        for box in (self.noise, self.distortion):
            box.currentIndexChanged.connect(self._follow)
        self.own_noise.textEdited.connect(self.changed)
        self._follow()

    def recipe(self) -> Recipe:
        """Raises InputError for parameters that cannot be used."""
        noise = self.noise.currentData()
        typed = "noise" not in recipes.unsuited(self._domain) and noise == _OWN
        (low, high), (small, large) = ([end.value() for end in pair] for pair in (self.rotation, self.scale))
        recipe = Recipe(
            (float(low), float(high)),
            (small / 100, large / 100),
            self.resolution.value() / 100,
            recipes.noise_from(self.own_noise.text()) if typed else recipes.noise_level(max(noise, 0)),
            self.own_distortion.value() / 100,
            self.missing.value() / 100,
            self.extra.value() / 100,
        )
        recipes.check(recipe := recipes.suited(recipe, self._domain))
        return recipe

    def suit(self, domain: str) -> None:
        if domain != self._domain:
            self._domain = domain
            self._follow()

    def _follow(self) -> None:
        reasons = recipes.unsuited(self._domain)
        for name in ("noise", "distortion", "missing", "extra"):
            getattr(self, name).setEnabled(name not in reasons)
            getattr(self, name).setToolTip(tip(reasons[name]) if name in reasons else "")
        noise, distortion = self.noise.currentData(), self.distortion.currentData()
        self.own_noise.setEnabled(self.noise.isEnabled() and noise == _OWN)
        self.own_distortion.setEnabled(self.distortion.isEnabled() and distortion == _OWN)
        if noise > 0:
            self.own_noise.setText(", ".join(f"{value:g}" for value in astuple(NOISE_LEVELS[noise - 1])))
        elif not noise or not self.own_noise.text():
            self.own_noise.setText("1, 2, 1, 2, 0, 1" if noise else "")
        self.own_noise.setCursorPosition(0)
        if distortion != _OWN:
            self.own_distortion.setValue(round(recipes.distortion_level(distortion) * 100))
        self.changed.emit()


def halves(*parts: QWidget) -> QHBoxLayout:
    for part in parts:
        part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    layout = row(*parts)
    for at in range(len(parts)):
        layout.setStretch(at, 1)
    return layout


class Symbols(NamedTuple):
    models: Path | None
    examples: Path | None
    tags: tuple[str, ...]
    # None for all.
    limit: int | None
    images: int
    size: int


class SymbolFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.models = named_line("Models", "Our library of 50 symbols")
        self.examples = named_line("Examples", "None, so distortion is jitter")
        self.models.setToolTip(tip("A folder or zip of VEC, SVG or raster models."))
        self.examples.setToolTip(
            tip("Drawings or scans to learn distortion from, in folders named as the models.")
        )
        self.tag = choice(("With any tag", ""))
        self.tag.setAccessibleName("Only models with this tag")
        self.limit = _spin("Number of symbols", 0, MAX_MODELS, 0, "the first ")
        self.limit.setSpecialValueText("All")
        self.images = _spin("Images in a test", 1, MAX_IMAGES, DEFAULT_COUNT, suffix=" in a test")
        self.side = _spin("Size in pixels", MIN_SIZE, MAX_SIZE, DEFAULT_SIZE, suffix=" px square")
        self._paths: tuple[Path | None, Path | None] = (None, None)
        layout = form(self)
        for title, field in (("Models", self.models), ("Examples", self.examples)):
            ask = button("Choose…", partial(self._ask, field))
            ask.setAccessibleName(f"Choose the {title.lower()}")
            add_row(layout, title, row(field, ask))
            # Every folder on the way would be searched if it followed each key.
            field.editingFinished.connect(self.take_paths)
        add_row(layout, "Symbols", halves(self.limit, self.tag))
        add_row(layout, "Images", halves(self.images, self.side))
        for spin in (self.limit, self.images, self.side):
            spin.valueChanged.connect(self.changed)
        self.tag.activated.connect(self.changed)

    def symbols(self) -> Symbols:
        tags = (tag,) if (tag := self.tag.currentData()) else ()
        return Symbols(*self._paths, tags, self.limit.value() or None, self.images.value(), self.side.value())

    def take_paths(self) -> None:
        paths = typed_path(self.models), typed_path(self.examples)
        if paths[0] != self._paths[0]:
            self.tag.setCurrentIndex(0)
        if paths != self._paths:
            self._paths = paths
            self.changed.emit()

    def offer_tags(self, models: Sequence[Model]) -> None:
        tags = sorted({(tag.name, tag.value) for model in models for tag in model.tags})
        keys, now = ["", *map("=".join, tags)], self.tag.currentData()
        if keys != [self.tag.itemData(at) for at in range(self.tag.count())]:
            refill(self.tag, zip(["With any tag", *map(": ".join, tags)], keys, strict=True), now)

    def _ask(self, field: QLineEdit) -> None:
        ask_folder(field)
        self.take_paths()


class SeedField(QLineEdit):
    def __init__(self) -> None:
        super().__init__("0", placeholderText="0")
        self.setAccessibleName("Seed")
        self.setToolTip(tip("The same seed gives the same images. Keep it secret if the truth is."))
        self.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,16}"), self))

    @property
    def value(self) -> int:
        return int(self.text() or 0)

    def draw(self) -> None:
        self.setText(str(secrets.randbelow(recipes.MAX_SEED)))
