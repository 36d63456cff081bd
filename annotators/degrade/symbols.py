"""Images of isolated symbols, made from their models by a recipe."""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Final, NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import shortened
from annotators.core.geometry import Matrix
from annotators.core.label_models import picture_of
from annotators.core.labels import Label, LabelSet, colour_for
from annotators.core.samples import Provenance, Sample, Source
from annotators.core.vec import write_vec
from annotators.degrade import figures, rasters
from annotators.degrade.bending import Bend
from annotators.degrade.distortion import distorted
from annotators.degrade.figures import Figure
from annotators.degrade.kanungo import Bits, noisy
from annotators.degrade.models import PICTURE_SIDE, Model
from annotators.degrade.recipe import Recipe, check, check_seed, random_for

DEFAULT_SIZE: Final = 512
MIN_SIZE: Final = 32
MAX_SIZE: Final = 2_048
MAX_IMAGES: Final = 100_000
# Of the image's side, from its middle. It leaves room for the suite's scaling and distortion.
_REACH: Final = 0.38
_STRAY_LENGTH: Final = 0.6
_PICTURE_SIZE: Final = 320
_NOT_IN_A_NAME: Final = re.compile(r"[/\[\]]|^models-\d+$|^\s|\s$|.{101}", re.IGNORECASE)


class Made(NamedTuple):
    png: bytes
    # Empty where the image has no vector form.
    vec: bytes
    side: int
    orientation_degrees: float
    # Against the model's own image.
    scale: float


@dataclass(frozen=True)
class SymbolTest:
    name: str
    models: Sequence[Model]
    recipe: Recipe
    count: int
    seed: int
    size: int = DEFAULT_SIZE

    def __post_init__(self) -> None:
        if not self.name or names.portable(self.name) != self.name or _NOT_IN_A_NAME.search(self.name):
            raise InputError(
                f"“{shortened(self.name)}” cannot name a test's files. Try letters, digits and “-”."
            )
        check(self.recipe)
        check_seed(self.seed)
        if not 1 <= self.count <= MAX_IMAGES:
            raise InputError(f"A test has from 1 to {MAX_IMAGES:,} images, not {self.count:,}.")
        if not MIN_SIZE <= self.size <= MAX_SIZE:
            raise InputError(f"The size must be from {MIN_SIZE} to {MAX_SIZE:,} pixels, not {self.size:,}.")

    @property
    def has_vectors(self) -> bool:
        return self.recipe.noise is None and all(model.figure for model in self.models)

    def stem(self, number: int) -> str:
        return f"{self.name}-{number + 1:0{max(len(str(self.count)), 3)}}"

    def order(self) -> list[int]:
        """Each image's model. All come equally often, as far as the count allows, in no telling order."""
        random = random_for(self.seed, self.name, "order")
        return list(random.permutation(np.resize(random.permutation(len(self.models)), self.count)).tolist())

    def image(self, number: int, model: Model) -> Made:
        return made(model, self.recipe, random_for(self.seed, self.name, number), self.size, self.has_vectors)


def ideal(model: Model, size: int) -> Made:
    return made(model, Recipe(), random_for(0), size, True)


def made(model: Model, recipe: Recipe, random: Generator, size: int, vectors: bool) -> Made:
    """The image is `size` square, and larger only if the symbol would be cut."""
    angle, scale = round(random.uniform(*recipe.rotation), 2), round(random.uniform(*recipe.scale), 4)
    turn = Matrix(*(value * scale * _REACH * size for value in Matrix.turn(angle, (0, 0))))
    figure: Figure = ()
    if model.figure:
        figure = _with_others(
            distorted(model.figure, model.spread, recipe.distortion, random), recipe, random
        )
        figure = figures.moved(figure, turn)
        reach = np.abs(figures.outline_of(figure)).max() + max(part.width for part in figure) / 2
        side = max(size, 2 * math.ceil(reach + 1))
        figure = figures.moved(figure, Matrix.shift(side / 2, side / 2))
        ink = figures.drawn(figure, side, side)
    else:
        ink = rasters.with_pieces(_from_picture(model, recipe, random, turn, size), recipe, random)
    if (share := recipe.resolution) < 1:
        ink = rasters.bits_of(rasters.coarser(rasters.grey_of(ink), share))
        figure = figures.moved(figure, Matrix(share, 0, 0, share))
    if recipe.noise:
        ink = noisy(ink, recipe.noise, random)
    vec = write_vec(figures.drawing_of(figure, *ink.shape)) if figure and vectors else b""
    return Made(rasters.png_of(ink), vec, len(ink), round(angle % 360, 2), round(scale * share, 6))


def _with_others(figure: Figure, recipe: Recipe, random: Generator) -> Figure:
    """Without some of its primitives, though never without all, and with some that it should not have."""
    if not (recipe.missing or recipe.extra):
        return figure
    lost = min(figures.count_of(recipe.missing, len(figure), random), len(figure) - 1)
    kept = (figure[at] for at in random.permutation(len(figure))[lost:])
    pen = float(np.median([part.width for part in figure]))
    places = random.uniform(-0.6, 0.6, (figures.count_of(recipe.extra, len(figure), random), 2)).tolist()
    return (*kept, *(figures.stray(random, x, y, _STRAY_LENGTH, pen) for x, y in places))


def _from_picture(model: Model, recipe: Recipe, random: Generator, turn: Matrix, size: int) -> Bits:
    bend = Bend.drawn((0, 0, PICTURE_SIDE, PICTURE_SIDE), recipe.distortion, random)
    half = PICTURE_SIDE / 2
    rim = bend.points(
        [(half + half * math.cos(at / 10), half + half * math.sin(at / 10)) for at in range(63)]
    )
    reach = max(math.hypot(x / half - 1, y / half - 1) for x, y in rim) * math.hypot(turn.a, turn.c)
    side, (x, y) = max(size, 2 * math.ceil(reach + 1)), turn.apply((1, 1))
    matrix = Matrix(*(value / half for value in turn))._replace(dx=side / 2 - x, dy=side / 2 - y)
    picture = Image.open(io.BytesIO(model.picture), formats=("PNG",))
    return rasters.placed_ink(~np.asarray(picture), bend, matrix, side)


def labels_of(models: Sequence[Model]) -> LabelSet:
    pictures = (picture_of(ideal(model, _PICTURE_SIZE).png) for model in models)
    return LabelSet(
        tuple(
            Label(model.name, colour_for(at), picture=picture, tags=model.tags)
            for at, (model, picture) in enumerate(zip(models, pictures, strict=True))
        )
    )


def samples_of(test: SymbolTest, images: Iterable[Made]) -> Iterator[Sample]:
    from annotators.domains.boxes.shapes import WholeImage

    for number, (at, image) in enumerate(zip(test.order(), images, strict=True)):
        label, angle = test.models[at].name, image.orientation_degrees
        document = Document(
            (WholeImage(id="symbol", label=label, orientation_degrees=angle, scale=image.scale),)
        )
        source = Source(partial(bytes, image.png))
        yield Sample(
            f"{test.stem(number)}.png", image.side, image.side, document, source, Provenance("generated")
        )
