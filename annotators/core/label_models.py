"""Makes labels, with a picture and tags, from the model files of symbols."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Final

from msgspec.structs import replace
from PIL import Image, ImageOps

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.decoding import decode_start
from annotators.core.files.tree import Tree
from annotators.core.images import decode, displayable, drawing_in
from annotators.core.labels import Label, LabelSet, Tag, colour_for
from annotators.core.png import png_bytes
from annotators.core.vec import read_vec

PICTURE_SIDE: Final = 128
# Drawings come first, since they are clean and VEC tells its primitives. Then what is stored without loss.
_RANKS: Final = {".vec": 0, ".svg": 1, ".png": 2, ".tif": 2, ".tiff": 2}
_DRAWN_SIDE: Final = 4 * PICTURE_SIDE
_PAPER: Final = 240


def picture_of(data: bytes) -> bytes:
    """A PNG on white, without the model's margin."""
    image = _pixels(data)
    ink = image.convert("L").point(lambda value: 255 * (value < _PAPER)).getbbox()
    if ink is None:
        raise InputError("The picture is blank.")
    image = reduced(image.crop(ink), PICTURE_SIDE)
    # A new image, so that no profile or comment of the model's comes along.
    return png_bytes(Image.frombytes(image.mode, image.size, image.tobytes()), optimize=True)


def _pixels(data: bytes) -> Image.Image:
    if (drawing := drawing_in(data)) is None:
        return displayable(decode(data, at_least=_DRAWN_SIDE))
    from annotators.core.svg_rendering import render

    zoom = _DRAWN_SIDE / max(drawing.width, drawing.height)
    return render(drawing, (math.ceil(drawing.width * zoom), math.ceil(drawing.height * zoom)), zoom)


def reduced(image: Image.Image, side: int) -> Image.Image:
    """Thin lines, which reducing turns pale, are darkened again."""
    if max(image.size) <= side:
        return image
    small = image.copy()
    small.thumbnail((side, side), Image.Resampling.LANCZOS)
    if small.mode == "RGB" and small.convert("L").convert("RGB").tobytes() != small.tobytes():
        return small
    return ImageOps.autocontrast(small.convert("L"))


def tags_of(data: bytes) -> tuple[Tag, ...]:
    """Only a VEC file tells what it is made of."""
    if not decode_start(data[:256]).lstrip().upper().startswith("%VEC"):
        return ()
    drawing = read_vec(data)
    parts = {"lines": drawing.lines, "arcs": (*drawing.arcs, *drawing.circles), "text": drawing.texts}
    kinds = ", ".join(kind for kind, found in parts.items() if found)
    return (Tag("primitives", kinds),) if kinds else ()


def possible_models(tree: Tree) -> list[str]:
    """Drawings count even if they are damaged, or have a raster twin."""
    return [*tree.images, *(name for name in tree.names if names.suffix_of(name) in (".svg", ".vec"))]


def by_stem(files: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for file in files:
        groups[names.stem_of(file)].append(file)
    return dict(groups)


def model_label(
    tree: Tree, name: str, files: Iterable[str], complain: Callable[[str, str], None]
) -> Label | None:
    """From the best of the files that can be read."""
    for file in sorted(files, key=lambda file: _RANKS.get(names.suffix_of(file), 3)):
        try:
            data = tree.read(file)
            return Label(name, colour_for(0), picture=picture_of(data), tags=tags_of(data))
        except InputError as error:
            complain(file, f"Not used as a model. {error.message}")
    return None


def with_model(label: Label, model: Label) -> Label:
    """The label's own tags stay."""
    own = {tag.name for tag in label.tags}
    tags = (*label.tags, *(tag for tag in model.tags if tag.name not in own))
    return replace(label, picture=model.picture or label.picture, tags=tags)


def with_models(labels: LabelSet, models: Iterable[Label]) -> LabelSet:
    """New labels go to the end, so that no class number shifts."""
    grown = list(labels)
    for model in models:
        if known := labels.get(model.name):
            at = labels.numbers[known.name]
            grown[at] = with_model(grown[at], model)
        else:
            grown.append(replace(model, colour=colour_for(len(grown))))
    return labels.holding(grown)
