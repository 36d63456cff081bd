"""Times the symmetry protocols and checks on generated elements, without reading files.

.venv/bin/python -m benchmarks.symmetry_scoring
"""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.core.report import Progress
from annotators.domains.symmetry.checks import findings
from annotators.domains.symmetry.elements import Axis
from annotators.domains.symmetry.lattice import Lattice, vertices_of
from annotators.domains.symmetry.scoring.alignment import match_lattices
from annotators.domains.symmetry.scoring.nearest import match_axes

_RANDOM = random.Random(1)


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{name}: {time.perf_counter() - start:.3f} s")


def axes(count: int) -> list[Axis]:
    ends = ([_RANDOM.uniform(0, 1000) for _ in range(4)] for _ in range(count))
    return [Axis((a, b), (c, d), id=str(at)) for at, (a, b, c, d) in enumerate(ends)]


def lattice(side: int, shift: float) -> Lattice:
    points = {
        (r, c): (20 * c + _RANDOM.gauss(shift, 1), 20 * r + _RANDOM.gauss(shift, 1))
        for r in range(side)
        for c in range(side)
    }
    return Lattice(vertices_of(points), id="lattice")


def main() -> None:
    few, many, truth, large = axes(100), axes(10_000), lattice(45, 0), lattice(45, 6)
    small = [lattice(5, _RANDOM.uniform(0, 800)) for _ in range(2000)]
    with timed("10,000 axes against 100"):
        match_axes(few, many, 10, 0.2, Progress())
    with timed("A lattice of 2,025 vertices against another"):
        match_lattices([truth], [large], 0.25, Progress())
    with timed("2,000 lattices of 25 vertices against one of 2,025"):
        match_lattices([truth], small, 0.25, Progress())
    with timed("Checking 10,000 axes and a lattice of 2,025 vertices"):
        list(findings(Document((*many, truth)), Setting((0, 0, 1000, 1000), LabelSet())))


if __name__ == "__main__":
    main()
