"""The symbols that tests are made from: our library, or a folder of a user's own."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Final

import numpy as np

import resources
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.tree import Tree, open_tree
from annotators.core.geometry import Matrix
from annotators.core.images import decode, displayable, drawing_in, probe, vector_kind
from annotators.core.label_models import by_stem, possible_models, tags_of
from annotators.core.labels import Tag
from annotators.core.report import Report
from annotators.core.vec import read_vec
from annotators.degrade import distortion, rasters
from annotators.degrade.bending import Bend
from annotators.degrade.figures import Figure, figure_of, length_of, moved, outline_of, trace
from annotators.degrade.kanungo import Bits

MAX_MODELS: Final = 2_000
MAX_PRIMITIVES: Final = 2_000
MAX_EXAMPLES: Final = 500
MAX_MODEL_PIXELS: Final = 50_000_000
# A raster model is kept on a square of this side, in the circle that fits it.
PICTURE_SIDE: Final = 1024
_RANKS: Final = {".vec": 0, ".svg": 1, ".png": 2, ".tif": 2, ".tiff": 2}
_EXAMPLES: Final = "examples"
# As shares of a model's reach. The first stands in for a width of 0.
_HAIRLINE: Final = 0.01
_WIDEST_PEN: Final = 0.5


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    tags: tuple[Tag, ...]
    # Of its file and its examples.
    sha256: str
    # Centred on the origin, and reaching 1 from it. Empty for a model that has only pixels.
    figure: Figure = ()
    picture: bytes = b""
    spread: distortion.Spread | None = None

    @property
    def about(self) -> str:
        learnt = [f"learnt from {self.spread.examples} examples"] if self.spread else []
        return "; ".join([*(tag.value for tag in self.tags), *([] if self.figure else ["raster"]), *learnt])


@cache
def library() -> tuple[Model, ...]:
    return tuple(read_models(resources.FOLDER / "symbols", Report()))


def load_models(path: Path | None, examples: Path | None, report: Report) -> list[Model]:
    """Without a path, the library."""
    if path:
        return read_models(path, report, examples)
    return with_examples(library(), examples, report) if examples else list(library())


def read_models(path: Path, report: Report, examples: Path | None = None) -> list[Model]:
    """The subfolders take turns, so that the first few models are of every domain."""
    with open_tree(path, report) as tree:
        files = [tree.only] if tree.only else possible_models(tree)
        shown = [file for file in files if names.folded(file).startswith(f"{_EXAMPLES}/")]
        groups = by_stem(sorted(set(files) - set(shown), key=names.natural_key))
        if len(groups) > MAX_MODELS:
            raise InputError(f"There are {len(groups):,} models; the limit is {MAX_MODELS:,}.", str(path))
        report.progress.begin("Reading the models", len(groups))
        folders: dict[str, list[Model]] = {}
        taken: dict[str, str] = {}
        for group in groups.values():
            report.progress.step()
            file = min(group, key=lambda file: _RANKS.get(names.suffix_of(file), 3))
            for other in group:
                if names.folder_of(other) != names.folder_of(file):
                    report.warn(other, f"Not used, since {file} is the model of that name.")
            try:
                model = _model(tree, file)
                if (first := taken.setdefault(names.folded(model.name), file)) != file:
                    raise InputError(f"Its name cannot be told from that of {first} on every system.")
                folders.setdefault(names.folder_of(file), []).append(model)
            except InputError as error:
                report.error(error.where or file, f"Not used as a model. {error.message}")
        models = [model for turn in zip_longest(*folders.values()) for model in turn if model]
        if not models:
            why = "".join(f" {finding}" for finding in report.findings[:1])
            raise InputError(f"There is no VEC, SVG or raster model here that can be read.{why}", str(path))
        if examples is None:
            return _taught(models, tree, shown, report)
    return with_examples(models, examples, report)


def chosen(models: Sequence[Model], count: int | None, tags: Iterable[str] = ()) -> list[Model]:
    """The first `count` of those that have all the tags, each given as "property=value"."""
    for tag in tags:
        known = sorted({f"{one.name}={one.value}" for model in models for one in model.tags})
        wanted = Tag(*(part.strip().casefold() for part in tag.partition("=")[::2]))
        models = [m for m in models if any(Tag(t.name, t.value.casefold()) == wanted for t in m.tags)]
        if not models:
            raise InputError(f"No model has the tag “{tag}”. There are: {'; '.join(known) or 'none'}.")
    if count is not None and not 1 <= count <= len(models):
        raise InputError(f"The number of symbols must be from 1 to {len(models):,}, not {count:,}.")
    return list(models[:count])


def _model(tree: Tree, file: str) -> Model:
    data, folder = tree.read(file), names.folder_of(file).partition("/")[0]
    figure = _figure(data, file)
    name = names.portable(names.stem_of(file)).strip()
    if not name.isprintable() or not name:
        raise InputError("Its name has characters that a test cannot list.")
    tags = (*([Tag("domain", folder)] if folder else []), *tags_of(data))
    picture = b"" if figure else rasters.png_of(_centred(_ink(data)))
    return Model(name, tags, hashlib.sha256(data).hexdigest(), figure, picture)


def _figure(data: bytes, file: str) -> Figure:
    """Empty unless it is a VEC drawing without text."""
    if vector_kind(data) != "VEC" or (drawing := read_vec(data, file)).texts:
        return ()
    figure = figure_of(drawing)
    if len(figure) > MAX_PRIMITIVES:
        raise InputError(f"It has {len(figure):,} primitives; the limit is {MAX_PRIMITIVES:,}.")
    x, y = outline_of(figure) if figure else np.zeros((2, 1))
    middle, reach = _frame(x + 1j * y)
    if reach < 1e-6:
        raise InputError("The drawing is blank.")
    if max(part.width for part in figure) > _WIDEST_PEN * reach:
        raise InputError("Its strokes are wider than a quarter of the symbol.")
    figure = moved(figure, Matrix(1 / reach, 0, 0, 1 / reach, -middle.real / reach, -middle.imag / reach))
    return tuple(replace(part, width=part.width or _HAIRLINE) for part in figure)


def _frame(points: distortion.Points) -> tuple[complex, float]:
    """The middle of their box, and how far they reach from it."""
    middle = complex(points.real.min() + points.real.max(), points.imag.min() + points.imag.max()) / 2
    return middle, float(np.abs(points - middle).max())


def _ink(data: bytes) -> Bits:
    if drawing := drawing_in(data):
        from annotators.core.svg_rendering import render

        zoom = PICTURE_SIDE / max(drawing.width, drawing.height)
        image = render(drawing, (math.ceil(drawing.width * zoom), math.ceil(drawing.height * zoom)), zoom)
    elif (page := probe(data)[0]).width * page.height > MAX_MODEL_PIXELS:
        raise InputError(f"It has more than {MAX_MODEL_PIXELS // 10**6} megapixels, which is the limit.")
    else:
        image = displayable(decode(data))
    ink = rasters.ink_in(image)
    if not ink.any():
        raise InputError("The picture is blank.")
    return ink


def _points(ink: Bits) -> distortion.Points:
    y, x = np.nonzero(ink)
    return x + 1j * y + (0.5 + 0.5j)


def _centred(ink: Bits) -> Bits:
    middle, reach = _frame(_points(ink))
    zoom = PICTURE_SIDE / 2 / (reach + 1)
    shift = PICTURE_SIDE / 2 * (1 + 1j) - zoom * (middle + 1 + 1j)
    matrix = Matrix(zoom, 0, 0, zoom, shift.real, shift.imag)
    return rasters.placed_ink(np.pad(ink, 1), Bend(), matrix, PICTURE_SIDE)


def with_examples(models: Sequence[Model], path: Path, report: Report) -> list[Model]:
    """`path` has a folder of each model's name, with drawings or scans of that symbol."""
    with open_tree(path, report) as tree:
        if not (files := possible_models(tree)):
            raise InputError(
                "There are no examples here. Put them in folders named as the models.", str(path)
            )
        return _taught(models, tree, files, report)


def _taught(models: Sequence[Model], tree: Tree, files: Sequence[str], report: Report) -> list[Model]:
    groups: dict[str, list[str]] = {names.folded(model.name): [] for model in models}
    for file in sorted(set(files)):
        owner = names.folded(names.base_of(names.folder_of(file)) or tree.title)
        if owner in groups:
            groups[owner].append(file)
        else:
            report.tally(file, "Not used as an example, since its folder is not named as a model.")
    report.progress.begin("Learning from the examples", len(files))
    return [_learning(model, tree, groups[names.folded(model.name)], report) for model in models]


def _learning(model: Model, tree: Tree, files: Sequence[str], report: Report) -> Model:
    if not files:
        return model
    if not 0 < len(model.figure) <= distortion.MAX_LEARNT_PRIMITIVES:
        limit = distortion.MAX_LEARNT_PRIMITIVES
        report.warn(
            model.name, f"Its examples are not used: that needs a VEC model of at most {limit} primitives."
        )
        return model
    if len(files) > MAX_EXAMPLES:
        raise InputError(f"There are {len(files):,} examples; the limit is {MAX_EXAMPLES}.", model.name)
    shapes, digest = [], hashlib.sha256(model.sha256.encode())
    for file in files:
        report.progress.step()
        try:
            data = tree.read(file)
            shapes.append(distortion.fitted(model.figure, _example(data, file)))
            digest.update(data)
        except InputError as error:
            report.error(error.where or file, f"Not used as an example. {error.message}")
    if len(shapes) < distortion.MIN_EXAMPLES:
        report.warn(model.name, "It needs at least two examples to learn from, so it gets jitter.")
        return model
    return replace(model, spread=distortion.learnt(shapes), sha256=digest.hexdigest())


def _example(data: bytes, file: str) -> distortion.Points:
    if figure := _figure(data, file):
        step = sum(map(length_of, figure)) / 1000
        x, y = np.concatenate([trace(part, step) for part in figure], axis=1)
        traced: distortion.Points = x + 1j * y
        return traced
    points = _points(_ink(data))
    middle, reach = _frame(points)
    return (points - middle) / max(reach, 1)
