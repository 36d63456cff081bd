"""Generated pictures with all four kinds of symmetry."""

import io
import random
from collections.abc import Sequence
from functools import partial
from typing import Final

from msgspec.structs import replace

from annotators.core.document import Document
from annotators.core.geometry import Matrix, Point, rounded
from annotators.core.samples import Collection, Sample, Source
from annotators.domains.symmetry.elements import CONTINUOUS, Axis, Ellipse
from annotators.domains.symmetry.patterns import Figure, butterfly, leaf, painted, rosette, wall

_SIZE: Final = (1200, 900)
_FOLDS: Final = (8, 5, 12, 6, 7, CONTINUOUS, 9, 4, 3)


def patterns(count: int) -> Collection:
    scenes = (("butterfly", _garden), ("rosettes", _rosettes), ("wall", _tiles), ("frieze", _borders))
    samples = []
    for number in range(1, count + 1):
        name, scene = scenes[(number - 1) % len(scenes)]
        figures = scene(random.Random(number))
        document = Document(tuple(replace(one.truth, id=f"e{at}") for at, one in enumerate(figures, 1)))
        source = Source(partial(_jpeg, number, figures))
        samples.append(Sample(f"{number:02}-{name}.jpg", *_SIZE, document, source))
    return Collection("symmetry", samples, name="Patterns", licence="MIT", size=count)


def _jpeg(seed: int, figures: Sequence[Figure]) -> bytes:
    file = io.BytesIO()
    painted(random.Random(seed), _SIZE, figures).save(file, "JPEG", quality=90)
    return file.getvalue()


def _garden(chance: random.Random) -> list[Figure]:
    return [butterfly(chance, _axis(chance, (410, 430), 560)), leaf(chance, _axis(chance, (965, 500), 540))]


def _rosettes(chance: random.Random) -> list[Figure]:
    first, second = chance.sample(_FOLDS, 2)
    flat, (x, y) = _near(chance, (300, 330)), _near(chance, (860, 600))
    tilted = Ellipse((x + 8, y - 42), (x, y), (295.0, 205.0), float(chance.randint(0, 25)), second, id="")
    return [rosette(chance, Ellipse(flat, flat, (250.0, 250.0), fold=first, id="")), rosette(chance, tilted)]


def _tiles(chance: random.Random) -> list[Figure]:
    a, b, c, d = (_near(chance, corner) for corner in ((60, 70), (860, 200), (860, 720), (60, 840)))
    middle = _near(chance, (1040, 450))
    return [
        wall(chance, (a, b, c, d), chance.randint(5, 6), chance.randint(7, 8)),
        rosette(chance, Ellipse(middle, middle, (115.0, 140.0), fold=chance.choice(_FOLDS), id="")),
    ]


def _borders(chance: random.Random) -> list[Figure]:
    a, b, c, d = (_near(chance, corner) for corner in ((60, 60), (1140, 130), (1140, 250), (60, 240)))
    return [wall(chance, (a, b, c, d), 1, 7), butterfly(chance, _axis(chance, (600, 590), 420))]


def _axis(chance: random.Random, middle: Point, length: float) -> Axis:
    x, y = _near(chance, middle)
    turn = Matrix.turn(chance.uniform(-18, 18), (x, y))
    return Axis(rounded(turn.apply((x, y - length / 2))), rounded(turn.apply((x, y + length / 2))), id="")


def _near(chance: random.Random, point: Point) -> Point:
    return (float(point[0] + chance.randint(-18, 18)), float(point[1] + chance.randint(-18, 18)))
