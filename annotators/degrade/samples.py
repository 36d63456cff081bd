"""Degrades an item of any domain, and carries its truth along."""

import math
from dataclasses import replace
from typing import Final

import numpy as np
from numpy.random import Generator

from annotators.core.checks import Setting
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.placing import file_and_page, load_source
from annotators.core.geometry import Bounds, Matrix, Point, enclose
from annotators.core.images import decode, displayable
from annotators.core.ink import Stroke
from annotators.core.inkml import read_ink, write_ink
from annotators.core.labels import LabelSet
from annotators.core.samples import Sample, Source
from annotators.degrade import rasters
from annotators.degrade.bending import Bend
from annotators.degrade.carrying import carried
from annotators.degrade.recipe import Recipe, check, random_for
from annotators.domains import domain_named

MAX_DEGRADED_PIXELS: Final = 100_000_000
_RIM_POINTS: Final = 64


def degrade(sample: Sample, domain: str, recipe: Recipe, seed: int) -> Sample:
    """The outcome depends on the recipe, the seed and the sample's name. An image becomes a PNG."""
    check(recipe, domain)
    data = load_source(sample)
    if data is None:
        raise InputError("The source is missing, so it cannot be degraded.", sample.name)
    random = random_for(seed, sample.name)
    angle, scale = random.uniform(*recipe.rotation), random.uniform(*recipe.scale)
    cos, sin = (round(f(math.radians(angle)), 12) * scale for f in (math.cos, math.sin))
    work = _of_ink if domain_named(domain).source == "ink" else _of_image
    try:
        result = work(sample, domain, data, recipe, Matrix(cos, -sin, sin, cos), random)
    except InputError as error:
        raise InputError(error.message, error.where or sample.name) from error
    return replace(result, provenance=None)


def degraded_name(sample: Sample) -> str:
    """Of an image."""
    file, page = file_and_page(sample)
    return f"{names.without_suffix(file)}{f'-page{page}' if page else ''}.png"


def _of_image(
    sample: Sample, domain: str, data: bytes, recipe: Recipe, turn: Matrix, random: Generator
) -> Sample:
    _check_size(sample.width, sample.height)
    image = decode(data, file_and_page(sample)[1], size=(sample.width, sample.height))
    image, before = displayable(image), image.size
    bilevel = image.mode == "L" and not any(image.histogram()[1:255])
    bend = Bend.drawn((0, 0, *before), recipe.distortion, random)
    x0, y0, x1, y1 = enclose(map(turn.apply, bend.points(_rim((0, 0, *before)))))
    size = max(math.ceil(x1 - x0 - 1e-6), 1), max(math.ceil(y1 - y0 - 1e-6), 1)
    _check_size(*size)
    matrix = turn._replace(dx=0.0 - x0, dy=0.0 - y0)
    image = rasters.coarser(rasters.placed(image, bend, matrix, size), recipe.resolution)
    image = rasters.grey_of(rasters.bits_of(image)) if bilevel else image
    image = rasters.with_ink_changed(image, recipe, random)
    png = rasters.png_of(rasters.bits_of(image) if bilevel else image)
    matrix = Matrix(*(value * recipe.resolution for value in matrix))
    document = sample.document and carried(sample.document, before, bend, matrix)
    return replace(
        sample,
        name=degraded_name(sample),
        width=image.width,
        height=image.height,
        document=document,
        source=Source(lambda: png),
    )


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_DEGRADED_PIXELS:
        limit = MAX_DEGRADED_PIXELS // 10**6
        raise InputError(
            f"{width:,} × {height:,} pixels are too many to degrade; the limit is {limit} megapixels."
        )


def _rim(bounds: Bounds) -> list[Point]:
    x0, y0, x1, y1 = bounds
    xs, ys = np.linspace(x0, x1, _RIM_POINTS).tolist(), np.linspace(y0, y1, _RIM_POINTS).tolist()
    return [*((x, y) for x in xs for y in (y0, y1)), *((x, y) for x in (x0, x1) for y in ys)]


def _of_ink(
    sample: Sample, domain: str, data: bytes, recipe: Recipe, turn: Matrix, random: Generator
) -> Sample:
    ink = read_ink(data, sample.name)
    x0, y0, x1, y1 = ink.bounds
    bend = Bend.drawn(ink.bounds, recipe.distortion, random)
    # Files share no unit, so the precision follows the size.
    digits = max(5 - math.floor(math.log10(max(x1 - x0, y1 - y0) or 1)), 0)
    middle, turned = ((x0 + x1) / 2, (y0 + y1) / 2), turn.apply(((x0 + x1) / 2, (y0 + y1) / 2))
    matrix = turn._replace(dx=middle[0] - turned[0], dy=middle[1] - turned[1])

    def moved(stroke: Stroke) -> Stroke:
        count = len(stroke.points)
        kept = np.linspace(0, count - 1, max(round(count * recipe.resolution), min(count, 2))).round()
        points = map(matrix.apply, bend.points([stroke.points[int(at)] for at in kept]))
        return Stroke(stroke.id, tuple((round(x, digits), round(y, digits)) for x, y in points))

    ink = replace(ink, strokes=tuple(map(moved, ink.strokes)))
    document, placed_on = sample.document, domain_named(domain).placed_on
    if document and placed_on:
        document = placed_on(document, Setting(ink.bounds, LabelSet(), ink))
    inkml, (width, height) = write_ink(ink), ink.size
    return replace(sample, width=width, height=height, document=document, source=Source(lambda: inkml))
