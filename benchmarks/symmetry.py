"""How exact and how fast Snap, the fold and Grow are: python -m benchmarks.symmetry [--photos FOLDER]

The rules were tuned on seeds below 100 only. The folder holds photographs and their `groudtruth.txt`.
"""

import argparse
import math
import random
import statistics
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Final

import numpy as np
from msgspec.structs import replace
from PIL import Image

from annotators.core.geometry import Matrix, Point, midpoint
from annotators.core.pixels import Pixels
from annotators.core.report import Progress, Report
from annotators.domains.symmetry import matching
from annotators.domains.symmetry.elements import CONTINUOUS, Axis, Ellipse
from annotators.domains.symmetry.growing import grown
from annotators.domains.symmetry.lattice import Index, Lattice, corners_of, vertices_of
from annotators.domains.symmetry.patterns import Figure, butterfly, leaf, painted, rosette, wall
from annotators.domains.symmetry.snapping import centred, snapped
from review.datasets.files import ReadRequest, reading

_SIZE: Final = (800, 600)
_NOISE: Final = 10.0


def photographed(chance: random.Random, image: Image.Image, noise: float) -> Image.Image:
    """Unevenly lit, with noise whose deviation is `noise` grey levels."""
    x, y = np.linspace(-1, 1, image.width), np.linspace(-1, 1, image.height)[:, None]
    light = (0.78 + chance.uniform(-0.2, 0.2) * x + chance.uniform(-0.15, 0.15) * y).astype(np.float32)
    grain = np.random.default_rng(chance.getrandbits(32)).standard_normal(light.shape, dtype=np.float32)
    values = np.asarray(image) * light[..., None] + noise * grain[..., None]
    return Image.fromarray(values.clip(0, 255).astype(np.uint8))


def photo(chance: random.Random, figure: Figure, size: tuple[int, int] = _SIZE) -> Pixels:
    return Pixels(photographed(chance, painted(chance, size, [figure]), _NOISE))


def near(chance: random.Random, point: Point, reach: float) -> Point:
    return (point[0] + chance.uniform(-reach, reach), point[1] + chance.uniform(-reach, reach))


def axis_case(seed: int) -> tuple[Pixels, Axis]:
    chance = random.Random(seed)
    axis = Axis((400, 90), (400, 510), id="a").transformed(Matrix.turn(chance.uniform(0, 360), (400, 300)))
    return photo(chance, (butterfly, leaf)[seed % 2](chance, axis)), axis


def rosette_case(seed: int, fold: int) -> tuple[Pixels, Ellipse]:
    """Odd seeds are in perspective."""
    chance = random.Random(seed)
    centre, semi_axes = (near(chance, (400, 300), 50), (260, 190)) if seed % 2 else ((400, 300), (230, 230))
    ellipse = Ellipse(centre, (400, 300), semi_axes, chance.uniform(0, 180), fold, id="e")
    return photo(chance, rosette(chance, ellipse)), ellipse


def wall_case(seed: int, *, frieze: bool = False, slip: float = 2) -> tuple[Pixels, Lattice, Lattice]:
    """The truth, and one of its tiles with each corner up to `slip` pixels off in x and in y."""
    chance = random.Random(seed)
    left, right = chance.sample((1.0, chance.uniform(0.55, 0.9)), 2)
    half, rows, columns = (
        (45, 1, chance.randint(7, 11)) if frieze else (230, chance.randint(6, 9), chance.randint(8, 12))
    )
    corners = (
        (70, 300 - half * left),
        (730, 300 - half * right),
        (730, 300 + half * right),
        (70, 300 + half * left),
    )
    lean = chance.uniform(-35, 35)
    a, b, c, d = (near(chance, (x, y + lean * (x - 400) / 330), half / 12) for x, y in corners)
    figure = wall(chance, (a, b, c, d), rows, columns, warp=0.12)
    truth = figure.truth
    assert isinstance(truth, Lattice)
    tile = {at: near(chance, truth.points[at], slip) for at in corners_of(chance.choice(list(truth.tiles)))}
    return photo(chance, figure), truth, replace(truth, vertices=vertices_of(tile, pinned=True))


def vertex_errors(truth: Lattice, found: Lattice) -> Mapping[Index, float]:
    """For each true vertex, in shorter sides of its tile. Infinite if it was missed."""
    errors = {}
    for tile, (a, b, _, d) in truth.tiles.items():
        for at in corners_of(tile):
            distance = math.dist(truth.points[at], found.points.get(at, (math.inf, math.inf)))
            errors[at] = distance / min(math.dist(a, b), math.dist(a, d))
    return errors


def apart(axis: Axis, other: Axis | None) -> float:
    """How far the farther end of `other` is from the line of `axis`."""
    if other is None:
        return math.inf
    start, along = complex(*axis.start), complex(*axis.end) - complex(*axis.start)
    return max(abs(((complex(*end) - start) / along).imag) for end in (other.start, other.end)) * axis.length


def shaken(chance: random.Random, axis: Axis) -> Axis:
    """By up to 3 degrees, and 2% of its length in x and in y."""
    turned = axis.transformed(Matrix.turn(chance.uniform(-3, 3), midpoint(axis.start, axis.end)))
    return turned.transformed(Matrix.shift(*near(chance, (0, 0), 0.02 * axis.length)))


def measure_snap(seeds: range) -> None:
    errors = []
    for seed in seeds:
        pixels, axis = axis_case(seed)
        errors.append(apart(axis, snapped(pixels, shaken(random.Random(-seed), axis))))
    print(f"Snap: {_summary(errors)}")


def measure_folds(seeds: range) -> None:
    folds, right, errors = (CONTINUOUS, *matching.FOLDS), 0, []
    for seed in seeds:
        chance = random.Random(-seed)
        pixels, ellipse = rosette_case(seed, chance.choice(folds))
        right += matching.likely_fold(pixels, ellipse) == ellipse.fold
        centre = near(chance, ellipse.centre, 15)
        found = centred(
            pixels, replace(ellipse, centre=centre, middle=ellipse.middle if seed % 2 else centre)
        )
        errors.append(math.dist(found.centre, ellipse.centre) if found else math.inf)
    print(f"Fold: {right} of {len(seeds)} right\nCentre: {_summary(errors)}")


def measure_grow(seeds: range, *, frieze: bool, slip: float) -> None:
    shares, right, total, missed, false = [], 0, 0, 0, 0
    for seed in seeds:
        pixels, truth, start = wall_case(seed, frieze=frieze, slip=slip)
        found = grown(pixels, start, Progress())
        errors = np.array(list(vertex_errors(truth, found).values()))
        shares.append(float((errors <= 0.1).mean()))
        right, total = right + int((errors <= 0.1).sum()), total + len(errors)
        missed, false = (
            missed + int(np.isinf(errors).sum()),
            false + len(found.points.keys() - truth.points.keys()),
        )
    print(
        f"Grow, {len(seeds)} {'friezes' if frieze else 'walls'}, started {slip} px off: "
        f"{right / total:.1%} of {total} vertices "
        f"within a tenth of a tile, {missed} missed, {false} false; "
        f"{sum(share < 0.95 for share in shares)} under 95%, the worst {min(shares):.0%}"
    )


def measure_photos(folder: Path) -> None:
    for line in (folder / "groudtruth.txt").read_text().splitlines():
        name, *ends = line.replace(",", " ").split()
        if (path := folder / f"{name}.jpg").exists():
            x0, y0, x1, y1 = map(float, ends)
            pixels, axis = Pixels(Image.open(path).convert("RGB")), Axis((x0, y0), (x1, y1), id="a")
            found = [snapped(pixels, shaken(random.Random(seed), axis)) for seed in range(5)]
            if (first := next(filter(None, found), None)) is None:
                print(f"{name}: no axis")
                continue
            print(
                f"{name}: 5 starts within {max(apart(first, one) for one in found) / axis.length:.2%} of "
                f"the length; score {matching.mirror_score(pixels, first) or 0:.2f}; "
                f"{apart(axis, first) / axis.length:.1%} from the label"
            )


def measure_lattices(folder: Path) -> None:
    """Grows the middle tile of a detector's lattice, which is no truth, and compares the two."""
    with reading(ReadRequest(folder, "lattice-csv"), Report()) as (_, collection):
        for sample in collection.samples:
            found = [one for one in sample.document.of_kind(Lattice) if one.tiles] if sample.document else []
            if not found:
                print(f"{sample.name}: the detector has no tile to start from")
            for theirs in found[:1]:
                pixels, tiles = Pixels(Image.open(folder / sample.name).convert("RGB")), theirs.tiles.keys()
                centre = np.mean(list(tiles), axis=0)
                start = theirs.keeping([min(tiles, key=partial(math.dist, centre))])
                began = time.perf_counter()
                ours = grown(pixels, start, Progress())
                seconds = time.perf_counter() - began
                assert theirs.basis
                side = min(math.hypot(*vector) for vector in theirs.basis[1:])
                gaps = [
                    min(math.dist(point, own) for own in ours.points.values()) / side
                    for point in theirs.points.values()
                ]
                tenth, quarter = (sum(gap <= limit for gap in gaps) / len(gaps) for limit in (0.1, 0.25))
                print(
                    f"{sample.name}: {len(ours.tiles)} tiles in {seconds:.1f} s, the detector {len(tiles)}; "
                    f"{tenth:.0%} of its vertices within a tenth of a tile, {quarter:.0%} within a quarter"
                )


def measure_times() -> None:
    chance, size = random.Random(0), (4000, 3000)
    axis = Axis((1900, 300), (2100, 2700), id="a")
    ellipse = Ellipse((2050, 1400), (2000, 1500), (1400, 1100), 20, 7, id="e")
    tiled = wall(chance, ((100, 100), (3900, 400), (3900, 2600), (100, 2900)), 40, 50, warp=0.12)
    lattice = tiled.truth
    assert isinstance(lattice, Lattice)
    mirrored, turned, tiles = (
        photo(chance, one, size) for one in (butterfly(chance, axis), rosette(chance, ellipse), tiled)
    )
    start, rough = lattice.keeping([(20, 25)]), shaken(chance, axis)
    jobs: dict[str, tuple[Callable[[], object], int]] = {
        "snapped": (lambda: snapped(mirrored, rough), 5),
        "mirror_score": (lambda: matching.mirror_score(mirrored, axis), 30),
        "band_picture, 96 high": (lambda: matching.band_picture(mirrored, axis, 96), 30),
        "fold_score": (lambda: matching.fold_score(turned, ellipse), 30),
        "likely_fold": (lambda: matching.likely_fold(turned, ellipse), 30),
        "polar_picture, 96 high": (lambda: matching.polar_picture(turned, ellipse, 96), 30),
        "centred": (lambda: centred(turned, ellipse), 5),
        "tile_scores, 2,000": (lambda: matching.tile_scores(tiles, lattice), 3),
        "tile_pictures, 2,000 of 48": (lambda: matching.tile_pictures(tiles, lattice, lattice.tiles, 48), 3),
        "grown, to 2,000 tiles": (
            lambda: print(len(grown(tiles, start, Progress()).tiles), "tiles grown"),
            1,
        ),
    }
    for name, (job, repeats) in jobs.items():
        times = []
        for _ in range(repeats):
            began = time.perf_counter()
            job()
            times.append(1000 * (time.perf_counter() - began))
        print(f"12 MP, {name}: median {statistics.median(times):.1f} ms, first {times[0]:.1f} ms")


def _summary(errors: list[float]) -> str:
    return (
        f"{sum(error <= 1 for error in errors)} of {len(errors)} within 1 px, "
        f"median {statistics.median(errors):.2f} px, worst {max(errors):.2f} px"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--photos", type=Path)
    parser.add_argument("--lattices", type=Path, help="photographs with a lattice detector's CSV folders")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.count)
    measure_times()
    measure_snap(seeds)
    measure_folds(seeds)
    for slip in (2, 4):
        measure_grow(seeds, frieze=False, slip=slip)
        measure_grow(seeds, frieze=True, slip=slip)
    if options.photos:
        measure_photos(options.photos)
    if options.lattices:
        measure_lattices(options.lattices)


if __name__ == "__main__":
    main()
